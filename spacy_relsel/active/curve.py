"""The learning curve of real rounds: the detector's binary F1 as labelled sentences come in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..errors import InputError
from ..models.maxent import MaxEnt
from ..pipeline.base import Proposal
from ..pipeline.gold import align_gold
from ..pipeline.maxent import RelationMaxEnt, known_pairs


class Point(NamedTuple):
    sentences: int
    relations: int
    f1: float


class Labelled(NamedTuple):
    """The pairs of some docs whose labels are known, a row each."""

    features: csr_array
    relations: np.ndarray  # how many the pair has
    reachable: np.ndarray  # whether it is a candidate; if not, its relation is always missed
    doc: np.ndarray  # its number

    @classmethod
    def of(cls, docs: Iterable[Doc], pipe: RelationMaxEnt) -> "Labelled":
        blocks, rows = [], []
        for batch in minibatch(enumerate(docs), 500):
            proposals = []
            for number, doc in batch:
                gold = align_gold(Example(doc, doc), pipe.spans_key, pipe.candidates)
                if pairs := known_pairs(gold, pipe.symmetric):
                    proposals.append(Proposal(doc, gold.mentions, list(pairs)))
                    near = set(pipe.candidates(doc, gold.mentions))
                    rows += [(len(each), pair in near, number) for pair, each in pairs.items()]
            if proposals:
                blocks.append(pipe.featurize(proposals))
        if not rows:
            raise InputError("No pair of mentions is labelled.")
        relations, reachable, owner = np.array(rows).T
        return cls(vstack(blocks, format="csr"), relations, reachable == 1, owner)

    def fit(self, rows: np.ndarray, pipe: RelationMaxEnt) -> MaxEnt:
        targets = self.relations[rows].clip(max=1)
        return MaxEnt.fit(self.features[rows], targets, np.ones(len(rows)), pipe.learner.c)

    def find(self, detector: MaxEnt, pipe: RelationMaxEnt) -> np.ndarray:
        """Whether the pipe, with this detector, gives each pair a relation."""
        return self.reachable & (detector.predict_true(self.features) >= pipe.threshold)

    def f1(self, found: np.ndarray) -> float:
        true = self.relations > 0
        return float(2 * (found & true).sum() / max(found.sum() + true.sum(), 1))


def learning_curve(
    rounds: Sequence[Sequence[Doc]], pipe: RelationMaxEnt, points: int = 10, folds: int = 4
) -> list[Point]:
    """After each of up to `points` rounds, cross-validated F1 on all the labelled sentences."""
    data = Labelled.of((doc for docs in rounds for doc in docs), pipe)
    ends = np.cumsum([len(docs) for docs in rounds if docs])
    shown = np.linspace(len(ends) - 1, 0, points).round().astype(int)  # the last one for certain
    curve = []
    for end in ends[np.unique(shown)]:
        found = np.zeros(len(data.doc), bool)
        for fold in range(folds):
            is_held = data.doc % folds == fold
            detector = data.fit(np.flatnonzero(~is_held & (data.doc < end)), pipe)
            found |= is_held & data.find(detector, pipe)
        curve.append(Point(int(end), int(data.relations[data.doc < end].sum()), data.f1(found)))
    return curve
