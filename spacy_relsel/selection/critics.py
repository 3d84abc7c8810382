"""Label probabilities from CNNs that have never seen the entity pair they judge."""

import numpy as np
from torch import Tensor
from tqdm import tqdm

from ..models.classes import cross_entropy
from ..models.fitting import DROPOUT, fit, predict, shuffled_batches
from ..models.pairs import PADDING_SOURCE
from .data import TrainingSet, number

STEPS = 250  # the least for each critic, so that a small corpus gets more epochs
MAX_BATCH = 512


def out_of_fold(data: TrainingSet, *, folds: int, epochs: int) -> np.ndarray:
    """`[P, labels]`. A CNN that had seen a pair would have memorised its labels, right or wrong."""
    entity_pair = number(np.sort(data.entities, axis=1))
    if entity_pair.max() < 3 * folds:
        entity_pair = np.arange(len(entity_pair))
    fold = (data.rng.permutation(entity_pair.max() + 1) % folds)[entity_pair]
    probabilities = np.empty(data.labels.shape, dtype="f")
    for held_out in tqdm(range(folds), "Critics", leave=False, disable=None):
        probabilities[fold == held_out] = _criticise(data, fold == held_out, epochs)
    return probabilities


def _criticise(data: TrainingSet, unseen: np.ndarray, epochs: int) -> np.ndarray:
    cnn, rows = data.cnn, np.flatnonzero(~unseen)
    weights = cnn.initialize(data.n_keys, len(data.members))

    def loss(batch: np.ndarray) -> Tensor:
        vectors = cnn.represent(weights, data.pairs.select(batch), dropout=DROPOUT)
        logits = cnn.classify(weights, vectors, DROPOUT)
        return cross_entropy(logits, data.labels[batch], data.members, data.importance[batch])

    size = int(np.clip(len(rows) // 50, 16, MAX_BATCH))
    epochs = max(epochs, min(STEPS * size // len(rows), 20))
    sentence = (data.pairs.source == PADDING_SOURCE).cumsum()[data.pairs.places[:, 0]]
    batches = shuffled_batches(rows, sentence, size=size, epochs=epochs, rng=data.rng)
    return predict(cnn, fit(weights, batches, loss), data.pairs, unseen.nonzero()[0], data.members)
