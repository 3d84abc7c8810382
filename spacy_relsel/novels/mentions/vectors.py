"""Word vectors counted from novels: words with like neighbours are alike.

Each word's counts of the words one and two places to either side become positive pointwise
mutual information, reduced by SVD. Such close contexts capture word classes (person noun,
first name, town) rather than topics.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Doc

from ..german.marks import get_words
from ..german.spelling import normalize

WIDTH = 64
SCALE = 32  # vectors are stored as int8, in units of 1 / SCALE
MIN_COUNT = 4
CONTEXT_WORDS = 2000


class WordVectors:
    def __init__(self, words: Sequence[str], table: np.ndarray) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.table = table

    def find(self, word: str) -> tuple[int, str]:
        """A normalised word's row, or -1, and how it was found. A compound gets its head's."""
        if word in self.rows:
            return self.rows[word], "known"
        for variant in (word.lower(), word.capitalize(), word.split("'")[0], word[:-1]):
            if variant in self.rows:
                return self.rows[variant], "variant"
        for start in range(max(3, len(word) - 20), len(word) - 3):
            head = word[start:].capitalize() if word[0].isupper() else word[start:]
            if head in self.rows:
                return self.rows[head], "compound"
        return -1, "unknown"


def count_vectors(works: Iterable[Doc]) -> WordVectors:
    """Vectors for the words of at least two works, so that most names stay unknown."""
    from sklearn.utils.extmath import randomized_svd

    ids: dict[str, int] = {}
    texts = []
    spread: Counter[int] = Counter()
    for doc in works:
        words = get_words(doc)
        own = {w: ids.setdefault(normalize(w), len(ids)) for w in dict.fromkeys(words)}
        texts.append(np.array([own[w] for w in words if not w.isspace()], np.int32))
        spread.update(set(own.values()))
    text, vocabulary = np.concatenate(texts), list(ids)
    counts = np.bincount(text, minlength=len(ids))
    kept = [i for i in range(len(ids)) if counts[i] >= MIN_COUNT and spread[i] > 1]

    # As a context, a rarer word stands for its capital and its ending.
    frequent = set(np.argsort(-counts)[:CONTEXT_WORDS].tolist())
    names = [
        w if i in frequent else f"{w[:1].isupper()} {w[-2:]}" for i, w in enumerate(vocabulary)
    ]
    contexts, context = np.unique(names, return_inverse=True)
    shape = len(ids), 4 * len(contexts)
    ones = np.ones(len(text), np.float32)
    slots = (
        csr_array((ones, (text, 4 * context[np.roll(text, shift)] + slot)), shape)
        for slot, shift in enumerate([-2, -1, 1, 2])
    )
    matrix = sum(slots, csr_array(shape, dtype=np.float32))[kept].tocoo()

    prior = matrix.sum(axis=0) ** 0.75
    expected = matrix.sum(axis=1)[matrix.row] * (prior / prior.sum())[matrix.col]
    matrix.data = np.log(matrix.data / expected).clip(0) * np.log1p(matrix.data) ** 0.5
    matrix.data /= np.sqrt(np.bincount(matrix.row, matrix.data**2) + 1e-6)[matrix.row]
    left, singular, _ = randomized_svd(matrix.tocsr(), WIDTH, n_iter=3, random_state=0)
    vectors = left * singular**0.5
    vectors *= WIDTH**0.5 / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
    table = (vectors * SCALE).round().clip(-127, 127).astype(np.int8)
    return WordVectors([vocabulary[i] for i in kept], table)
