"""Who meets whom and who talks to whom, chapter by chapter."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from ..books import Book
from .analysis import Analysis

PASSAGE = 1500  # characters at the least: about a printed page
_PARAGRAPH_END = re.compile(r"\n+")
_SENTENCE_END = re.compile(r"[.!?][«»“”\"]? ")

Ties = dict[tuple[str, str], Counter[int]]  # for each pair of names, a count by chapter index


class Passage(NamedTuple):
    start: int
    end: int
    present: list[str]


def find_passages(analysis: Analysis) -> list[Passage]:
    """The book cut into passages, each with those who speak, are spoken to or are told of in it.

    Someone whom the others only talk about isn't present.
    """
    starts = list(_passage_starts(analysis.book))
    present: list[set[str]] = [set() for _ in starts]
    utterances = analysis.utterances
    for utterance in utterances:
        present[bisect_right(starts, utterance.start) - 1] |= {
            utterance.speaker,
            utterance.addressee,
        }
    speech_starts = [utterance.start for utterance in utterances]
    for occurrence in analysis.occurrences:
        latest = bisect_right(speech_starts, occurrence.start) - 1
        if latest < 0 or utterances[latest].end <= occurrence.start:
            present[bisect_right(starts, occurrence.start) - 1].add(occurrence.name)
    ends = [*starts[1:], len(analysis.book.text)]
    return [
        Passage(start, end, sorted(name for name in names if name in analysis.cast))
        for start, end, names in zip(starts, ends, present, strict=True)
    ]


def count_meetings(book: Book, passages: list[Passage]) -> Ties:
    """The passages in which both are present. A pair's names are in alphabetical order."""
    ties: Ties = defaultdict(Counter)
    for passage in passages:
        chapter = book.chapter_at(passage.start)
        for pair in combinations(passage.present, 2):
            ties[pair][chapter] += 1
    return dict(ties)


def count_conversations(analysis: Analysis) -> Ties:
    """The speeches of the first to the second."""
    ties: Ties = defaultdict(Counter)
    for start, _, speaker, addressee, *_ in analysis.utterances:
        if speaker != addressee and speaker in analysis.cast and addressee in analysis.cast:
            ties[speaker, addressee][analysis.book.chapter_at(start)] += 1
    return dict(ties)


def _passage_starts(book: Book) -> Iterator[int]:
    """A passage ends with a paragraph, or with a sentence of a long one, and with its chapter."""
    bounds = [0, *(chapter.start for chapter in book.chapters[1:]), len(book.text)]
    for start, end in zip(bounds, bounds[1:], strict=False):
        yield start
        while end - start >= 2 * PASSAGE:
            within = book.text, start + PASSAGE, start + 2 * PASSAGE - PASSAGE // 2
            cut = _PARAGRAPH_END.search(*within) or _SENTENCE_END.search(*within)
            start = cut.end() if cut else start + PASSAGE
            yield start
