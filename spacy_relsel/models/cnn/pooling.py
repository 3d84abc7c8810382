"""Max-pooling of one convolution for all the pairs that share its sentence.

The convolution is linear, so at token `t` it is `words[t] + heads[t - head] + tails[t - tail]`:
a word part, computed once, and two tables by distance. Pooling adds the three on the fly.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor


def pool(words: Tensor, heads: Tensor, tails: Tensor, ranges: np.ndarray) -> Tensor:
    """The maximum of each filter over each range.

    words: `[T, filters]`. heads, tails: `[2 * reach + 1, filters]`, for distances from `-reach`.
    ranges: `[N, 4]`, first token, last token, head and tail. Returns `[N, filters]`.
    """
    if words.device.type != "cpu":
        return pool_with_torch(words, heads, tails, ranges)
    return _Pool.apply(words, heads, tails, ranges)


def pool_with_torch(words: Tensor, heads: Tensor, tails: Tensor, ranges: np.ndarray) -> Tensor:
    """`pool` for any device. It holds every sum in memory, which is slow on a CPU."""
    first, last, head, tail = torch.as_tensor(ranges, device=words.device).long().T[:, :, None]
    steps = torch.arange(int((last - first).max()) + 1, device=words.device)
    tokens = torch.minimum(first + steps, last)
    reach = len(heads) // 2
    sums = words[tokens]
    for table, origin in (heads, head), (tails, tail):
        sums = sums + table[(tokens - origin).clamp(-reach, reach) + reach]
    return sums.max(dim=1).values


def _compiled(function: Callable[..., None]) -> Callable[..., None]:
    try:
        return njit(function, cache=True, nogil=True, fastmath=True)
    except RuntimeError:  # Neither the install nor the home folder can be written to.
        return njit(function, nogil=True, fastmath=True)


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, words: Tensor, heads: Tensor, tails: Tensor, ranges: np.ndarray
    ) -> Tensor:
        pooled = np.empty((len(ranges), words.shape[1]), dtype="f")
        winners = np.empty(pooled.shape if ctx.needs_input_grad[0] else (0, 0), dtype="i")
        parts = [part.detach().contiguous().numpy() for part in (words, heads, tails)]
        _maximise(*parts, ranges, pooled, winners)
        ctx.saved = [part.shape for part in parts], ranges, winners
        return torch.from_numpy(pooled)

    @staticmethod
    def backward(ctx: Any, d_pooled: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        shapes, ranges, winners = ctx.saved
        gradients = [np.zeros(shape, dtype="f") for shape in shapes]
        _scatter(*gradients, ranges, d_pooled.contiguous().numpy(), winners)
        return *map(torch.from_numpy, gradients), None


@_compiled
def _maximise(*arrays: np.ndarray) -> None:
    words, heads, tails, ranges, pooled, winners = arrays
    reach = len(heads) // 2
    for n in range(len(ranges)):
        best = pooled[n]
        best[:] = -1e30
        for t in range(ranges[n, 0], ranges[n, 1] + 1):
            word = words[t]
            head = heads[min(max(t - ranges[n, 2], -reach), reach) + reach]
            tail = tails[min(max(t - ranges[n, 3], -reach), reach) + reach]
            if len(winners):
                winner, token = winners[n], np.int32(t)
                for f in range(len(best)):
                    value = word[f] + head[f] + tail[f]
                    winner[f] = token if value > best[f] or t == ranges[n, 0] else winner[f]
                    best[f] = max(value, best[f])
            else:
                for f in range(len(best)):
                    best[f] = max(word[f] + head[f] + tail[f], best[f])


@_compiled
def _scatter(*arrays: np.ndarray) -> None:
    d_words, d_heads, d_tails, ranges, d_pooled, winners = arrays
    reach = len(d_heads) // 2
    for n in range(len(ranges)):
        head, tail = ranges[n, 2], ranges[n, 3]
        for f in range(d_pooled.shape[1]):
            t, gradient = winners[n, f], d_pooled[n, f]
            d_words[t, f] += gradient
            d_heads[min(max(t - head, -reach), reach) + reach, f] += gradient
            d_tails[min(max(t - tail, -reach), reach) + reach, f] += gradient
