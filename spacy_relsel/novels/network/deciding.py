"""Deciding which relations hold: each pair on its evidence, and then in view of the others."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..characters.cast import Cast
from ..characters.classifier import Features
from ..characters.weights import Weights
from . import LIKELY
from .clues import Clue
from .family import Fact, contradict, infer
from .features import PairEvidence
from .grid import WORTH_KEEPING, Grid
from .support import gather, statement_features

FAMILY_ROUNDS = 2  # The second reaches a grandmother through a father who was inferred.
HINT = 2  # An inferred or claimed fact counts as so many statements for the choice of a label.


class Verdict(NamedTuple):
    probability: float
    premises: tuple[Fact, ...] = ()  # only if it is inferred


class Judge:
    """A book's evidence, weighed.

    The main characters' roles are decided whether they are stated or not. Other labels, and
    other people's roles, need a statement.
    """

    def __init__(self, cast: Cast, beliefs: csr_array, clues: list[Clue], weights: Weights) -> None:
        stated, hinted = gather(cast, clues, beliefs)
        self.grid, self.families = Grid(cast, hinted), weights.families
        self.genders = dict(zip(cast.names, cast.genders.tolist(), strict=True))
        self.alone = self.grid.of_rows(weights.pairs(PairEvidence(cast, beliefs, clues).features()))
        probabilities = weights.statements(statement_features(cast, stated)).tolist()
        self.stated = dict(zip(stated, probabilities, strict=True))

    def decide(self, claimed: Mapping[Fact, float]) -> dict[Fact, Verdict]:
        """`claimed` facts come from elsewhere, each with its probability."""
        verdicts = self._roles(claimed)
        for known in dict.fromkeys([*self.stated, *claimed]):
            p = 1 - (1 - self.stated.get(known, 0)) * (1 - claimed.get(known, 0))
            if p >= WORTH_KEEPING and not self.grid.cells(known):
                verdicts[known] = Verdict(p)
        return make_consistent(verdicts, self.genders)

    def _roles(self, claimed: Mapping[Fact, float]) -> dict[Fact, Verdict]:
        grid, told = self.grid, self.grid.of_facts(claimed)
        own = decided = 1 - (1 - self.alone) * (1 - told)
        hints = {known: HINT * p for known, p in claimed.items()}
        for _ in range(FAMILY_ROUNDS):
            inferred = infer(grid.facts(decided, hints), self.genders)
            follows = {known: p for known, (p, _) in inferred.items()}
            features = grid.in_context(own, grid.of_facts(follows))
            decided = np.maximum(grid.of_rows(self.families(features)), told)
        hints = {known: HINT * p for known, p in follows.items()} | hints
        verdicts = {}
        for known, p in grid.facts(decided, hints).items():
            alone = own[grid.cells(known)[0]]
            is_inferred = alone < min(LIKELY, follows.get(known, 0))
            verdicts[known] = Verdict(p, inferred[known][1] if is_inferred else ())
        return verdicts


def first_context(grid: Grid, alone: np.ndarray) -> Features:
    """What the first of the `FAMILY_ROUNDS` sees, for its classifier to learn from."""
    genders = dict(zip(grid.names, grid.genders.tolist(), strict=True))
    inferred = infer(grid.facts(alone, {}), genders)
    return grid.in_context(alone, grid.of_facts({known: p for known, (p, _) in inferred.items()}))


def make_consistent(
    verdicts: dict[Fact, Verdict], genders: Mapping[str, str]
) -> dict[Fact, Verdict]:
    """The likeliest first. A fact at odds with one that stands holds only if that one doesn't."""
    standing: dict[str, list[Fact]] = defaultdict(list)  # by each of its people
    settled: dict[Fact, Verdict] = {}
    for known in sorted(verdicts, key=lambda known: (-verdicts[known].probability, known)):
        p, premises = verdicts[known]
        rivals = [other for other in standing[known.head] if contradict(known, other, genders)]
        p = min([p, *(1 - settled[rival].probability for rival in rivals)])
        settled[known] = Verdict(p, premises)
        if p >= LIKELY:
            standing[known.head].append(known)
            standing[known.tail].append(known)
    return settled
