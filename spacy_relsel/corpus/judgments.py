"""People's verdicts on training rows, which stick to a sentence and a pair wherever these move.

A verdict names its row by a `key`, or else by `sentence`, `head` and `tail`, or else by `id`.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import InputError
from ..files import kind_of
from ..relation import Relation, get_relations
from ..sentences import Sentences
from .entries import Entry, Source, get_name, letters, logger
from .records import as_record, record_entries
from .tables import TABLES, Table, write_table

SUSPECTS = "suspects.csv"
EARLIER = "verdicts.csv"  # beside the suspects: all verdicts that went into finding them

VERDICTS = {
    **dict.fromkeys(["true", "1", "yes", "y", "right", "correct", "wahr", "ja", "richtig"], True),
    **dict.fromkeys(["false", "0", "no", "n", "wrong", "incorrect", "falsch", "nein"], False),
}
KEY_LENGTH = 12


class Verdict(NamedTuple):
    id: str
    head: str
    label: str  # if empty, any label of the row
    tail: str
    correct: bool
    sentence: str
    key: str


class _Name(NamedTuple):
    """What a verdict's row is looked up by."""

    way: str  # "key", "pair" or "id"
    value: Hashable


def row_key(row: Relation, sentences: Sentences) -> str:
    sentence = sentences.around(row.head, row.tail)
    edges = row.head.start_char, row.head.end_char, row.tail.start_char, row.tail.end_char
    return pair_key(sentence.text, [edge - sentence.start_char for edge in edges])


def pair_key(sentence: str, edges: Iterable[int]) -> str:
    """A name for a pair in its sentence, in any format and tokenisation.

    It is made of letters, as a spreadsheet takes "920:1:1" for a time and "007" for a number.
    """
    content = letters(sentence), *(len(letters(sentence[:edge])) for edge in edges)
    digest = hashlib.sha256(repr(content).encode()).digest()
    return "".join(ascii_lowercase[byte % 26] for byte in digest[:KEY_LENGTH])


class Judgments:
    """Verdicts, of which a later one on the same row counts. `find_in` ties them to a corpus."""

    def __init__(self, verdicts: Iterable[Verdict] = ()) -> None:
        self.verdicts = list(verdicts)
        self._by_name: dict[_Name, list[int]] = defaultdict(list)  # the verdicts' numbers
        for number, verdict in enumerate(self.verdicts):
            self._by_name[_name(verdict)].append(number)
        self._by_row: dict[tuple[str, str], Verdict] = {}  # by id and label
        self._used: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self.verdicts)

    def find_in(self, doc: Doc) -> None:
        rows = get_relations(doc) if self.verdicts else []
        if not rows:
            return
        sentences, text = Sentences(doc), letters(doc.text)
        for row in rows:
            key = row_key(row, sentences)
            found = [n for n in self._naming(row, key, rows) if self._quotes(n, text)]
            if (correct := self._use(found)) is not None:
                sentence = sentences.around(row.head, row.tail).text
                self._by_row[row.id, row.label] = Verdict(
                    row.id, row.head.text, row.label, row.tail.text, correct, sentence, key
                )

    def get(self, row_id: str, label: str) -> bool | None:
        """The verdict on a row that `find_in` has seen, or on one that got its id only later."""
        if (row_id, label) in self._by_row:
            return self._by_row[row_id, label].correct
        by_id = self._named("id", _plain(row_id), label)
        return self._use([number for number in by_id if self._quotes(number, "")])

    def on_pair(self, key: str) -> dict[str, bool]:
        """The verdicts on labels that a pair's rows lack, by label. Call after `find_in`."""
        numbers = [n for n in self._by_name.get(_Name("key", key), ()) if n not in self._used]
        numbers = [number for number in numbers if self.verdicts[number].label]
        self._used.update(numbers)
        return {self.verdicts[n].label: self.verdicts[n].correct for n in numbers}

    @property
    def unused(self) -> list[Verdict]:
        return [verdict for n, verdict in enumerate(self.verdicts) if n not in self._used]

    def write(self, path: Path) -> None:
        """Save them with their keys. Those on other sentences are kept for another corpus."""
        elsewhere = [verdict for verdict in self.unused if _name(verdict).way != "id"]
        verdicts = dict.fromkeys([*elsewhere, *self._by_row.values()])
        rows = (each._asdict() | {"correct": "yes" if each.correct else "no"} for each in verdicts)
        write_table(path, Verdict._fields, ([*row.values()] for row in rows))

    def report(self) -> None:
        """Call once all rows have been looked up. Bare ids that all miss mean a wrong file."""
        if not (unused := self.unused):
            return
        example = unused[0].id or f"{unused[0].sentence:.40}"
        if not self._used and not any(verdict.key or verdict.sentence for verdict in unused):
            raise InputError(f'No judgment names a positive training row: "{example}"?')
        logger.warning('%d judgments, such as "%s", name no positive row.', len(unused), example)

    def _use(self, numbers: list[int]) -> bool | None:
        """What the latest of these verdicts says."""
        self._used.update(numbers)
        return self.verdicts[max(numbers)].correct if numbers else None

    def _naming(self, row: Relation, key: str, rows: list[Relation]) -> list[int]:
        """The verdicts that name one of a text's rows in any of the three ways."""
        by_pair = self._named("pair", (letters(row.head.text), letters(row.tail.text)), row.label)
        return [
            *self._named("key", key, row.label),
            *(number for number in by_pair if self._is_about(number, row, rows)),
            *self._named("id", _plain(row.id), row.label),
        ]

    def _named(self, way: str, value: Hashable, label: str) -> list[int]:
        numbers = self._by_name.get(_Name(way, value), ())
        return [number for number in numbers if self.verdicts[number].label in ("", label)]

    def _quotes(self, number: int, text: str) -> bool:
        """Whether a verdict's sentence, if it has one and no key, is in a text's `letters`."""
        verdict = self.verdicts[number]
        return bool(verdict.key) or letters(verdict.sentence) in text

    def _is_about(self, number: int, row: Relation, rows: list[Relation]) -> bool:
        """If a text has the same names in two rows, the id decides between them."""
        names = row.head.text, row.tail.text, row.label
        twins = sum((other.head.text, other.tail.text, other.label) == names for other in rows)
        return twins == 1 or _plain(self.verdicts[number].id) == _plain(row.id)


