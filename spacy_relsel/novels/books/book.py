"""A book as clean text with its chapters, whatever file it came from."""

import re
import unicodedata
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from .blocks import PARAGRAPH_BREAK, Block, Edition
from .chapters import Chapter, find_chapters

MAX_CHARACTERS = 20_000_000

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200d\u2060\ufeff\ufffe\uffff]")
_GUTENBERG_START = re.compile(r"\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG", re.IGNORECASE)
_GUTENBERG_END = re.compile(r"(\*{3} ?)?END OF (THE |THIS )?PROJECT GUTENBERG", re.IGNORECASE)
_GUTENBERG_CREDIT = re.compile(r"(Produced|E-?text prepared) by ")


class Book(NamedTuple):
    """`text` has a line for each paragraph or heading, with an empty line between them."""

    title: str
    text: str
    chapters: list[Chapter]
    author: str = ""  # if the file says

    def chapter_at(self, offset: int) -> int:
        """The index of the chapter that holds a character of the text."""
        return bisect_right(self.chapters, offset, key=lambda chapter: chapter.start) - 1


def assemble(edition: Edition, source: Path) -> Book:
    blocks = _without_licence([b._replace(text=clean(b.text)) for b in edition.blocks])
    text = PARAGRAPH_BREAK.join(block.text for block in blocks if block.text and block.printed)
    if not text:
        raise InputError(f"{source}: holds no text.")
    check_length(len(text), source)
    title = clean(edition.title) or source.stem
    return Book(title, text, find_chapters(blocks), clean(edition.author))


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
