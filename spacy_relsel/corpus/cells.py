"""A table's cells, as CSV, TSV, xlsx and Parquet files hold them."""

import csv
import io
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import MAX_LINE, creating, kind_of, open_bytes, open_zip, read_lines
from . import parquet
from .entries import Entry, is_missing

BINARY_TABLES = (".xlsx", ".xls", ".ods", ".numbers", ".parquet")
MAX_SHEET_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's limits; the second in characters

_limit_in_use = Lock()


class BadQuotes(InputError):
    """The file isn't quoted in the way that it was read."""


class Reading(NamedTuple):
    """One way to read a file, as rows of cells."""

    rows: Callable[[], Iterator[Entry]]
    sheet: str = ""


def readings(path: Path) -> list[Reading]:
    """The ways in which the file may be meant: each separator, or each sheet of a workbook."""
    if kind_of(path) in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of spreadsheet can't be read. Save it as xlsx or CSV.")
    if kind_of(path) == ".parquet":
        return [Reading(partial(_parquet_rows, path))]
    if kind_of(path) in BINARY_TABLES:
        sheets = _workbook(path, read_only=True, data_only=True).worksheets
        return [Reading(partial(_sheet_rows, path, sheet), sheet.title) for sheet in sheets]
    # Spreadsheets quote the cells of a TSV file, and scripts don't.
    dialects = [("\t", csv.QUOTE_MINIMAL), ("\t", csv.QUOTE_NONE)]
    dialects += [(separator, csv.QUOTE_MINIMAL) for separator in ",;|"]
    return [Reading(partial(_text_rows, path, *dialect)) for dialect in dialects]


def write_workbook(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            if len(value) > MAX_CELL:
                raise InputError(
                    f"{path}: a cell holds at most {MAX_CELL:,} characters. Write CSV."
                )
            value = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
            value.data_type = "s"  # never a formula
        return value

    for number, row in enumerate(rows, 1):
        if number > MAX_SHEET_ROWS:
            raise InputError(f"{path}: a sheet holds at most {MAX_SHEET_ROWS:,} rows. Write CSV.")
        sheet.append([cell(value) for value in row])
    with creating(path) as file:
        workbook.save(file)


def delete_workbook_rows(path: Path, out_path: Path, rows: Collection[tuple[str, int]]) -> None:
    """Save the workbook without these rows, each given by its sheet's name and its number."""
    from openpyxl.worksheet.cell_range import CellRange

    workbook = _workbook(path)
    for sheet in workbook.worksheets:
        height, width, gone = sheet.max_row, sheet.max_column, 0
        for row in range(1, height + 1):  # `delete_rows` for each would take quadratic time.
            if (sheet.title, row) in rows:
                gone += 1
            elif gone:
                sheet.move_range(CellRange(None, 1, row, width, row), rows=-gone, translate=True)
        if gone:
            sheet.delete_rows(height - gone + 1, gone)
    with creating(out_path) as file:
        workbook.save(file)


def _text_rows(path: Path, separator: str, quoting: Any) -> Iterator[Entry]:
    reader = csv.reader(
        read_lines(path),
        delimiter=separator,
        quoting=quoting,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        while (cells := _next_row(reader)) is not None:
            yield Entry(line, cells, reader.line_num - line + 1)
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadQuotes(
            f"{path}:{line}: a cell's quotes don't pair up ({error}). "
            "Put the whole cell in quotes, and double those within it."
        ) from None


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    """The csv module has one limit on a cell for the whole process, so it is put back at once."""
    with _limit_in_use:
        usual = csv.field_size_limit(MAX_LINE)
        try:
            return next(reader, None)
        finally:
            csv.field_size_limit(usual)


def _parquet_rows(path: Path) -> Iterator[Entry]:
    for line, record in enumerate(parquet.read_records(path), 2):
        if line == 2:
            yield Entry(1, list(record))
        yield Entry(line, [_as_text(value) for value in record.values()])


def _workbook(path: Path, **options: bool) -> Any:
    from openpyxl import load_workbook

    with open_bytes(path) as file:
        data = io.BytesIO(file.read())
        data.name = str(path)
        open_zip(data)
    try:
        with warnings.catch_warnings():  # about styles and other things that we don't read
            warnings.simplefilter("ignore", UserWarning)
            return load_workbook(data, **options)
    except (KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable xlsx workbook ({error}).") from None


def _sheet_rows(path: Path, sheet: Any) -> Iterator[Entry]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    try:
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield Entry(line, [_as_text(value) for value in values])
    except SyntaxError as error:
        raise InputError(f"{path}: not a readable xlsx workbook ({error}).") from None


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return "|".join(map(_as_text, value))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if is_missing(value) else str(value)
