"""What every model starts from: a doc's candidate pairs, and each pair in its sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..candidates import Pair
from ..corpus.judgments import pair_key
from ..relation import END, START, Mention, describe
from ..sentences import Sentences

MAX_WORD = 40  # characters; bounds the search for the words around a pair


class Passage(NamedTuple):
    """A pair of mentions in a text, for the models that read characters rather than tokens."""

    text: str
    start: int  # of the sentence that holds both mentions
    end: int
    head: Mention
    tail: Mention

    @property
    def names(self) -> tuple[str, str]:
        return self.text[self.head[START] : self.head[END]], self.text[
            self.tail[START] : self.tail[END]
        ]

    @property
    def key(self) -> str:
        """The name by which a person's verdict finds the pair."""
        edges = (edge - self.start for edge in (*self.head[:2], *self.tail[:2]))
        return pair_key(self.text[self.start : self.end], edges)

    def window(self, words: int) -> tuple[int, int]:
        """The characters from some words before the pair to as many after it."""
        left, right = min(self.head[START], self.tail[START]), max(self.head[END], self.tail[END])
        before = self.text[max(self.start, left - words * MAX_WORD) : left]
        after = self.text[right : min(self.end, right + words * MAX_WORD)]
        earlier, later = before.rsplit(maxsplit=words), after.split(maxsplit=words)
        cut_before = len(earlier[0]) if len(earlier) > words else 0
        cut_after = len(later[-1]) if len(later) > words else 0
        return left - len(before) + cut_before, right + len(after) - cut_after


class Proposal(NamedTuple):
    """The candidate pairs of one doc."""

    doc: Doc
    mentions: Sequence[Span]
    pairs: Sequence[Pair]

    def passages(self) -> list[Passage]:
        text, sentences = self.doc.text, Sentences(self.doc)
        described = list(map(describe, self.mentions))
        around = [sentences.around(mention, mention) for mention in self.mentions]
        starts, ends = [s.start_char for s in around], [s.end_char for s in around]
        return [
            Passage(
                text,
                min(starts[head], starts[tail]),
                max(ends[head], ends[tail]),
                described[head],
                described[tail],
            )
            for head, tail in self.pairs
        ]
