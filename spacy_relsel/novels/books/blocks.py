"""What every reader makes of a file: paragraphs and headings."""

from typing import NamedTuple

from ...errors import InputError

MAX_CHARACTERS = 20_000_000
PARAGRAPH_BREAK = "\n\n"


class Block(NamedTuple):
    """A paragraph or heading. One that `opens` a chapter may be empty."""

    text: str
    heading: bool = False
    opens: bool = False
    level: int = 0  # of a heading, from 1 for the outermost; 0 if the file doesn't say
    printed: bool = True  # False for a name that isn't in the text: a volume's, unless it `opens`
    set_off: bool = False  # with more empty lines above it than is usual


class Edition(NamedTuple):
    """A file's content, with the title and author if the file states them."""

    blocks: list[Block]
    title: str = ""
    author: str = ""


def check_length(characters: int, source: object) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(
            f"{source}: is longer than the limit of {MAX_CHARACTERS:,} characters. "
            "Save each volume as a file of its own."
        )
