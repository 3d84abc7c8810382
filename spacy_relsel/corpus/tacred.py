"""TACRED and its revisions: a row for each pair, whose offsets include the last token."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language

from .entries import Entry, Source, as_offset, get_field, get_name
from .offsets import ENTITY
from .records import as_record, record_entries
from .rows import Row, mention
from .tokens import Tokens

SAMPLE = 50  # rows: among so many, some entity is a single token
_ENDS = ("subj", "obj")


def entries(path: Path) -> Iterator[Entry]:
    """Hugging Face's copy has the same fields with exclusive ends, and is told by its lengths."""
    source = Source(path, on_error=lambda _: None)
    sample = [row for _, row in source.parse(islice(record_entries(path), SAMPLE), as_record)]
    has_single = any(row.get(f"{e}_start") == row.get(f"{e}_end") for row in sample for e in _ENDS)
    is_exclusive = len(sample) == SAMPLE and not has_single
    return (entry._replace(value=(entry, is_exclusive)) for entry in record_entries(path))


def parse(entry: Entry, nlp: Language) -> list[Row]:
    stored, is_exclusive = entry.value
    record = as_record(stored)
    tokens = Tokens(get_field(record, "token" if "token" in record else "tokens", list))
    arguments = []
    for end in _ENDS:
        first, last = (as_offset(get_field(record, f"{end}_{x}", object)) for x in ("start", "end"))
        place = tokens.place([first, last if is_exclusive else last + 1])
        arguments.append(mention(*place, get_name(record, f"{end}_type", ENTITY), ""))
    label, row_id = get_field(record, "relation", str), get_name(record, "id", entry.place)
    return [Row(tokens.text, arguments[0], arguments[1], label, row_id, tokenised=True)]
