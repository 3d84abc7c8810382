"""Edits of the edges, and what becomes of the edges when mentions move."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable

from ..labels import TAIL_GENDER
from ..network.family import Fact, as_edge, contradict, fact, infer
from .analysis import NOBODY, Analysis, Edge, Evidence, Triple
from .recasting import Move

ACCEPTED_FROM = 0.7  # the confidence that an edge needs if it only arises from an edit


class Judging:
    """The edges and statements of an analysis, while edits change them."""

    def __init__(self, analysis: Analysis) -> None:
        self.statements = list(analysis.statements)
        self.edges: dict[Fact, Edge] = {}
        for edge in analysis.edges:
            self._join(edge)

    def judge(self, triple: Triple, verdict: str, evidence: Iterable[Evidence] = ()) -> Edge:
        """Set the reader's verdict on an edge, whether or not the model has found it."""
        accepted = verdict != "rejected"
        edge = self.edges.get(fact(*triple)) or Edge(*triple, 0, False, [])
        head, label, tail = triple
        edge = edge._replace(head=head, label=label, tail=tail, verdict=verdict, accepted=accepted)
        edge = edge._replace(confidence=float(accepted), evidence=_union(edge.evidence, evidence))
        self.edges[fact(*triple)] = edge
        return edge

    def follow(self, move: Move, is_news: bool) -> None:
        """Edges go where their sentences go. If the move `is_news`, it may bring new edges."""
        for key in [key for key, edge in self.edges.items() if _touches(edge, move.source)]:
            for part in _parts(self.edges.pop(key), move):
                self._join(part)
        before, self.statements = self.statements, [move.evidence(s) for s in self.statements]
        if is_news:
            self._add_up(
                new for old, new in zip(before, self.statements, strict=True) if old != new
            )

    def settle(self, genders: dict[str, str], changed: Collection[str]) -> list[Edge]:
        """The edges, without the model's that hers rule out and with those that follow from hers.

        `changed` names the characters whose mentions she has moved.
        """
        edges = dict(self.edges)
        hers = {key for key, edge in edges.items() if edge.verdict and edge.accepted}
        for key in _fallen(edges, hers, genders):
            edges[key] = edges[key]._replace(accepted=False, confidence=0.0)
        standing = (key for key, edge in edges.items() if edge.accepted)
        if news := hers | {key for key in standing if key.head in changed or key.tail in changed}:
            edges |= _following(edges, news, genders)
        return [_with_gender(key, edge, genders) for key, edge in edges.items()]

    def _join(self, edge: Edge) -> None:
        """Two edges that say the same become one: the reader's, or else the surer."""
        if edge.head == edge.tail or NOBODY in (edge.head, edge.tail):
            return
        key = fact(edge.head, edge.label, edge.tail)
        if other := self.edges.get(key):
            best = max(other, edge, key=lambda e: (bool(e.verdict), e.accepted, e.confidence))
            in_summary = edge.in_summary or other.in_summary
            edge = best._replace(
                evidence=_union(other.evidence, edge.evidence), in_summary=in_summary
            )
        self.edges[key] = edge

    def _add_up(self, statements: Iterable[Evidence]) -> None:
        """Make edges of statements whose two people have only now become known."""
        used = {evidence.key for edge in self.edges.values() for evidence in edge.evidence}
        by_fact = defaultdict(list)
        for each in statements:
            if each.key not in used:
                # Where the model knew of no character, the other end is as likely wrong as right.
                known = each._replace(confidence=each.confidence or each.score / 2)
                by_fact[fact(each.head.name, each.label, each.tail.name)].append(known)
        for key, evidence in by_fact.items():
            best, *_ = evidence = _union(evidence)
            confidence = _support(evidence)
            rivals = (other for other, edge in self.edges.items() if edge.accepted)
            accepted = confidence >= ACCEPTED_FROM and not any(contradict(key, r) for r in rivals)
            self._join(
                Edge(best.head.name, best.label, best.tail.name, confidence, accepted, evidence)
            )


