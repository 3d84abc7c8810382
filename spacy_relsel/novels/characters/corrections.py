"""The table of characters, and a reader's corrections to it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...corpus.tables import read_table, write_table
from ...errors import InputError
from .character import Character

MAX_ROWS = 100_000
_GENDERS = {"m": "m", "f": "f", "w": "f", "p": "p", "": ""}


@dataclass
class Corrections:
    """Forms with one name are one character. An empty name says that a form is none."""

    names: dict[str, str] = field(default_factory=dict)  # by form
    genders: dict[str, str] = field(default_factory=dict)  # by name


def write_characters(path: Path, characters: Iterable[Character]) -> None:
    rows = [[c.name, c.gender, " | ".join(c.forms), c.kind, len(c.mentions)] for c in characters]
    write_table(path, ["name", "gender", "forms", "kind", "mentions"], rows)


def read_corrections(path: str | Path) -> Corrections:
    corrections = Corrections()
    lines: dict[str, int] = {}
    for count, (line, row) in enumerate(read_table(path, ["name", "forms"], ["gender"])):
        if count == MAX_ROWS:
            raise InputError(f"{path}: has more rows than the limit of {MAX_ROWS:,}.")
        name, gender = " ".join(row["name"].split()), _GENDERS.get(row["gender"][:1].lower())
        if gender is None:
            raise InputError(
                f'{path}:{line}: the gender "{row["gender"]}" is unknown. '
                "Write m, f, p (for a group) or nothing."
            )
        if gender:
            corrections.genders.setdefault(name, gender)
        for form in filter(None, (" ".join(f.split()) for f in re.split("[|\n]", row["forms"]))):
            if corrections.names.setdefault(form, name) != name:
                raise InputError(
                    f'{path}:{line}: "{form}" is also a form of "{corrections.names[form]}" in '
                    f"line {lines[form]}. Delete it in one of the two rows."
                )
            lines.setdefault(form, line)
    return corrections
