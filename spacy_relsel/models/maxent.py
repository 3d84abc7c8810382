"""Maximum-entropy classifiers over hashed boolean features."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from .templates import WIDTH

LabelSet = tuple[str, ...]  # the labels of one pair; empty for no relation


@dataclass(frozen=True)
class MaxEnt:
    """p(class | x) = softmax(x[columns] @ weights + bias)."""

    classes: np.ndarray  # (classes,)
    columns: np.ndarray  # (features,)
    weights: np.ndarray  # (features, classes)
    bias: np.ndarray  # (classes,)

    @classmethod
    def fit(
        cls, features: csr_array, targets: np.ndarray, counts: np.ndarray, c: float
    ) -> "MaxEnt":
        """Each row stands for `counts` rows. A smaller `c` keeps the weights smaller."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        classes = np.unique(targets)
        if len(classes) < 2:
            only = classes if len(classes) else np.zeros(1, int)
            return cls(only, np.zeros(0, np.int32), np.zeros((0, 1), np.float32), np.zeros(1))
        # A feature that only a few rows of class 0 have learns next to nothing, and most are such.
        columns, seen = np.unique(features.indices, return_counts=True)
        columns = np.union1d(columns[seen >= 5], features[targets != 0].indices)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = LogisticRegression(C=c, tol=0.02 / counts.sum(), max_iter=200).fit(
                narrowed(features, columns), targets, counts
            )
        weights, bias = fitted.coef_.T.astype(np.float32), fitted.intercept_
        if len(classes) == 2:
            weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
        return cls(classes, columns, weights, bias)

    def predict(self, features: csr_array) -> np.ndarray:
        """(rows, classes) probabilities."""
        known = _narrow(features, self._positions, len(self.columns))
        return softmax(known @ self.weights + self.bias, axis=1)

    def predict_true(self, features: csr_array) -> np.ndarray:
        """The probability of class 1, for a classifier of two classes."""
        if len(self.classes) == 1:
            return np.full(features.shape[0], float(self.classes[0]))
        return expit(features @ self._weight_by_hash + self.bias[1])

    def lead(self, columns: Sequence[int], wanted: np.ndarray) -> np.ndarray:
        """How much more each column weighs for the `wanted` classes than for the others."""
        contrast = np.where(wanted, 1 / max(wanted.sum(), 1), -1 / max((~wanted).sum(), 1))
        return np.append(self.weights @ contrast, 0)[self._positions[columns]]

    @cached_property
    def _weight_by_hash(self) -> np.ndarray:
        weights = np.zeros(WIDTH, np.float32)
        weights[self.columns] = self.weights[:, 1]
        return weights

    @cached_property
    def _positions(self) -> np.ndarray:
        return _positions(self.columns)


def choose_labels(
    probabilities: np.ndarray, label_sets: Sequence[LabelSet], parents: Mapping[str, str]
) -> list[list[str]]:
    """For each row, the finest labels that are more likely than not, or else the best top one.

    `probabilities` are over `label_sets`. A label also has the probability of those below it.
    """
    above = {label: lineage(label, parents)[1:] for labels in label_sets for label in labels}
    above |= {label: lineage(label, parents)[1:] for line in above.values() for label in line}
    names = list(above)
    implied = [{x for label in labels for x in (label, *above[label])} for labels in label_sets]
    marginals = probabilities @ np.array([[name in each for name in names] for each in implied])
    tops = [i for i, name in enumerate(names) if not above[name]]
    chosen = []
    for row in marginals:
        likely = [names[i] for i in np.flatnonzero(row > 0.5)] or [names[tops[row[tops].argmax()]]]
        coarser = {label for name in likely for label in above[name]}
        chosen.append([name for name in likely if name not in coarser])
    return chosen


def lineage(label: str, parents: Mapping[str, str]) -> list[str]:
    """The label, its parent, and so on up."""
    line = [label]
    while (parent := parents.get(line[-1])) and parent not in line:
        line.append(parent)
    return line


def narrowed(features: csr_array, columns: np.ndarray) -> csr_array:
    """`features[:, columns]`, which scipy is slow at."""
    return _narrow(features, _positions(columns), len(columns))


def _positions(columns: np.ndarray) -> np.ndarray:
    """For every hash, its place among `columns`; one past the last if it isn't there."""
    positions = np.full(WIDTH, len(columns), np.int32)
    positions[columns] = np.arange(len(columns))
    return positions


def _narrow(features: csr_array, positions: np.ndarray, width: int) -> csr_array:
    ones = np.ones(features.nnz, np.float32)
    shape = features.shape[0], width + 1
    return csr_array((ones, positions.take(features.indices), features.indptr), shape)[:, :width]
