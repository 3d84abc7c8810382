"""Text in and results out, so that no half-written output replaces a good one."""

import codecs
import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from .errors import InputError
from .saving import overwriting, replacing

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_LINE = 20_000_000  # characters
MAX_UNPACKED = 4_000_000_000  # bytes in a zip archive
_BLOCK = 1 << 16
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def compose(text: str) -> str:
    """Text with its accents composed (NFC), and plain spaces for no-break ones."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def decode(data: bytes, source: object) -> str:
    """Bytes as composed text. `source` names them in the error."""
    return compose(data.decode(_encoding(data, source)))


def kind_of(path: Path) -> str:
    """The suffix that tells a file's format: ".csv" for "Facts.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path) -> Iterator[str]:
    """Stream a text file's lines as they stand: with their line ends, and not composed."""
    with open_bytes(path) as file:
        blocks = iter(lambda: file.read(_BLOCK) + file.readline(4 * MAX_LINE), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        # A sample of UTF-16 may end within a character, but its byte order mark says enough.
        encoding = _encoding(sample[:2] if sample[:2] in _UTF_16_MARKS else sample, path)
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, newline="")
        number = 0
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise InputError(f"{path}:{number}: a line of over {MAX_LINE:,} characters.")
                yield line
        except UnicodeDecodeError:
            raise InputError(
                f"{path}: changes its encoding after line {number}. Save it all as UTF-8."
            ) from None


def write_lines(
    path: Path, lines: Iterable[str], encoding: str = "utf-8", *, internal: bool = False
) -> None:
    """Write lines that bring their own line ends, gzipped if the name says so."""
    with (
        creating(path, internal=internal) as file,
        io.TextIOWrapper(file, encoding, newline="") as text,
    ):
        text.writelines(lines)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's content, out of its gzip or zip wrapping."""
    try:
        if path.suffix.lower() == ".zip":
            with open_zip(path) as archive, archive.open(_only_member(archive)) as member:
                yield member
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            with opener(path, "rb") as file:
                yield file
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: is damaged, or not what its name says ({error}).") from None


def open_zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise InputError(f"{archive.filename}: unpacks to over {MAX_UNPACKED:,} bytes.")
    return archive


@contextmanager
def creating(path: Path, *, internal: bool = False) -> Iterator[Any]:
    """The inverse of `open_bytes`. The file appears if the block succeeds.

    An `internal` file is one that no user edits, so that its old version is never set aside.
    """
    if path.is_dir():
        raise InputError(f"{path}: is a folder, but the output is a file.")
    with (overwriting if internal else replacing)(path) as draft:
        if path.suffix.lower() == ".zip":
            with (
                zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
                archive.open("all.jsonl", "w", force_zip64=True) as member,
            ):
                yield member
        elif path.suffix.lower() == ".gz":
            with gzip.GzipFile(draft, "wb", compresslevel=4, mtime=0) as packed:
                yield packed
        else:
            with draft.open("wb") as file:
                yield file


def check_not_input(output: Path, *inputs: Path) -> None:
    for path in inputs:
        if output.resolve() == path.resolve():
            raise InputError(f"{output}: is also an input, which would be lost. Name another file.")
        if output.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{output}: lies in the input folder {path}. Name a place outside it.")


def check_output_folder(path: Path, marker: str) -> None:
    """Refuse a folder that holds files, unless `marker` shows it to be an earlier output."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file, but the output is a folder.")
    visible = (entry for entry in path.glob("*") if not entry.name.startswith("."))
    if any(visible) and not (path / marker).exists():
        raise InputError(f"{path}: holds other files. Name a new or empty folder.")


def _encoding(data: bytes, source: object) -> str:
    """The first of `ENCODINGS` that fits: a short text gives statistics too little to go on."""
    for name in ENCODINGS:
        match = from_bytes(data, cp_isolation=[name], threshold=float("inf")).best()
        if match is not None and "\0" not in str(match):
            return "utf_8_sig" if name == "utf_8" else name
    raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def _only_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and "/." not in name]
    if len(names) != 1:
        raise InputError(
            f"{archive.filename}: holds {len(names)} files. Unpack it and name the one to read."
        )
    return names[0]
