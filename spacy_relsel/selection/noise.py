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
        floor, ceiling = np.zeros((2, len(data.labels)))
        is_na = data.given.sum(axis=1) == 0
        lowest = second = sure = sure_and_given = 0
        for label in range(len(data.labels)):
            pairs = np.flatnonzero(data.taught & (data.fits[:, label] | data.given[:, label]))
            ranked = pairs[critics[pairs, label].argsort()]
            given = data.given[ranked, label]
            top, against_na = given[len(given) - given.sum() // 4 :], given[given | is_na[ranked]]
            # Where NA is rare, the lower half would reach into the rows that are right.
            reach = min(len(against_na), 2 * (~against_na).sum())
            first_quarter, second_quarter, *_ = np.array_split(against_na[:reach], 4)
            on_floor = first_quarter.sum() + second_quarter.sum()
            floor[label] = (on_floor + 0.5) / (reach / 2 + 1)
            ceiling[label] = (top.sum() + 1) / (len(top) + 2)
            lowest, second = lowest + first_quarter.sum(), second + second_quarter.sum()
            sure, sure_and_given = sure + len(top), sure_and_given + top.sum()
        stray = 2 * (lowest + second)  # the floor goes on under the upper half
        is_high = 2 * _at_least(lowest + second) / len(data.label) > MIN_STRAY
        is_sure = sure_and_given >= SURE * sure > 0
        is_flat = _at_least(lowest) > FLAT * _at_most(second) and stray < MAX_STRAY * len(
            data.label
        )
        ceiling = ceiling.clip(MIN_CEILING, MAX_CEILING)
        return Noise(
            np.minimum(floor, ceiling / MARGIN / 2), ceiling, bool(is_high and (is_sure or is_flat))
        )

    def prior(self, claims: Claims, probability: np.ndarray) -> np.ndarray:
        """Each claim's log-odds before the reader is asked, given a model's probability."""
        floor, ceiling = self.floor[claims.label], self.ceiling[claims.label]
        stated = (probability - MARGIN * floor) / (ceiling - MARGIN * floor)
        lift = np.where(claims.given, ceiling / floor, (1 - ceiling) / (1 - floor))
        return log_odds(stated.clip(DOUBT, 1 - DOUBT)) + np.log(lift) * claims.known


def _at_least(count: int) -> float:
    """A lower bound for the rate behind a count."""
    return count - 2 * np.sqrt(count)


def _at_most(count: int) -> float:
    return count + 2 * np.sqrt(count)
