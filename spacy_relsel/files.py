"""Text in and out of files, whatever their encoding or wrapping."""

import gzip
import io
import logging
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

import chardet

from .errors import InputError
from .saving import overwriting, replacing

# What editors and spreadsheets save. With the rarer ones too, short texts are misjudged more often.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 874, 932, 949)),
    *("mac-roman", "iso8859-2", "koi8-r", "gb18030", "big5", "euc-jp"),
]
MAX_LINE = 20_000_000  # characters
MAX_UNPACKED = 4_000_000_000  # bytes in a zip archive
_BLOCK = 1 << 16

logger = logging.getLogger("spacy_relsel")
_chosen: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def assume_encoding(name: str | None) -> Iterator[None]:
    """Within the block, read files that aren't Unicode in this encoding, rather than guess."""
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise InputError(f'There is no encoding "{name}". Try cp1252 or mac-roman.') from None
    token = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(token)


def chosen_encoding() -> str | None:
    return _chosen.get()


def compose(text: str) -> str:
    """Text with its accents composed (NFC), and plain spaces for no-break ones."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def decode(data: bytes, source: object) -> str:
    """Bytes as composed text. `source` names them in the error."""
    encoding = _encoding(io.BytesIO(data), source)
    try:
        return compose(data.decode(encoding))
    except UnicodeError:
        raise _not_all_in(encoding, source) from None


def readable(name: str) -> str:
    """A file's name as text that can be written, even if the name isn't valid UTF-8."""
    return os.fsencode(name).decode("utf-8", "replace")


def kind_of(path: Path) -> str:
    """The suffix that tells a file's format: ".csv" for "Facts.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_within(folder: Path) -> list[Path]:
    """The files at any depth, without hidden ones and those that an open editor leaves."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(part[0] in ".~" for part in file.relative_to(folder).parts)
    ]


def read_lines(path: Path, member: str | None = None) -> Iterator[str]:
    """Stream a text file's lines as they stand: with their line ends, and not composed."""
    with open_text(path, member) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise InputError(f"{path}:{number}: a line of over {MAX_LINE:,} characters.")
            yield line


@contextmanager
def open_text(path: Path, member: str | None = None) -> Iterator[IO[str]]:
    with open_bytes(path, member) as file:
        encoding = _encoding(file, path)
        file.seek(0)
        try:
            yield io.TextIOWrapper(file, encoding, newline="")
        except UnicodeDecodeError:
            raise _not_all_in(encoding, path) from None


def write_lines(
    path: Path, lines: Iterable[str], encoding: str = "utf-8", *, internal: bool = False
) -> None:
    """Write lines that bring their own line ends, gzipped if the name says so."""
    with (
        creating(path, internal=internal) as file,
        io.TextIOWrapper(file, encoding, "replace", newline="") as text,
    ):
        text.writelines(lines)


@contextmanager
def open_bytes(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """A file's content, out of its gzip or zip wrapping."""
    try:
        if path.suffix.lower() == ".zip":
            with open_zip(path) as archive, archive.open(member or _only_member(path)) as file:
                yield file
        else:
            opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
            with opener(path, "rb") as file:
                yield file
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: is damaged, or not what its name says ({error}).") from None


def zip_members(path: Path) -> list[str]:
    """The files in a zip that aren't blank, as doccano's is for a member who has done nothing."""
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return []
    with open_zip(path) as archive:
        names = [each.filename for each in archive.infolist() if each.file_size > len("\r\n")]
    return [name for name in names if not Path(name).name.startswith(".")]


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


def check_json_name(output: Path) -> None:
    if kind_of(output) in (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".html", ".png", ".zip"):
        raise InputError(f"{output}: this output is JSON. Let its name end in .json.")


def check_output_folder(path: Path, marker: str) -> None:
    """Refuse a folder that holds files, unless `marker` shows it to be an earlier output."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file, but the output is a folder.")
    visible = (entry for entry in path.glob("*") if not entry.name.startswith("."))
    if any(visible) and not (path / marker).exists():
        raise InputError(f"{path}: holds other files. Name a new or empty folder.")


def _encoding(file: IO[bytes], source: object) -> str:
    """Judged from where the file stops being ASCII, which may be far into it."""
    blocks = iter(partial(file.read, _BLOCK), b"")
    sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    return _detect(sample + file.read(_BLOCK), str(source), chosen_encoding())


@lru_cache(maxsize=16)  # A file is opened several times, and reported once.
def _detect(sample: bytes, source: str, chosen: str | None) -> str:
    name = chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
    if name and name.lower().startswith("utf"):
        return name
    if chosen:
        return chosen
    if not name:
        raise InputError(f"{source}: not text in a known encoding. If it is text, give --encoding.")
    words = re.split(r"[\s,;]+", sample.decode(name, "ignore"))
    examples = " ".join([*dict.fromkeys(word for word in words if not word.isascii())][:5])
    logger.warning(
        '%s: read as %s, by a guess, which gives "%.80s". If that is wrong, give --encoding.',
        *(source, name, examples),
    )
    return name


def _not_all_in(encoding: str, source: object) -> InputError:
    return InputError(f"{source}: not all of it is in {encoding}. Save it as UTF-8.")


def _only_member(path: Path) -> str:
    names = zip_members(path)
    if not names:
        raise InputError(f"{path}: is empty.")
    if len(names) > 1:
        raise InputError(f"{path}: holds {len(names)} files. Unpack it and name the one to read.")
    return names[0]
