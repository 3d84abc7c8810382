"""What every reader shares: a file's entries with their lines, and bad ones named by place."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError
from ..files import compose, read_lines
from ..relation import NA

logger = logging.getLogger("spacy_relsel")

NEGATIVE = {"na", "n/a", "none", "other", "no_relation", "no relation", "no-relation", "norelation"}
_encode = json.JSONEncoder(ensure_ascii=False).encode

Parsed = TypeVar("Parsed")
OnError = Callable[[InputError], None]


class Entry(NamedTuple):
    """One unit of a file, not yet understood: a line, a table's row, a block of lines."""

    line: int
    value: Any
    length: int = 1  # in lines
    part: str = ""  # a further sheet of a workbook, or a file in an archive or folder

    @property
    def place(self) -> str:
        """For messages and ids: "5", or "Sheet2!5"."""
        return "!".join(str(each) for each in (self.part, self.line) if each)


@dataclass
class Source:
    """A file being read. A bad entry raises, or goes to `on_error` and is left out."""

    path: Path
    on_error: OnError | None = None
    negatives: Counter[str] = field(default_factory=Counter)
    _notes: Counter[str] = field(default_factory=Counter)
    _first_noted: dict[str, str] = field(default_factory=dict)  # places, by note
    _labels: dict[str, str] = field(default_factory=dict)
    _first_places: dict[str, str] = field(default_factory=dict)  # by row id

    def parse(
        self, entries: Iterable[Entry], parse: Callable[[Entry], Parsed]
    ) -> Iterator[tuple[Entry, Parsed]]:
        for entry in entries:
            try:
                parsed = parse(entry)
            except InputError as error:
                self.reject(entry.place, error)
            else:
                yield entry, parsed

    def reject(self, place: int | str, cause: object) -> None:
        error = InputError(f"{self.path}:{place}: {cause}")
        if self.on_error is None:
            raise error from None
        self.on_error(error)

    def label(self, name: str) -> str:
        """`clean_label`, counting the names that stand for no relation."""
        label = self._labels.get(name) or self._labels.setdefault(name, clean_label(name))
        if label == NA:
            self.negatives[name.strip()] += 1
        return label

    def id_suffix(self, row_id: str, place: str) -> str:
        """What sets an id apart if an earlier entry has it too."""
        return "" if self._first_places.setdefault(row_id, place) == place else f"@{place}"

    def note(self, remark: str, entry: Entry) -> None:
        """Count an entry that the report must mention."""
        self._notes[remark] += 1
        self._first_noted.setdefault(remark, entry.place)

    def report(self, labels: bool = True) -> None:
        if labels and self.negatives.keys() - {NA}:
            names = ", ".join(f'"{name}" ({rows:,} rows)' for name, rows in self.negatives.items())
            logger.info("%s: read as no relation: %s", self.path, names)
        for remark, count in self._notes.items():
            place = self._first_noted[remark]
            logger.warning("%s:%s: %s (%d in all).", self.path, place, remark, count)


def clean_label(name: str) -> str:
    """The label, with NA for any of the usual names of the negative one."""
    name = compose(name.strip())
    if not name:
        raise InputError(f"the relation is empty. Write {NA} for a pair that has none.")
    return NA if name.lower() in NEGATIVE else name


def letters(text: str) -> str:
    """The text without case, spaces and punctuation, to compare it with another spelling."""
    return re.sub(r"[\W_]+", "", text.casefold())


def line_entries(path: Path, member: str | None = None) -> Iterator[Entry]:
    lines = enumerate(read_lines(path, member), 1)
    return (Entry(number, line) for number, line in lines if not line.isspace())


def parse_object(line: str) -> dict[str, Any]:
    line = line.lstrip("\ufeff ")  # Files that were joined have byte order marks in the middle.
    try:
        value = json.loads(line)
        if "\\ud" in line or "\\uD" in line:
            dump_object(value).encode()  # Half of a surrogate pair is no character.
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"not valid JSON ({cause}). Each line must hold one object.") from None
    if not isinstance(value, dict):
        raise InputError("not a JSON object. Each line must hold one object.")
    return value


def dump_object(value: dict[str, Any]) -> str:
    return _encode(value) + "\n"


def get_field(record: Any, key: str, kind: type[Parsed]) -> Parsed:
    """A JSON object's field, which must be there and be of that kind."""
    if not isinstance(record, dict) or key not in record:
        raise InputError(f'the field "{key}" is missing.')
    value = record[key]
    if not isinstance(value, kind):
        name: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}
        raise InputError(f'"{key}" must be {name[kind]}, not {value!r:.40}.')
    return value


def get_list(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """An optional list of objects."""
    items = [] if record.get(key) is None else get_field(record, key, list)
    if not all(isinstance(item, dict) for item in items):
        raise InputError(f'"{key}" must be a list of objects.')
    return items


def get_name(record: dict[str, Any], key: str, default: object = "") -> str:
    """An optional field as a string: ids are often numbers."""
    value = record.get(key)
    if is_missing(value):
        return str(default)
    name = str(value).strip().removesuffix(".0" if isinstance(value, float) else "")
    return name if name.isascii() else compose(name)


def is_missing(value: object) -> bool:
    return value is None or value == "" or value != value  # pandas writes NaN for nothing


def get_offset(record: Any, key: str) -> int:
    return as_offset(get_field(record, key, object))


def as_offset(value: object) -> int:
    """A whole number, also if a script has written it as 12.0 or "12"."""
    if type(value) is int:
        return value
    if not re.fullmatch(r"\d{1,12}(\.0+)?", str(value)):
        raise InputError(f"an offset must be a whole number, not {value!r:.40}.")
    return int(float(str(value)))
