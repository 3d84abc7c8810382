"""Tables as people save them: the header is found by its names, whatever stands around it."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import compose, creating, kind_of
from . import parquet
from .cells import BINARY_TABLES, BadQuotes, Reading, readings, write_workbook
from .entries import Entry, logger

TABLES = (".csv", ".tsv", ".tab", *BINARY_TABLES)
WRITTEN_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".parquet")
HEADER_WITHIN = 50  # rows that aren't empty

Columns = Collection[str] | Mapping[str, Sequence[str]]  # names, or names with their synonyms
Guess = Callable[[list[list[str]]], list[str] | None]

_FORMULA = re.compile(r"'*[=+\-@]")


class MissingColumns(InputError):
    """No row of the file is the header that was asked for."""


def read_table(
    path: str | Path, columns: Columns, optional: Columns = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream the rows of a CSV, TSV, xlsx or Parquet file as (line, cells by column).

    Cells are strings, trimmed and composed. An optional column that is absent gives "", and
    columns that weren't asked for come under their own names, as `column_key` spells them.
    """
    return ((entry.line, entry.value) for entry in Table(Path(path), columns, optional).entries())


def write_table(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write the format that the name says. No string turns into a formula in a spreadsheet."""
    path = Path(path)
    check_table_name(path)
    if kind_of(path) == ".parquet":
        return parquet.write_rows(path, header, rows)
    if kind_of(path) == ".xlsx":
        return write_workbook(path, chain([header], rows))
    with creating(path) as file, io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
        writer = csv.writer(text, delimiter="," if kind_of(path) == ".csv" else "\t")
        writer.writerows(map(_escape, row) for row in chain([header], rows))


def check_table_name(path: Path) -> None:
    if kind_of(path) not in WRITTEN_TABLES:
        raise InputError(f"{path}: a table is written as one of {', '.join(WRITTEN_TABLES)}.")


def column_key(name: str) -> str:
    """A header's name as it is compared: "Head Type" and "headType" are "head_type"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", compose(name))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


class _Sheet(NamedTuple):
    reading: Reading
    header: Entry  # at line 0 if there is none
    names: list[str]


class Table:
    """A file with its separator or sheets, and its header, worked out.

    If there is no header, `guess` may name the columns from the first rows.
    """

    def __init__(
        self, path: Path, columns: Columns, optional: Columns = (), guess: Guess | None = None
    ) -> None:
        self.path = path
        self._required = _synonyms(columns)
        self._wanted = {**self._required, **_synonyms(optional)}
        samples = [(each, sample) for each in readings(path) if (sample := _sample(each))]
        if not samples:
            raise InputError(f"{path}: is empty.")
        candidates = [self._find_header(*each) for each in samples]
        self._sheets = [sheet for sheet in candidates if not self._missing(sheet)]
        if not self._sheets:
            self._sheets = self._without_header(samples, guess, max(candidates, key=self._rank))
        if not self._sheets[0].reading.sheet:  # The readings are rival ways to part the cells.
            self._sheets = [self._best_dialect()]
        read = {sheet.reading for sheet in self._sheets}
        self._skipped = [each.sheet for each, _ in samples if each.sheet and each not in read]
        for sheet in self._sheets:
            if twice := [name for name in self._wanted if sheet.names.count(name) > 1]:
                raise InputError(f'{path}:{sheet.header.line}: two columns are named "{twice[0]}".')

    @property
    def names(self) -> list[str]:
        return self._sheets[0].names

    @property
    def has_header(self) -> bool:
        return self._sheets[0].header.line > 0

    @property
    def first_name(self) -> str:
        """The name of the first sheet that is read, whose entries have no `part`."""
        return self._sheets[0].reading.sheet

    def entries(self) -> Iterator[Entry]:
        """The rows of every sheet that has the header, without empty ones and repeats of it."""
        for name in self._skipped:
            needed = ", ".join(self._required)
            logger.warning(
                '%s: sheet "%s" is left out: it has no header with %s', self.path, name, needed
            )
        for number, sheet in enumerate(self._sheets):
            yield from self._rows(sheet, sheet.reading.sheet if number else "")

    def _rows(self, sheet: _Sheet, part: str) -> Iterator[Entry]:
        blank, names = dict.fromkeys(chain(self._wanted, sheet.names), ""), sheet.names
        is_escaped = kind_of(self.path) not in BINARY_TABLES
        header = _clean(sheet.header.value, is_escaped)
        for line, raw, length, _ in sheet.reading.rows():
            cells = _clean(raw, is_escaped)
            if line <= sheet.header.line or not any(cells) or cells == header:
                continue
            row = blank.copy()
            row.update(zip(names, cells, strict=False))
            entry = Entry(line, row, length, part)
            # In a workbook, a cell beyond the header is a note, and can't have shifted the others.
            if any(cells[len(names) :]) and not sheet.reading.sheet:
                raise InputError(
                    f"{self.path}:{entry.place}: {len(cells)} cells under {len(names)} columns. "
                    "Put a cell that holds the separator in quotes."
                )
            yield entry

    def _find_header(self, reading: Reading, sample: list[Entry]) -> _Sheet:
        """The row that names the most columns."""
        sheets = (_Sheet(reading, row, self._names(row.value)) for row in sample)
        header = max(sheets, key=self._rank).header
        below = [row.value for row in sample if row.line > header.line]
        return _Sheet(reading, header, self._names(header.value, _columns_of_numbers(below)))

    def _rank(self, sheet: _Sheet) -> tuple[int, ...]:
        """The best header lacks the fewest columns, has the most, comes first, and is widest."""
        named = len(self._wanted.keys() & sheet.names)
        return -len(self._missing(sheet)), named, -sheet.header.line, len(sheet.names)

    def _missing(self, sheet: _Sheet) -> list[str]:
        return [name for name in self._required if name not in sheet.names]

    def _names(self, cells: Sequence[str], numbers: Collection[int] = ()) -> list[str]:
        """A header's cells as column names.

        A column's own name goes before its synonyms, and words go before the columns of `numbers`:
        "e1" may be the first entity, or the offset at which it ends.
        """
        keys = [column_key(cell[:100]) for cell in cells]
        present = set(keys)
        for name, synonyms in self._wanted.items():
            found = [key for key in synonyms if key in present]
            if name in self._required and name not in found:
                found.sort(key=lambda key: keys.index(key) in numbers)  # noqa: B023
            if found:
                keys = [name if key == found[0] else key for key in keys]
                present = set(keys)
        return keys

    def _best_dialect(self) -> _Sheet:
        best = max(self._sheets, key=self._rank)
        rivals = [sheet for sheet in self._sheets if sheet.names == best.names]
        if len(rivals) > 1:  # tabs, with and without quotes
            try:  # to read it to its end
                deque(best.reading.rows(), maxlen=0)
            except BadQuotes:
                return rivals[1]
        return best

    def _without_header(
        self, samples: list[tuple[Reading, list[Entry]]], guess: Guess | None, best: _Sheet
    ) -> list[_Sheet]:
        missing = self._missing(best)
        if guess and len(missing) == len(self._required):
            guessed = ((each, guess([row.value for row in sample])) for each, sample in samples)
            if sheets := [_Sheet(each, Entry(0, []), names) for each, names in guessed if names]:
                return sheets
        raise MissingColumns(
            f'{self.path}: has no column "{missing[0]}". The header must name '
            f"{', '.join(self._required)}; line {best.header.line} has "
            f"{', '.join(filter(None, best.header.value)):.100}."
        )


def _columns_of_numbers(rows: list[list[str]]) -> set[int]:
    columns = enumerate(zip_longest(*rows, fillvalue=""))
    return {i for i, cells in columns if re.fullmatch(r"[\d\s.-]*", "".join(cells))}


def _synonyms(columns: Columns) -> dict[str, list[str]]:
    others = columns if isinstance(columns, Mapping) else {}
    return {name: [column_key(key) for key in (name, *others.get(name, ()))] for name in columns}


def _sample(reading: Reading) -> list[Entry]:
    rows: list[Entry] = []
    with suppress(BadQuotes):
        filled = (row for row in reading.rows() if "".join(row.value).strip())
        for row in islice(filled, HEADER_WITHIN):
            rows.append(row)  # The rows before a bad one count.
    return rows


def _clean(cells: Sequence[str], is_escaped: bool) -> list[str]:
    cells = [cell.strip() for cell in cells]
    joined = "".join(cells)
    if not joined.isascii():
        cells = [compose(cell).lstrip("\ufeff") for cell in cells]
    if is_escaped and "'" in joined:
        cells = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
    return cells


def _escape(value: Any) -> Any:
    formula = isinstance(value, str) and _FORMULA.match(value.strip())
    return f"'{value.strip()}" if formula else value
