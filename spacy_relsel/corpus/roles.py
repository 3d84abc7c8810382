"""A type for each kind of entity in a table of facts, also where the table names none.

An entity's *role* is the type that the table gives it, or else its place in its first fact, such
as the tail of `born_in`.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from math import hypot
from typing import NamedTuple

from ..entities.references import gender_of
from ..entities.types import PERSON

SAMPLE = 2000  # names of a role that are looked at
RECOGNISED = 0.5  # share of a role's names to which a recogniser must give one type
GIVEN_NAMES = 0.25  # share of a role's names that start with a given name, if they are people's
ALIKE = 0.2  # cosine between the words of two roles that are one type

Votes = Counter[str]  # a recogniser's types for a role's names, with "" for none


class Role(NamedTuple):
    name: str
    is_given: bool  # by the table, rather than made from a relation's name

    @staticmethod
    @cache
    def of(label: str, side: str) -> "Role":
        last_part = re.split("[/:]", label.rstrip("/:"))[-1]
        return Role(re.sub(r"\W+", "_", f"{last_part}_{side}").upper(), is_given=False)


def role_types(names: Mapping[Role, Sequence[str]], votes: Mapping[Role, Votes]) -> dict[Role, str]:
    """The recogniser's type where it knows a role's names. Other roles that are alike share one."""
    types: dict[Role, str] = {}
    words = {role: _word_counts(each[:SAMPLE]) for role, each in names.items()}
    for role, each in names.items():
        if known := _recognised_type(votes.get(role, Counter())):
            types[role] = known
        elif role.is_given:
            types[role] = role.name
        elif _are_people(each[:SAMPLE]):
            types[role] = PERSON
    for role in sorted(names.keys() - types.keys(), key=lambda role: (-len(names[role]), role)):
        likeness = {other: _cosine(words[role], words[other]) for other in types}
        nearest = max(likeness, key=likeness.__getitem__, default=None)
        types[role] = types[nearest] if nearest and likeness[nearest] >= ALIKE else role.name
    return types


def _recognised_type(votes: Votes) -> str:
    commonest = (
        kind for kind, count in votes.most_common(1) if count >= RECOGNISED * votes.total()
    )
    return next(commonest, "")


def _are_people(names: Sequence[str]) -> bool:
    with_given_name = sum(bool(gender_of(name.partition(" ")[0])) for name in names)
    return with_given_name >= GIVEN_NAMES * len(names)


def _word_counts(names: Sequence[str]) -> Counter[str]:
    """Without "of", "the" and the like, where a name has other words."""
    split = (re.findall(r"\w{4,}", name.casefold()) or [name.casefold()] for name in names)
    return Counter(word for words in split for word in words)


def _cosine(a: Counter[str], b: Counter[str]) -> float:
    product = sum(count * b[word] for word, count in a.items())
    return product / (hypot(*a.values()) * hypot(*b.values()))
