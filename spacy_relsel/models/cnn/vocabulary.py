"""Which row of the CNN's embedding each key has."""

import numpy as np

from .compiling import compiled_unchecked
from .pairs import Pairs

MIN_COUNT, MAX_KEYS = 3, 30_000
BUCKETS = 1024  # embeddings shared by all the keys that aren't in the vocabulary


def build_vocabulary(keys: np.ndarray) -> np.ndarray:
    """The sorted keys that are frequent enough to have an embedding of their own."""
    distinct, counts = np.unique(keys, return_counts=True)
    frequent = (counts >= min(MIN_COUNT, counts.max())).sum()
    return np.sort(distinct[np.argsort(-counts, kind="stable")[: min(frequent, MAX_KEYS)]])


def look_up(vocabulary: np.ndarray, pairs: Pairs) -> Pairs:
    """Turn keys into rows of the embedding, given the sorted keys that have their own."""
    return Pairs(_embedding_rows(vocabulary, pairs.keys), pairs.source, pairs.places)


@compiled_unchecked
def _embedding_rows(vocabulary: np.ndarray, keys: np.ndarray) -> np.ndarray:
    rows = np.zeros(keys.shape, dtype=np.int64)
    for token in range(len(keys)):
        row, key = rows[token], keys[token]
        # A binary search. With no branch, and a token's keys side by side, it beats numpy's.
        size = len(vocabulary)
        while size > 1:
            half = size // 2
            for i in range(len(key)):
                row[i] += half * (vocabulary[row[i] + half] <= key[i])
            size -= half
        for i in range(len(key)):
            if vocabulary[row[i]] != key[i]:
                row[i] = len(vocabulary) + key[i] % BUCKETS
    return rows
