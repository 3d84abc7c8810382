"""The CNN as a thinc model, whose weights spaCy steps, averages and saves."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import FloatsXd
from torch import Tensor

from ..models.cnn import CNN, Weights
from ..models.pairs import CHUNK, Pairs


class Output(NamedTuple):
    logits: Tensor
    extra: Tensor | None  # the token vectors from `tok2vec`


def build_network(cnn: CNN, *, context: int, tok2vec: Model | None) -> Model:
    """`(docs, pairs) -> Output`. The backward pass takes the loss, or None to learn nothing."""
    return Model(
        "relation_cnn",
        _forward,
        layers=[] if tok2vec is None else [tok2vec],
        attrs={"cnn": cnn, "context": context, "vocabulary": np.zeros(0, "i"), "dropout_rate": 0.0},
    )


def initialize_network(model: Model, docs: list[Doc], vocabulary: np.ndarray, classes: int) -> None:
    extra_width = 0
    for tok2vec in model.layers:
        tok2vec.initialize(X=docs)
        extra_width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs)[0].shape[1]
    model.attrs["vocabulary"] = vocabulary
    for name, weight in (
        model.attrs["cnn"].initialize(len(vocabulary), classes, extra_width).items()
    ):
        model.set_param(name, model.ops.asarray_f(weight.numpy()))


def add_class(model: Model) -> None:
    """Add an output that starts out unlikely, and leave the others as they are."""
    xp, out, bias = model.ops.xp, model.get_param("out"), model.get_param("out_bias")
    model.set_param("out", xp.hstack([out, xp.mean(out, axis=1, keepdims=True)]))
    model.set_param("out_bias", xp.append(bias, bias.min() - 2))
    for name in "out", "out_bias":
        model.set_grad(name, xp.zeros_like(model.get_param(name)))


def get_weights(model: Model) -> Weights:
    """Tensors that share their memory with the model's parameters."""
    share = torch.from_numpy if model.ops.xp is np else xp2torch  # the first is quicker
    return {name: share(model.get_param(name)) for name in model.param_names}


def _forward(
    model: Model, X: tuple[Sequence[Doc], Pairs], is_train: bool
) -> tuple[Output, Callable]:
    docs, pairs = X
    cnn, weights, extra = model.attrs["cnn"], get_weights(model), None
    for tok2vec in model.layers:
        vectors, backprop_tok2vec = tok2vec(docs, is_train)
        extra = xp2torch(model.ops.flatten(vectors), requires_grad=is_train)
    dropout = model.attrs["dropout_rate"] if is_train else 0.0
    for weight in weights.values() if is_train else ():
        weight.requires_grad_()
    with torch.inference_mode(not is_train):
        logits = [
            cnn.classify(weights, cnn.represent(weights, part, extra, dropout), dropout)
            for part in ([pairs] if len(pairs.places) <= CHUNK else pairs.chunks())
        ]

    def backprop(loss: Tensor | None) -> None:
        if loss is not None:
            loss.backward()
            for name, weight in weights.items():
                model.inc_grad(name, cast(FloatsXd, torch2xp(cast(Tensor, weight.grad))))
        if extra is not None:
            gradient = torch.zeros_like(extra) if extra.grad is None else extra.grad
            lengths = model.ops.asarray1i([len(doc) for doc in docs])
            backprop_tok2vec(model.ops.unflatten(torch2xp(gradient), lengths))

    return Output(torch.cat(logits), extra), backprop
