"""What every reader makes of a file: paragraphs and headings."""

from typing import NamedTuple

PARAGRAPH_BREAK = "\n\n"


class Block(NamedTuple):
    """A paragraph or heading. One that `opens` a chapter may be empty."""

    text: str
    heading: bool = False
    opens: bool = False
    level: int = 0  # of a heading, from 1 for the outermost; 0 if the file doesn't say
    printed: bool = True  # False for a volume's name that is known, but isn't in the text


class Edition(NamedTuple):
    """A file's content, with the title and author if the file states them."""

    blocks: list[Block]
    title: str = ""
    author: str = ""
