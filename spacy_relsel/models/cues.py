"""How near a sentence's words come to a label's: a cheap hint at where to ask the reader."""

from collections.abc import Sequence

import numpy as np
from spacy.util import get_lang_class

from .cnn.pairs import NORM_KEY, Pairs
from .phrases import content_words, name_words
from .word_vectors import WordVectors

CUE_WEIGHT = 8  # a word of the label in the sentence counts as much as these log-odds


class Cues:
    def __init__(self, tokens: Pairs, words: WordVectors, lang: str) -> None:
        self._words, self._stop_words = words.words, get_lang_class(lang).Defaults.stop_words
        self._vectors = words.vectors / np.linalg.norm(words.vectors, axis=1, keepdims=True)
        self._word_of, self._has_vector = words.rows_of(tokens.keys[:, NORM_KEY])
        self._windows = (tokens.places[:, :2] + [0, 1]).ravel()

    def __call__(self, label: str, phrases: Sequence[str]) -> np.ndarray:
        """For each pair, the highest cosine between the label's words and one in its window."""
        own = {*name_words(label), *content_words(" ".join(phrases))} - self._stop_words
        meaning = self._vectors[[word in own for word in self._words]].sum(axis=0)
        by_word = self._vectors @ meaning / (np.linalg.norm(meaning) + 1e-9)
        by_token = by_word[self._word_of] * self._has_vector
        return np.maximum.reduceat(by_token, self._windows)[::2].clip(min=0)
