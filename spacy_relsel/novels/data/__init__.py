"""The training data: DROC, ELTeC, stand-off labels and answer keys."""
