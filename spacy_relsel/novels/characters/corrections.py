"""The table of characters, and a reader's corrections to it."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...corpus.tables import read_table
from ...errors import InputError
from ..books.book import clean

MAX_ROWS = 100_000
_GENDERS = {"m": "m", "f": "f", "w": "f", "p": "p", "": ""}

logger = logging.getLogger("spacy_relsel")


@dataclass
class Corrections:
    """Forms with one name are one character. An empty name says that a form is none."""

    names: dict[str, str] = field(default_factory=dict)  # by form
    genders: dict[str, str] = field(default_factory=dict)  # by name


def read_corrections(path: str | Path) -> Corrections:
    corrections = Corrections()
    first_rows: dict[str, tuple[int, dict[str, str]]] = {}  # by form
    shared = set()
    for count, (line, row) in enumerate(read_table(path, ["name", "forms"], ["gender"])):
        if count == MAX_ROWS:
            raise InputError(f"{path}: has more rows than the limit of {MAX_ROWS:,}.")
        name, gender = clean(row["name"]), _GENDERS.get(row["gender"][:1].lower())
        if gender is None:
            raise InputError(
                f'{path}:{line}: the gender "{row["gender"]}" is unknown. '
                "Write m, f, p (for a group) or nothing."
            )
        if gender:
            corrections.genders.setdefault(name, gender)
        for form in filter(None, map(clean, re.split("[|\n]", row["forms"]))):
            first_line, first_row = first_rows.setdefault(form, (line, row))
            if corrections.names.setdefault(form, name) == name:
                continue
            if not (_is_of_first_release(row) and _is_of_first_release(first_row)):
                raise InputError(
                    f'{path}:{line}: "{form}" is also a form of "{corrections.names[form]}" in '
                    f"line {first_line}. Delete it in one of the two rows."
                )
            shared.add(form)
    for form in sorted(shared):
        logger.warning('%s: "%s" stands in two rows, so the model decides who it is.', path, form)
        del corrections.names[form]
    return corrections


def _is_of_first_release(row: dict[str, str]) -> bool:
    """Whether 0.1.0 wrote the row. It listed a form that two characters go by under both."""
    return bool(row.get("mentions")) and "edited" not in row
