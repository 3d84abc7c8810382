"""Which names belong together: "Baron Wolter", "Wolters" and "Kurt", but not "Frau Wolter"."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import combinations, product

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
    """Merge by shared words, the surest kind of match and the most frequent names first.

    The weaker the match, the fewer signs against it are tolerated.
    """
    steps: list[tuple[Callable[[Person], set], Callable[[Person, Person], bool], float]] = [
        (lambda p: {(f.given, f.surname, f.member) for f in p.forms}, _fits, 0.5),
        (lambda p: p.givens, _fits, 0.25),
        (lambda p: p.surnames, _fits, 0.04),
        (lambda p: p.titles.keys() & MEMBERS, _complete_each_other, 0),
        (lambda p: {k for g in p.givens for k in (_stem(g)[:3], g[-4:])}, _is_pet_name, 0.02),
    ]
    for keys, fit, tolerance in steps:
        groups = defaultdict(list)
        people = sorted((p for p in people if p.mentions), key=lambda p: -len(p.mentions))
        for person in people:
            for key in sorted(keys(person)):
                groups[key].append(person)
        for group in groups.values():
            if fit is _complete_each_other and len(group) > 2:
                continue
            for first, second in combinations(group[:20], 2):
                alive = first.mentions and second.mentions
                if alive and first.may_be(second, tolerance) and fit(first, second):
                    first.absorb(second)
    return [person for person in people if person.mentions]


def _fits(first: Person, second: Person) -> bool:
    """Whether the rest of two names agrees. A woman may change her surname."""
    if _other_surname(first, second) and first.gender != "f":
        return False
    if first.givens and second.givens:
        return bool(first.givens & second.givens)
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


def _complete_each_other(first: Person, second: Person) -> bool:
    """As "Onkel Kurt" and "Onkel Wolter" do, in a book with no third uncle."""
    return bool(first.givens) != bool(second.givens) and not _other_surname(first, second)


def _is_pet_name(first: Person, second: Person) -> bool:
    """Lottchen for Lotte, Fränzl for Franziska, Tonie for Antonie. `first` is the more frequent."""
    rare = len(second.mentions) < 0.3 * len(first.mentions)
    if _other_surname(first, second) or (first.gender == "m") != (second.gender == "m"):
        return False
    for pair in product(first.givens, second.givens):
        short, long = sorted(pair, key=len)
        if len(short) > 4 and long.endswith(short.lower()):
            return rare or bool(first.surnames & second.surnames)
        for pet, name in (pair, pair[::-1]):
            stem, diminutive = _stem(pet), pet.endswith(("chen", "lein", "l", "li"))
            clipped = diminutive and len(stem) > 3 and _stem(name).startswith(stem)
            if rare and len(stem) > 2 and (stem == _stem(name) or clipped):
                return True
    return False


def _stem(given: str) -> str:
    return _PET_ENDING.sub("", given).translate(str.maketrans("äöüC", "aouK"))


def _other_surname(first: Person, second: Person) -> bool:
    return bool(first.surnames and second.surnames and not first.surnames & second.surnames)
