"""Max-pooling of one convolution for all the pairs that share its sentence.

The convolution is linear, so at token `t` it is `words[t] + heads[t - head] + tails[t - tail]`:
a word part, computed once, and two tables by distance. Pooling adds the three on the fly.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .compiling import compiled_unchecked


def pool(words: Tensor, positions: Tensor, cuts: np.ndarray, origins: np.ndarray) -> Tensor:
    """The `tanh` of each filter's maximum over each piece of a pair, `[P, pieces * filters]`.

    words: `[T, filters]`.
    positions: `[2, 2 * reach + 1, filters]`, for distances from `-reach` to the head and the tail.
    cuts: `[P, pieces + 1]`. A piece runs from one of these tokens to the next, and includes both.
    origins: `[P, 2]`, the tokens of head and tail from which distances count.
    """
    if not words.is_cpu:
        return pool_with_torch(words, positions, cuts, origins)
    if words.requires_grad:
        return _Pool.apply(words, positions, cuts, origins)
    return torch.from_numpy(_pooled(words.numpy(), positions.numpy(), cuts, origins, None))


def pool_with_torch(
    words: Tensor, positions: Tensor, cuts: np.ndarray, origins: np.ndarray
) -> Tensor:
    """`pool` for any device. It holds every sum in memory, which is slow on a CPU."""
    first, last = cuts[:, :-1, None], cuts[:, 1:, None]
    tokens = np.minimum(first + np.arange((last - first).max() + 1), last)  # [P, pieces, longest]
    reach = positions.shape[1] // 2
    sums = words[torch.from_numpy(tokens)]
    for table, origin in zip(positions, origins.T, strict=True):
        distances = (tokens - origin[:, None, None]).clip(-reach, reach)
        sums = sums + table[torch.from_numpy(distances + reach)]
    return sums.max(dim=2).values.flatten(1).tanh()


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, words: Tensor, positions: Tensor, cuts: np.ndarray, origins: np.ndarray
    ) -> Tensor:
        winners = np.empty((len(cuts), cuts.shape[1] - 1, words.shape[1]), dtype="i")
        pooled = _pooled(words.detach().numpy(), positions.detach().numpy(), cuts, origins, winners)
        ctx.saved = (words.shape, positions.shape), origins, winners, pooled
        return torch.from_numpy(pooled)

    @staticmethod
    def backward(ctx: Any, d_pooled: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        shapes, origins, winners, pooled = ctx.saved
        d_words, d_positions = (np.zeros(shape, dtype="f") for shape in shapes)
        d_maxima = d_pooled.numpy() * (1 - pooled**2)
        _scatter(d_maxima.reshape(winners.shape), winners, origins, d_words, d_positions)
        return torch.from_numpy(d_words), torch.from_numpy(d_positions), None, None


def _pooled(
    words: np.ndarray,
    positions: np.ndarray,
    cuts: np.ndarray,
    origins: np.ndarray,
    winners: np.ndarray | None,
) -> np.ndarray:
    maxima = _maximise(words, positions, cuts, origins, winners).reshape(len(cuts), -1)
    return np.tanh(maxima, out=maxima)  # On some processors, torch's takes ten times as long.


@compiled_unchecked
def _maximise(
    words: np.ndarray,
    positions: np.ndarray,
    cuts: np.ndarray,
    origins: np.ndarray,
    winners: np.ndarray | None,
) -> np.ndarray:
    """The maxima, `[P, pieces, filters]`. `winners` is filled with the tokens that have them."""
    pieces, filters, reach = cuts.shape[1] - 1, words.shape[1], positions.shape[1] // 2
    maxima = np.zeros((len(cuts), pieces, filters), dtype=np.float32)
    for pair in range(len(cuts)):
        for piece in range(pieces):
            first, last = cuts[pair, piece], cuts[pair, piece + 1]
            for token in range(first, last + 1):
                head = distance_row(token - origins[pair, 0], reach)
                tail = distance_row(token - origins[pair, 1], reach)
                for f in range(filters):
                    value = words[token, f] + positions[0, head, f] + positions[1, tail, f]
                    best = maxima[pair, piece, f]
                    wins = (token == first) | (value > best)
                    maxima[pair, piece, f] = value if wins else best
                    if winners is not None:
                        winners[pair, piece, f] = token if wins else winners[pair, piece, f]
    return maxima


@compiled_unchecked
def _scatter(
    d_maxima: np.ndarray,
    winners: np.ndarray,
    origins: np.ndarray,
    d_words: np.ndarray,
    d_positions: np.ndarray,
) -> None:
    """Add each maximum's gradient to those of its three parts."""
    pairs, pieces, filters = winners.shape
    reach = d_positions.shape[1] // 2
    for pair in range(pairs):
        head, tail = origins[pair, 0], origins[pair, 1]
        for piece in range(pieces):
            for f in range(filters):
                token, gradient = winners[pair, piece, f], d_maxima[pair, piece, f]
                d_words[token, f] += gradient
                d_positions[0, distance_row(token - head, reach), f] += gradient
                d_positions[1, distance_row(token - tail, reach), f] += gradient


@compiled_unchecked
def distance_row(distance: int, reach: int) -> int:
    """A distance's row in a table that ends at `reach` on either side."""
    return min(max(distance, -reach), reach) + reach
