"""What TEI and XHTML share: safe parsing, and the walk from elements to paragraphs."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from html.entities import name2codepoint
from typing import TypeAlias

from lxml import etree

from ...errors import InputError
from ...files import decode
from .blocks import Block

MAX_TAGS = 3_000_000
Element: TypeAlias = etree._Element
Role = Enum("Role", "INLINE SPACE JOIN PARAGRAPH HEADING CHAPTER SKIP")


def parse(data: bytes, source: object) -> Element:
    """XML without its namespaces. HTML's named letters are read; no other entity is expanded."""
    if data.count(b"<") > MAX_TAGS:
        raise InputError(f"{source}: has more tags than the limit of {MAX_TAGS:,}.")
    text = re.sub(
        r"&(\w+);",
        lambda m: f"&#{name2codepoint[m[1]]};" if m[1] in name2codepoint else m[0],
        decode(data, source).lstrip(),
    )
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{source}:{error.lineno}: not well-formed XML ({error.msg}).") from None
    for element in root.iter():
        if element.tag is etree.Entity:
            raise InputError(
                f"{source}:{element.getparent().sourceline}: uses the XML entity {element.text}, "
                "which is not expanded. Write its text in its place."
            )
        element.tag = element.tag.rpartition("}")[2]
    return root


def read_blocks(root: Element, role_of: Callable[[Element], Role]) -> Iterator[Block]:
    pieces: list[str] = []
    headings = 0  # how many of the open elements are headings
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        role, starts = role_of(element), event == "start"
        if role in (Role.PARAGRAPH, Role.HEADING, Role.CHAPTER):
            if text := "".join(pieces).strip():
                yield Block(text, heading=headings > 0)
            pieces = []
        if role is Role.CHAPTER and starts:
            yield Block("", opens=True)
        elif role is Role.HEADING:
            headings += 1 if starts else -1
        elif role is Role.SPACE:
            pieces.append(" ")

        if role is Role.SKIP and starts:
            walk.skip_subtree()
        elif role is Role.JOIN and not starts:
            pieces[-1:] = [piece.rstrip().rstrip("-¬") for piece in pieces[-1:]]
            pieces.append((element.tail or "").lstrip())
        elif text := element.text if starts else element.tail:
            pieces.append(text)
    yield Block("".join(pieces))
