"""Which pairs of mentions a relation pipe looks at."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from spacy.tokens import Doc, Span

from .sentences import sentence_starts

Pair = tuple[int, int]  # head and tail, as indices into the mentions
Candidates = Callable[[Doc, Sequence[Span]], Sequence[Pair]]


@dataclass(frozen=True)
class SentencePairs:
    """Both orders of all mentions that share a sentence, at most `max_distance` tokens apart.

    The mentions are in text order.
    """

    max_distance: int = 100

    def __call__(self, doc: Doc, mentions: Sequence[Span]) -> list[Pair]:
        if len(mentions) < 2:
            return []
        starts = [mention.start for mention in mentions]
        bounds = [*sentence_starts(doc, mentions).nonzero()[0].tolist(), len(doc) + 1]
        pairs: list[Pair] = []
        for first, mention in enumerate(mentions):
            next_sentence = bounds[bisect_right(bounds, mention.start)]
            out_of_reach = min(next_sentence, mention.end + self.max_distance + 1)
            pairs += _with_later_ones(first, bisect_left(starts, out_of_reach, first))
        return pairs


@lru_cache(maxsize=1024)  # Docs share these pairs, which spares the garbage collector.
def _with_later_ones(first: int, end: int) -> tuple[Pair, ...]:
    """Both orders of a mention with each later one, up to `end`."""
    return tuple(
        pair for later in range(first + 1, end) for pair in [(first, later), (later, first)]
    )
