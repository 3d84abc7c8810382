"""Parquet files, as records in and out."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import MAX_UNPACKED, creating, open_bytes

BATCH = 1000  # rows


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    """The rows, with the names of the classes that Hugging Face's datasets store as numbers."""
    with _opened(path) as file:
        about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        classes = {
            column: dict(enumerate(feature["names"]))
            for column, feature in about.get("info", {}).get("features", {}).items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
        for batch in file.iter_batches(BATCH):
            for row in batch.to_pylist():
                yield row | {name: classes[name].get(row[name]) for name in classes.keys() & row}


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    import pyarrow
    from pyarrow import parquet

    columns = [_uniform(column) for column in zip(*rows, strict=True)] or [[] for _ in header]
    with creating(path) as file:
        parquet.write_table(pyarrow.table(columns, names=list(header)), file)


def rewrite(path: Path, out_path: Path, edits: Mapping[int, dict[str, Any] | None]) -> None:
    """Copy the file with some rows, numbered from 1, changed or (for None) left out."""
    from pyarrow import RecordBatch, parquet

    with _opened(path) as file, creating(out_path) as out:
        schema, first = file.schema_arrow, 1
        with parquet.ParquetWriter(out, schema) as writer:
            for batch in file.iter_batches(BATCH):
                rows = (edits.get(n, row) for n, row in enumerate(batch.to_pylist(), first))
                writer.write(RecordBatch.from_pylist(list(filter(None, rows)), schema))
                first += len(batch)


def _uniform(column: Sequence[Any]) -> list[Any]:
    """A column has one type, so an empty cell among numbers is null."""
    is_text = all(isinstance(value, str) for value in column)
    return [None if value == "" and not is_text else value for value in column]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet

    with open_bytes(path) as data:
        try:
            file = parquet.ParquetFile(data)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if any(group.total_byte_size > MAX_UNPACKED for group in groups):
                raise InputError(f"{path}: a row group unpacks to over {MAX_UNPACKED:,} bytes.")
            yield file
        except ArrowException as error:
            raise InputError(f"{path}: is damaged, or not a Parquet file ({error}).") from None