def read_judgments(paths: str | Path | Iterable[str | Path]) -> Judgments:
    """From JSON or tables, in which a row with an empty `correct` isn't judged yet.

    A table of suspects, or the folder that holds it, brings the verdicts of earlier runs along.
    """
    verdicts: list[Verdict] = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        found = [verdict for file in _with_earlier(path) for verdict in read_verdicts(file)]
        if not found:
            raise InputError(f'{path}: has no judgments. Fill in "correct" with yes or no.')
        verdicts += found
    return Judgments(verdicts)


def read_verdicts(path: Path) -> Iterator[Verdict]:
    if kind_of(path) in TABLES:
        entries = Table(path, ["correct"], [n for n in Verdict._fields if n != "correct"]).entries()
    else:
        entries = record_entries(path)
    return (verdict for _, verdict in Source(path).parse(entries, _parse) if verdict)


def _with_earlier(path: Path) -> list[Path]:
    path = path / SUSPECTS if path.is_dir() else path
    earlier = path.with_name(EARLIER)
    return [earlier, path] if path.name.startswith("suspects") and earlier.is_file() else [path]


def _parse(entry: Entry) -> Verdict | None:
    record = as_record(entry)
    cells: dict[str, Any] = {name: get_name(record, name) for name in Verdict._fields}
    word = cells["correct"].lower().rstrip(".")
    if "correct" in record and not word:
        return None
    verdict = Verdict(**cells)._replace(correct=VERDICTS.get(word, False))
    if word and word not in VERDICTS:
        raise InputError(f'"correct" must be yes, no or empty, not "{word:.40}".')
    if not word or _name(verdict) == ("id", ""):
        raise InputError('a judgment needs an "id", and "correct" as true or false.')
    return verdict


def _name(verdict: Verdict) -> _Name:
    if verdict.key:
        return _Name("key", verdict.key.lower())
    if verdict.sentence and verdict.head and verdict.tail:
        return _Name("pair", (letters(verdict.head), letters(verdict.tail)))
    return _Name("id", _plain(verdict.id))


def _plain(row_id: str) -> str:
    """An id as 0.1.0 wrote it, without the "s" that now keeps "920:s1:1" from being a time."""
    return re.sub(r":s(?=\d+:\d+$)", ":", row_id)
