"""EPUB 2 and 3: the documents of the spine, in order."""

import posixpath
import zlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile, ZipInfo

from ...errors import InputError
from ...files import compose, decode
from .blocks import Block, Edition
from .layout import is_numbered_heading
from .markup import Element, check_unpacked, parse_xml, text_of
from .web import html_blocks, parse_html, semantics_of

# The kinds of page, in EPUB 2's guide or EPUB 3's landmarks, that are no part of the story.
_APPARATUS = {
    *("cover", "title-page", "titlepage", "toc", "copyright-page", "imprint", "colophon", "index"),
    *("notes", "endnotes", "loi", "lot", "dedication", "acknowledgements", "acknowledgments"),
    *("glossary", "bibliography"),
}
_NCX = "application/x-dtbncx+xml"
_UTF_8_NAME = 0x800  # a zip member's flag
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
        self.members = {_name_of(member): member for member in archive.infolist()}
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
            if not item.get("media-type", "").startswith("image/") and not _is_navigation(item)
        ]
        check_unpacked(self.archive, [self.members[name].filename for name in names])
        if "META-INF/encryption.xml" in self.members:
            locked = self._xml("META-INF/encryption.xml").xpath("//CipherReference/@URI")
            if set(names) & set(map(unquote, locked)):
                raise InputError(
                    f"{self.archive.filename}: is copy-protected (DRM). Use an edition without it."
                )
        return names

    def _apparatus(self) -> set[str]:
        """The files that are named as a whole, and not just for a place in them."""
        links = [({each.get("type")}, each, self.name) for each in self.root.iter("reference")]
        for name in self._items(_is_navigation):
            links += [(semantics_of(link), link, name) for link in self._html(name).iter("a")]
        targets = (
            (link.get("href", ""), base) for kinds, link, base in links if kinds & _APPARATUS
        )
        return {_resolve(target, base) for target, base in targets if "#" not in target}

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
        entries = [
            (_resolve(link.get("href"), name), text_of(link))
            for name in self._items(_is_navigation)
            for link in self._html(name).xpath("(//nav)[1]//a[@href]")
        ]
        entries += [
            (_resolve(point.xpath("string(content/@src)"), name), point.xpath("string(navLabel)"))
            for name in self._items(lambda item: item.get("media-type") == _NCX)
            for point in self._xml(name).iter("navPoint")
        ]
        return dict(reversed(entries))

    def _items(self, is_wanted: Callable[[Element], bool]) -> list[str]:
        """The names of some of the manifest's files, as far as the archive has them."""
        wanted = filter(is_wanted, self.root.iter("item"))
        names = (_resolve(item.get("href", ""), self.name) for item in wanted)
        return [name for name in names if name in self.members]

    def _text(self, name: str) -> tuple[str, str]:
        """A member's text, and its name for messages."""
        member, source = self.members[name], f"{self.archive.filename}/{name}"
        check_unpacked(self.archive, [member.filename])
        with self.archive.open(member) as file:
            return decode(file.read(member.file_size), source), source

    def _xml(self, name: str) -> Element:
        return parse_xml(*self._text(name))

    def _html(self, name: str) -> Element:
        return parse_html(*self._text(name))


def _name_of(member: ZipInfo) -> str:
    """EPUB's names are UTF-8, also where a program has zipped them without saying so."""
    name = member.filename
    if not member.flag_bits & _UTF_8_NAME:
        name = name.encode("cp437").decode("utf-8", "replace")
    return compose(name)


def _is_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _resolve(link: str, base: str) -> str:
    """The archive's name for what a link in the file `base` points to."""
    target = compose(unquote(link.partition("#")[0]))
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), target))
