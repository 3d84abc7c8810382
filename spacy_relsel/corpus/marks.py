"""Stretches that people marked in an annotation tool, found in the text as we compose it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from .entries import Entry, Source, as_offset, get_field
from .offsets import Place, check_place, composed_offset, trimmed, word_cut_at

WIDE = re.compile("[\U00010000-\U0010ffff]")  # the characters that take two UTF-16 units
PARTS_OF_WORDS = "an entity is only a part of a word, and is kept as it was marked"

_LINE_END = re.compile("\r(?=\n)")


class Mark(NamedTuple):
    start: int
    end: int
    quote: str | None = None  # the marked text, if the file repeats it


def get_mark(record: Any, start_key: str, end_key: str) -> Mark:
    start, end = (as_offset(get_field(record, key, object)) for key in (start_key, end_key))
    return Mark(start, end)


def place_marks(
    raw: str,
    marks: Sequence[Mark],
    nlp: Language,
    source: Source,
    entry: Entry,
    utf_16: bool = False,
) -> list[Place]:
    """Where the marks lie in `compose(raw)`.

    Tools, and their versions, count characters in different ways. The quotes decide between
    these or, without quotes, the edges of words. `utf_16` says which way is the tool's own.
    """
    text = compose(raw)
    fitting, errors = [], []
    for count in _countings(raw, text, utf_16):
        try:
            places = [_checked(text, count(mark.start), count(mark.end), mark) for mark in marks]
        except InputError as error:
            errors.append(error)
            continue
        cuts = sum(bool(word_cut_at(nlp, text, edge)) for place in places for edge in place)
        if not cuts:
            return places
        fitting.append((cuts, places))
    if not fitting:
        raise errors[0]
    _, places = min(fitting, key=lambda each: each[0])
    # People mark the "Ada" of "Adas", but several marks that start within words have slipped.
    slipped = {place for place in places if word_cut_at(nlp, text, place[0])}
    if len(slipped) > 1 and all(mark.quote is None for mark in marks):
        check_place(nlp, text, *min(slipped))
    source.note(PARTS_OF_WORDS, entry)
    return places


def _checked(text: str, start: int, end: int, mark: Mark) -> Place:
    start, end = trimmed(text, start, end)
    if mark.quote is not None and _bare(compose(mark.quote)) != _bare(text[start:end]):
        raise InputError(
            f'the offsets {mark.start}-{mark.end} mark "{text[start:end]:.40}", '
            f'not "{mark.quote:.40}". Has the text changed since it was labelled?'
        )
    return start, end


def _bare(text: str) -> str:
    """Tools write a line end within a quote as a space or as "\\n"."""
    return "".join(text.replace("\\n", "").split())


def _countings(raw: str, text: str, utf_16: bool) -> list[Callable[[int], int]]:
    """Ways to turn an offset into one in `text`, the likeliest first."""
    countings = []
    # The accents may have been taken apart after the counting, so the composed text is tried too.
    for counted in dict.fromkeys([raw, text]):
        wide = [match.start() + i for i, match in enumerate(WIDE.finditer(counted))]
        returns = [match.start() - i for i, match in enumerate(_LINE_END.finditer(counted))]
        # Each way: the places at which its count and Python's part by one, and in which direction.
        ways = [([], 0), (wide, -1)][:: -1 if utf_16 else 1] if wide else [([], 0)]
        ways += [(returns, 1)] if returns else []
        countings += [_counting(counted, text, *way) for way in ways]
    return countings


def _counting(counted: str, text: str, steps: list[int], sign: int) -> Callable[[int], int]:
    def count(offset: int) -> int:
        offset += sign * bisect_left(steps, offset)
        return offset if counted is text or counted == text else composed_offset(counted, offset)

    return count
