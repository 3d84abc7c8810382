"""Runs a selector beside spaCy's training loop, and trains the classifier on its selections."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from ..models.classes import label_probabilities
from ..models.classifier import Batch, Classifier, Output
from ..models.cnn.encoding import scrambled
from ..models.cnn.pairs import Pairs, ranges
from ..selection.data import Selection, Selector, TrainingSet, Witnesses

MAX_BOOST = 20
FEW_NA, NONSENSE_WEIGHT = 0.05, 0.5


class Trainer:
    """Trains on a fixed set of pairs, and asks the selector anew before each epoch."""

    def __init__(
        self,
        classifier: Classifier,
        data: TrainingSet,
        selector: Selector | None,
        witnesses: Witnesses,
        rare_label_share: float,
    ) -> None:
        self.classifier, self.data, self.rare_label_share = classifier, data, rare_label_share
        self._selections = iter(()) if selector is None else selector(data, witnesses)
        self._use(data.as_given())

    def next_epoch(self) -> None:
        with _random_state_kept():
            selection = next(self._selections, None)
        if selection is not None:
            self._use(self.data.overrule(selection))

    def learn(self, pairs: np.ndarray, members: np.ndarray) -> float:
        """Fit a CNN to some of the pairs, as they were encoded, and to its share of the repeats."""
        share = len(pairs) / len(self._weights)
        if self.selection.watch is None:
            pairs = pairs[self._weights[pairs] > 0]
        if len(self._repeats):
            repeats = np.random.choice(self._repeats, np.random.poisson(share * len(self._repeats)))
            pairs = np.append(pairs, repeats)
        if not len(pairs):
            return 0.0
        if len(unopposed := pairs[self._unopposed[pairs]]):
            self._teach_limits(unopposed, len(pairs), members)
        batch = Batch(self.data.tokens.select(pairs))
        return self._fit(batch, pairs, self._weights[pairs].clip(max=1), members)

    def learn_from(self, batch: Batch, pairs: np.ndarray, members: np.ndarray) -> float:
        """Fit any classifier to some of the pairs, which it has just encoded."""
        return self._fit(batch, pairs, self._weights[pairs], members)

    def _teach_limits(self, pairs: np.ndarray, batch_size: int, members: np.ndarray) -> None:
        """Make up NA for pairs that have none beside them: among nonsense, and turned round."""
        data = self.data
        made_up = [scrambled(data.tokens.select(pairs))]
        if len(one_way := pairs[data.mirror[pairs] < 0]):
            made_up.append(data.tokens.select(one_way).turned())
        tokens = Pairs.join(made_up)
        size = len(tokens.places)
        nothing, weights = np.zeros((size, members.shape[1])), np.full(size, NONSENSE_WEIGHT)
        self.classifier.fit(Batch(tokens), nothing, weights * size / batch_size, members)

    def _use(self, selection: Selection) -> None:
        self.selection = selection
        self._weights = selection.weights * rare_label_boost(selection, self.rare_label_share)
        extra = (self._weights - 1).clip(min=0).round().astype(int)
        self._repeats = np.repeat(np.arange(len(extra)), extra)
        self._unopposed = unopposed_pairs(selection, self.data.types)

    def _fit(
        self, batch: Batch, pairs: np.ndarray, weights: np.ndarray, members: np.ndarray
    ) -> float:
        n_labels = len(self.data.labels)
        targets = np.zeros((len(pairs), members.shape[1]), dtype="f")  # labels may have been added
        targets[:, :n_labels] = self.selection.targets[pairs]
        if self.selection.frozen:
            weights = np.zeros_like(weights)
        loss, output = self.classifier.fit(batch, targets, weights, members)
        logits = (
            output.logits if self.selection.watch is None else self._watch(batch, pairs, output)
        )
        with self.classifier.threads():
            self.data.opinions[pairs] = label_probabilities(logits, members)[:, :n_labels]
        return loss

    def _watch(self, batch: Batch, pairs: np.ndarray, output: Output) -> torch.Tensor:
        """Note the target network's sentence vectors, and return its logits."""
        data, weights = self.data, self.selection.watch or {}
        with torch.no_grad(), self.classifier.threads():
            vectors = self.classifier.represent(weights, batch.inputs, output.token_vectors, 0.0)
            logits = self.classifier.classify(weights, vectors)
        firsts, ends = data.pair.searchsorted(np.stack([pairs, pairs + 1]))
        data.vectors[ranges(firsts, ends)] = np.repeat(vectors.cpu().numpy(), ends - firsts, axis=0)
        return logits


def unopposed_pairs(selection: Selection, types: np.ndarray) -> np.ndarray:
    """The labelled pairs of types that have hardly any NA.

    A CNN would learn that these types always have a relation, so it is shown them among nonsense.
    """
    labelled = (selection.targets > 0.5).any(axis=1)
    with_label, without = (np.bincount(types, selection.weights * n) for n in (labelled, ~labelled))
    return labelled & (without < FEW_NA * with_label)[types]


def rare_label_boost(selection: Selection, share: float) -> np.ndarray:
    """How often each pair must count for its labels to reach `share` of the commonest one."""
    positive = selection.targets > 0.5
    counts = selection.weights @ positive
    boosts = (share * counts.max(initial=0) / counts.clip(min=1)).clip(1, MAX_BOOST)
    return (positive * boosts.astype("f")).max(axis=1, initial=1)


@contextmanager
def _random_state_kept() -> Iterator[None]:
    """So that a selector that keeps everything gives the very model that none would."""
    state = np.random.get_state()
    with torch.random.fork_rng(devices=[]):
        yield
    np.random.set_state(state)
