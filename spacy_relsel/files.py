"""Text in and results out, so that no half-written output replaces a good one."""

import os
import shutil
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from .errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, source: object) -> str:
    """Bytes as composed (NFC) text. `source` names them in the error."""
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252.")
    return unicodedata.normalize("NFC", str(match))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a place for a file or folder that takes the place of `path` if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.move(path, Path(scratch, f"{path.name}.old"))
        os.replace(draft, path)  # noqa: PTH105


def check_output_folder(path: Path, marker: str) -> None:
    """Refuse a folder that holds files, unless `marker` shows it to be an earlier output."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file, but the output is a folder.")
    if path.is_dir() and any(path.iterdir()) and not (path / marker).exists():
        raise InputError(f"{path}: holds other files. Name a new or empty folder.")
