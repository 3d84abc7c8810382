"""Which names belong together: "Baron Wolter", "Wolters" and "Kurt", but not "Frau Wolter"."""

import re
from collections import defaultdict
from itertools import combinations

from .mentions import Mention
from .names import MEMBERS, UNMARRIED, Person
from .speech import Turn
from .text import Text

_PET_ENDING = re.compile(r"(chen|lein|erl|el|le|li|en|[aeilny])$")


def tell_apart(
    people: list[Person], text: Text, turns: list[Turn], related: list[tuple[Mention, Mention]]
) -> None:
    """Count the signs that two are different people.

    Those are a relation between them, a clause with both, and one speaking of or to the other.
    """
    owner = {mention: person for person in people for mention in person.mentions}
    known = sorted(owner, key=lambda mention: mention.start)
    pairs = [
        (first, second)
        for first, second in zip(known, known[1:], strict=False)
        if text.clause[first.start] == text.clause[second.start] and first.end < second.start
    ]
    pairs += [(turn.inquit, m) for turn in turns if turn.inquit for m in turn.inside]
    for first, second in [*related, *pairs]:
        if first in owner and second in owner and owner[first] is not owner[second]:
            owner[first].others[owner[second]] += 1
            owner[second].others[owner[first]] += 1


def join_names(people: list[Person]) -> list[Person]:
    """Merge by shared words, the surest kind of match and the most frequent names first."""
    for keys, tolerance in (
        (_same_words, 0.5),
        (_same_given, 0.25),
        (_same_surname, 0.04),
        (_pet_names, 0.02),
    ):
        groups = defaultdict(list)
        people = sorted((p for p in people if p.mentions), key=lambda p: -len(p.mentions))
        for person in people:
            for key in sorted(keys(person)):
                groups[key].append(person)
        for group in groups.values():
            for first, second in combinations(group[:20], 2):
                alive = first.mentions and second.mentions
                if (
                    alive
                    and first.may_be(second, tolerance)
                    and _fits(first, second, keys is _pet_names)
                ):
                    first.absorb(second)
    return [person for person in people if person.mentions]


def _same_words(person: Person) -> set[tuple[str, ...]]:
    return {(form.given, form.surname, form.member) for form in person.forms}


def _same_given(person: Person) -> set[str]:
    return person.givens


def _same_surname(person: Person) -> set[str]:
    return person.surnames


def _pet_names(person: Person) -> set[str]:
    stems = (_PET_ENDING.sub("", given) for given in person.givens)
    folded = {stem.translate(str.maketrans("äöüC", "aouK")) for stem in stems if len(stem) > 2}
    return {f"{stem} {person.gender == 'm'}" for stem in folded}


def _fits(first: Person, second: Person, pet: bool) -> bool:
    """Whether the rest of two names agrees. A woman may change her surname."""
    if first.surnames and second.surnames and not first.surnames & second.surnames:
        if pet or first.gender != "f":
            return False
    if first.givens and second.givens:
        rare = len(second.mentions) < 0.3 * len(first.mentions)
        return rare if pet else bool(first.givens & second.givens)
    members = [{form.member for form in p.forms if not form.given} for p in (first, second)]
    if not first.givens and not second.givens:
        return bool(members[0] & members[1]) and (first.gender == "f") == (second.gender == "f")
    full, bare = (first, second) if first.givens else (second, first)
    member = min(members[bare is second], default="")
    if full.titles.keys() & MEMBERS or member in MEMBERS:
        return member in full.titles
    if full.gender == "f" and not member:  # "Frau Wolter" is seldom Fräulein Anna Wolter
        return bool(full.titles.keys() & bare.titles.keys()) or not full.titles.keys() & UNMARRIED
    return True
