"""The CNN's input: tokens laid end to end, and pairs that point into them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .compiling import compiled

NORM_KEY, TYPE_KEY, SHAPE_KEY, SUFFIX_KEY = range(4)  # the columns of `Pairs.keys`
FIRST, LAST, HEAD, HEAD_END, TAIL, TAIL_END = range(6)  # and those of `Pairs.places`
PADDING_SOURCE, MASK_SOURCE = -2, -1
CHUNK = 1024  # pairs at a time in prediction, which bounds memory and fits the CPU's cache


class Pairs(NamedTuple):
    """`T` tokens, with a padding token around each sentence, and `P` pairs."""

    keys: np.ndarray  # [T, attributes] what the CNN knows about each token
    source: np.ndarray  # [T] the token's index in the docs, or one of the two above
    places: np.ndarray  # [P, 6] first and last token of the window, the head and the tail

    @staticmethod
    def join(parts: Sequence["Pairs"]) -> "Pairs":
        tokens_before = np.cumsum([0, *(len(part.keys) for part in parts)], dtype="i")
        return Pairs(
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.source for part in parts]),
            np.concatenate([p.places + n for p, n in zip(parts, tokens_before, strict=False)]),
        )

    def select(self, rows: np.ndarray | slice) -> "Pairs":
        """Some of the pairs, with just the tokens that their convolutions see."""
        places = self.places[rows]
        tokens, places = _seen_tokens(places, places[:, FIRST].argsort())
        return Pairs(self.keys.take(tokens, axis=0), self.source[tokens], places)

    def turned(self) -> "Pairs":
        """The same pairs, with head and tail exchanged."""
        columns = FIRST, LAST, TAIL, TAIL_END, HEAD, HEAD_END
        return self._replace(places=self.places.take(columns, axis=1))

    def chunks(self, rows: np.ndarray | None = None) -> Iterator["Pairs"]:
        rows = np.arange(len(self.places)) if rows is None else rows
        return (self.select(rows[i : i + CHUNK]) for i in range(0, len(rows), CHUNK))

    def in_mentions(self) -> np.ndarray:
        """`[T]`: whether a token is part of a pair's head or tail."""
        firsts, lasts = self.places[:, HEAD:].reshape(-1, 2).T
        inside = np.zeros(len(self.keys), dtype=bool)
        inside[ranges(firsts, lasts + 1)] = True
        return inside

    def between_mentions(self) -> np.ndarray:
        """`[T]`: whether a token stands between a pair's head and tail."""
        _, _, _, head_end, _, tail_end = self.places.T
        firsts = np.minimum(head_end, tail_end) + 1
        between = np.zeros(len(self.keys), dtype=bool)
        between[ranges(firsts, firsts + self.gaps())] = True
        return between

    def sentences(self) -> np.ndarray:
        """A number for each pair that is the same for the pairs of a sentence."""
        return (self.source == PADDING_SOURCE).cumsum()[self.places[:, FIRST]]

    def gaps(self) -> np.ndarray:
        """How many tokens stand between each pair's mentions."""
        _, _, head, head_end, tail, tail_end = self.places.T
        return (np.maximum(head, tail) - np.minimum(head_end, tail_end) - 1).clip(min=0)


def ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """`range(start, end)` for each start and end, one after the other."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


@compiled
def _seen_tokens(places: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens in the windows and one beyond, and the places among those.

    `order` goes through the windows from left to right.
    """
    tokens, new_places = [], np.empty(places.shape, dtype=np.int32)
    end = 0
    for pair in order:
        for token in range(max(places[pair, FIRST] - 1, end), places[pair, LAST] + 2):
            tokens.append(token)
            end = token + 1
        left_out = end - len(tokens)
        for column in range(places.shape[1]):
            new_places[pair, column] = places[pair, column] - left_out
    return np.array(tokens), new_places
