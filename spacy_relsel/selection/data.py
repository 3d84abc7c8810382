"""What a selector is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ..models.cnn import CNN, Weights
from ..models.pairs import Pairs


@dataclass(kw_only=True)
class TrainingSet:
    """`P` pairs. A *row* is a pair with one of its labels: selectors judge the `R` rows."""

    cnn: CNN
    weights: Callable[[], Weights]  # a copy of the CNN's present weights
    n_keys: int  # the size of the CNN's vocabulary
    members: np.ndarray  # [classes, labels] see `models.classes`
    pairs: Pairs
    entities: np.ndarray  # [P, 2] ids of head and tail
    importance: np.ndarray  # [P] each pair's weight in the loss
    pair: np.ndarray  # [R] in ascending order
    label: np.ndarray  # [R]
    verdicts: np.ndarray  # [R] 1 if a person found the row right, 0 if wrong, else NaN
    facts: np.ndarray | None  # [N, 3] ids of head, relation and tail, from a knowledge graph
    rng: np.random.Generator

    # Reward, keep rate and entropy of each episode.
    log: list[dict[str, float]] = field(default_factory=list)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """`[R, labels]`: what the CNN, or `Selection.watch`, said in the last epoch."""
        return np.zeros((len(self.label), self.members.shape[1]), dtype="f")

    @cached_property
    def vectors(self) -> np.ndarray:
        """`[R, width]`: the sentence vectors of `Selection.watch` in the last epoch."""
        return np.zeros((len(self.label), len(self.weights()["out"])), dtype="f")

    @cached_property
    def labels(self) -> np.ndarray:
        """`[P, labels]`: which labels each pair has."""
        table = np.zeros((len(self.entities), self.members.shape[1]), dtype=bool)
        table[self.pair, self.label] = True
        return table

    @cached_property
    def bag(self) -> np.ndarray:
        """`[R]`: rows with the same head, tail and label share a number."""
        return number(np.column_stack([self.entities[self.pair], self.label]))

    def own(self, probabilities: np.ndarray) -> np.ndarray:
        """From `[R, labels]`, each row's probability of its own label."""
        return probabilities[np.arange(len(self.label)), self.label]


class Selection(NamedTuple):
    """The rows on which the CNN trains for one epoch."""

    score: np.ndarray  # [R] how surely a row is right; it is kept from 0.5
    probabilities: np.ndarray | None = None  # [R, labels] as the selector's CNN saw them
    refute: np.ndarray | bool = False  # teach that a rejected label is false, rather than skip it
    watch: Weights | None = None  # a CNN whose view of the rows the selector wants afterwards
    frozen: bool = False  # leave the CNN as it is
    provisional: bool = False  # pre-training: this epoch's CNN is not the method's result

    @property
    def keep(self) -> np.ndarray:
        return self.score >= 0.5


class Selector(Protocol):
    def __call__(self, data: TrainingSet) -> Iterator[Selection]:
        """Yield before each epoch of the CNN. The last selection stands for all later epochs."""


def number(table: np.ndarray) -> np.ndarray:
    """Number the distinct rows of a table from 0."""
    return np.unique(table, axis=0, return_inverse=True)[1].ravel()


def group_mean(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each value, the mean of its group."""
    return np.bincount(groups, values)[groups] / np.bincount(groups)[groups]
