"""EPUB 2 and 3: the documents of the spine in order, without contents, notes or page numbers."""

import posixpath
import zlib
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from ...errors import InputError
from .blocks import Block, Edition
from .markup import Element, Role, parse, read_blocks

MAX_UNPACKED_BYTES = 100_000_000  # of the text; pictures and fonts are never unpacked

_ROLES = {
    **dict.fromkeys(["p", "div", "li", "tr", "blockquote", "section", "pre"], Role.PARAGRAPH),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], Role.HEADING),
    **dict.fromkeys(["br", "td", "th", "dt", "dd"], Role.SPACE),
    **dict.fromkeys(["head", "script", "style", "nav", "svg"], Role.SKIP),
}
_APPARATUS = {
    *("footnote", "footnotes", "endnote", "endnotes", "noteref", "fnanchor"),
    *("pagebreak", "pagenum", "toc", "pg-boilerplate"),
}


def read_epub(path: Path) -> Edition:
    try:
        with ZipFile(path) as archive:
            return _read_spine(archive, path)
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path}: is not a readable EPUB ({error}).") from None


def _read_spine(archive: ZipFile, path: Path) -> Edition:
    def check_size(*names: str) -> None:
        if sum(archive.getinfo(name).file_size for name in names) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB."
            )

    def load(name: str) -> Element:
        check_size(name)
        with archive.open(name) as file:
            return parse(file.read(archive.getinfo(name).file_size), f"{path}/{name}")

    package_name = load("META-INF/container.xml").xpath("string(//rootfile/@full-path)")
    package, folder = load(package_name), posixpath.dirname(package_name)
    items = {item.get("id"): item for item in package.iter("item")}
    spine = [items[r.get("idref")] for r in package.iter("itemref") if r.get("linear") != "no"]
    names = [
        posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in spine
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    ]
    check_size(*names)
    if "META-INF/encryption.xml" in archive.namelist():
        locked = load("META-INF/encryption.xml").xpath("//CipherReference/@URI")
        if set(names) & set(map(unquote, locked)):
            raise InputError(f"{path}: is copy-protected (DRM). Use an edition without it.")

    documents = [list(read_blocks(load(name), _role)) for name in names]
    # Long chapters are often cut into several files, so files count only if headings are rare.
    headed = 3 * sum(block.heading for blocks in documents for block in blocks) > len(documents)
    opening = [] if headed else [Block("", opens=True)]
    title = package.xpath("string(metadata//title)")
    blocks = [block for blocks in documents for block in (*opening, *blocks)]
    return Edition(blocks, title, package.xpath("string(metadata//creator)"))


def _role(element: Element) -> Role:
    kinds = f"{element.get('{http://www.idpf.org/2007/ops}type', '')} {element.get('class', '')}"
    if _APPARATUS.intersection(kinds.split()):
        return Role.SKIP
    return _ROLES.get(element.tag, Role.INLINE)
