"""Books in: plain text, TEI, EPUB, HTML and docx, each to the same clean text with its chapters."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ...errors import InputError
from ...files import files_within
from .book import Book, assemble
from .chapters import Chapter
from .epub import read_epub
from .plain import read_plain
from .tei import read_tei
from .web import read_html
from .word import read_docx

__all__ = ["Book", "Chapter", "find_books", "read_book"]

READERS = {
    ".txt": read_plain,
    **dict.fromkeys([".xml", ".tei"], read_tei),
    ".epub": read_epub,
    **dict.fromkeys([".html", ".htm", ".xhtml"], read_html),
    ".docx": read_docx,
}
KINDS = f"Books are {', '.join(READERS)} files."
MAX_FILE_BYTES = 200_000_000
RESULTS = ".relsel-novel.json"  # marks a folder of results, whose text and report are no books

logger = logging.getLogger("spacy_relsel")


def read_book(path: str | Path) -> Book:
    """The book in a plain text, TEI, EPUB, HTML or docx file."""
    path = Path(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f"{path}: is no book by its ending. {KINDS}")
    return assemble(reader(path), path)


def find_books(paths: Iterable[Path], skip: Path | None = None) -> list[Path]:
    """The named files and the books within the named folders, other than those under `skip`."""
    books: dict[Path, Path] = {}
    for path in paths:
        found = _books_within(path, skip) if path.is_dir() else [path]
        books.update((file.resolve(), file) for file in found)
    return list(books.values())


def _books_within(folder: Path, skip: Path | None) -> list[Path]:
    files = [
        file
        for file in files_within(folder)
        if not (skip and file.resolve().is_relative_to(skip.resolve()))
        and not (file.parent != folder and (file.parent / RESULTS).exists())
    ]
    if others := [file.name for file in files if file.suffix.lower() not in READERS]:
        names = ", ".join(others[:10]) + f" and {len(others) - 10} more" * (len(others) > 10)
        logger.warning("%s: skipped %s. %s", folder, names, KINDS)
    if len(others) == len(files):
        raise InputError(f"{folder}: holds no book. {KINDS}")
    return [file for file in files if file.suffix.lower() in READERS]
