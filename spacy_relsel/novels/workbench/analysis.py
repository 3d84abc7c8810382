"""What the model found in one book. Characters go by name, and places by offsets in the text."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..books import Book
from ..labels import MAIN_TYPES, main_type

TYPES = dict(zip(MAIN_TYPES, ["family", "love", "professional", "social"], strict=True))
NOBODY = ""  # in place of a name that isn't known

Triple = tuple[str, str, str]  # head, label, tail


class Node(NamedTuple):
    """A character."""

    name: str
    kind: str
    gender: str
    forms: list[str]
    from_table: bool = False  # whether an edited characters.csv gave the name
    edits: tuple[str, ...] = ()  # what the reader did, there or in the page, such as "merged"


class Occurrence(NamedTuple):
    """A mention of a character."""

    start: int
    end: int
    name: str
    form: str  # one of the node's forms, or "" for a pronoun or a noun that anyone might go by
    confidence: float
    edited: bool = False  # whether an edit gave it to this character


class Utterance(NamedTuple):
    """A turn of direct speech."""

    start: int
    end: int
    speaker: str
    addressee: str
    confidence: float
    edited: bool = False


class End(NamedTuple):
    start: int
    end: int
    name: str


class Evidence(NamedTuple):
    """A sentence, from `start` to `end`, with the two mentions that it relates."""

    start: int
    end: int
    head: End
    label: str
    tail: End
    score: float  # that the sentence states the relation
    confidence: float  # that both characters are right too

    @property
    def key(self) -> tuple[int, str, int]:
        return self.head.start, self.label, self.tail.start


class Edge(NamedTuple):
    """A relation between two characters, which is only a doubt unless it is `accepted`."""

    head: str
    label: str
    tail: str
    confidence: float
    accepted: bool
    evidence: list[Evidence]  # the best first
    premises: list[Triple] = []  # what it is inferred from
    in_summary: bool = False
    verdict: str = ""  # the reader's: "confirmed", "relabelled", "added" or "rejected"

    @property
    def type(self) -> str:
        return TYPES.get(main_type(self.label), "other")


class Claim(NamedTuple):
    """A relation that a plot summary states."""

    head: str
    label: str
    tail: str
    sentence: str
    borne_out: bool


@dataclass(frozen=True)
class Analysis:
    """Occurrences, utterances and statements are in text order."""

    book: Book
    nodes: list[Node]
    occurrences: list[Occurrence]
    utterances: list[Utterance]
    statements: list[Evidence]
    edges: list[Edge]
    claims: list[Claim] = field(default_factory=list)

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(occurrence.name for occurrence in self.occurrences)

    @cached_property
    def relations(self) -> list[Edge]:
        """The edges that we, or the reader, stand behind."""
        return [edge for edge in self.edges if edge.accepted]

    @cached_property
    def cast(self) -> dict[str, Node]:
        """Those who count in the networks. A mere description does only if it has a relation."""
        related = {name for edge in self.relations for name in (edge.head, edge.tail)}
        return {n.name: n for n in self.nodes if n.kind != "description" or n.name in related}

    def chapters_of(self, edge: Edge) -> list[int]:
        """The index of the chapter of each of an edge's sentences, in order."""
        return sorted(self.book.chapter_at(evidence.start) for evidence in edge.evidence)
