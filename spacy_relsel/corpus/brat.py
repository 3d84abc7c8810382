"""brat's standoff files: each `.txt` has its entities and relations in an `.ann` beside it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..files import compose, files_within, read_lines, readable, write_lines
from ..relation import Mention
from .documents import Document, DocumentFormat, Link, ends
from .entries import Entry, Source
from .marks import Mark, place_marks

SUFFIX = ".ann"
EVENTS = "a text has events, whose triggers are read as entities and whose roles are left out"
GAPS = "a text has an entity in several pieces, which is read from its first to its last"

_ENTITY = re.compile(
    r"(?P<id>T\S*)\s+(?P<type>\S+) (?P<start>\d+) (?P<gaps>\d+;[\d; ]*? )?(?P<end>\d+)"
    r"(?:\t(?P<text>.*))?"
)
_RELATION = re.compile(
    r"(?P<id>R\S*)\s+(?P<type>\S+) (?P<first_role>\S+?):(?P<first>\S+) \S+?:(?P<second>\S+)\s*"
)
_EQUIVALENCE = re.compile(r"\*\s+(?P<type>\S+) (?P<members>.+)")
_EVENT = re.compile(r"(?P<id>E\S*)\s+\S+:(?P<trigger>\S+).*")
_NORMALISATION = re.compile(r"N\S*\s+\S+ (?P<entity>\S+) (?P<kb_id>\S+).*")
_REMARKS = "#", "A", "M"  # begin the ids of notes and attributes, whose third word is their target


def annotation_files(path: Path) -> list[Path]:
    return [f for f in files_within(path) if f.suffix == SUFFIX] if path.is_dir() else [path]


def entries(path: Path) -> Iterator[Entry]:
    folder = path if path.is_dir() else path.parent
    for file in annotation_files(path):
        text_file, name = file.with_suffix(".txt"), file.relative_to(folder)
        if not text_file.is_file():
            raise InputError(f"{file}: has no {text_file.name} beside it.")
        text, lines = "".join(read_lines(text_file)), list(read_lines(file))
        record = {"name": name, "text": text, "lines": lines}
        yield Entry(0, record, part=readable(name.as_posix()))


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document:
    lines = [line.rstrip("\r\n") for line in record["lines"]]
    _check_lines(lines)
    entities, events = _matching(_ENTITY, lines).values(), _matching(_EVENT, lines).values()
    if any(entity["gaps"] for entity in entities):
        source.note(GAPS, entry)
    if events:
        source.note(EVENTS, entry)

    places = place_marks(record["text"], list(map(_mark, entities)), nlp, source, entry)
    kb_ids = {each["entity"]: each["kb_id"] for each in _matching(_NORMALISATION, lines).values()}
    mentions = {
        entity["id"]: (*place, entity["type"], kb_ids.get(entity["id"], ""))
        for entity, place in zip(entities, places, strict=True)
    }
    triggers = {e["id"]: mentions[e["trigger"]] for e in events if e["trigger"] in mentions}
    links = _links(lines, mentions | triggers, entry.part.removesuffix(SUFFIX))
    return Document(compose(record["text"]), list(mentions.values()), list(links))


def without(record: dict[str, Any], links: Sequence[Link]) -> dict[str, Any]:
    """The notes and attributes on a relation go with it."""
    gone = {link.item for link in links}
    ids = {record["lines"][i].split()[0] for i in gone}

    def is_remark_on_one(line: str) -> bool:
        return line.startswith(_REMARKS) and not ids.isdisjoint(line.split()[2:3])

    lines = (line for i, line in enumerate(record["lines"]) if i not in gone)
    return record | {"lines": [line for line in lines if not is_remark_on_one(line)]}


def rewrite(path: Path, out_path: Path, edits: Mapping[str, Any]) -> None:
    for entry in entries(path):
        record = edits.get(entry.place, entry.value)
        target = out_path / record["name"] if path.is_dir() else out_path
        write_lines(target, record["lines"])
        write_lines(target.with_suffix(".txt"), [record["text"]])


def _matching(pattern: re.Pattern, lines: list[str]) -> dict[int, re.Match]:
    """By the lines' indices."""
    return {i: match for i, line in enumerate(lines) if (match := pattern.fullmatch(line))}


def _mark(entity: re.Match) -> Mark:
    """Of an entity in pieces, the file quotes only those."""
    quote = None if entity["gaps"] else entity["text"]
    return Mark(int(entity["start"]), int(entity["end"]), quote)


def _links(lines: list[str], arguments: dict[str, Mention], name: str) -> Iterator[Link]:
    for i, relation in _matching(_RELATION, lines).items():
        label, head, tail = relation["type"], relation["first"], relation["second"]
        if relation["first_role"] == "Arg2":
            head, tail = tail, head
        yield Link(*ends(arguments, label, head, tail), label, f"{name}:{relation['id']}", i)
    for i, equivalence in _matching(_EQUIVALENCE, lines).items():
        label = equivalence["type"]
        for head, tail in permutations(equivalence["members"].split(), 2):
            yield Link(*ends(arguments, label, head, tail), label, f"{name}:{head}-{tail}", i)


def _check_lines(lines: list[str]) -> None:
    patterns = {"T": _ENTITY, "R": _RELATION, "*": _EQUIVALENCE}
    for number, line in enumerate(lines, 1):
        if line[:1] in patterns and not patterns[line[0]].fullmatch(line):
            raise InputError(f'line {number} is not in brat\'s format: "{line:.60}"')


FORMAT = DocumentFormat(parse, without, entries)
