"""Stretches that people marked in an annotation tool, found in the text as we compose it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from .entries import Entry, Source, get_offset
from .offsets import Place, check_place, composed_offset, trimmed, word_cut_at

WIDE = re.compile("[\U00010000-\U0010ffff]")  # the characters that take two UTF-16 units
PARTS_OF_WORDS = "an entity is only a part of a word, and is kept as it was marked"

_LINE_END = re.compile("\r(?=\n)")

Counting = Callable[[int], int]  # from an offset in a file to one in a string


class Mark(NamedTuple):
    start: int
    end: int
    quote: str | None = None  # the marked text, if the file repeats it


def get_mark(record: Any, start_key: str, end_key: str) -> Mark:
    return Mark(get_offset(record, start_key), get_offset(record, end_key))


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
        fitting.append((cuts, places, count))
    if not fitting:
        raise errors[0]
    _, places, count = min(fitting, key=lambda each: each[0])
    # People mark the "Ada" of "Adas", but several marks that also start amiss have slipped.
    slipped = {
        (start, end)
        for mark, (start, end) in zip(marks, places, strict=True)
        if word_cut_at(nlp, text, start)
        or (count(mark.start) < start and word_cut_at(nlp, text, end))
    }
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


def _countings(raw: str, text: str, utf_16: bool) -> Iterator[Counting]:
    """Ways to turn an offset into one in `text`, the likeliest first."""
    # The accents may have been taken apart after the counting, so the composed text is tried too.
    for counted in dict.fromkeys([raw, text]):
        for count in _units(counted, utf_16):
            yield count if counted == text else partial(_then_composed, count, counted)


def _units(text: str, utf_16: bool) -> Iterator[Counting]:
    """From each unit that a tool may have counted in, to Python's characters."""
    wide = [match.start() + i for i, match in enumerate(WIDE.finditer(text))]
    returns = [match.start() - i for i, match in enumerate(_LINE_END.finditer(text))]

    def characters(offset: int) -> int:
        return offset

    def utf_16_units(offset: int) -> int:
        return offset - bisect_left(wide, offset)

    def line_ends_as_one(offset: int) -> int:
        return offset + bisect_left(returns, offset)

    if not wide:
        yield characters
    else:
        yield from (utf_16_units, characters) if utf_16 else (characters, utf_16_units)
    if returns:
        yield line_ends_as_one


def _then_composed(count: Counting, text: str, offset: int) -> int:
    return composed_offset(text, count(offset))
