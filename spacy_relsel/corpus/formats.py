"""Reading and writing a corpus in any format."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from ..errors import InputError
from ..files import files_within, kind_of
from . import (
    brat,
    docbin,
    doccano,
    docred,
    fewrel,
    label_studio,
    opennre,
    prodigy,
    riedel,
    semeval,
    sheet,
    spert,
    tacred,
)
from .detection import NoCorpus, detect_format
from .docbin_parts import PART
from .documents import read_documents
from .entries import OnError, Source, line_entries, logger
from .language import widen_cache
from .records import JSON, record_entries, write_records
from .rows import RowFormat, read_rows
from .tables import TABLES, MissingColumns

ROW_FORMATS = {
    "opennre": RowFormat(record_entries, opennre.parse),
    "tacred": RowFormat(tacred.entries, tacred.parse),
    "fewrel": RowFormat(record_entries, fewrel.parse),
    "riedel": RowFormat(line_entries, riedel.parse),
    "semeval": RowFormat(semeval.entries, semeval.parse),
    "table": RowFormat(sheet.entries, sheet.parse),
}
PAIR_FORMATS = {  # the same, where only the pairs matter
    **ROW_FORMATS,
    "opennre": RowFormat(record_entries, partial(opennre.parse, labelled=False)),
    "table": RowFormat(partial(sheet.entries, labelled=False), sheet.parse),
}
DOCUMENT_FORMATS = {
    "doccano": doccano.FORMAT,
    "prodigy": prodigy.FORMAT,
    "label-studio": label_studio.FORMAT,
    "brat": brat.FORMAT,
    "docred": docred.FORMAT,
    "spert": spert.FORMAT,
}
WRITTEN = ("spacy", "opennre", "doccano")


def read_corpus(
    path: str | Path,
    nlp: Language | None = None,
    *,
    on_error: OnError | None = None,
    labelled: bool = True,
) -> Iterator[Doc]:
    """The docs of a corpus in any format, in the tokens of `nlp` (by default blank English).

    A bad row raises `InputError`. With `on_error`, it is passed there instead and left out.
    Unless `labelled`, rows need no relation.
    """
    source = Source(Path(path), on_error)
    format = detect_format(source.path, labelled)
    nlp = spacy.blank("en") if nlp is None else nlp
    widen_cache(nlp)
    if labelled and source.path.is_dir():
        _report_other_corpora(source.path)
    if format in ROW_FORMATS:
        docs = read_rows(source, (ROW_FORMATS if labelled else PAIR_FORMATS)[format], nlp)
    elif format in DOCUMENT_FORMATS:
        docs = read_documents(source, DOCUMENT_FORMATS[format], nlp)
    else:
        docs = docbin.read(source, nlp)
    doc = None
    for doc in docs:
        yield doc
    source.report(labels=labelled)
    if doc is None:
        raise InputError(f"{path}: has no usable rows.")


def _report_other_corpora(folder: Path) -> None:
    if others := [file.name for file in files_within(folder) if kind_of(file) in (*JSON, *TABLES)]:
        names = ", ".join(others[:10])
        logger.warning(
            "%s: only .spacy or .ann files are read from a folder, not %s", folder, names
        )


def write_corpus(docs: Iterable[Doc], path: str | Path, format: str | None = None) -> None:
    """Write "spacy", "opennre" or "doccano". By default the file's name decides."""
    path = Path(path)
    format = output_format(path, format)
    rowless = 0

    def parts() -> Iterator[Any]:
        nonlocal rowless
        for batch in minibatch(((str(i), doc) for i, doc in enumerate(docs, 1)), PART):
            part = encode(batch, format)
            if isinstance(part, list):
                rowless += part.count("")
            yield part

    write_parts(parts(), path, format)
    if rowless:
        logger.info("%s: left out %d texts that have no labelled pair", path, rowless)


def encode(docs: Sequence[tuple[str, Doc]], format: str) -> DocBin | list[str]:
    """Named docs as a part of a file, for `write_parts`. Rows without an id get the doc's name."""
    if format == "spacy":
        return docbin.pack(doc for _, doc in docs)
    if format == "doccano":
        return [doccano.to_line(doccano.with_metadata(doccano.to_record(doc))) for _, doc in docs]
    return ["".join(opennre.to_lines(doc, name)) for name, doc in docs]


def write_parts(parts: Iterable[Any], path: Path, format: str) -> None:
    if format == "spacy":
        docbin.write(path, parts)
    else:
        write_records(path, (lines for part in parts for lines in part))


def output_format(path: Path, format: str | None = None) -> str:
    by_name = {".spacy": "spacy", ".zip": "doccano", **dict.fromkeys((*JSON, ".txt"), "opennre")}
    named = by_name.get(kind_of(path))
    if named == "opennre" and ".doccano." in path.name.lower():
        named = "doccano"
    format = format or named
    if format not in WRITTEN or (format == "spacy") != (named == "spacy"):
        raise InputError(
            f"{path}: a corpus is written as .spacy (format spacy), .jsonl (opennre) "
            "or .doccano.jsonl (doccano)."
        )
    return format


def is_corpus(path: str | Path, labelled: bool = True) -> bool:
    """Whether the file holds labelled pairs or Docs, rather than raw texts."""
    try:
        detect_format(Path(path), labelled)
    except (NoCorpus, MissingColumns):
        return False
    return True
