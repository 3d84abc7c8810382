"""TACRED and its revisions: a row for each pair, whose offsets include the last token."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from .entries import Entry, Source, get_field, get_name, get_offset, logger
from .offsets import ENTITY
from .records import as_record, record_entries
from .rows import Row, mention
from .tokens import Tokens

SAMPLE = 50  # rows


class _Argument(NamedTuple):
    start: int
    end: int
    type: str


def entries(path: Path) -> Iterator[Entry]:
    """Each value is the record's own entry, and whether the file's ends include their token."""
    inclusive = _has_inclusive_ends(path)
    if not inclusive:
        logger.info("%s: its ends are read as exclusive, as in Hugging Face's TACRED", path)
    return (entry._replace(value=(entry, inclusive)) for entry in record_entries(path))


def parse(entry: Entry, nlp: Language) -> list[Row]:
    stored, inclusive = entry.value
    record = as_record(stored)
    words, arguments = _contents(record)
    tokens = Tokens(words)
    head, tail = (
        mention(*tokens.place([start, end + inclusive]), kind, "") for start, end, kind in arguments
    )
    label, row_id = get_field(record, "relation", str), get_name(record, "id", entry.place)
    return [Row(tokens.text, head, tail, label, row_id, tokenised=True)]


def _contents(record: dict[str, Any]) -> tuple[list[str], list[_Argument]]:
    words = get_field(record, "token" if "token" in record else "tokens", list)
    return words, [
        _Argument(
            get_offset(record, f"{role}_start"),
            get_offset(record, f"{role}_end"),
            get_name(record, f"{role}_type", ENTITY),
        )
        for role in ("subj", "obj")
    ]


def _has_inclusive_ends(path: Path) -> bool:
    """Hugging Face's copy has the same fields with exclusive ends.

    Those never equal a start, and point past a name: at a word that mostly has no capital.
    """
    source, sample = Source(path, on_error=lambda _: None), islice(record_entries(path), SAMPLE)
    names = past_a_name = 0
    for _, (words, arguments) in source.parse(sample, lambda entry: _contents(as_record(entry))):
        for start, end, _kind in arguments:
            if start == end:
                return True
            if _has_capital(words, start):
                names += 1
                past_a_name += not _has_capital(words, end)
    return 2 * past_a_name <= names


def _has_capital(words: list[str], index: int) -> bool:
    return 0 <= index < len(words) and str(words[index])[:1].isupper()
