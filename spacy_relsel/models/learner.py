"""Two MaxEnt classifiers, with the labelled pairs that they are fitted to."""

from collections.abc import Sequence
from dataclasses import asdict
from zlib import compress, decompress

import numpy as np
import srsly
from scipy.sparse import csr_array, vstack

from ..errors import check_format
from .maxent import LabelSet, MaxEnt
from .templates import WIDTH

FORMAT = 1  # also stands for the templates and their hashing
LABELLER_C = 10.0  # every pair that the labeller sees has a label, so it may trust its features


class Learner:
    """A binary *detector* says whether a pair has a relation, and a *labeller* says which.

    Logistic regression is fitted to all pairs at once, so `observe` only collects them, and
    the classifiers are fitted when next needed. Pairs are known by a key: new labels for a pair
    take the place of its old ones.
    """

    def __init__(self, c: float) -> None:
        self.c = c
        self.label_sets: list[LabelSet] = [()]
        self._blocks = [csr_array((0, WIDTH), dtype=bool)]
        self._height = 0
        self._pairs: dict[int, tuple[int, int, float]] = {}  # row, label set, pairs it stands for
        self._fitted: tuple[MaxEnt, MaxEnt] | None = None

    def observe(self, keys: Sequence[int], features: csr_array, labels: Sequence[LabelSet]) -> None:
        self.label_sets += sorted(set(labels) - set(self.label_sets))
        index = {label_set: i for i, label_set in enumerate(self.label_sets)}
        news: list[int] = []
        for row, (key, label_set) in enumerate(zip(keys, labels, strict=True)):
            if self._pairs.get(key, ())[1:] != (index[label_set], 1):
                self._pairs[key] = self._height + len(news), index[label_set], 1
                news.append(row)
        if news:
            self._blocks.append(features[news])
            self._height += len(news)
            self._fitted = None

    @property
    def is_fitted(self) -> bool:
        return self._fitted is not None

    def classifiers(self) -> tuple[MaxEnt, MaxEnt]:
        """The detector, and the labeller, whose classes index `label_sets`."""
        if self._fitted is None:
            features, targets, counts = self._table()
            rows = np.flatnonzero(targets)
            self._fitted = (
                MaxEnt.fit(features, targets.clip(max=1), counts, self.c),
                MaxEnt.fit(features[rows], targets[rows], counts[rows], LABELLER_C),
            )
        return self._fitted

    def to_bytes(self) -> bytes:
        """The classifiers, and enough of the pairs to go on learning without forgetting.

        A negative that the detector gets right barely moves the weights. So few of those are
        kept, each standing for the ones left out.
        """
        classifiers = self.classifiers()
        features, targets, counts = self._table()
        keys = np.array(list(self._pairs), np.uint64)
        doubt = counts * classifiers[0].predict_true(features)
        chance = np.where(targets, 1, (5 * doubt).clip(1e-3, 1))
        kept = np.flatnonzero(np.random.default_rng(0).random(len(keys)) < chance)
        features = features[kept]
        state = {
            "classifiers": [asdict(classifier) for classifier in classifiers],
            "label_sets": self.label_sets,
            "features": [features.indices.astype(np.int32), features.indptr],
            "pairs": [keys[kept], targets[kept], (counts / chance)[kept]],
        }
        return srsly.msgpack_dumps(
            {"format": FORMAT, "state": compress(srsly.msgpack_dumps(state))}
        )

    def from_bytes(self, data: bytes) -> "Learner":
        stored = srsly.msgpack_loads(data)
        check_format("This relation_maxent model", stored["format"], FORMAT)
        state = srsly.msgpack_loads(decompress(stored["state"]))
        detector, labeller = (MaxEnt(**fields) for fields in state["classifiers"])
        self._fitted = detector, labeller
        self.label_sets = [tuple(labels) for labels in state["label_sets"]]
        keys, targets, counts = (column.tolist() for column in state["pairs"])
        self._pairs = dict(
            zip(keys, zip(range(len(keys)), targets, counts, strict=True), strict=True)
        )
        self._height = len(keys)
        indices, indptr = state["features"]
        ones = np.ones(len(indices), bool)
        self._blocks = [csr_array((ones, indices, indptr), shape=(len(keys), WIDTH))]
        return self

    def _table(self) -> tuple[csr_array, np.ndarray, np.ndarray]:
        rows, targets, counts = np.array(list(self._pairs.values())).reshape(-1, 3).T
        self._blocks = [vstack(self._blocks, format="csr")]
        return self._blocks[0][rows.astype(int)], targets.astype(int), counts
