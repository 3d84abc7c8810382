"""What every reader makes of a book."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ...errors import InputError

MAX_CHARACTERS = 20_000_000
PARAGRAPH_BREAK = "\n\n"

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200d\u2060\ufeff\ufffe\uffff]")
_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG", re.IGNORECASE)
_GUTENBERG_END = re.compile(r"(\*{3} ?)?END OF (THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)
_GUTENBERG_CREDIT = re.compile(r"(Produced|E-?text prepared) by ")


class Block(NamedTuple):
    """A paragraph or heading. One that `opens` a chapter may be empty."""

    text: str
    heading: bool = False
    opens: bool = False


class Chapter(NamedTuple):
    title: str
    start: int  # the offset in `Book.text`


class Book(NamedTuple):
    """`text` has a line for each paragraph or heading, with an empty line between them."""

    title: str
    text: str
    chapters: list[Chapter]

    def chapter_at(self, offset: int) -> int:
        """The index of the chapter that holds a character of the text."""
        return bisect_right(self.chapters, offset, key=lambda chapter: chapter.start) - 1


def assemble(title: str, blocks: Iterable[Block], source: object) -> Book:
    """Join blocks. Headings with no text between them make one chapter title."""
    paragraphs: list[str] = []
    chapters: list[Chapter] = []
    length, opens, in_headings = 0, True, False
    for block in _without_licence([b._replace(text=clean(b.text)) for b in blocks]):
        opens = opens or block.opens or block.heading
        if not block.text:
            continue
        if block.heading and in_headings:
            chapters[-1] = chapters[-1]._replace(title=f"{chapters[-1].title} – {block.text}")
        elif opens and not in_headings:
            chapters.append(Chapter(block.text if block.heading else "", length))
        opens, in_headings = False, block.heading
        paragraphs.append(block.text)
        length += len(block.text) + len(PARAGRAPH_BREAK)
    if not paragraphs:
        raise InputError(f"{source}: holds no text.")
    check_length(length, source)
    return Book(clean(title), PARAGRAPH_BREAK.join(paragraphs), chapters)


def check_length(characters: int, source: object) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"{source}: is longer than the limit of {MAX_CHARACTERS:,} characters. "
            "Save each volume as a file of its own."
        )


def clean(text: str) -> str:
    """One line of composed text, with today's letters for the long s and the small e above."""
    text = _INVISIBLE.sub("", text).replace("ſ", "s").replace("\u0364", "\u0308")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _without_licence(blocks: list[Block]) -> list[Block]:
    """Drop what Project Gutenberg puts before and after a book."""
    start = next((i + 1 for i, b in enumerate(blocks) if _GUTENBERG_START.match(b.text)), 0)
    blocks = blocks[start:]
    if start and blocks and _GUTENBERG_CREDIT.match(blocks[0].text):
        blocks = blocks[1:]
    return blocks[: next((i for i, b in enumerate(blocks) if _GUTENBERG_END.match(b.text)), None)]
