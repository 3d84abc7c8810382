"""Books in: plain text, TEI and EPUB, each to the same clean text with its chapters."""

from collections.abc import Iterable
from pathlib import Path

from ...errors import InputError
from .book import Book, assemble
from .chapters import Chapter
from .epub import read_epub
from .plain import read_plain
from .tei import read_tei

__all__ = ["Book", "Chapter", "find_books", "read_book"]

READERS = {".txt": read_plain, ".xml": read_tei, ".tei": read_tei, ".epub": read_epub}
KINDS = f"Books are {', '.join(READERS)} files."
MAX_FILE_BYTES = 200_000_000


def read_book(path: str | Path) -> Book:
    """The book in a plain text, TEI or EPUB file."""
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
        found = [path]
        if path.is_dir():
            found = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in READERS
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
                and not (skip and file.resolve().is_relative_to(skip.resolve()))
            ]
            if not found:
                raise InputError(f"{path}: holds no book. {KINDS}")
        books.update((file.resolve(), file) for file in found)
    return list(books.values())
