"""A small network that learns from a corpus's names to find others like them.

It is there for the types that no recogniser knows, and for pipelines that must be fast.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from spacy.attrs import ENT_IOB, NORM, PREFIX, SHAPE, SUFFIX
from spacy.tokens import Doc, Span
from torch import Tensor

from ..threads import one_thread
from .merging import could_be_name
from .references import is_pronoun

ATTRIBUTES = [NORM, SUFFIX, PREFIX, SHAPE]  # from the most particular to the most general
ROWS, WIDTH = 20_011, 48  # of the embedding, which all attributes share by their hashes
DILATIONS = 1, 1, 2  # of the convolutions, so that a token sees four on either side
GAP = sum(DILATIONS)  # tokens of padding, which part a doc from the next
PADDING, HIDDEN, FIRST_HASHED = range(3)  # rows of the embedding
OUTSIDE, UNKNOWN = 0, -1  # tags. Type t has 2t + 1 for a name's first token, and 2t + 2 for others

STRETCH, BATCH = 64, 16  # a step of training sees so many stretches of so many tokens
EPOCHS, MIN_STEPS, MAX_STEPS, LEARN_RATE = 12, 60, 1500, 0.01
HIDE_IN_NAME, HIDE_OUTSIDE = 0.6, 0.15  # the chance in training that a word is unknown
HIDE_WITH_WORD = 1.0, 0.5, 0.5, 0.0  # the share of those words that lose each of the attributes
MAX_TOKENS = MAX_STEPS * BATCH * STRETCH // 4  # so that each is seen about four times
OUTSIDE_WEIGHT = 0.4  # in the loss: a corpus leaves many names unmarked


@dataclass
class Tagger:
    types: list[str]
    weights: dict[str, Tensor]

    def __call__(self, docs: Sequence[Doc]) -> list[list[Span]]:
        if not docs:
            return []
        rows = np.concatenate([_rows(doc) for doc in docs])
        with torch.inference_mode(), one_thread():
            tags = self.logits(torch.from_numpy(rows)).argmax(dim=1).numpy()
        by_doc = np.split(tags, np.cumsum([len(doc) + GAP for doc in docs])[:-1])
        return [list(self._spans(d, each[: len(d)])) for d, each in zip(docs, by_doc, strict=True)]

    def logits(self, rows: Tensor) -> Tensor:
        """`[tokens, tags]`, from each token's rows of the embedding."""
        weights = self.weights
        tokens = F.embedding_bag(rows, weights["embed"], mode="sum")
        for layer, step in enumerate(DILATIONS):
            padded = F.pad(tokens, (0, 0, step, step))
            trigrams = torch.cat([padded[: -2 * step], tokens, padded[2 * step :]], dim=1)
            found = torch.addmm(weights["bias"][layer], trigrams, weights["conv"][layer]).relu()
            tokens = F.layer_norm(tokens + found, [WIDTH])
        return torch.addmm(weights["out_bias"], tokens, weights["out"])

    def _spans(self, doc: Doc, tags: np.ndarray) -> Iterator[Span]:
        """A name is a run of tagged tokens, which only a first token's tag breaks."""
        # The tags on either side of each place between two tokens, or at an end of the doc.
        before, after = np.append(OUTSIDE, tags), np.append(tags, OUTSIDE)
        goes_on = (before != OUTSIDE) & (after != OUTSIDE) & (after % 2 == 0)
        starts, ends = (np.flatnonzero((side != OUTSIDE) & ~goes_on) for side in (after, before))
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            name = Span(doc, start, end, self.types[(tags[end - 1] - 1) // 2])
            if could_be_name(name) and (len(name) > 1 or not doc[start].is_stop):
                yield name

    def to_dict(self) -> dict[str, Any]:
        weights = {name: weight.numpy().astype("f2") for name, weight in self.weights.items()}
        return {"types": self.types, "weights": weights}

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Tagger":
        weights = {name: torch.tensor(array).float() for name, array in stored["weights"].items()}
        return Tagger(stored["types"], weights)


class TaggedText:
    """What a tagger learns from: the start of a corpus, as arrays."""

    def __init__(self) -> None:
        self.types: list[str] = []
        self._rows: list[np.ndarray] = []
        self._tags: list[np.ndarray] = []
        self._room = MAX_TOKENS

    def add(self, doc: Doc) -> None:
        if self._room <= 0:
            return
        self._room -= len(doc)
        tags = np.where(doc.to_array(ENT_IOB) == 0, UNKNOWN, OUTSIDE)
        for name in doc.ents:
            if is_pronoun(name):
                continue
            if name.label_ not in self.types:
                self.types.append(name.label_)
            first_tag = 2 * self.types.index(name.label_) + 1
            tags[name.start], tags[name.start + 1 : name.end] = first_tag, first_tag + 1
        self._rows.append(_rows(doc))
        self._tags.append(np.pad(tags, (0, GAP), constant_values=UNKNOWN))

    def train(self) -> Tagger:
        rows, tags = (torch.from_numpy(np.concatenate(each)) for each in (self._rows, self._tags))
        n_tags = 2 * len(self.types) + 1
        tagger = Tagger(self.types, _new_weights(n_tags))
        steps = int(np.clip(EPOCHS * len(rows) // (BATCH * STRETCH), MIN_STEPS, MAX_STEPS))
        optimizer = torch.optim.Adam(
            [w.requires_grad_() for w in tagger.weights.values()], fused=True
        )
        tag_weights = torch.tensor([OUTSIDE_WEIGHT] + [1.0] * (n_tags - 1))
        with one_thread():
            for step in range(steps):
                firsts = torch.randint(len(rows), (BATCH, 1))
                tokens = (firsts + torch.arange(STRETCH)).flatten() % len(rows)
                logits = tagger.logits(_hide_words(rows[tokens], tags[tokens]))
                loss = F.cross_entropy(
                    logits, tags[tokens], tag_weights, ignore_index=UNKNOWN, reduction="sum"
                )
                optimizer.zero_grad()
                loss.backward()
                optimizer.param_groups[0]["lr"] = LEARN_RATE * (1 - step / steps)
                optimizer.step()
        weights = {name: weight.detach().half().float() for name, weight in tagger.weights.items()}
        return Tagger(self.types, weights)


def _rows(doc: Doc) -> np.ndarray:
    """Each token's rows of the embedding, and the padding after the doc."""
    rows = np.full((len(doc) + GAP, len(ATTRIBUTES)), PADDING)
    # Each attribute is shifted by another bit, so that a word and its like suffix differ.
    hashes = doc.to_array(ATTRIBUTES) >> np.arange(len(ATTRIBUTES), dtype="uint64")
    rows[: len(doc)] = FIRST_HASHED + hashes % (ROWS - FIRST_HASHED)
    return rows


def _hide_words(rows: Tensor, tags: Tensor) -> Tensor:
    """So that names are known by their shape and context."""
    chance = torch.where(tags > OUTSIDE, HIDE_IN_NAME, HIDE_OUTSIDE)[:, None]
    hidden = torch.rand(len(rows), 1) < chance * torch.tensor(HIDE_WITH_WORD)
    return torch.where(hidden & (rows != PADDING), HIDDEN, rows)


def _new_weights(n_tags: int) -> dict[str, Tensor]:
    return {
        "embed": torch.randn(ROWS, WIDTH) * 0.02,
        "conv": torch.randn(len(DILATIONS), 3 * WIDTH, WIDTH) * (3 * WIDTH) ** -0.5,
        "bias": torch.zeros(len(DILATIONS), WIDTH),
        "out": torch.zeros(WIDTH, n_tags),
        "out_bias": torch.zeros(n_tags),
    }
