"""A table of facts: which entities there are, what they are called, and how they are related."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from sys import intern
from typing import NamedTuple

from ..errors import InputError
from ..relation import NA
from .entries import Entry, Source, logger
from .names import Name, NameFinder
from .sheet import TRIPLE, details
from .tables import Table, column_key

SYMMETRIC = {"spouse", "spouse_of", "married_to", "sibling", "siblings", "sibling_of", "borders"}


class Entity(NamedTuple):
    name: str
    type: str = ""
    aliases: tuple[str, ...] = ()
    id: str = ""  # by default, the name


Fact = tuple[Entity | str, str, Entity | str]  # head, relation, tail


class Facts:
    """Facts to be looked up by their entities' ids, and a `finder` for those entities' names.

    A relation holds both ways if it is named in `symmetric` or `SYMMETRIC`, or if most of its
    facts are given both ways.
    """

    def __init__(self, facts: Iterable[Fact], symmetric: Collection[str] = ()) -> None:
        self._labels: dict[tuple[str, str], tuple[str, ...]] = {}
        self._entities: dict[str, Entity] = {}
        for head, label, tail in facts:
            pair = self._add(head), self._add(tail)
            known = self._labels.get(pair, ())
            if label != NA and label not in known:
                self._labels[pair] = (*known, label)
        self.counts = Counter(label for labels in self._labels.values() for label in labels)
        self.symmetric = {*symmetric, *self._evidently_symmetric()}
        self.finder = NameFinder(self._names())

    def labels(self, head_id: str, tail_id: str) -> Sequence[str]:
        stated = self._labels.get((head_id, tail_id), ())
        turned = self._labels.get((tail_id, head_id), ())
        return [*stated, *(x for x in turned if x in self.symmetric and x not in stated)]

    def _add(self, entity: Entity | str) -> str:
        """Merge what the rows say about an entity, and return its id."""
        entity = Entity(entity) if isinstance(entity, str) else entity
        key = entity.id or entity.name
        known = self._entities.setdefault(key, entity)
        if entity != known:
            names = dict.fromkeys((known.name, *known.aliases, entity.name, *entity.aliases))
            self._entities[key] = Entity(
                known.name, known.type or entity.type, tuple(names)[1:], known.id
            )
        return known.id or known.name

    def _names(self) -> Iterator[Name]:
        for key, entity in self._entities.items():
            yield from ((name, entity.type, key) for name in (entity.name, *entity.aliases))

    def _evidently_symmetric(self) -> Iterator[str]:
        mirrored = Counter(
            label
            for (head, tail), labels in self._labels.items()
            for label in self._labels.get((tail, head), ())
            if label in labels and head != tail
        )
        for label, count in self.counts.items():
            plain = column_key(re.split("[/:]", label)[-1])
            if plain in SYMMETRIC or mirrored[label] > max(count / 2, 2):
                yield label


def read_facts(path: str | Path) -> Iterator[tuple[Entity, str, Entity]]:
    """Stream a table with the columns head, relation and tail."""
    source = Source(Path(path))
    optional = details("type", "id", "aliases")
    for column, synonyms in optional.items():
        synonyms += [name.replace("aliases", "alias") for name in (column, *synonyms)]
    table = Table(source.path, TRIPLE, optional, guess=_guess_columns)
    if not table.has_header:
        logger.info("%s: has no header, and is read as %s", path, ", ".join(table.names))

    def parse(entry: Entry) -> tuple[Entity, str, Entity]:
        cells = entry.value
        return (
            _entity(cells["head"], cells["head_type"], cells["head_aliases"], cells["head_id"]),
            source.label(cells["relation"]),
            _entity(cells["tail"], cells["tail_type"], cells["tail_aliases"], cells["tail_id"]),
        )

    fact = None
    for _, fact in source.parse(table.entries(), parse):
        yield fact
    if fact is None:
        raise InputError(f"{path}: has no facts.")
    source.report()


def read_triples(path: str | Path) -> Iterator[tuple[str, str, str]]:
    """A table of facts as (head, relation, tail), each entity by its id or else its name."""
    return (
        (head.id or head.name, label, tail.id or tail.name)
        for head, label, tail in read_facts(path)
        if label != NA
    )


def _entity(name: str, kind: str, aliases: str, entity_id: str) -> Entity:
    if not name:
        raise InputError("the head or the tail is empty.")
    others = tuple(filter(None, map(str.strip, re.split("[|;]", aliases)))) if aliases else ()
    return Entity(name, intern(kind), others, entity_id)


def _guess_columns(rows: list[list[str]]) -> list[str] | None:
    """Three columns without a header, if one of them is plainly the relation."""
    if len(rows) < 2 or any(len(row) != 3 for row in rows):
        return None
    head, second, third = ([cell.strip() for cell in column] for column in zip(*rows, strict=True))
    # A first row unlike the rest may be a header in words that we don't know.
    if second.count(second[0]) > 1 and 2 * len(set(second)) <= min(len(set(head)), len(set(third))):
        return ["head", "relation", "tail"]
    return None
