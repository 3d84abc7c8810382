"""Relations as facts about names: when two are the same or at odds, and what follows from them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..labels import LABELS, SYMMETRIC, role_of, specify

# A pair of inverse labels is known by the one that points at the elder or the one in charge.
_UPWARDS = {
    "hasChild": "hasParent",
    "hasGrandchild": "hasGrandparent",
    "hasNephew": "hasUncle",
    "hasNiece": "hasUncle",
    "hasChildInLaw": "hasParentInLaw",
    "hasStepOrFosterChild": "hasStepOrFosterParent",
    "hasDescendant": "hasAncestor",
    "hasServant": "hasMaster",
    "hasSubordinate": "hasSuperior",
    "hasStudent": "hasTeacher",
    "hasClient": "hasProvider",
    "hasWard": "hasGuardian",
    "hasGuest": "hasHost",
}
_DOWNWARDS = {up: down for down, up in _UPWARDS.items()}
# Two people stand in at most one of these.
_BLOOD = {"hasParent", "hasSibling", "hasGrandparent", "hasUncle", "hasCousin", "hasAncestor"}
_BLOOD |= {"hasStepOrFosterParent"}
_PARTNERS = {"hasSpouse", "hasFiance", "hasLover", "hasSuitor", "loves", "hasLoveRelation"}

# If B is A's first and C is B's second, then C is likely A's third.
_RULES = [
    ("hasSibling", "hasParent", "hasParent"),
    ("hasParent", "hasSpouse", "hasParent"),
    ("hasParent", "hasChild", "hasSibling"),
    ("hasSibling", "hasSibling", "hasSibling"),
    ("hasChild", "hasParent", "hasSpouse"),
    ("hasParent", "hasParent", "hasGrandparent"),
    ("hasGrandparent", "hasSpouse", "hasGrandparent"),
    ("hasSibling", "hasGrandparent", "hasGrandparent"),
    ("hasParent", "hasSibling", "hasUncle"),
    ("hasUncle", "hasSpouse", "hasUncle"),
    ("hasSibling", "hasUncle", "hasUncle"),
    ("hasUncle", "hasChild", "hasCousin"),
    ("hasSpouse", "hasParent", "hasParentInLaw"),
    ("hasSpouse", "hasSibling", "hasSiblingInLaw"),
    ("hasMaster", "hasSpouse", "hasMaster"),
]


class Fact(NamedTuple):
    """`tail` is `head`'s `kind`: what a statement and its inverse have in common."""

    head: str
    kind: str
    tail: str


def fact(head: str, label: str, tail: str) -> Fact:
    """The same for "Anna hasMother Luise" and "Luise hasDaughter Anna"."""
    kind = "hasUncle" if label == "hasAunt" else role_of(label)
    if kind in _UPWARDS:
        return Fact(tail, _UPWARDS[kind], head)
    if _is_mutual(kind) and tail < head:
        return Fact(tail, kind, head)
    return Fact(head, kind, tail)


def as_edge(known: Fact, genders: Mapping[str, str]) -> tuple[str, str, str]:
    """Head, label and tail, with the label narrowed by the tail's gender."""
    head, kind, tail = known
    gender = genders.get(tail)
    return head, "hasAunt" if (kind, gender) == ("hasUncle", "f") else specify(kind, gender), tail


def contradict(first: Fact, second: Fact, genders: Mapping[str, str] | None = None) -> bool:
    """Whether both can hardly be true. With `genders`, no one has two mothers or two fathers."""
    kinds = {first.kind, second.kind}
    if first == second:
        return False
    if {first.head, first.tail} != {second.head, second.tail}:
        parents = [(genders or {}).get(each.tail) for each in (first, second)]
        same_place = first.head == second.head and parents[0] == parents[1] and bool(parents[0])
        return kinds == {"hasParent"} and same_place
    if len(kinds) == 1:
        return first.kind in _DOWNWARDS
    return kinds <= _BLOOD or ("hasParent" in kinds and bool(kinds & _PARTNERS))


def infer(
    facts: Mapping[Fact, float], genders: Mapping[str, str]
) -> dict[Fact, tuple[float, tuple[Fact, Fact]]]:
    """What follows from two of the facts, with the likeliest such two and their probability."""
    steps: dict[tuple[str, str], list[tuple[str, Fact]]] = defaultdict(list)
    for known in facts:
        head, kind, tail = known
        steps[head, kind].append((tail, known))
        if back := kind if _is_mutual(kind) else _DOWNWARDS.get(kind):
            steps[tail, back].append((head, known))
    inferred: dict[Fact, tuple[float, tuple[Fact, Fact]]] = {}
    for first, second, third in _RULES:
        for a in [person for person, kind in steps if kind == first]:
            for b, one in steps[a, first]:
                for c, other in steps.get((b, second), ()):
                    if a == c or (third == "hasSpouse" and genders.get(a) == genders.get(c)):
                        continue
                    found, p = fact(a, third, c), facts[one] * facts[other]
                    if found not in inferred or p > inferred[found][0]:
                        inferred[found] = p, (one, other)
    return inferred


def _is_mutual(kind: str) -> bool:
    return kind in SYMMETRIC or (kind in LABELS and LABELS[kind].inverse == kind)
