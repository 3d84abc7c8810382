"""What `relation_selector` needs of its `model`: to encode pairs, fit them and predict."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, torch2xp, xp2torch
from thinc.types import FloatsXd
from torch import Tensor

from ..threads import all_threads
from . import adam
from .classes import cross_entropy, label_probabilities
from .proposals import Proposal
from .word_vectors import WordVectors

Weights = dict[str, Tensor]


class Batch(NamedTuple):
    inputs: Any  # from the classifier's `encode`
    docs: Sequence[Doc] = ()  # those that were encoded; only a `tok2vec` reads them


class Output(NamedTuple):
    logits: Tensor  # [P, classes]
    token_vectors: Tensor | None  # from the `tok2vec`


class Classifier(Model):
    """A torch network in a thinc model, which owns the weights, so that spaCy steps, averages
    and saves them.

    A subclass provides `encode`, `start` and `represent`. The last layer, from a pair's vector to
    its classes, is the same for all. Its only child layer, if it has one, is a `tok2vec`.
    """

    def __init__(self, name: str, attrs: dict[str, Any], tok2vec: Model | None = None) -> None:
        layers = [] if tok2vec is None else [tok2vec]
        super().__init__(name, _forward, layers=layers, attrs={**attrs, "dropout_rate": 0.0})

    def encode(
        self, proposals: Sequence[Proposal], *, mask_entities: bool, type_of: Callable[[str], str]
    ) -> Any:
        """The network's input for all the pairs. `type_of` renames the mentions' types."""
        raise NotImplementedError

    def start(
        self, corpus: Any, sample: Sequence[Doc], n_classes: int, words: WordVectors | None
    ) -> None:
        """Set new weights, given the corpus as the CNN's `Pairs`, and some of its docs."""
        raise NotImplementedError

    def represent(
        self, weights: Weights, inputs: Any, token_vectors: Tensor | None, dropout: float
    ) -> Tensor:
        """A vector for each pair, `[P, width]`."""
        raise NotImplementedError

    def prepare(self, weights: Weights) -> Weights:
        """The weights, with whatever `represent` would else work out from them at each call."""
        return weights

    def threads(self) -> AbstractContextManager:
        """The setting of torch's threads under which the network runs."""
        return all_threads()

    @property
    def is_trained(self) -> bool:
        return "out" in self.param_names

    @property
    def weights(self) -> Weights:
        """Tensors that share their memory with the model's parameters."""
        share = torch.from_numpy if self.ops.xp is np else xp2torch  # the first is quicker
        return {name: share(self.get_param(name)) for name in self.param_names}

    @cached_property
    def prepared_weights(self) -> Weights:
        """For prediction, and kept until a weight changes."""
        return self.prepare(self.weights)

    def set_param(self, name: str, value: FloatsXd | None) -> None:
        self.__dict__.pop("prepared_weights", None)
        super().set_param(name, value)

    def set_weights(self, weights: Weights) -> None:
        for name, weight in weights.items():
            array = cast(FloatsXd, weight.detach().cpu().numpy().copy())
            self.set_param(name, self.ops.asarray_f(array))

    def classify(self, weights: Weights, vectors: Tensor, dropout: float = 0.0) -> Tensor:
        """Logits, `[P, classes]`."""
        return torch.addmm(weights["out_bias"], drop(vectors, dropout), weights["out"])

    def fit(
        self, batch: Batch, labels: np.ndarray, weights: np.ndarray, members: np.ndarray
    ) -> tuple[float, Output]:
        """Add the gradient for `[P, labels]` probabilities, with a weight for each pair.

        The optimiser's step comes with `finish_update`. Returns the loss and the output.
        """
        with self.threads():
            output, backprop = self.begin_update(batch)
            loss = cross_entropy(output.logits, labels, members, weights)
            backprop(loss)
        return loss.item(), output

    def predict_labels(self, batch: Batch, members: np.ndarray) -> np.ndarray:
        """Each label's probability, `[P, labels]`."""
        with self.threads():
            return label_probabilities(self.predict(batch).logits, members)

    def add_class(self) -> None:
        """Add an output that starts out unlikely, and leave the others as they are."""
        xp, out, bias = self.ops.xp, self.get_param("out"), self.get_param("out_bias")
        self.set_param("out", xp.hstack([out, xp.mean(out, axis=1, keepdims=True)]))
        self.set_param("out_bias", xp.append(bias, bias.min() - 2))
        for name in "out", "out_bias":
            self.set_grad(name, xp.zeros_like(self.get_param(name)))

    def finish_update(self, optimizer: Optimizer) -> None:
        for name in filter(self.has_grad, self.param_names):
            weight, gradient = self.get_param(name), self.get_grad(name)
            self.set_param(name, adam.step(optimizer, self._key(name), weight, gradient))
        for tok2vec in self.layers:
            tok2vec.finish_update(optimizer)

    def use_params(self, params: dict[tuple[int, str], FloatsXd]) -> Any:
        """With an optimiser's averages, which lie under our own keys."""
        averaged = (name for name in self.param_names if self._key(name) in params)
        own = {(self.id, name): params[self._key(name)] for name in averaged}
        return super().use_params(params | own)

    def _key(self, name: str) -> tuple[int, str]:
        """For an optimiser's state, which must start afresh for a weight that `add_class` grew."""
        return self.id, f"{name} {self.get_param(name).shape}"


def dense(n_in: int, n_out: int, scale: float = 1.0) -> Tensor:
    """A layer's random weights."""
    return (torch.rand(n_in, n_out) * 2 - 1) * scale * (3 / n_in) ** 0.5


def last_layer(width: int, n_classes: int) -> Weights:
    """At first, half of all pairs are NA."""
    bias = torch.zeros(n_classes)
    bias[0] = np.log(n_classes)
    return {"out": dense(width, n_classes, 0.1), "out_bias": bias}


def drop(values: Tensor, rate: float) -> Tensor:
    """Dropout; several times faster on a CPU than `F.dropout`."""
    if not rate:
        return values
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate)


def _forward(model: Any, batch: Batch, is_train: bool) -> tuple[Output, Callable]:
    """The backward pass takes the loss."""
    weights, token_vectors = model.weights if is_train else model.prepared_weights, None
    for tok2vec in model.layers:
        by_doc, backprop_tok2vec = tok2vec(batch.docs, is_train)
        token_vectors = xp2torch(model.ops.flatten(by_doc), requires_grad=is_train)
    dropout = model.attrs["dropout_rate"] if is_train else 0.0
    for weight in weights.values() if is_train else ():
        weight.requires_grad_()
    with torch.inference_mode(not is_train):
        vectors = model.represent(weights, batch.inputs, token_vectors, dropout)
        logits = model.classify(weights, vectors, dropout)

    def backprop(loss: Tensor) -> None:
        loss.backward()
        for name, weight in weights.items():
            if weight.grad is not None:
                model.inc_grad(name, cast(FloatsXd, torch2xp(weight.grad)))
        if token_vectors is not None:
            lengths = model.ops.asarray1i([len(doc) for doc in batch.docs])
            gradient = torch2xp(cast(Tensor, token_vectors.grad))
            backprop_tok2vec(model.ops.unflatten(gradient, lengths))

    return Output(logits, token_vectors), backprop
