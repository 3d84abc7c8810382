"""A corpus written again in its own format, less some rows."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.language import Language

from ..files import kind_of, read_lines, write_lines
from . import docbin, doccano, opennre, sheet
from .cells import delete_workbook_rows
from .entries import Source, line_entries
from .formats import ROW_FORMATS, detect_format, write_corpus
from .rows import parse_rows


def filter_corpus(
    path: str | Path, out_path: str | Path, drop: set[tuple[str, str]], nlp: Language | None = None
) -> None:
    """Copy a corpus without the rows whose (id, label) is in `drop`, and change nothing else.

    `out_path` should end as `path` does, and `nlp` be the one that the corpus was read with.
    """
    source, out_path = Source(Path(path)), Path(out_path)
    format = detect_format(source.path)
    nlp = spacy.blank("en") if nlp is None else nlp
    if format == "spacy":
        docs = (docbin.without(doc, drop) for doc in docbin.read(source, nlp))
        return write_corpus(docs, out_path / "corpus.spacy" if source.path.is_dir() else out_path)
    edits = dict(_edits(source, format, drop, nlp))
    if kind_of(source.path) == ".xlsx":
        index = sheet.open_table(source.path).index
        return delete_workbook_rows(source.path, out_path, index, edits)
    lines = (edits.get(number, line) for number, line in enumerate(read_lines(source.path), 1))
    write_lines(out_path, lines, "utf-8-sig" if format == "table" else "utf-8")


def _edits(
    source: Source, format: str, drop: set[tuple[str, str]], nlp: Language
) -> Iterator[tuple[int, str]]:
    """The lines that change, by number, each with what takes its place."""
    if format == "doccano":
        for entry, line in source.parse(
            line_entries(source.path), lambda entry: doccano.without(source, entry, drop)
        ):
            if line != entry.value:
                yield entry.line, line
        return
    entries, parse = ROW_FORMATS[format]
    for entry, rows in parse_rows(source, entries(source.path), parse, nlp):
        labels = {label for _, label, row_id in rows if (row_id, label) in drop}
        if labels and format == "opennre" and len(labels) < len(rows):
            yield entry.line, opennre.without(entry, labels)
        elif labels:
            yield from ((entry.line + i, "") for i in range(entry.length))
