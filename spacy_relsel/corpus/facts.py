"""A table of facts: which entities there are, what they are called, and how they are related."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from sys import intern
from typing import NamedTuple

from ..entities.references import abbreviates
from ..entities.types import TypePair, common_types, usual_name
from ..errors import InputError
from ..relation import NA, Mention
from .entries import Entry, Source, logger
from .names import Name, NameFinder
from .roles import SAMPLE, Role, Votes, role_types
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
        self._labels: dict[tuple[str, str], tuple[str, ...]] = {}  # empty for a pair listed as NA
        self._entities: dict[str, Entity] = {}
        self.roles: dict[str, Role] = {}  # by entity id
        self._further: dict[Role, set[str]] = {}  # some entities that have another role first
        for head, label, tail in facts:
            pair = self._add(head, label, "head"), self._add(tail, label, "tail")
            known = self._labels.setdefault(pair, ())
            if label != NA and label not in known:
                self._labels[pair] = (*known, label)
        self.counts = Counter(label for labels in self._labels.values() for label in labels)
        self.symmetric = {*symmetric, *self._evidently_symmetric()}
        self.learn({})

    def learn(self, votes: Mapping[Role, Votes], lookalikes: Iterable[Name] = ()) -> None:
        """Settle the entities' types, given a recogniser's, and take in further names."""
        names: dict[Role, list[str]] = {}
        for key, role in self.roles.items():
            names.setdefault(role, []).append(self._entities[key].name)
        for role in names:  # so that roles which share their entities come out alike
            names[role] += sorted(self._further.get(role, ()))
        self.types = role_types(names, votes)
        self._lookalikes = list(lookalikes)
        for derived in "finder", "argument_types":
            vars(self).pop(derived, None)

    @cached_property
    def finder(self) -> NameFinder:
        return NameFinder(chain(self._names(), self._lookalikes))

    @cached_property
    def argument_types(self) -> dict[str, set[TypePair]]:
        """The types of head and tail that each label takes."""
        counts: dict[str, Counter[TypePair]] = {label: Counter() for label in self.counts}
        for head, label, tail in self:
            types = usual_name(self._type(head)), usual_name(self._type(tail))
            counts[label].update([types, types[::-1]] if label in self.symmetric else [types])
        return {label: common_types(each) for label, each in counts.items()}

    def __iter__(self) -> Iterator[tuple[str, str, str]]:
        """Each fact as the head's id, the label and the tail's id."""
        return ((h, label, t) for (h, t), labels in self._labels.items() for label in labels)

    def labels(self, head_id: str, tail_id: str) -> Sequence[str]:
        stated = self._labels.get((head_id, tail_id), ())
        turned = self._labels.get((tail_id, head_id), ())
        return [*stated, *(x for x in turned if x in self.symmetric and x not in stated)]

    def abbreviated_by(self, word: str, kind: str) -> str:
        """The id of the entity of this type whose initials the word is, if there is just one."""
        fitting = [
            key
            for key, entity in self._entities.items()
            if self._type(key) == kind and abbreviates(word, entity.name)
        ]
        return fitting[0] if len(fitting) == 1 else ""

    def rules_out(self, head: Mention, tail: Mention) -> bool:
        """Whether a pair without a fact has no relation. Otherwise, its fact may just be missing.

        That is so if the table says NA, if it has the fact the other way round, or if no label
        takes the pair's types.
        """
        (*_, head_type, head_id), (*_, tail_type, tail_id) = head, tail
        if (head_id, tail_id) in self._labels or self._labels.get((tail_id, head_id)):
            return True
        types = usual_name(head_type), usual_name(tail_type)
        return not any(types in taken for taken in self.argument_types.values())

    def _add(self, entity: Entity | str, label: str, side: str) -> str:
        """Merge what the rows say about an entity, and return its id."""
        entity = Entity(entity) if isinstance(entity, str) else entity
        key = entity.id or entity.name
        known = self._entities.setdefault(key, entity)
        if entity != known:
            names = dict.fromkeys((known.name, *known.aliases, entity.name, *entity.aliases))
            self._entities[key] = Entity(
                known.name, known.type or entity.type, tuple(names)[1:], known.id
            )
        if given_type := known.type or entity.type:
            self.roles[key] = Role(given_type, is_given=True)
        elif key not in self.roles:
            self.roles[key] = Role.of(label, side)
        elif label != NA and self.roles[key] != (role := Role.of(label, side)):
            further = self._further.setdefault(role, set())
            if len(further) < SAMPLE:
                further.add(known.name)
        return key

    def _type(self, key: str) -> str:
        return self.types[self.roles[key]]

    def _names(self) -> Iterator[Name]:
        for key, entity in self._entities.items():
            yield from ((name, self._type(key), key) for name in (entity.name, *entity.aliases))

    def _evidently_symmetric(self) -> Iterator[str]:
        mirrored = Counter(
            label
            for (head, tail), labels in self._labels.items()
            for label in self._labels.get((tail, head), ())
            if label in labels and head != tail
        )
        for label, count in self.counts.items():
            if sounds_symmetric(label) or mirrored[label] > max(count / 2, 2):
                yield label


def sounds_symmetric(label: str) -> bool:
    return column_key(re.split("[/:]", label)[-1]) in SYMMETRIC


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
    heads, labels, tails = ([cell.strip() for cell in column] for column in zip(*rows, strict=True))
    has_few_labels = 2 * len(set(labels)) <= min(len(set(heads)), len(set(tails)))
    may_be_header = labels.count(labels[0]) == 1  # in words that we don't know
    return ["head", "relation", "tail"] if has_few_labels and not may_be_header else None