def _fallen(edges: dict[Fact, Edge], hers: set[Fact], genders: dict[str, str]) -> set[Fact]:
    """What she rejected, what contradicts her edges, and all that was inferred from those."""
    fallen = {key for key, edge in edges.items() if edge.verdict == "rejected"}
    models = [key for key, edge in edges.items() if not edge.verdict]
    fallen |= {key for key in models if any(contradict(key, own, genders) for own in hers)}
    while unfounded := {key for key in models if _premises(edges[key]) & fallen} - fallen:
        fallen |= unfounded
    return fallen


def _following(
    edges: dict[Fact, Edge], news: set[Fact], genders: dict[str, str]
) -> dict[Fact, Edge]:
    """The edges that can be inferred with one of the `news`, and that nothing else has settled."""
    standing = {key: edge.confidence for key, edge in edges.items() if edge.accepted}
    found = {}
    for key, (confidence, premises) in infer(standing, genders).items():
        old = edges.get(key) or Edge(*as_edge(key, genders), 0, False, [])
        is_open = not old.verdict and not old.accepted and confidence > old.confidence
        is_new = is_open and not news.isdisjoint(premises)
        if is_new and not any(contradict(key, other, genders) for other in standing):
            found[key] = old._replace(
                confidence=round(confidence, 2),
                accepted=confidence >= ACCEPTED_FROM,
                premises=[as_edge(premise, genders) for premise in premises],
            )
    return found


def _touches(edge: Edge, name: str) -> bool:
    return any(name in (head, tail) for head, _, tail in [edge[:3], *edge.premises])


def _parts(edge: Edge, move: Move) -> list[Edge]:
    """The edge after a move. In a split, the side with less of its evidence keeps only a doubt."""

    def moved(name: str) -> str:
        return move.target if name == move.source else name

    going = edge._replace(head=moved(edge.head), tail=moved(edge.tail))
    after = [move.evidence(evidence) for evidence in edge.evidence]
    if move.follows is None:
        premises = [(moved(head), label, moved(tail)) for head, label, tail in edge.premises]
        known = [premise for premise in premises if NOBODY not in premise]
        return [going._replace(evidence=after, premises=known)]
    leaving = [new for old, new in zip(edge.evidence, after, strict=True) if old != new]
    if not leaving:
        return [edge]
    staying = edge._replace(evidence=[each for each in after if each not in leaving])
    going = going._replace(evidence=leaving, premises=[])
    stays = edge.verdict or _support(staying.evidence) >= _support(leaving)
    major, minor = (staying, going) if stays else (going, staying)
    confidence = min(edge.confidence, _support(minor.evidence))
    doubt = minor._replace(accepted=False, confidence=confidence, verdict="")
    return [major, doubt] if doubt.evidence else [major]


def _support(evidence: list[Evidence]) -> float:
    """Statements about one pair tend to err together, so each further one counts for less."""
    doubt = math.prod((1 - e.confidence) ** (1 / rank) for rank, e in enumerate(evidence, 1))
    return round(1 - doubt, 2)


def _union(*lists: Iterable[Evidence]) -> list[Evidence]:
    distinct = {evidence.key: evidence for each in lists for evidence in each}
    return sorted(distinct.values(), key=lambda evidence: -evidence.confidence)


def _premises(edge: Edge) -> set[Fact]:
    return {fact(*premise) for premise in edge.premises}


def _with_gender(key: Fact, edge: Edge, genders: dict[str, str]) -> Edge:
    """The model's "son" is a daughter once the reader has said that she is a woman."""
    if edge.verdict or {TAIL_GENDER.get(edge.label), genders[edge.tail]} != {"m", "f"}:
        return edge
    head, label, tail = as_edge(key, genders)
    return edge._replace(head=head, label=label, tail=tail)
