"""Small word vectors, taken from the reader, so that a CNN knows words that its corpus lacks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

WIDTH = 128


class WordVectors(NamedTuple):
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
