"""Outputs put in place whole, and never over something that a user typed.

A hidden ledger beside the outputs has the digest of each as we wrote it. Whatever differs from
the ledger is the user's: it is never deleted, and is renamed if a new output needs its name.
"""

import hashlib
import json
import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from .errors import InputError, check_format

FORMAT = 1
LEDGER = ".relsel-written.json"
SET_ASIDE = ".yours-"  # "kept.csv" becomes "kept.yours-1.csv"

logger = logging.getLogger("spacy_relsel")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a place for a file or folder that goes to `path` if the block succeeds.

    In a folder, our untouched files from earlier runs make way, and all others stay.
    """
    path = path.resolve()
    with _draft(path) as draft:
        yield draft
        if path.exists() and path.is_dir() != draft.is_dir():
            found, wanted = ("folder", "file") if path.is_dir() else ("file", "folder")
            raise InputError(f"{path}: is a {found}, but the output is a {wanted}.")
        if draft.is_dir():
            _install_folder(draft, path)
        else:
            ledger = _Ledger(path.parent)
            ledger.install(draft, path.name)
            ledger.save()


@contextmanager
def overwriting(path: Path) -> Iterator[Path]:
    """`replacing` for a file that is the program's alone, such as weights or a cache."""
    path = path.resolve()
    with _draft(path) as draft:
        yield draft
        draft.replace(path)


def discard(folder: Path) -> None:
    """Delete a folder that `replacing` wrote, except for what is the user's."""
    if folder.is_dir():
        ledger = _Ledger(folder)
        ledger.remove(ledger.parts)
        if [entry.name for entry in folder.iterdir()] == [LEDGER]:
            (folder / LEDGER).unlink()
            folder.rmdir()


def is_edited(path: Path) -> bool:
    """Whether there is a file here that `replacing` didn't write, or that has changed since."""
    path = path.resolve()
    return path.is_file() and digest(path) != _Ledger(path.parent).files.get(path.name)


def digest(path: Path) -> str:
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum.update(block)
    return checksum.hexdigest()


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A place on the same file system, from which a move is quick and all or nothing."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path}: is a device or a pipe, but the output is a file or a folder.")
    folder = path if path.is_dir() else path.parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".relsel-draft-") as scratch:
        yield Path(scratch, path.name)


def _install_folder(draft: Path, folder: Path) -> None:
    ledger = _Ledger(folder)
    earlier_parts = ledger.parts
    entries = {entry.relative_to(draft).as_posix(): entry for entry in sorted(draft.rglob("*"))}
    ledger.parts = [name for name, e in entries.items() if e.is_file() and e.name != LEDGER]
    folder.mkdir(exist_ok=True)
    for name, entry in entries.items():
        if entry.is_dir():
            (folder / name).mkdir(exist_ok=True)
    for name in ledger.parts:
        ledger.install(entries[name], name)
    ledger.remove(name for name in earlier_parts if name not in entries)
    ledger.save()


class _Ledger:
    """What we wrote into a folder. Without a ledger every file is the user's, which is safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            stored = json.loads((folder / LEDGER).read_bytes())
        except (OSError, ValueError):
            stored = {"format": FORMAT, "files": {}, "parts": []}
        check_format(str(folder / LEDGER), stored.get("format"), FORMAT)
        self.files: dict[str, str] = stored["files"]  # digests, by path within the folder
        self.parts: list[str] = stored["parts"]  # the files that were written as one folder

    def install(self, draft: Path, name: str) -> None:
        path, new = self.folder / name, digest(draft)
        is_taken = path.is_file() and path.stat().st_size > 0
        if is_taken and digest(path) not in (self.files.get(name), new):
            aside = _free_name(path)
            path.rename(aside)
            logger.warning("%s: may hold your own work, so it is kept as %s", path, aside.name)
        draft.replace(path)
        self.files[name] = new

    def remove(self, names: Iterable[str]) -> None:
        """Delete those that are as we wrote them, and the subfolders that this leaves empty."""
        for name in names:
            path, written = self.folder / name, self.files.pop(name, None)
            if path.is_file() and digest(path) == written:
                path.unlink()
                with suppress(OSError):
                    for parent in Path(name).parents[:-1]:
                        (self.folder / parent).rmdir()

    def save(self) -> None:
        stored = {"format": FORMAT, "files": self.files, "parts": self.parts}
        with overwriting(self.folder / LEDGER) as draft:
            draft.write_text(json.dumps(stored, indent=1))


def _free_name(path: Path) -> Path:
    """The number goes before all the endings, which tell the format: "a.yours-1.csv.gz"."""
    stem, dot, endings = path.name.partition(".")
    names = (path.with_name(f"{stem}{SET_ASIDE}{number}{dot}{endings}") for number in count(1))
    return next(name for name in names if not name.exists())
