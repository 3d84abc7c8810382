"""Tables as people save them: the header is found by its names, whatever stands around it."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import compose, creating, kind_of
from .cells import BadQuotes, Reading, readings, write_workbook
from .entries import Entry

TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods")
HEADER_WITHIN = 50  # rows that aren't empty

Columns = Collection[str] | Mapping[str, Sequence[str]]  # names, or names with their synonyms
Guess = Callable[[list[list[str]]], list[str] | None]

_FORMULA = re.compile(r"'*[=+\-@]")


class MissingColumns(InputError):
    """No row of the file is the header that was asked for."""


def read_table(
    path: str | Path, columns: Columns, optional: Columns = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream the rows of a CSV, TSV or xlsx file as (line, cells by column).

    Cells are strings, trimmed and composed. An optional column that is absent gives "", and
    columns that weren't asked for come under their own names, as `column_key` spells them.
    """
    return ((entry.line, entry.value) for entry in Table(Path(path), columns, optional).entries())


def write_table(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV, or TSV or xlsx by the name. No string turns into a formula in a spreadsheet."""
    path = Path(path)
    if kind_of(path) == ".xlsx":
        return write_workbook(path, chain([header], rows))
    with creating(path) as file, io.TextIOWrapper(file, "utf-8-sig", newline="") as text:
        writer = csv.writer(text, delimiter="\t" if kind_of(path) == ".tsv" else ",")
        writer.writerows(map(_escape, row) for row in chain([header], rows))


def column_key(name: str) -> str:
    """A header's name as it is compared: "Head Type" and "headType" are "head_type"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", compose(name))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


class Table:
    """A file with its separator or sheet, and its header, worked out.

    If there is no header, `guess` may name the columns from the first rows.
    """

    def __init__(
        self, path: Path, columns: Columns, optional: Columns = (), guess: Guess | None = None
    ) -> None:
        self.path = path
        required = _synonyms(columns)
        self._wanted = {**required, **_synonyms(optional)}
        self._readings = readings(path)
        samples = [_sample(reading) for reading in self._readings]
        # Each row that might be the header: the more columns it names, the better.
        ranked = [
            (len(required.keys() & names), len(self._wanted.keys() & names), -row.line, -i, row)
            for i, sample in enumerate(samples)
            for row in sample
            for names in [self._names(row.value)]
        ]
        if not ranked:
            raise InputError(f"{path}: is empty.")
        found, *_, index, self._header = max(
            ranked, key=lambda rank: (*rank[:3], len(rank[4].value), rank[3])
        )
        self.index, self.names = -index, self._names(self._header.value)
        if found < len(required):
            missing = [name for name in required if name not in self.names]
            self._do_without_header(samples, guess, missing, list(required))
        if twice := [name for name in self._wanted if self.names.count(name) > 1]:
            raise InputError(f'{path}:{self._header.line}: two columns are named "{twice[0]}".')
        if kind_of(path) != ".xlsx" and self.index == 0:
            try:
                deque(self._readings[0](), maxlen=0)
            except BadQuotes:
                self.index = 1

    @property
    def has_header(self) -> bool:
        return self._header.line > 0

    def entries(self) -> Iterator[Entry]:
        """The rows below the header, without empty ones and repeats of the header."""
        blank, names = dict.fromkeys(chain(self._wanted, self.names), ""), self.names
        header = _clean(self._header.value)
        for line, raw, length in self._readings[self.index]():
            cells = _clean(raw)
            if line <= self._header.line or not any(cells) or cells == header:
                continue
            if any(cells[len(names) :]):
                raise InputError(
                    f"{self.path}:{line}: {len(cells)} cells under {len(names)} columns. "
                    "Put a cell that holds the separator in quotes."
                )
            row = blank.copy()
            row.update(zip(names, cells, strict=False))
            yield Entry(line, row, length)

    def _names(self, cells: Sequence[str]) -> list[str]:
        """A header's cells as column names. A column's own name goes before its synonyms."""
        keys = [column_key(cell[:100]) for cell in cells]
        for name, synonyms in self._wanted.items():
            key = next((key for key in synonyms if key in keys), None)
            keys = [name if other == key else other for other in keys]
        return keys

    def _do_without_header(
        self, samples: list[list[Entry]], guess: Guess | None, missing: list[str], needed: list[str]
    ) -> None:
        for index, sample in enumerate(samples):
            if guess and missing == needed and (names := guess([row.value for row in sample])):
                self.index, self.names, self._header = index, names, Entry(0, [])
                return
        raise MissingColumns(
            f'{self.path}: has no column "{missing[0]}". The header must name '
            f"{', '.join(needed)}; line {self._header.line} has "
            f"{', '.join(filter(None, self._header.value)):.100}."
        )


def _synonyms(columns: Columns) -> dict[str, list[str]]:
    others = columns if isinstance(columns, Mapping) else {}
    return {name: [column_key(key) for key in (name, *others.get(name, ()))] for name in columns}


def _sample(reading: Reading) -> list[Entry]:
    rows: list[Entry] = []
    with suppress(BadQuotes):
        for row in islice((row for row in reading() if "".join(row.value).strip()), HEADER_WITHIN):
            rows.append(row)  # The rows before a bad one count.
    return rows


def _clean(cells: Sequence[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    joined = "".join(cells)
    if not joined.isascii():
        cells = [compose(cell).lstrip("\ufeff") for cell in cells]
    if "'" in joined:
        cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
    return cells


def _escape(value: Any) -> Any:
    formula = isinstance(value, str) and _FORMULA.match(value.strip())
    return f"'{value.strip()}" if formula else value
