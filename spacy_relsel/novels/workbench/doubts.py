"""The questions that a reader should answer first: likely mistakes about main characters."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from .analysis import Analysis, Node
from .measures import Networks

MOST = 40  # doubts that are listed
MAIN = 40  # characters among whom pairs are looked at
CENTRAL_RANK = 6  # A character with as many mentions as the one of this rank matters in full.


class Doubt(NamedTuple):
    """`topic` is one of these.

    edge: is `label` right?   same: are the two one person?   two: is the one really two people?
    unrelated: what are the two, who are so often together, to each other?
    """

    topic: str
    who: tuple[str, ...]
    chance: float  # that the answer changes the network
    label: str = ""


def find_doubts(networks: Networks, dismissed: Collection[tuple[str, set[str]]]) -> list[Doubt]:
    """By the chance of a mistake, times how much the book has of those concerned."""
    analysis = networks.analysis
    counts = sorted(analysis.mentions.values(), reverse=True)[:CENTRAL_RANK]
    central = min(counts, default=1)

    def stake(doubt: Doubt) -> float:
        shares = [min(analysis.mentions[name] / central, 1) for name in doubt.who]
        return doubt.chance * min(shares) ** 0.5 * max(shares) ** 0.5

    main = sorted(analysis.nodes, key=lambda node: -analysis.mentions[node.name])[:MAIN]
    doubts = [
        *_edges(analysis),
        *_unrelated(networks),
        *_same(networks, main),
        *_two(analysis),
    ]
    still_open = [doubt for doubt in doubts if (doubt.topic, set(doubt.who)) not in dismissed]
    return sorted(still_open, key=stake, reverse=True)[:MOST]


def _edges(analysis: Analysis) -> Iterator[Doubt]:
    for edge in analysis.edges:
        chance = 1 - edge.confidence if edge.accepted else edge.confidence
        if chance and not edge.verdict:
            yield Doubt("edge", (edge.head, edge.tail), chance, edge.label)


def _unrelated(networks: Networks) -> Iterator[Doubt]:
    """Two who share much of their time likely have a relation, even if no edge suggests one."""
    edges = networks.analysis.edges
    related = {frozenset((e.head, e.tail)) for e in edges if e.accepted or e.confidence}
    for pair, chapters in networks.meetings.items():
        if frozenset(pair) not in related:
            passages = min(networks.presence[name].total() for name in pair)
            yield Doubt("unrelated", pair, 0.8 * chapters.total() / (passages + 5))


def _same(networks: Networks, main: list[Node]) -> Iterator[Doubt]:
    """Two of one gender who share a word of their names or a relative, and never talk together."""
    analysis, talks = networks.analysis, networks.graphs["conversations"]
    related = networks.graphs["relations"]
    words = {node.name: {word for form in node.forms for word in form.split()} for node in main}
    roles: dict[str, set[tuple[str, str]]] = {node.name: set() for node in analysis.nodes}
    for edge in analysis.edges:
        roles[edge.tail].add((edge.head, edge.label))
    for larger, smaller in combinations(main, 2):
        a, b = larger.name, smaller.name
        if larger.gender != smaller.gender or related.has_edge(a, b):
            continue
        is_named_in = any(word in words[a] for word in b.split() if word.istitle())
        has_no_name = smaller.kind != "name" or larger.kind != "name"
        chance = 0.2 * is_named_in + 0.15 * bool(roles[a] & roles[b]) * (1 + has_no_name)
        if chance:
            talk = talks.edges.get((a, b), {}).get("weight", 0)
            yield Doubt("same", (b, a), chance / (1 + talk / 3))


def _two(analysis: Analysis) -> Iterator[Doubt]:
    """Someone whom the book relates to herself."""
    loops = Counter(s.head.name for s in analysis.statements if s.head.name == s.tail.name)
    stated = Counter(end.name for s in analysis.statements for end in (s.head, s.tail))
    for name, count in loops.items():
        if name in analysis.cast and len(analysis.cast[name].forms) > 1:
            yield Doubt("two", (name,), count / (stated[name] + 5))
