"""Answer keys: a whole work's main characters, their forms, and the relations between them."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...errors import InputError, check_format
from ..network.roles import PLAIN_LABEL, coarse

FORMAT = 1
Answer = tuple[str, str, str]  # head, role and tail, as `roles.coarse` gives them

_LABELS = PLAIN_LABEL | {
    "parent": "hasChild",
    "serves": "hasMaster",
}  # "a parent b": b is a's child
_ARTICLE = re.compile("^(der|die|das|mein|meine) ")
_AGE = re.compile(r"(.*) \((jung|alt)\)")


@dataclass
class Key:
    work: str
    file: str  # within the folder of books
    patterns: dict[str, str]  # for each character, a regular expression for its names
    forms: dict[str, list[str]]
    genders: dict[str, str]
    relations: set[Answer]
    core: set[Answer]  # those that any summary of the plot mentions
    author: str = ""

    def whose(self, spelling: str) -> str:
        """The one character that a form stands for, or ""."""
        aged = _AGE.fullmatch(spelling)
        plain = _ARTICLE.sub("", aged[1] if aged else spelling)
        for form in ([f"{aged[2]}e {plain}"] if aged else []) + [spelling, plain]:
            matching = [c for c, pattern in self.patterns.items() if re.search(pattern, form)]
            if bearers := self._bearers.get(form, matching):
                return bearers[0] if len(bearers) == 1 else ""
        return ""

    @cached_property
    def _bearers(self) -> dict[str, list[str]]:
        bearers: dict[str, list[str]] = {}
        for character, forms in self.forms.items():
            for form in {_ARTICLE.sub("", form) for form in forms}:
                bearers.setdefault(form, []).append(character)
        return bearers


def read_keys(folder: Path) -> list[Key]:
    keys = [_read_key(path) for path in sorted(folder.glob("*.json"))]
    if not keys:
        raise InputError(f"{folder}: holds no answer key.")
    return keys


def read_names(path: Path) -> dict[str, dict[str, bool]]:
    """For each work, some words that were tagged as names, and whether they are a person's."""
    header, *rows = map(json.loads, path.read_bytes().splitlines())
    check_format(str(path), header.get("format"), FORMAT)
    return {
        row["work"]: dict.fromkeys(row["names"], True) | dict.fromkeys(row["others"], False)
        for row in rows
    }


def _read_key(path: Path) -> Key:
    key = json.loads(path.read_bytes())
    check_format(str(path), key.get("format", FORMAT), FORMAT)
    rows = [(coarse(r["a"], _LABELS[r["kind"]], r["b"]), r["core"]) for r in key["relations"]]
    return Key(
        path.stem,
        key.get("file", ""),
        key["characters"],
        key.get("forms", {}),
        key.get("genders", {}),
        relations={answer for answer, _ in rows if answer},
        core={answer for answer, core in rows if answer and core},
        author=key.get("author", ""),
    )
