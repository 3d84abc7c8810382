"""Small word vectors, taken from the reader, so that a CNN knows words that its corpus lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .cnn.encoding import word_keys

WIDTH = 128


@dataclass
class WordVectors:
    words: Sequence[str]
    vectors: np.ndarray  # [words, WIDTH], the most telling dimensions first; their variance is 1

    @staticmethod
    def from_embeddings(words: Sequence[str], embeddings: np.ndarray) -> "WordVectors":
        """The embeddings' principal components."""
        centred = embeddings - embeddings.mean(axis=0)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
        _, axes = np.linalg.eigh(centred.T @ centred)
        vectors = centred @ axes[:, ::-1][:, :WIDTH]
        return WordVectors(words, (vectors / (vectors.std(axis=0) + 1e-9)).astype("f"))

    def rows_of(self, norms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of a CNN's keys of norms, a row of `vectors`, and whether it is that word's."""
        keys, order = self._sorted_keys
        places = keys.searchsorted(norms).clip(max=len(keys) - 1)
        return order[places], keys[places] == norms

    @cached_property
    def _sorted_keys(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(word_keys(self.words), return_index=True)
