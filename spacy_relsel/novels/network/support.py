"""The facts that a book's clues support, label by label."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from ..characters.cast import Cast
from ..characters.classifier import Features
from .clues import STATED, Clue, ends
from .family import Fact, fact

OTHER_WAYS = 0.3  # what a clue counts for the choice of a label, if it is no statement
NEGLIGIBLE = 0.02

Support = dict[Fact, list[float]]  # how sure each of a fact's clues is


def gather(cast: Cast, clues: list[Clue], beliefs: csr_array) -> tuple[Support, Support]:
    """The facts that statements support, and those that clues of any kind do."""
    heads, tails = (table.tolil() for table in ends(cast, clues, beliefs))
    stated, hinted = defaultdict(list), defaultdict(list)
    for k, clue in enumerate(clues):
        for a, p in zip(heads.rows[k], heads.data[k], strict=True):
            for b, q in zip(tails.rows[k], tails.data[k], strict=True):
                if a != b and (sureness := clue.weight * p * q) > NEGLIGIBLE:
                    found = fact(cast.names[a], clue.label, cast.names[b])
                    if clue.way == STATED:
                        stated[found].append(sureness)
                    hinted[found].append(sureness * (1 if clue.way == STATED else OTHER_WAYS))
    return stated, hinted


def statement_features(cast: Cast, stated: Support) -> Features:
    """For each stated fact, what holds whatever its label is."""
    totals: dict[object, float] = defaultdict(float)
    mentions = dict(zip(cast.names, cast.known.sum(axis=0), strict=True))
    keys = [
        (frozenset([head, tail]), (head, kind), (kind, tail), head, tail)
        for head, kind, tail in stated
    ]
    for own, sureness in zip(keys, stated.values(), strict=True):
        for key in own:
            totals[key] += sum(sureness)
    weight = np.array([sum(sureness) for sureness in stated.values()])
    features = {
        "weight": np.log(weight + 0.05),
        "best": np.array([max(sureness) for sureness in stated.values()]),
        "sure": np.log1p([sum(p**4 for p in sureness) for sureness in stated.values()]),
        "rarer end": np.log([min(mentions[f.head], mentions[f.tail]) for f in stated]),
        "commoner end": np.log([max(mentions[f.head], mentions[f.tail]) for f in stated]),
    }
    for k, name in enumerate(["pair", "head's kind", "tail's kind", "head", "tail"]):
        total = np.array([totals[own[k]] for own in keys])
        features[f"share of the {name}"] = weight / (total + 0.3)
    return features
