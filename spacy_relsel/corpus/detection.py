"""Which format a corpus is in. Its content decides, since OpenNRE's own JSON lines come as .txt."""

from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import files_within, kind_of
from . import brat, riedel, semeval, sheet
from .cells import BINARY_TABLES
from .entries import Source, line_entries
from .records import PARQUET, as_record, layout, record_entries
from .tables import TABLES, MissingColumns

SAMPLE = 20  # lines or records

_BY_SUFFIX = {".spacy": "spacy", brat.SUFFIX: "brat"}
# The fields that give a format away, in the order in which they are tried.
_FIELDS = [
    ("tacred", {"subj_start", "obj_start", "token"}),
    ("tacred", {"subj_start", "obj_start", "tokens"}),
    ("docred", {"vertexSet"}),
    ("label-studio", {"data", "annotations"}),
    ("label-studio", {"data", "completions"}),
    ("prodigy", {"relations", "answer", "spans"}),
    ("doccano", {"relations", "text", "entities"}),
    ("spert", {"relations", "tokens", "entities"}),
    ("prodigy", {"relations", "spans"}),
    ("prodigy", {"relations", "tokens", "text"}),
    ("prodigy", {"relations", "answer"}),
    ("doccano", {"relations"}),
]


class NoCorpus(InputError):
    """The file can be read, but it isn't in a corpus format."""


def detect_format(path: Path, labelled: bool = True) -> str:
    if path.is_dir():
        return _folder_format(path)
    if kind_of(path) in _BY_SUFFIX:
        return _BY_SUFFIX[kind_of(path)]
    if kind_of(path) == PARQUET:
        return _record_format(path, labelled)
    if kind_of(path) in BINARY_TABLES:
        sheet.open_table(path, labelled)
        return "table"
    return _record_format(path, labelled) if layout(path) else _text_format(path, labelled)


def _folder_format(folder: Path) -> str:
    suffixes = {file.suffix for file in files_within(folder)}
    formats = {format for suffix, format in _BY_SUFFIX.items() if suffix in suffixes}
    if not formats:
        raise NoCorpus(f"{folder}: is a folder without .spacy or .ann files. Name a corpus file.")
    if len(formats) > 1:
        raise InputError(f"{folder}: holds both .spacy and .ann files. Keep them apart.")
    return formats.pop()


def _text_format(path: Path, labelled: bool) -> str:
    lines = [entry.value for entry in islice(line_entries(path), SAMPLE)]
    if not lines:
        raise InputError(f"{path}: is empty.")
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
        annotations = path.with_suffix(brat.SUFFIX)
        advice = "To label raw texts, use relsel distant."
        if annotations.is_file():
            advice = f"For brat's labels, name {annotations.name} or its folder."
        raise NoCorpus(f"{path}: not a corpus in any format that can be read. {advice}") from None
    return "table"


def _record_format(path: Path, labelled: bool) -> str:
    errors: list[InputError] = []
    sample = Source(path, errors.append).parse(islice(record_entries(path), SAMPLE), as_record)
    fields: dict[str, Any] = {key: value for _, record in sample for key, value in record.items()}
    argument = fields.get("h") or fields.get("t")
    is_table_cell = isinstance(argument, str) and kind_of(path) == PARQUET
    if argument and not is_table_cell:
        return "fewrel" if isinstance(argument, list) else "opennre"
    if format := next((name for name, needed in _FIELDS if needed <= fields.keys()), None):
        return format
    if errors or not fields:
        raise errors[0] if errors else InputError(f"{path}: is empty.")
    if kind_of(path) == PARQUET:
        sheet.open_table(path, labelled)
        return "table"
    is_json_min = "annotator" in fields
    advice = " Export from Label Studio as JSON: JSON-MIN has no relations." if is_json_min else ""
    raise NoCorpus(
        f'{path}: has neither "h" and "t", nor "relations", nor the fields of TACRED, DocRED or '
        f"Label Studio, but {', '.join(sorted(fields)):.100}.{advice}"
    )
