"""The relation classifier: one convolution a sentence, max-pooled for each of its pairs."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..classifier import Weights, dense, drop, last_layer
from .pairs import MASK_SOURCE, PADDING_SOURCE, Pairs
from .pooling import pool

MIN_COUNT, MAX_KEYS = 3, 30_000
BUCKETS = 1024  # embeddings shared by all the keys that aren't in the vocabulary
REACH = 30  # distances are clipped to this
POSITION_WIDTH = 5


@dataclass(frozen=True, kw_only=True)
class CNN:
    """The network's shape. Its weights are passed in, so that thinc or torch may own them.

    With `attributes=1`, `piecewise=False` and `hidden=0` this is Feng et al.'s equation 6:
    `softmax(W tanh(maxpool(conv([word; distance to head; distance to tail]))) + b)`.
    """

    width: int  # of a token's embedding
    filters: int  # each three tokens wide
    attributes: int  # how many of a token's keys are embedded and summed
    piecewise: bool  # pool before, between and after the mentions (Zeng et al. 2015)
    hidden: int  # units of a layer that also sees the mentions and their distance; 0 for none
    word_dropout: float  # the chance in training that a word or a mask's type is unknown

    def initialize(self, n_keys: int, n_classes: int, extra_width: int = 0) -> Weights:
        """Random weights. `extra_width` is that of token vectors from elsewhere."""
        width = self.width + extra_width
        pooled = self.filters * (3 if self.piecewise else 1)
        weights = {
            "embed": torch.randn(n_keys + BUCKETS, self.width) * 0.05,
            "conv": dense(3 * width, self.filters),
            "conv_bias": torch.zeros(self.filters),
            "position_embed": torch.randn(2, 2 * REACH + 1, POSITION_WIDTH) * 0.3,
            "position_conv": dense(3 * POSITION_WIDTH, 2 * self.filters, 0.3),
            **last_layer(self.hidden or pooled, n_classes),
        }
        if self.hidden:
            weights["hidden"] = dense(pooled + 2 * width, self.hidden)
            weights["distance"] = torch.zeros(2 * REACH + 1, self.hidden)
        return weights

    def represent(
        self, weights: Weights, pairs: Pairs, extra: Tensor | None = None, dropout: float = 0.0
    ) -> Tensor:
        """The sentence vectors, `[P, width]`, of pairs that have been through `look_up`."""
        tokens = self._embed(weights, pairs, extra, dropout)
        words = torch.addmm(weights["conv_bias"], _trigrams(tokens), weights["conv"])
        first, last, head, head_end, tail, tail_end = pairs.places.T
        cuts = [first, np.minimum(head, tail), np.maximum(head, tail), last]
        cuts = cuts if self.piecewise else [first, last]
        ranges = np.empty((len(first), len(cuts) - 1, 4), dtype="i")
        for piece in range(len(cuts) - 1):
            ranges[:, piece].T[:] = cuts[piece], cuts[piece + 1], head, tail
        pooled = pool(words, *position_tables(weights), ranges.reshape(-1, 4))
        vectors = pooled.view(len(first), -1).tanh()
        if not self.hidden:
            return vectors
        mentions = _rows(tokens, pairs.places[:, 3::2]).view(len(first), -1)
        apart = np.where(head == tail, tail_end - head_end, tail - head)  # they may be nested
        distance = _rows(weights["distance"], apart.clip(-REACH, REACH) + REACH)
        hidden = torch.addmm(distance, torch.cat([vectors, mentions], 1), weights["hidden"])
        # Without the norm, a flood of NA pairs switches most units off for good.
        return F.layer_norm(hidden, [self.hidden]).relu()

    def _embed(self, weights: Weights, pairs: Pairs, extra: Tensor | None, rate: float) -> Tensor:
        table, rows = weights["embed"], pairs.keys[:, : self.attributes]
        if rate and self.word_dropout:
            lost = np.flatnonzero(np.random.random(len(rows)) < self.word_dropout)
            lost = lost[pairs.source[lost] != PADDING_SOURCE]
            telling = (pairs.source[lost] == MASK_SOURCE) & (self.attributes > 1)  # a mask's type
            rows = rows.copy()
            rows[lost, telling.astype(int)] = len(table) - 1 - np.random.choice(BUCKETS, len(lost))
        tokens = _rows(table, rows).view(*rows.shape, -1).sum(dim=1)
        if extra is not None:
            padded = F.pad(extra, (0, 0, 2, 0))  # padding and masks take the zeros
            tokens = torch.cat([tokens, _rows(padded, pairs.source + 2)], 1)
        return drop(tokens, rate / 3) if self.word_dropout else tokens


def position_tables(weights: Weights) -> tuple[Tensor, Tensor]:
    """What each distance from the head, and from the tail, adds to the convolution."""
    trigrams = _rows(weights["position_embed"].transpose(0, 1), _DISTANCE_TRIGRAMS)
    heads, tails = trigrams.view(-1, 3, 2, POSITION_WIDTH).permute(2, 0, 1, 3).flatten(2)
    for_heads, for_tails = weights["position_conv"].chunk(2, dim=1)
    return heads @ for_heads, tails @ for_tails


def build_vocabulary(keys: np.ndarray) -> np.ndarray:
    """The sorted keys that are frequent enough to have an embedding of their own."""
    distinct, counts = np.unique(keys, return_counts=True)
    frequent = (counts >= min(MIN_COUNT, counts.max())).sum()
    return np.sort(distinct[np.argsort(-counts, kind="stable")[: min(frequent, MAX_KEYS)]])


def look_up(vocabulary: np.ndarray, pairs: Pairs) -> Pairs:
    """Turn keys into rows of the embedding, given the sorted keys that have their own."""
    rows = vocabulary.searchsorted(pairs.keys).clip(max=len(vocabulary) - 1)
    rows = np.where(vocabulary[rows] == pairs.keys, rows, len(vocabulary) + pairs.keys % BUCKETS)
    return pairs._replace(keys=rows.astype("i"))


# One step beyond the clip on each side, where all three distances have become the same.
_DISTANCE_TRIGRAMS = (np.arange(-1, 2 * REACH + 2)[:, None] + [-1, 0, 1]).clip(0, 2 * REACH)


def _trigrams(tokens: Tensor) -> Tensor:
    padded = F.pad(tokens, (0, 0, 1, 1))
    return torch.cat([padded[:-2], tokens, padded[2:]], 1)


def _rows(table: Tensor, index: np.ndarray) -> Tensor:
    return table.index_select(0, torch.as_tensor(index.ravel(), device=table.device).long())
