"""The relation classifier: one convolution a sentence, max-pooled for each of its pairs."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..classifier import Weights, dense, drop, last_layer
from .compiling import compiled
from .layers import add_product, convolve
from .pairs import (
    FIRST,
    HEAD,
    HEAD_END,
    LAST,
    MASK_SOURCE,
    NORM_KEY,
    PADDING_SOURCE,
    TAIL,
    TAIL_END,
    TYPE_KEY,
    Pairs,
)
from .pooling import distance_row, pool
from .vocabulary import BUCKETS

REACH = 30  # distances are clipped to this
DISTANCES = 2 * REACH + 1
POSITION_WIDTH = 5
TOKEN_DROPOUT = 1 / 3  # of the dropout rate

# Each distance with its two neighbours, up to one step beyond the clip, where the three are the
# same. As rows of the head's embeddings, and then of the tail's, which follow them.
_TRIGRAMS = (np.arange(-1, DISTANCES + 1)[:, None] + [-1, 0, 1]).clip(0, DISTANCES - 1)
_POSITION_TRIGRAMS = np.stack([_TRIGRAMS, DISTANCES + _TRIGRAMS])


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
            "position_embed": torch.randn(2, DISTANCES, POSITION_WIDTH) * 0.3,
            "position_conv": dense(3 * POSITION_WIDTH, 2 * self.filters, 0.3),
            **last_layer(self.hidden or pooled, n_classes),
        }
        if self.hidden:
            weights["hidden"] = dense(pooled + 2 * width, self.hidden)
            weights["distance"] = torch.zeros(DISTANCES, self.hidden)
        return weights

    def represent(
        self, weights: Weights, pairs: Pairs, extra: Tensor | None = None, dropout: float = 0.0
    ) -> Tensor:
        """The sentence vectors, `[P, width]`, of pairs that have been through `look_up`.

        `weights` may bring their `position_tables` as "positions".
        """
        tokens = self._embed(weights, pairs, extra, dropout)
        words = convolve(tokens, weights["conv"], weights["conv_bias"])
        positions = weights["positions"] if "positions" in weights else position_tables(weights)
        pooled = pool(words, positions, *_cuts_and_origins(pairs.places, self.piecewise))
        if not self.hidden:
            return pooled
        last_tokens, distance_rows = _ends_and_distances(pairs.places)
        mentions = _rows(tokens, last_tokens).view(len(last_tokens), -1)
        distances = _rows(weights["distance"], distance_rows)
        hidden = add_product(distances, torch.cat([pooled, mentions], 1), weights["hidden"])
        # Without the norm, a flood of NA pairs switches most units off for good.
        return torch.layer_norm(hidden, [self.hidden]).relu()

    def _embed(
        self, weights: Weights, pairs: Pairs, extra: Tensor | None, dropout: float
    ) -> Tensor:
        """A vector for each token: the sum of its keys' embeddings, beside its `extra` one."""
        table, rows = weights["embed"], pairs.keys[:, : self.attributes]
        if dropout and self.word_dropout:
            rows = self._lose_words(rows, pairs.source, len(table))
        tokens = _rows(table, rows).view(*rows.shape, -1).sum(dim=1)
        if extra is not None:
            padded = F.pad(extra, (0, 0, -PADDING_SOURCE, 0))  # padding and masks take the zeros
            tokens = torch.cat([tokens, _rows(padded, pairs.source - PADDING_SOURCE)], 1)
        return drop(tokens, dropout * TOKEN_DROPOUT) if self.word_dropout else tokens

    def _lose_words(self, rows: np.ndarray, source: np.ndarray, table_size: int) -> np.ndarray:
        """Send some words to a random bucket, as if they were unknown. A mask loses its type."""
        lost = np.flatnonzero(np.random.random(len(rows)) < self.word_dropout)
        lost = lost[source[lost] != PADDING_SOURCE]
        loses_type = (source[lost] == MASK_SOURCE) & (self.attributes > TYPE_KEY)
        buckets = table_size - 1 - np.random.choice(BUCKETS, len(lost))
        rows = rows.copy()
        rows[lost, np.where(loses_type, TYPE_KEY, NORM_KEY)] = buckets
        return rows


def position_tables(weights: Weights) -> Tensor:
    """What each distance from the head, and from the tail, adds to the convolution."""
    embeddings = _rows(weights["position_embed"].view(-1, POSITION_WIDTH), _POSITION_TRIGRAMS)
    trigrams = embeddings.view(2, -1, 3 * POSITION_WIDTH)
    kernels = weights["position_conv"].view(3 * POSITION_WIDTH, 2, -1).transpose(0, 1)
    return torch.bmm(trigrams, kernels)


@compiled
def _cuts_and_origins(places: np.ndarray, piecewise: bool) -> tuple[np.ndarray, np.ndarray]:
    """What `pool` takes, counted in trigrams, of which the first is around the second token."""
    cuts = np.empty((len(places), 4 if piecewise else 2), dtype=np.int64)
    origins = np.empty((len(places), 2), dtype=np.int64)
    for pair in range(len(places)):
        head, tail = places[pair, HEAD] - 1, places[pair, TAIL] - 1
        origins[pair, 0], origins[pair, 1] = head, tail
        cuts[pair, 0], cuts[pair, -1] = places[pair, FIRST] - 1, places[pair, LAST] - 1
        if piecewise:
            cuts[pair, 1], cuts[pair, 2] = min(head, tail), max(head, tail)
    return cuts, origins


@compiled
def _ends_and_distances(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The last tokens of head and tail, and the row for the distance from the one to the other.

    It is the distance between their starts or, if they start together, between their ends.
    """
    ends = np.empty((len(places), 2), dtype=np.int64)
    rows = np.empty(len(places), dtype=np.int64)
    for pair, place in enumerate(places):
        ends[pair, 0], ends[pair, 1] = place[HEAD_END], place[TAIL_END]
        distance = place[TAIL] - place[HEAD] or place[TAIL_END] - place[HEAD_END]
        rows[pair] = distance_row(distance, REACH)
    return ends, rows


def _rows(table: Tensor, index: np.ndarray) -> Tensor:
    flat = torch.from_numpy(index.ravel())
    return table.index_select(0, flat if table.is_cpu else flat.to(table.device))
