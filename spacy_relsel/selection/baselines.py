"""Selectors to compare with. Each keeps as many rows as the reinforcement-learning one would."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from .data import Selection, Selector, TrainingSet


@dataclass(frozen=True)
class Baseline:
    """`greedy` keeps the rows with the highest likelihood, and `random` any."""

    order: str
    keep_rate_of: Selector
    refute: bool  # treat rejected rows as that selector does, rather than skip them all

    def __call__(self, data: TrainingSet) -> Iterator[Selection]:
        rank = None
        for selection in self.keep_rate_of(data):
            if selection.probabilities is None:  # nothing has been judged yet
                yield selection
                continue
            if rank is None:
                likelihood = data.own(selection.probabilities)
                merit = likelihood if self.order == "greedy" else data.rng.random(len(likelihood))
                rank = rankdata(merit, method="ordinal")
            dropped = (~selection.keep).sum()
            score = np.interp(rank, [0, dropped + 0.5, len(rank) + 1], [0, 0.5, 1])
            yield selection._replace(score=score, refute=selection.refute & self.refute)
