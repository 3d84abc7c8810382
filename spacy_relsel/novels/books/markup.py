"""What TEI, HTML and docx share: safe parsing, and the walk from elements to paragraphs."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from html.entities import name2codepoint
from typing import TypeAlias
from zipfile import ZipFile

from lxml import etree

from ...errors import InputError
from .blocks import Block
from .typography import mend_words

MAX_TAGS = 3_000_000
MAX_UNPACKED_BYTES = 100_000_000  # of the text in an archive

Element: TypeAlias = etree._Element
Role = Enum("Role", "INLINE SPACE LINE_END JOIN PARAGRAPH HEADING CHAPTER SKIP")
NOTE_MARK = re.compile(r"\s*[\[(]?(\d{1,3}|[*†]+)[\])]?\s*")


def parse_xml(text: str, source: object) -> Element:
    """XML without its namespaces. HTML's named letters are read; no other entity is expanded."""
    check_tags(text, source)
    text = re.sub(
        r"&(\w+);",
        lambda m: f"&#{name2codepoint[m[1]]};" if m[1] in name2codepoint else m[0],
        text.lstrip(),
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


def check_tags(text: str, source: object) -> None:
    if text.count("<") > MAX_TAGS:
        raise InputError(f"{source}: has more tags than the limit of {MAX_TAGS:,}.")


def check_unpacked(archive: ZipFile, names: list[str], limit: int | None = None) -> None:
    limit = limit or MAX_UNPACKED_BYTES
    if sum(archive.getinfo(name).file_size for name in names) > limit:
        raise InputError(
            f"{archive.filename}: unpacks to more than the limit of {limit // 10**6} MB."
        )


def text_of(element: Element) -> str:
    return "".join(element.itertext())


def read_blocks(
    root: Element, role_of: Callable[[Element], Role], level_of: Callable[[Element], int]
) -> Iterator[Block]:
    """The paragraphs and headings. `level_of` is asked about the headings."""
    paragraph = _Paragraph()
    roles: list[Role] = []  # of the open elements
    levels: list[int] = []  # of the open headings
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts = event == "start"
        if starts:
            roles.append(role_of(element))
        role = roles[-1] if starts else roles.pop()
        if role in (Role.PARAGRAPH, Role.HEADING, Role.CHAPTER):
            if text := paragraph.text():
                yield Block(text, heading=bool(levels), level=max(levels, default=0))
            paragraph = _Paragraph()
        if role is Role.CHAPTER and starts:
            yield Block("", opens=True)
        elif role is Role.HEADING:
            levels = [*levels, level_of(element)] if starts else levels[:-1]
        elif role is Role.JOIN and starts:
            paragraph.continue_word()
        elif role in (Role.SPACE, Role.LINE_END):
            paragraph.add(" " if role is Role.SPACE else "\n")

        if role is Role.SKIP and starts:
            walk.skip_subtree()
        elif roles:
            paragraph.add(((element.text if starts else element.tail) or "").replace("\n", " "))
    yield Block(paragraph.text())


class _Paragraph:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._in_word = False  # that goes on after a line or page break

    def add(self, text: str) -> None:
        if text := text.lstrip() if self._in_word else text:
            self._pieces.append(text)
            self._in_word = False

    def continue_word(self) -> None:
        while self._pieces and self._pieces[-1].isspace():
            self._pieces.pop()
        if self._pieces:
            self._pieces[-1] = self._pieces[-1].rstrip().rstrip("-¬⸗")
        self._in_word = True

    def text(self) -> str:
        return mend_words("".join(self._pieces).strip())
