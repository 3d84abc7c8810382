"""The student: a linear model that learns from the reader's answers what it would say to others.

One yes to "was born in" is enough for it to find the other sentences with those words. The CNN
would take epochs, and many examples.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from ..models.cnn.pairs import FIRST, LAST, NORM_KEY, TYPE_KEY, Pairs, ranges
from ..models.word_vectors import WordVectors
from .claims import Claims, log_odds, promise

COLUMNS = 2**16 - 15  # a prime, modulo which features are hashed
NEAR = 3  # tokens on either side of a mention that count by their place
DIMENSIONS, VECTOR_WEIGHT = 96, 0.5  # of the word vectors, beside the words themselves
PENALTY = 0.5
SURE = 5.0  # log-odds beyond which answers are all alike


class Student:
    """For each label, a ridge regression corrects the claims' promise by the answers so far."""

    def __init__(self, tokens: Pairs, words: WordVectors, claims: Claims) -> None:
        pairs, self._pair = np.unique(claims.pair, return_inverse=True)
        self._label = claims.label
        self._wording = vstack([_wording(part) for part in tokens.chunks(pairs)], format="csr")
        self._meaning = np.concatenate([_meaning(part, words) for part in tokens.chunks(pairs)])
        self._standing = np.column_stack([log_odds(claims.critics) / 3, claims.given, claims.cue])
        self._promise = promise(claims.critics, claims.cue).clip(-SURE, SURE)

    def expect(self, answers: np.ndarray) -> np.ndarray:
        """The reader's log-odds for every claim, given some of them and NaN for the others."""
        expected, is_answered = self._promise.copy(), ~np.isnan(answers)
        surprise = answers.clip(-SURE, SURE) - self._promise
        for label in np.unique(self._label[is_answered]):
            own = self._label == label
            expected[own] += self._regress(own & is_answered, surprise, own)
        return expected.clip(-SURE, SURE)

    def _regress(self, seen: np.ndarray, target: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        pairs = self._pair[seen]
        features = hstack([self._wording[pairs], self._meaning[pairs], self._standing[seen]])
        model = Ridge(PENALTY, tol=1e-2).fit(features, target[seen])
        parts = np.split(model.coef_.astype("f"), [COLUMNS, COLUMNS + self._meaning.shape[1]])
        for_wording, for_meaning, for_standing = parts
        by_pair = self._wording @ for_wording + self._meaning @ for_meaning
        return (
            model.intercept_ + by_pair[self._pair[wanted]] + self._standing[wanted] @ for_standing
        )


def _meaning(pairs: Pairs, words: WordVectors) -> np.ndarray:
    """`[P, DIMENSIONS]`: the direction in which the vectors of each pair's words point."""
    rows, has_vector = words.rows_of(pairs.keys[:, NORM_KEY])
    sums = (words.vectors[rows, :DIMENSIONS] * has_vector[:, None]).cumsum(axis=0)
    return VECTOR_WEIGHT * normalize(sums[pairs.places[:, LAST]] - sums[pairs.places[:, FIRST] - 1])


def _wording(pairs: Pairs) -> csr_array:
    """`[P, COLUMNS]`: the words between and beside each pair's mentions, with the pair's order."""
    _, _, head, _, tail, _ = pairs.places.T
    rows, keys = [], []
    for kind, (row, key) in enumerate(_features(pairs)):
        rows.append(row)
        keys.append(key * 101 + 2 * kind + (head < tail)[row])
    row, column = np.concatenate(rows), np.concatenate(keys) % COLUMNS
    table = csr_array((np.ones(len(row), "f"), (row, column)), shape=(len(head), COLUMNS))
    return normalize(table.sign())


def _features(pairs: Pairs) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each kind of feature, as the pairs that have one and its keys."""
    first, last, head, head_end, tail, tail_end = pairs.places.T
    words = pairs.keys[:, NORM_KEY].astype("int64") + pairs.keys[:, TYPE_KEY]
    everyone, gaps = np.arange(len(first)), pairs.gaps()
    left, left_end = np.minimum(head, tail), np.minimum(head_end, tail_end)
    right, right_end = np.maximum(head, tail), np.maximum(head_end, tail_end)
    yield everyone, np.log1p(gaps**2).astype(int)
    yield everyone, words[head] * 31 + words[tail]
    between = ranges(left_end + 1, left_end + 1 + gaps)
    yield np.repeat(everyone, gaps), words[between]
    for edge, step in (left, -1), (left_end, 1), (right, -1), (right_end, 1):
        phrase = np.zeros(len(first), dtype="int64")
        for distance in range(1, NEAR + 1):
            word = words[(edge + step * distance).clip(first - 1, last + 1)]
            phrase = (phrase * 31 + word) % 2**31
            yield everyone, phrase
            if distance > 1:
                yield everyone, word
