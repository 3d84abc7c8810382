"""The critics: small CNNs, each of which judges the entity pairs that it has never seen.

A CNN that had seen a pair would have memorised its labels, right or wrong.
"""

from dataclasses import dataclass

import numpy as np
from thinc.api import Adam, set_dropout_rate
from tqdm import tqdm

from ..errors import InputError
from ..models.classifier import Batch
from ..models.cnn.classifier import CNNClassifier, words_in
from ..models.schedule import shuffled_batches, slowdown
from .data import TrainingSet, number

LEARN_RATE, DROPOUT = 0.003, 0.3
MIN_STEPS, MAX_EPOCHS = 200, 15  # a small corpus gets more epochs
MIN_BATCH, MAX_BATCH, BATCHES_AN_EPOCH = 32, 512, 40


@dataclass(frozen=True)
class Critics:
    folds: int = 3
    epochs: int = 2

    def __post_init__(self) -> None:
        if self.folds < 2 or self.epochs < 1:
            raise InputError("The critics need at least 2 folds and an epoch.")

    def __call__(self, data: TrainingSet) -> np.ndarray:
        """`[P, labels]`: how likely the corpus is to give each label to such a sentence."""
        entity_pair = number(np.sort(data.entities, axis=1))
        if entity_pair.max() < 3 * self.folds:
            entity_pair = np.arange(len(entity_pair))
        fold = (data.rng.permutation(entity_pair.max() + 1) % self.folds)[entity_pair]
        probabilities = np.zeros(data.given.shape, dtype="f")
        for held_out in tqdm(np.unique(fold), "Critics", leave=False, disable=None):
            seen, unseen = data.taught & (fold != held_out), np.flatnonzero(fold == held_out)
            if seen.any():
                critic = self._train(data, np.flatnonzero(seen))
                probabilities[unseen] = critic.predict_some(data.tokens, unseen, data.members)
        return probabilities

    def _train(self, data: TrainingSet, pairs: np.ndarray) -> CNNClassifier:
        critic, optimizer = CNNClassifier(), Adam(grad_clip=0.0, use_averages=False)
        words = data.words and words_in(data.tokens, data.words)
        critic.start(data.tokens, (), len(data.members), words)
        set_dropout_rate(critic, DROPOUT)
        size = int(np.clip(len(pairs) // BATCHES_AN_EPOCH, MIN_BATCH, MAX_BATCH))
        epochs = max(self.epochs, min(MIN_STEPS * size // len(pairs), MAX_EPOCHS))
        sentences = data.tokens.sentences()
        batches = shuffled_batches(pairs, sentences, size=size, epochs=epochs, rng=data.rng)
        for step, batch in enumerate(batches):
            inputs = Batch(data.tokens.select(batch))
            critic.fit(inputs, data.given[batch], np.ones(len(batch)), data.members)
            optimizer.learn_rate = LEARN_RATE * slowdown(step, len(batches))
            critic.finish_update(optimizer)
        return critic
