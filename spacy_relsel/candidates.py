"""Which pairs of mentions a relation pipe looks at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from .sentences import sentence_starts

Pair = tuple[int, int]  # head and tail, as indices into the mentions
Candidates = Callable[[Doc, Sequence[Span]], Sequence[Pair]]


@dataclass(frozen=True)
class SentencePairs:
    """Both orders of all mentions that share a sentence, at most `max_distance` tokens apart."""

    max_distance: int = 100

    def __call__(self, doc: Doc, mentions: Sequence[Span]) -> list[Pair]:
        if len(mentions) < 2:
            return []
        starts = [mention.start for mention in mentions]
        sentence = sentence_starts(doc, mentions).cumsum()[starts].tolist()
        pairs: list[Pair] = []
        for first, mention in enumerate(mentions):
            reach = mention.end + self.max_distance
            for second in range(first + 1, len(mentions)):
                if sentence[second] != sentence[first] or starts[second] > reach:
                    break
                pairs += (first, second), (second, first)
        return pairs
