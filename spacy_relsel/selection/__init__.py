"""The selectors: arrays in, decisions out, no spaCy."""
