"""Statements about mentions, added up to typed edges between characters."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import networkx as nx
from spacy.tokens import Doc, Span

from ..relation import ATTR, Relation, get_relations
from ..sentences import Sentences
from .characters.character import Character, get_characters
from .characters.roles import role_of
from .labels import LABELS, MAIN_TYPES, TAIL_GENDER, inverse, lineage, main_type, specify

STRAY_SHARE = 0.02  # Between two much-discussed characters, some statements turn up by mistake.

# Two people stand in at most one of these, and only one way round.
_CLOSE_KIN = {"hasParent", "hasSibling", "hasGrandparent", "hasUncle", "hasParentInLaw"}
_CLOSE_KIN |= {"hasStepOrFosterParent", "hasAncestor"}
_PARTNERS = {"hasSpouse", "hasFiance", "hasLover", "hasSuitor", "hasFormerPartner", "loves"}
_OTHER_KIN = {"hasCousin", "hasSiblingInLaw"}
# The label by which a pair of inverses is known. The others are their own inverse or have none.
_UPWARDS = _CLOSE_KIN | {
    "hasMaster",
    "hasSuperior",
    "hasTeacher",
    "hasProvider",
    "hasGuardian",
    "hasHost",
}
_DOWNWARDS = {inverse(label): label for label in _UPWARDS - {"hasUncle", "hasSibling"}}
_DOWNWARDS |= {"hasNephew": "hasUncle", "hasNiece": "hasUncle"}


class Statement(NamedTuple):
    """A relation in the text, with the characters at its ends, where they are known."""

    relation: Relation
    head: Character | None
    tail: Character | None
    confidence: float  # that the relation and both of its ends are right
    sentence: Span


@dataclass(eq=False)
class _Fact:
    """`tail` is `head`'s `kind`: what a statement and its inverse have in common."""

    head: Character
    tail: Character
    kind: str
    evidence: list[Statement] = field(default_factory=list)
    against: float = 0

    @property
    def weight(self) -> float:
        return sum(statement.confidence for statement in self.evidence)


def get_statements(doc: Doc, attr: str = ATTR) -> list[Statement]:
    """Every relation of the doc, in text order."""
    ends = {
        (span.start, span.end): (character, confidence)
        for character in get_characters(doc)
        for span, confidence in zip(character.mentions, character.confidences, strict=True)
    }
    relations = sorted(get_relations(doc, attr), key=lambda r: (r.head.start, r.tail.start))
    if not relations:
        return []
    sentences = Sentences(doc)
    statements = []
    for relation in relations:
        (head, p), (tail, q) = (ends.get((s.start, s.end), (None, 0)) for s in relation[:2])
        sentence = sentences.around(relation.head, relation.tail)
        statements.append(Statement(relation, head, tail, relation.score * p * q, sentence))
    return statements


def build_network(doc: Doc, attr: str = ATTR) -> nx.MultiDiGraph:
    """The doc's character network. An edge from A to B labelled hasMother says B is A's mother.

    Nodes are names, with `kind`, `gender` and `mentions`. Edges have `label`, `main_type`,
    `count`, `confidence`, `weight` (the sum of the confidences) and `evidence` (`Statement`s).
    """
    return add_up(get_statements(doc, attr))


def add_up(statements: Iterable[Statement]) -> nx.MultiDiGraph:
    facts, graph = _facts(statements), nx.MultiDiGraph()
    totals: dict[str, float] = defaultdict(float)
    for fact in facts:
        totals[fact.head.name] += fact.weight
        totals[fact.tail.name] += fact.weight
    for fact in _settle(facts):
        head, tail, label = _as_stated(fact)
        for c in (head, tail):
            graph.add_node(c.name, kind=c.kind, gender=c.gender, mentions=len(c.mentions))
        # Statements about one pair tend to err together, so each further one counts for less.
        ranked = sorted(fact.evidence, key=lambda statement: -statement.confidence)
        doubt = math.prod((1 - s.confidence) ** (1 / math.sqrt(n)) for n, s in enumerate(ranked, 1))
        strays = STRAY_SHARE * math.sqrt(totals[head.name] * totals[tail.name])
        graph.add_edge(
            head.name,
            tail.name,
            label=label,
            main_type=main_type(label),
            count=len(ranked),
            confidence=round((1 - doubt) * fact.weight / (fact.weight + fact.against + strays), 2),
            weight=round(fact.weight, 2),
            evidence=ranked,
            inferred=False,
            reasons="",
            in_summary=False,
        )
    return graph


