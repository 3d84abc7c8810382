"""brat's standoff files: each `.txt` has its entities and relations in an `.ann` beside it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..files import compose, files_within, read_lines, readable, write_lines
from .documents import Document, DocumentFormat, Link, ends
from .entries import Entry, Source
from .marks import Mark, place_marks

SUFFIX = ".ann"
EVENTS = "a text has events, whose triggers are read as entities and whose roles are left out"
GAPS = "a text has an entity in several pieces, which is read from its first to its last"

_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d+) (?:(\d+;)[\d; ]*? )?(\d+)(?:\t(.*))?")
_RELATION = re.compile(r"(R\S*)\s+(\S+) (\S+?):(\S+) (\S+?):(\S+)\s*")
_EQUIVALENCE = re.compile(r"\*\s+(\S+) (.+)")
_EVENT = re.compile(r"(E\S*)\s+\S+:(\S+).*")
_REFERENCE = re.compile(r"N\S*\s+\S+ (\S+) (\S+).*")


def annotation_files(path: Path) -> list[Path]:
    return [f for f in files_within(path) if f.suffix == SUFFIX] if path.is_dir() else [path]


def entries(path: Path) -> Iterator[Entry]:
    for file in annotation_files(path):
        if not file.with_suffix(".txt").is_file():
            raise InputError(f"{file}: has no {file.stem}.txt beside it.")
        record = {
            "text": "".join(read_lines(file.with_suffix(".txt"))),
            "lines": [*read_lines(file)],
        }
        name = file.relative_to(path if path.is_dir() else path.parent)
        yield Entry(0, record | {"name": name}, part=readable(name.as_posix()))


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document:
    lines = [line.rstrip("\r\n") for line in record["lines"]]
    _check_lines(lines)

    def matching(pattern: re.Pattern) -> list[tuple[int, Any]]:
        return [(i, match) for i, line in enumerate(lines) if (match := pattern.fullmatch(line))]

    entities = [match for _, match in matching(_ENTITY)]
    if any(entity[4] for entity in entities):
        source.note(GAPS, entry)
    marks = [Mark(int(e[3]), int(e[5]), None if e[4] else e[6]) for e in entities]
    places = place_marks(record["text"], marks, nlp, source, entry)
    references = {match[1]: match[2] for _, match in matching(_REFERENCE)}
    mentions = {
        entity[1]: (*place, entity[2], references.get(entity[1], ""))
        for entity, place in zip(entities, places, strict=True)
    }
    if events := matching(_EVENT):
        source.note(EVENTS, entry)
    arguments = mentions | {e[1]: mentions[e[2]] for _, e in events if e[2] in mentions}

    name, links = entry.part.removesuffix(SUFFIX), []
    for i, relation in matching(_RELATION):
        key, label, first_role, head, _, tail = relation.groups()
        head, tail = (tail, head) if first_role == "Arg2" else (head, tail)
        links.append(Link(*ends(arguments, label, head, tail), label, f"{name}:{key}", i))
    for i, (label, members) in ((i, match.groups()) for i, match in matching(_EQUIVALENCE)):
        for head, tail in permutations(members.split(), 2):
            links.append(
                Link(*ends(arguments, label, head, tail), label, f"{name}:{head}-{tail}", i)
            )
    return Document(compose(record["text"]), list(mentions.values()), links)


def without(record: dict[str, Any], links: Sequence[Link]) -> dict[str, Any]:
    """The notes and attributes on a relation go with it."""
    gone = {link.item for link in links}
    keys = {record["lines"][i].split()[0] for i in gone}
    lines = [
        line
        for i, line in enumerate(record["lines"])
        if i not in gone and not (line[:1] in "#AM" and keys.intersection(line.split()[2:3]))
    ]
    return record | {"lines": lines}


def rewrite(path: Path, out_path: Path, edits: Mapping[str, Any]) -> None:
    for entry in entries(path):
        record = edits.get(entry.place, entry.value)
        target = out_path / record["name"] if path.is_dir() else out_path
        write_lines(target, record["lines"])
        write_lines(target.with_suffix(".txt"), [record["text"]])


def _check_lines(lines: list[str]) -> None:
    patterns = {"T": _ENTITY, "R": _RELATION, "*": _EQUIVALENCE}
    for number, line in enumerate(lines, 1):
        if line[:1] in patterns and not patterns[line[0]].fullmatch(line):
            raise InputError(f'line {number} is not in brat\'s format: "{line:.60}"')


FORMAT = DocumentFormat(parse, without, entries)
