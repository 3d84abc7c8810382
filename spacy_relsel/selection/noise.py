"""Stray labels, which fall on sentences by chance, and which the critics can find.

A label falls on a sentence that states it at one rate, its *ceiling*, and on one that doesn't at
another, its *floor*. The critics' probability lies between the two, so that Bayes' rule gives the
odds that a given label is right, and that an absent one is missing.
"""

from typing import NamedTuple

import numpy as np

from .claims import Claims, log_odds
from .data import TrainingSet

MIN_CEILING, MAX_CEILING = 0.5, 0.98
MARGIN = 3  # times the floor, up to which the critics' probability is their own scatter
DOUBT = 0.02  # the critics are never surer than this that a sentence states a label, or doesn't
# A corpus has stray labels if at least this share of its rows lies on the floor, and if it isn't
# the critics' weakness: either they are nearly always right where they are sure, or the floor
# is flat rather than rising with their probability, and most rows lie above it.
MIN_STRAY, MAX_STRAY, SURE, FLAT = 0.1, 0.45, 0.95, 0.6


class Noise(NamedTuple):
    floor: np.ndarray  # [labels]
    ceiling: np.ndarray  # [labels]
    has_stray_labels: bool

    @staticmethod
    def measure(data: TrainingSet, critics: np.ndarray) -> "Noise":
        counts = [_count(data, critics, label) for label in range(len(data.labels))]
        floor = np.array([(c.lowest + c.second + 0.5) / (c.lower_half + 1) for c in counts])
        ceiling = np.array([(c.sure_and_given + 1) / (c.sure + 2) for c in counts])
        ceiling = ceiling.clip(MIN_CEILING, MAX_CEILING)
        total = _Counts(*np.sum(counts, axis=0))
        floor = np.minimum(floor, ceiling / MARGIN / 2)
        return Noise(floor, ceiling, _are_stray(total, rows=len(data.label)))

    def prior(self, claims: Claims, probability: np.ndarray) -> np.ndarray:
        """Each claim's log-odds before the reader is asked, given a model's probability."""
        floor, ceiling = self.floor[claims.label], self.ceiling[claims.label]
        stated = (probability - MARGIN * floor) / (ceiling - MARGIN * floor)
        lift = np.where(claims.given, ceiling / floor, (1 - ceiling) / (1 - floor))
        return log_odds(stated.clip(DOUBT, 1 - DOUBT)) + np.log(lift) * claims.known


class _Counts(NamedTuple):
    """How a label's rows lie among its pairs, when those are ranked by the critics."""

    lowest: int  # rows in the lowest quarter
    second: int  # rows in the next one
    lower_half: float  # pairs in those two
    sure: int  # pairs at the very top: a quarter as many as the label has rows
    sure_and_given: int  # rows among them


def _count(data: TrainingSet, critics: np.ndarray, label: int) -> _Counts:
    pairs = np.flatnonzero(data.taught & (data.fits[:, label] | data.given[:, label]))
    ranked = pairs[critics[pairs, label].argsort()]
    given, is_na = data.given[ranked, label], ~data.given[ranked].any(axis=1)
    top, against_na = given[len(given) - given.sum() // 4 :], given[given | is_na]
    # Where NA is rare, the lower half would reach into the rows that are right.
    reach = min(len(against_na), 2 * (~against_na).sum())
    lowest, second, *_ = np.array_split(against_na[:reach], 4)
    return _Counts(lowest.sum(), second.sum(), reach / 2, len(top), top.sum())


def _are_stray(counts: _Counts, rows: int) -> bool:
    """The floor goes on under the upper half, so twice as many rows lie on it as are seen."""
    on_floor = counts.lowest + counts.second
    is_high = 2 * _at_least(on_floor) > MIN_STRAY * rows
    is_sure = counts.sure_and_given >= SURE * counts.sure > 0
    is_flat = _at_least(counts.lowest) > FLAT * _at_most(counts.second)
    return bool(is_high and (is_sure or (is_flat and 2 * on_floor < MAX_STRAY * rows)))


def _at_least(count: int) -> float:
    """A lower bound for the rate behind a count."""
    return count - 2 * np.sqrt(count)


def _at_most(count: int) -> float:
    return count + 2 * np.sqrt(count)
