"""A corpus written again in its own format, less some rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..files import kind_of, read_lines, write_lines
from . import brat, docbin, doccano, opennre, parquet, records, sheet
from .cells import delete_workbook_rows
from .detection import detect_format
from .documents import parse_documents
from .entries import Entry, Source
from .formats import DOCUMENT_FORMATS, ROW_FORMATS, write_corpus
from .rows import parse_rows

Keys = set[tuple[str, str]]  # rows, by id and label
Edit = tuple[Entry, dict[str, Any] | None]  # an entry, and the record in its place if there is one


def filter_corpus(
    path: str | Path, out_path: str | Path, drop: Keys, nlp: Language | None = None
) -> None:
    """Copy a corpus without the rows whose (id, label) is in `drop`, and change nothing else.

    `out_path` should end as `path` does, and `nlp` be the one that the corpus was read with.
    """
    path, out_path = Path(path), Path(out_path)
    source, format = Source(path), detect_format(path)
    nlp = spacy.blank("en") if nlp is None else nlp
    if format == "spacy":
        docs = (docbin.without(doc, drop) for doc in docbin.read(source, nlp))
        return write_corpus(docs, out_path / "corpus.spacy" if path.is_dir() else out_path)
    find_edits = _document_edits if format in DOCUMENT_FORMATS else _row_edits
    edits = list(find_edits(source, format, drop, nlp))
    if format in ("table", "riedel", "semeval"):
        return _without_entries(path, out_path, [entry for entry, _ in edits], format)
    by_place = {entry.place: record for entry, record in edits}
    if format == "brat":
        return brat.rewrite(path, out_path, by_place)
    entries = doccano.entries(path) if format == "doccano" else records.record_entries(path)
    records.rewrite(path, out_path, entries, by_place)


def _document_edits(source: Source, name: str, drop: Keys, nlp: Language) -> Iterator[Edit]:
    format = DOCUMENT_FORMATS[name]
    for entry, document in parse_documents(source, format, nlp):
        links = [link for link in document.links if (link.id, link.label) in drop]
        if name == "docred":  # A fact stays as long as one of its sentences is kept.
            stated = {link.item for link in document.links if link not in links}
            links = [link for link in links if link.item not in stated]
        if links:
            yield entry, format.without(records.as_record(entry), links)


def _row_edits(source: Source, name: str, drop: Keys, nlp: Language) -> Iterator[Edit]:
    for entry, rows in parse_rows(source, ROW_FORMATS[name], nlp):
        labels = {label for _, label, row_id in rows if (row_id, label) in drop}
        if labels:
            has_others = name == "opennre" and len(labels) < len(rows)
            yield entry, opennre.without(entry, labels) if has_others else None


def _without_entries(path: Path, out_path: Path, entries: list[Entry], format: str) -> None:
    if kind_of(path) == ".xlsx":
        first_sheet = sheet.open_table(path).first_name
        rows = {(entry.part or first_sheet, entry.line) for entry in entries}
        return delete_workbook_rows(path, out_path, rows)
    if kind_of(path) == records.PARQUET:
        return parquet.rewrite(path, out_path, {entry.line - 1: None for entry in entries})
    gone = {entry.line + i for entry in entries for i in range(entry.length)}
    lines = (line for number, line in enumerate(read_lines(path), 1) if number not in gone)
    write_lines(out_path, lines, "utf-8-sig" if format == "table" else "utf-8")
