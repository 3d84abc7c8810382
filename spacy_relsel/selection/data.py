"""What a selector is given, and what it gives back."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ..models.classifier import Weights
from ..models.cnn.pairs import Pairs
from ..models.phrases import Phrases
from ..models.proposals import Passage
from ..models.reader import Reader
from ..models.word_vectors import WordVectors
from ..relation import ENTITY_ID

ENOUGH_NA = 0.5  # pairs known to have no relation, for each labelled pair of the same types


class Finding(NamedTuple):
    """What a selector has found out about one label."""

    phrases: Sequence[str] = ()  # as put to the reader
    trust: float = 0.0  # how far the corpus bears the reader out, from 0 to 1
    bar: float = 0.0  # the reader's log-odds above which it means yes
    judged: bool = True  # False if nothing tells right rows from wrong ones, so that all are kept


class Grounds(NamedTuple):
    """What a selector saw of `C` claims. The first `R` are the corpus's rows."""

    pair: np.ndarray
    label: np.ndarray
    answer: np.ndarray  # the reader's log-odds, or NaN if it wasn't asked
    prior: np.ndarray  # the log-odds that the critics and the corpus give


class Selection(NamedTuple):
    """What the classifier learns in one epoch."""

    targets: np.ndarray  # [P, labels] each label's probability
    weights: np.ndarray  # [P] 0 leaves a pair out, and more than 1 repeats it
    scores: np.ndarray  # [R] how surely a row is right; it is kept from 0.5
    findings: Mapping[str, Finding] = {}
    provisional: bool = False  # the selector isn't done, so this epoch's model is not the result
    grounds: Grounds | None = None  # for people to read
    # For the paper's target network:
    watch: Weights | None = None  # report what these weights, not the present ones, make of a pair
    frozen: bool = False  # leave the classifier as it is

    @property
    def keep(self) -> np.ndarray:
        return self.scores >= 0.5


@dataclass(kw_only=True)
class TrainingSet:
    """`P` pairs of mentions, of which `R` *rows* say that a pair has a label."""

    lang: str
    labels: Sequence[str]
    members: np.ndarray  # [classes, labels] see `models.classes`
    tokens: Pairs
    words: WordVectors | None
    passages: Sequence[Passage]  # [P]
    entities: np.ndarray  # [P, 2] ids of head and tail
    types: np.ndarray  # [P] the same number for the same types of head and tail
    fits: np.ndarray  # [P, labels] whether the label takes the pair's types
    mirror: np.ndarray  # [P] the same mentions the other way round, or -1
    known: np.ndarray  # [P] False where the corpus says nothing, not even NA
    pair: np.ndarray  # [R] in ascending order
    label: np.ndarray  # [R]
    verdicts: np.ndarray  # [R] 1 if a person found the row right, 0 if wrong, else NaN
    confirmed: np.ndarray  # [P] whether a person labelled the pair in a round
    drawn: np.ndarray  # [R] whether the row is that person's
    facts: np.ndarray | None  # [N, 3] ids of head, relation and tail, from a knowledge graph
    classifier_weights: Callable[[], Weights]  # a copy of the present ones
    rng: np.random.Generator
    # People's verdicts on labels that the corpus lacks, by pair and label.
    proposed: Mapping[tuple[int, int], bool] = field(default_factory=dict)
    # Reward, keep rate and entropy of each of the selector's episodes.
    log: list[dict[str, float]] = field(default_factory=list)

    @cached_property
    def given(self) -> np.ndarray:
        """`[P, labels]`: which labels the corpus gives each pair."""
        table = np.zeros((len(self.passages), len(self.labels)), dtype=bool)
        table[self.pair, self.label] = True
        return table

    @cached_property
    def opinions(self) -> np.ndarray:
        """`[P, labels]`: the classifier's probabilities when it last met each pair."""
        return np.zeros(self.given.shape, dtype="f")

    @cached_property
    def vectors(self) -> np.ndarray:
        """`[R, width]`: the sentence vectors of `Selection.watch` in the last epoch."""
        return np.zeros((len(self.label), len(self.classifier_weights()["out"])), dtype="f")

    @cached_property
    def bag(self) -> np.ndarray:
        """`[R]`: rows with the same head, tail and label share a number."""
        return number(np.column_stack([self.entities[self.pair], self.label.astype("uint64")]))

    @cached_property
    def has_ids(self) -> bool:
        """Whether most of the rows' mentions are linked to a table's entities."""
        passages = (self.passages[pair] for pair in self.pair)
        return 2 * sum(
            bool(each.head[ENTITY_ID] and each.tail[ENTITY_ID]) for each in passages
        ) > len(self.pair)

    @cached_property
    def taught(self) -> np.ndarray:
        """`[P]`: the known pairs whose types can have a label.

        Of types that have too few NA rows, the unknown pairs are taught too. Most of them have
        no relation, and a classifier needs examples of that.
        """
        labelled = self.given.any(axis=1)
        with_label, without = (
            np.bincount(self.types, n) for n in (labelled, self.known & ~labelled)
        )
        is_short = (without < ENOUGH_NA * with_label)[self.types]
        return labelled | (self.fits.any(axis=1) & (self.known | is_short))

    def as_given(self) -> Selection:
        """Every label taken for right."""
        return Selection(self.given.astype("f"), self.taught.astype("f"), np.ones(len(self.pair)))

    def overrule(self, selection: Selection) -> Selection:
        """The selection, with each pair as a person labelled it in a round or later judged it."""
        if not (self.confirmed.any() or self.proposed):
            return selection
        targets, weights, scores = (each.copy() for each in selection[:3])
        rows = self.confirmed[self.pair]
        scores[rows] = np.where(np.isnan(self.verdicts), self.drawn, self.verdicts)[rows]
        targets[self.confirmed] = 0
        targets[self.pair[rows], self.label[rows]] = scores[rows]
        weights[self.confirmed & self.taught] = 1
        for (pair, label), is_right in self.proposed.items():
            targets[pair, label], weights[pair] = is_right, max(weights[pair], is_right)
        return selection._replace(targets=targets, weights=weights, scores=scores)

    def skipping(self, scores: np.ndarray) -> Selection:
        """The known pairs, less the rows that score under 0.5, about which nothing is taught."""
        targets, dropped = self.given.astype("f"), scores < 0.5
        targets[self.pair[dropped], self.label[dropped]] = 0.5
        has_label = (targets == 1).any(axis=1)
        skipped = self.given.any(axis=1) & ~has_label
        # Where a label is skipped, NA for the other direction is just as doubtful.
        skipped |= (self.mirror >= 0) & skipped[self.mirror] & ~has_label
        return Selection(targets, (self.known & ~skipped).astype("f"), scores)


class Witnesses(NamedTuple):
    """Whom a selector may ask, beside the classifier."""

    critics: Callable[[TrainingSet], np.ndarray]  # gives `[P, labels]` probabilities
    reader: Reader | None
    phrases: Phrases  # the user's; other labels get theirs from their names


class Selector(Protocol):
    def __call__(self, data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
        """Yield before each epoch of the classifier. The last selection stands for later ones."""


def number(table: np.ndarray) -> np.ndarray:
    """Number the distinct rows of a table from 0."""
    return np.unique(table, axis=0, return_inverse=True)[1].ravel()
