"""Selectors to compare with. Each keeps as many rows as the reinforcement-learning one would."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.stats import rankdata

from .data import Selection, Selector, TrainingSet, Witnesses


@dataclass(frozen=True)
class Baseline:
    """`greedy` keeps the rows that the critics or the paper's CNN find likeliest, `random` any."""

    order: str
    keep_rate_of: Selector

    def __call__(self, data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
        critics = cache(partial(witnesses.critics, data))
        rank = None
        for selection in self.keep_rate_of(data, witnesses._replace(critics=lambda _: critics())):
            scores, dropped = np.ones(len(data.label)), (~selection.keep).sum()
            if dropped:
                if rank is None:
                    judge = critics() if selection.watch is None else data.opinions
                    rank = self._rank(judge[data.pair, data.label], data.rng)
                scores = np.interp(rank, [0, dropped + 0.5, len(rank) + 1], [0, 0.5, 1])
            targets, weights, *_ = data.skipping(scores)
            yield selection._replace(targets=targets, weights=weights, scores=scores, grounds=None)

    def _rank(self, likelihood: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        merit = likelihood if self.order == "greedy" else rng.random(len(likelihood))
        return rankdata(merit, method="ordinal")
