"""EPUB 2 and 3: the documents of the spine, in order."""

import posixpath
import zlib
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from ...errors import InputError
from ...files import decode
from .blocks import Block, Edition
from .layout import is_numbered_heading
from .markup import Element, check_unpacked, parse_xml, text_of
from .web import html_blocks, parse_html

# The kinds of page, in EPUB 2's <guide>, that are no part of the story.
_APPARATUS = {"cover", "title-page", "toc", "copyright-page", "colophon", "index", "notes", "loi"}
_LONGEST_ASIDE = 600  # characters: a page with a longer paragraph holds story too


def read_epub(path: Path) -> Edition:
    try:
        with ZipFile(path) as archive:
            return _Package(archive).read()
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path}: is not a readable EPUB ({error}).") from None


class _Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.name = self._xml("META-INF/container.xml").xpath("string(//rootfile/@full-path)")
        self.root = self._xml(self.name)

    def read(self) -> Edition:
        documents = {name: html_blocks(self._html(name)) for name in self._spine()}
        for name in self._apparatus() & documents.keys():
            longest = max(len(block.text) for block in documents[name])
            if len(documents) > 1 and longest < _LONGEST_ASIDE:
                del documents[name]
        # Long chapters are often cut into several files, so files count only if headings are rare.
        every = [block for document in documents.values() for block in document]
        headings = sum(block.heading or is_numbered_heading(block.text.strip()) for block in every)
        blocks = every if 3 * headings > len(documents) else self._by_files(documents)
        title, author = (self.root.xpath(f"string(metadata//{x})") for x in ("title", "creator"))
        return Edition(blocks, title, author)

    def _spine(self) -> list[str]:
        items = {item.get("id"): item for item in self.root.iter("item")}
        spine = [
            items[r.get("idref")] for r in self.root.iter("itemref") if r.get("linear") != "no"
        ]
        names = [
            _resolve(item.get("href", ""), self.name)
            for item in spine
            if not item.get("media-type", "").startswith("image/")
            and "nav" not in item.get("properties", "").split()
        ]
        check_unpacked(self.archive, names)
        if "META-INF/encryption.xml" in self.archive.namelist():
            locked = self._xml("META-INF/encryption.xml").xpath("//CipherReference/@URI")
            if set(names) & set(map(unquote, locked)):
                raise InputError(
                    f"{self.archive.filename}: is copy-protected (DRM). Use an edition without it."
                )
        return names

    def _apparatus(self) -> set[str]:
        references = (
            each for each in self.root.iter("reference") if each.get("type") in _APPARATUS
        )
        links = (reference.get("href", "") for reference in references)
        return {_resolve(link, self.name) for link in links if "#" not in link}

    def _by_files(self, documents: dict[str, list[Block]]) -> list[Block]:
        """A chapter for each file that the table of contents names, or else for every file."""
        titles = {name: title for name, title in self._contents().items() if name in documents}
        blocks = []
        for name, document in documents.items():
            if len(titles) < 2:
                blocks.append(Block("", opens=True))
            elif name in titles:
                blocks.append(Block(titles[name], heading=True, opens=True, printed=False))
            blocks += document
        return blocks

    def _contents(self) -> dict[str, str]:
        """Each file's first title in EPUB 3's navigation document or EPUB 2's NCX."""
        entries = []
        for item in self.root.iter("item"):
            name = _resolve(item.get("href", ""), self.name)
            if name not in self.archive.namelist():
                continue
            if "nav" in item.get("properties", "").split():
                links = self._html(name).xpath("(//nav)[1]//a[@href]")
                entries += [(_resolve(link.get("href"), name), text_of(link)) for link in links]
            elif item.get("media-type") == "application/x-dtbncx+xml":
                entries += [
                    (
                        _resolve(point.xpath("string(content/@src)"), name),
                        point.xpath("string(navLabel)"),
                    )
                    for point in self._xml(name).iter("navPoint")
                ]
        return dict(reversed(entries))

    def _text(self, name: str) -> tuple[str, str]:
        """A member's text, and its name for messages."""
        check_unpacked(self.archive, [name])
        source = f"{self.archive.filename}/{name}"
        with self.archive.open(name) as file:
            return decode(file.read(self.archive.getinfo(name).file_size), source), source

    def _xml(self, name: str) -> Element:
        return parse_xml(*self._text(name))

    def _html(self, name: str) -> Element:
        return parse_html(*self._text(name))


def _resolve(link: str, base: str) -> str:
    """The archive's name for what a link in the file `base` points to."""
    target = unquote(link.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), target))
