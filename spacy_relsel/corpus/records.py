"""A file's records, whether it holds JSON lines, one JSON array or Parquet rows."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import ijson

from ..errors import InputError
from ..files import MAX_LINE, creating, kind_of, open_text, write_lines, zip_members
from . import parquet
from .entries import Entry, dump_object, line_entries, parse_object

JSON = (".jsonl", ".json", ".ndjson")
PARQUET = ".parquet"

_LAYOUTS = {
    "array": re.compile(r"\s*\[\s*[{\]]"),
    "by relation": re.compile(r'\s*\{\s*"[^"]+"\s*:\s*\[\s*\{\s*"(tokens|h|t)"\s*:\s*\['),  # FewRel
    "indented": re.compile(r"\s*\{[ \t\r]*\n"),
    "lines": re.compile(r'\s*\{\s*"'),
}


def layout(path: Path) -> str | None:
    """How the file holds records: a key of `_LAYOUTS`, "parquet", or None if it doesn't."""
    if kind_of(path) == PARQUET:
        return "parquet"
    if len(zip_members(path)) > 1:
        return "lines"
    with open_text(path) as text:
        opening = text.read(4096)
    found = (name for name, pattern in _LAYOUTS.items() if pattern.match(opening))
    return next(found, "lines" if kind_of(path) in JSON else None)


def record_entries(path: Path) -> Iterator[Entry]:
    """Entries for `as_record`. Outside JSON lines, a record's number stands for its line."""
    kind = layout(path)
    if kind == "parquet":
        records: Iterable[Any] = parquet.read_records(path)
    elif kind in ("lines", None):
        return _lines(path)
    else:
        records = _stream(path, str(kind))
    return (Entry(number, record) for number, record in enumerate(records, 1))


def as_record(entry: Entry) -> dict[str, Any]:
    if isinstance(entry.value, str):
        return parse_object(entry.value)
    if not isinstance(entry.value, dict):
        raise InputError("not a JSON object.")
    return entry.value


def write_records(path: Path, lines: Iterable[str]) -> None:
    """Write JSON lines, or one array if the name ends in .json. An item may hold several lines."""

    def array() -> Iterator[str]:
        records = (record for item in lines for record in item.split("\n") if record)
        yield "["
        for i, record in enumerate(records):
            yield f",\n{record}" if i else f"\n{record}"
        yield "\n]\n"

    write_lines(path, array() if kind_of(path) == ".json" else lines)


def rewrite(
    path: Path, out_path: Path, entries: Iterable[Entry], edits: Mapping[str, dict[str, Any] | None]
) -> None:
    """Copy the file with some records, given by their places, changed or (for None) left out."""
    kind = layout(path)
    if kind == "parquet":
        return parquet.rewrite(path, out_path, {int(place): new for place, new in edits.items()})
    edited = (edits.get(entry.place, entry.value) for entry in entries)
    kept = (record for record in edited if record is not None)
    if kind in ("lines", "indented"):
        return write_lines(out_path, map(_as_line, kept))
    whole: Any = list(kept)
    if kind == "by relation":
        whole = {label: list(rows) for label, rows in groupby(whole, lambda r: r.pop("relation"))}
    with creating(out_path) as file:
        file.write(json.dumps(whole, ensure_ascii=False).encode())


def _as_line(record: str | dict[str, Any]) -> str:
    if isinstance(record, str):
        return record if record.endswith(("\n", "\r")) else f"{record}\n"
    return dump_object(record)


def _lines(path: Path) -> Iterator[Entry]:
    members = zip_members(path)
    if len(members) < 2:
        return line_entries(path)
    return (
        entry._replace(part=member) for member in members for entry in line_entries(path, member)
    )


def _stream(path: Path, kind: str) -> Iterator[Any]:
    with open_text(path) as text, _naming_errors(path):
        feed = _Feed(text, path)
        if kind == "by relation":
            groups = ijson.kvitems(feed, "", use_float=True)
            records = (_with_label(row, label) for label, rows in groups for row in rows)
        else:
            prefix = "item" if kind == "array" else ""
            records = ijson.items(feed, prefix, use_float=True, multiple_values=True)
        for record in records:
            feed.pending = 0
            yield record


def _with_label(row: Any, label: str) -> Any:
    return row | {"relation": label} if isinstance(row, dict) else row


class _Feed:
    """Text as the UTF-8 that ijson takes, with the limit of a line on a single record."""

    def __init__(self, text: IO[str], path: Path) -> None:
        self.text, self.path, self.pending = text, path, 0

    def read(self, size: int) -> bytes:
        self.pending += size
        if self.pending > MAX_LINE:
            raise InputError(f"{self.path}: has a record of over {MAX_LINE:,} characters.")
        return self.text.read(size).encode()


@contextmanager
def _naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except ijson.JSONError as error:
        cause = " ".join(str(error).replace("(right here) ------^", "").split())
        raise InputError(f"{path}: not valid JSON ({cause:.200}).") from None
