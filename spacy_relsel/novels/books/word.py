"""Word's docx: the body as it reads with all changes accepted, without notes or comments."""

import re
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree

from ...errors import InputError
from .blocks import Edition
from .markup import MAX_TAGS, Element, Role, check_unpacked, parse_xml, read_blocks, text_of

MAX_WITH_PICTURES = 500_000_000  # bytes, unpacked

_VALUE = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}val"
_ROLES = {
    **dict.fromkeys(["br", "cr"], Role.LINE_END),
    **dict.fromkeys(["tab", "ptab"], Role.SPACE),
    **dict.fromkeys(["pPr", "rPr", "del", "moveFrom", "instrText", "sdtPr"], Role.SKIP),
    **dict.fromkeys(["drawing", "pict", "object", "AlternateContent", "rt"], Role.SKIP),
}
_HEADING = re.compile(r"heading (\d)")
_APPARATUS = re.compile(r"toc .*|contents .*|caption|title|subtitle|author")


def read_docx(path: Path) -> Edition:
    import docx

    try:
        with ZipFile(path) as archive:
            _check_size(archive)
        document = docx.Document(str(path))
    except InputError:
        raise
    except (BadZipFile, KeyError, ValueError, EOFError, zlib.error, etree.XMLSyntaxError) as error:
        raise InputError(f"{path}: is not a readable docx file ({error}).") from None
    # The library's `Paragraph.text` leaves out tracked insertions and content controls.
    body = parse_xml(etree.tostring(document.element.body, encoding="unicode"), path)
    for hyphen in body.iter("noBreakHyphen"):
        hyphen.text = "-"
    names = {style.style_id: (style.name or "").lower() for style in document.styles}

    def style(paragraph: Element) -> str:
        named = paragraph.find("pPr/pStyle")
        return "" if named is None else names.get(named.get(_VALUE), "")

    def role(element: Element) -> Role:
        if element.tag != "p":
            return _ROLES.get(element.tag, Role.INLINE)
        if _APPARATUS.fullmatch(style(element)):
            return Role.SKIP
        return Role.HEADING if _HEADING.fullmatch(style(element)) else Role.PARAGRAPH

    blocks = list(read_blocks(body, role, lambda heading: int(style(heading)[-1])))
    # The file's own "author" is whoever saved it, so only a paragraph in that style counts.
    title, author = (
        next((text_of(p) for p in body.iter("p") if style(p) == name), "")
        for name in ("title", "author")
    )
    return Edition(blocks, title or document.core_properties.title, author)


def _check_size(archive: ZipFile) -> None:
    parts = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
    check_unpacked(archive, parts)
    check_unpacked(archive, archive.namelist(), MAX_WITH_PICTURES)
    if sum(archive.read(name).count(b"<") for name in parts) > MAX_TAGS:
        raise InputError(f"{archive.filename}: has more tags than the limit of {MAX_TAGS:,}.")
