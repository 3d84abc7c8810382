"""The experiments of Feng et al., and ours: `python -m benchmarks.selector DATA`."""
