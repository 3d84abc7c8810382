"""Labelling rounds: pick sentences, have people label them, learn, repeat.

`loop` is the place to start. It keeps its state in `rounds`, has `choosing` pick from the `pool`
by what the `model` thinks, and leaves the way to doccano and back to `exchange`.
"""

from enum import Enum


class Picking(str, Enum):
    mixed = "mixed"  # typical sentences, rare labels, and dissent between reader and MaxEnt
    uncertainty = "uncertainty"  # the paper's
    random = "random"
