"""TEI as ELTeC has it: the body, without header, front and back matter, or notes."""

import re
from pathlib import Path

from ...errors import InputError
from .blocks import Edition
from .markup import Element, Role, parse, read_blocks

_ROLES = {
    **dict.fromkeys(["p", "ab", "lg", "item", "row", "sp", "label", "trailer"], Role.PARAGRAPH),
    **dict.fromkeys(["opener", "closer", "salute", "signed", "dateline", "div"], Role.PARAGRAPH),
    **dict.fromkeys(["l", "lb", "pb", "cb", "cell", "gap"], Role.SPACE),
    **dict.fromkeys(["teiHeader", "front", "back", "note", "fw", "figure", "del"], Role.SKIP),
    "head": Role.HEADING,
}


def read_tei(path: Path) -> Edition:
    root = parse(path.read_bytes(), path)
    text = root.find("text")
    if text is None:
        raise InputError(f"{path}: is XML, but not TEI: <{root.tag}> has no <text> element.")
    title = root.xpath("string(teiHeader/fileDesc/titleStmt/title)")
    author = root.xpath("string(teiHeader/fileDesc/titleStmt/author)")
    return Edition(list(read_blocks(text, _role)), re.split(r":\s+ELTeC", title)[0], author)


def _role(element: Element) -> Role:
    if element.tag == "div" and element.get("type") in ("chapter", "letter"):
        return Role.CHAPTER
    if element.tag == "div" and element.get("type") == "notes":
        return Role.SKIP
    if element.tag in ("sic", "orig", "abbr") and element.getparent().tag == "choice":
        return Role.SKIP
    if element.get("break") == "no":
        return Role.JOIN
    return _ROLES.get(element.tag, Role.INLINE)
