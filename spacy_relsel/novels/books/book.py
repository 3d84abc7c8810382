"""A book as clean text with its chapters, whatever file it came from."""

import re
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files import readable
from .blocks import PARAGRAPH_BREAK, Block, Edition, check_length
from .chapters import Chapter, find_chapters
from .front import without_contents, without_page_numbers, without_title_page
from .gutenberg import story_volumes
from .headings import numbering
from .layout import guess_headings
from .naming import title_from_name
from .typography import clean, is_fraktur

_VOLUME_IN_TITLE = re.compile(r"[\s,.:;(–-]+((\w+\.? )?(Band|Bd\.|Th?eil|Vol\w*\.?)( \w+)?)\)?\.?$")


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
    """The story alone: without licence, title page and table of contents."""
    check_length(sum(len(block.text) for block in edition.blocks), source)
    fraktur = is_fraktur(block.text for block in edition.blocks)
    cleaned = (block._replace(text=clean(block.text, fraktur)) for block in edition.blocks)
    blocks = [block for block in cleaned if block.text or block.opens]
    whole = Edition(blocks, clean(edition.title), _in_reading_order(clean(edition.author)))
    volumes = [
        without_title_page(volume._replace(blocks=_structured(volume.blocks)))
        for volume in story_volumes(whole)
    ]
    volumes = [volume for volume in volumes if any(b.text and b.printed for b in volume.blocks)]
    if not volumes:
        raise InputError(f"{source}: holds no text.")
    blocks, title, author = volumes[0] if len(volumes) == 1 else _joined(volumes)
    text = PARAGRAPH_BREAK.join(block.text for block in blocks if block.text and block.printed)
    title = title or title_from_name(clean(readable(source.stem)), text)
    return Book(title, text, find_chapters(blocks), author)


def _structured(blocks: list[Block]) -> list[Block]:
    return guess_headings(without_contents(without_page_numbers(blocks)))


def _joined(volumes: list[Edition]) -> Edition:
    """Volumes that were pasted into one file. Each is named, unless it names itself."""
    blocks = []
    for number, volume in enumerate(volumes, 1):
        printed = numbering(volume.blocks[0].text)
        if not (printed and printed.is_volume):
            in_title = _VOLUME_IN_TITLE.search(volume.title)
            is_own = volume.title and [v.title for v in volumes].count(volume.title) == 1
            name = (in_title[1] if in_title else volume.title) if is_own else f"Volume {number}"
            blocks.append(Block(name, heading=True, printed=False))
        blocks += volume.blocks
    return Edition(blocks, _VOLUME_IN_TITLE.sub("", volumes[0].title), volumes[0].author)


def _in_reading_order(name: str) -> str:
    """A catalogue's "Freytag, Gustav (1816-1895)" as "Gustav Freytag"."""
    surname, _, given = re.sub(r",? *[(\[]?\d{4}.*| *[(\[].*?[)\]]", "", name).partition(",")
    return f"{given} {surname}".strip()
