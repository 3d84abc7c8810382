"""The CNN as a `Classifier`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import compress

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from ...threads import one_thread
from ..classifier import Batch, Classifier, Weights
from ..proposals import Proposal
from ..word_vectors import WordVectors
from .encoding import encode, word_keys
from .network import CNN, position_tables
from .pairs import CHUNK, NORM_KEY, Pairs
from .vocabulary import build_vocabulary, look_up

DEFAULT_SHAPE = CNN(
    width=48, filters=128, attributes=4, piecewise=True, hidden=128, word_dropout=0.2
)
WORD_VECTOR_SCALE = 0.25  # their standard deviation; random embeddings start at a fifth of it


class CNNClassifier(Classifier):
    def __init__(
        self, cnn: CNN = DEFAULT_SHAPE, *, context: int = 3, tok2vec: Model | None = None
    ) -> None:
        attrs = {"context": context, "vocabulary": np.zeros(0, "i")}
        super().__init__("relation_cnn", attrs, tok2vec)
        self.cnn = cnn

    def encode(
        self, proposals: Sequence[Proposal], *, mask_entities: bool, type_of: Callable[[str], str]
    ) -> Pairs:
        context = self.attrs["context"]
        return encode(proposals, mask_entities=mask_entities, type_of=type_of, context=context)

    def start(
        self, corpus: Pairs, sample: Sequence[Doc], n_classes: int, words: WordVectors | None
    ) -> None:
        vector_width = 0
        for tok2vec in self.layers:
            tok2vec.initialize(X=sample)
            vector_width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample)[0].shape[1]
        vocabulary = build_vocabulary(corpus.keys[:, : self.cnn.attributes])
        if words is not None:
            vocabulary = np.union1d(vocabulary, word_keys(words.words))
        weights = self.cnn.initialize(len(vocabulary), n_classes, vector_width)
        if words is not None:
            vectors = torch.from_numpy(words.vectors[:, : self.cnn.width] * WORD_VECTOR_SCALE)
            rows = vocabulary.searchsorted(word_keys(words.words))
            weights["embed"][rows, : vectors.shape[1]] = vectors
        self.attrs["vocabulary"] = vocabulary
        self.set_weights(weights)

    def represent(
        self, weights: Weights, inputs: Pairs, token_vectors: Tensor | None, dropout: float
    ) -> Tensor:
        if len(inputs.places) > CHUNK:
            parts = inputs.chunks()
            return torch.cat([self.represent(weights, p, token_vectors, dropout) for p in parts])
        pairs = look_up(self.attrs["vocabulary"], inputs)
        return self.cnn.represent(weights, pairs, token_vectors, dropout)

    def prepare(self, weights: Weights) -> Weights:
        return weights | {"positions": position_tables(weights)}

    def predict_some(self, corpus: Pairs, pairs: np.ndarray, members: np.ndarray) -> np.ndarray:
        """`predict_labels` for any number of a corpus's pairs, in little memory."""
        parts = corpus.chunks(pairs)
        return np.concatenate([self.predict_labels(Batch(part), members) for part in parts])

    def threads(self) -> AbstractContextManager:
        return one_thread()


def words_in(corpus: Pairs, words: WordVectors) -> WordVectors:
    """Only those that the corpus has. Each other word would lengthen every step of training."""
    is_there = np.isin(word_keys(words.words), corpus.keys[:, NORM_KEY])
    return WordVectors(list(compress(words.words, is_there)), words.vectors[is_there])