def _facts(statements: Iterable[Statement]) -> list[_Fact]:
    facts: dict[tuple[str, str, str], _Fact] = {}
    for statement in statements:
        head, tail, label = statement.head, statement.tail, statement.relation.label
        if not head or not tail or head is tail or head.kind == tail.kind == "description":
            continue
        if {TAIL_GENDER.get(label), tail.gender} == {"m", "f"} or not statement.confidence:
            continue
        if label in ("hasWife", "hasHusband") and head.gender == TAIL_GENDER[label]:
            continue
        kind = "hasUncle" if label == "hasAunt" else role_of(label)
        if kind in _DOWNWARDS:
            head, tail, kind = tail, head, _DOWNWARDS[kind]
        if _is_mutual(kind) and tail.name < head.name:
            head, tail = tail, head
        key = head.name, tail.name, kind
        facts.setdefault(key, _Fact(head, tail, kind)).evidence.append(statement)
    return list(facts.values())


def _is_mutual(kind: str) -> bool:
    return kind in LABELS and LABELS[kind].inverse == kind


def _settle(facts: list[_Fact]) -> list[_Fact]:
    """Heaviest first, each fact joins a more specific one, loses to a contrary one, or stands."""
    standing: list[_Fact] = []
    by_pair: dict[frozenset[str], list[_Fact]] = defaultdict(list)
    filled: dict[tuple[str, str], _Fact] = {}
    for fact in sorted(facts, key=lambda f: (f.kind in (*MAIN_TYPES, "hasInLaw"), -f.weight)):
        others, places = by_pair[frozenset([fact.head.name, fact.tail.name])], _places(fact)
        rivals = [other for other in others if _contradict(fact, other)]
        for rival in (filled[place] for place in places if place in filled):
            remarried = fact.kind == "hasSpouse" and fact.weight > 0.3 * rival.weight
            rivals += [] if remarried else [rival]
        if finer := [other for other in others if fact.kind in lineage(other.kind)[1:]]:
            finer[0].evidence += fact.evidence
        elif rivals:
            rivals[0].against += fact.weight
        else:
            others.append(fact)
            standing.append(fact)
            for place in places:
                filled.setdefault(place, fact)
    return standing


def _places(fact: _Fact) -> list[tuple[str, str]]:
    """The places that the fact fills and that hold one person: someone's mother or spouse."""
    if "description" in (fact.head.kind, fact.tail.kind):
        return []
    if fact.kind == "hasSpouse":
        return [(fact.head.name, fact.kind), (fact.tail.name, fact.kind)]
    label = specify(fact.kind, fact.tail.gender)
    return [(fact.head.name, label)] if label in ("hasMother", "hasFather") else []


def _contradict(first: _Fact, second: _Fact) -> bool:
    """For two facts about one pair."""
    kinds = {first.kind, second.kind}
    if len(kinds) == 1:
        return first.kind in _UPWARDS
    return bool(kinds & _CLOSE_KIN) and kinds <= _CLOSE_KIN | _PARTNERS | _OTHER_KIN


def _as_stated(fact: _Fact) -> tuple[Character, Character, str]:
    """Head, tail and label the way round that the text mostly has them."""
    votes: dict[tuple[bool, str], float] = defaultdict(float)
    for s in fact.evidence:
        general = s.relation.label in lineage(fact.kind)[1:]
        votes[s.head is fact.head, s.relation.label] += 0 if general else s.confidence
    forward, label = max(votes, key=votes.__getitem__)
    head, tail = (fact.head, fact.tail) if forward else (fact.tail, fact.head)
    return head, tail, specify(label, tail.gender)
