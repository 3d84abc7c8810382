"""Which format a file is in, and reading and writing a corpus in any of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch

from ..errors import InputError
from ..files import kind_of, write_lines
from . import docbin, doccano, opennre, riedel, semeval, sheet
from .entries import Entry, OnError, Source, dump_object, line_entries, logger, parse_object
from .language import widen_cache
from .rows import Parse, read_rows
from .tables import TABLES, MissingColumns

Formats = dict[str, tuple[Callable[[Path], Iterator[Entry]], Parse]]

ROW_FORMATS: Formats = {
    "opennre": (line_entries, opennre.parse),
    "riedel": (line_entries, riedel.parse),
    "semeval": (semeval.entries, semeval.parse),
    "table": (sheet.entries, sheet.parse),
}
PAIR_FORMATS: Formats = {  # the same, where only the pairs matter
    **ROW_FORMATS,
    "opennre": (line_entries, partial(opennre.parse, labelled=False)),
    "table": (partial(sheet.entries, labelled=False), sheet.parse),
}
WRITTEN = ("spacy", "opennre", "doccano")
JSON = (".jsonl", ".json", ".ndjson")


class NoCorpus(InputError):
    """The file can be read, but it isn't in a corpus format."""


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
    if format in ROW_FORMATS:
        entries, parse = (ROW_FORMATS if labelled else PAIR_FORMATS)[format]
        docs = read_rows(source, entries(source.path), parse, nlp)
    else:
        docs = (docbin if format == "spacy" else doccano).read(source, nlp)
    doc = None
    for doc in docs:
        yield doc
    if doc is None:
        raise InputError(f"{path}: has no usable rows.")
    if labelled:
        source.report()


def write_corpus(docs: Iterable[Doc], path: str | Path, format: str | None = None) -> None:
    """Write "spacy", "opennre" or "doccano". By default the file's name decides."""
    path = Path(path)
    format = output_format(path, format)
    rowless = 0

    def parts() -> Iterator[Any]:
        nonlocal rowless
        for batch in minibatch(((str(i), doc) for i, doc in enumerate(docs, 1)), 256):
            part = encode(batch, format)
            rowless += part.count("") if isinstance(part, list) else 0
            yield part

    write_parts(parts(), path, format)
    if rowless:
        logger.info("%s: left out %d texts that have no labelled pair", path, rowless)


def encode(docs: Sequence[tuple[str, Doc]], format: str) -> DocBin | list[str]:
    """Named docs as a part of a file, for `write_parts`. Rows without an id get the doc's name."""
    if format == "spacy":
        return DocBin(store_user_data=True, docs=(doc for _, doc in docs))
    if format == "doccano":
        return [dump_object(doccano.to_record(doc)) for _, doc in docs]
    return ["".join(opennre.to_lines(doc, name)) for name, doc in docs]


def write_parts(parts: Iterable[Any], path: Path, format: str) -> None:
    if format == "spacy":
        docbin.write(path, parts)
    else:
        write_lines(path, (lines for part in parts for lines in part))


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


def detect_format(path: Path, labelled: bool = True) -> str:
    """The format by the file's content, since OpenNRE's own JSON lines come as .txt."""
    if path.is_dir():
        if any(path.rglob("*.spacy")):
            return "spacy"
        raise NoCorpus(f"{path}: is a folder without .spacy files. Name a corpus file.")
    if kind_of(path) == ".spacy":
        return "spacy"
    if kind_of(path) not in (".xlsx", ".xls", ".ods"):
        lines = [entry.value for entry in islice(line_entries(path), 20)]
        if not lines:
            raise InputError(f"{path}: is empty.")
        if kind_of(path) in JSON or lines[0].lstrip().startswith('{"'):
            return _json_format(path, lines)
        if any(map(semeval.looks_like, lines)):
            return "semeval"
        if any(riedel.END in line for line in lines):
            return "riedel"
    try:
        sheet.open_table(path, labelled)
    except MissingColumns:
        if kind_of(path) in TABLES:
            raise
        if all(map(riedel.looks_like, lines)):
            return "riedel"
        raise NoCorpus(
            f"{path}: not a corpus in OpenNRE, Riedel, SemEval, doccano, table or .spacy format. "
            "To label raw texts, use relsel distant."
        ) from None
    return "table"


def _json_format(path: Path, lines: Sequence[str]) -> str:
    errors: list[InputError] = []
    source = Source(path, errors.append)
    entries = islice(line_entries(path), len(lines))
    keys = {
        key
        for _, record in source.parse(entries, lambda e: parse_object(e.value))
        for key in record
    }
    if "h" in keys or "t" in keys:
        return "opennre"
    if "relations" in keys:
        return "doccano"
    if errors:
        raise errors[0]
    raise NoCorpus(
        f'{path}: has neither OpenNRE\'s fields "h" and "t" nor doccano\'s "entities" and '
        f'"relations", but {", ".join(sorted(keys)):.100}.'
    )
