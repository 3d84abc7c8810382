"""All that rules can tell about a doc's mentions, before any is resolved."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Doc, Span

from ...relation import ATTR, NA, Record, get_mentions, get_records
from ..data.standoff import KEY
from ..german.mentions import NAME, NOUN, PRON, Mention
from ..german.nouns import spell_nameless
from ..german.reading import read_mentions
from ..german.signs import MANNERS, field_places, form_marks, manners
from ..german.text import Text
from .tables import from_rows, groups

MOST_DISTINCT = 8  # others that one node is told apart from


class Arc(NamedTuple):
    """A statement of a relation between two of `Story.nodes`."""

    head: int
    tail: int
    label: str
    score: float


class Story:
    """`nodes` holds the mentions, speakers and addressees in the order of resolution.

    Names, the narrator's "ich" and nouns that stand alone get a `spelling`.
    """

    def __init__(self, doc: Doc, spans: Sequence[Span], relations: Sequence[Record]) -> None:
        self.doc, self.text = doc, Text(doc)
        self.mentions, self.turns = read_mentions(self.text, spans)
        roles = [role for turn in self.turns for role in (turn.speaker, turn.addressee)]
        self.nodes = sorted([*self.mentions, *roles], key=lambda node: node.order)
        self.index = {node: i for i, node in enumerate(self.nodes)}
        self.arcs = self._find_arcs(relations)
        owners = {self.nodes[arc.tail]: self.nodes[arc.head] for arc in self.arcs}
        spell_nameless(self.mentions, owners)
        self.excluded: set[Mention] = set()  # those that a reader says are no one
        self._columns: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, doc: Doc, spans_key: str = KEY, attr: str = ATTR) -> "Story":
        return cls(doc, get_mentions(doc, spans_key), get_records(doc, attr))

    def _find_arcs(self, relations: Sequence[Record]) -> list[Arc]:
        at = {(m.span.start_char, m.span.end_char): self.index[m] for m in self.mentions if m.span}
        return [
            Arc(at[head[0], head[1]], at[tail[0], tail[1]], label, score)
            for head, tail, label, score, _ in relations
            if label != NA and (head[0], head[1]) in at and (tail[0], tail[1]) in at
        ]

    def column(self, attribute: str) -> np.ndarray:
        """One attribute of every node."""
        if attribute not in self._columns:
            self._columns[attribute] = np.array([getattr(node, attribute) for node in self.nodes])
        return self._columns[attribute]

    def stretches(self, words: int) -> csr_array:
        """(nodes, stretches): the text cut into pieces of so many words."""
        return groups(self.column("start") // words)

    @cached_property
    def sentence(self) -> np.ndarray:
        return np.array(self.text.sentence)[self.column("start")]

    @cached_property
    def clause(self) -> np.ndarray:
        return np.array(self.text.clause)[self.column("start")]

    @cached_property
    def marks(self) -> dict[str, np.ndarray]:
        return form_marks(self.text, self.nodes)

    @cached_property
    def fields(self) -> dict[str, np.ndarray]:
        return field_places(self.text)

    @cached_property
    def manners(self) -> dict[str, np.ndarray]:
        """For each way to treat an addressee, the turns that show it."""
        rows = [manners(self.text, turn) for turn in self.turns]
        return {name: np.array([row[name] for row in rows], bool) for name in MANNERS}

    @cached_property
    def twins(self) -> np.ndarray:
        """(pairs, 2): each noun whose name the sentence gives, and that name."""
        pairs = [(self.index[m], self.index[m.twin]) for m in self.mentions if m.twin]
        return np.array(pairs, int).reshape(-1, 2)

    @cached_property
    def couples(self) -> np.ndarray:
        """(pairs, 2): the mentions that "und" joins."""
        pairs = [
            (self.index[first], self.index[second])
            for first, second in pairwise(m for m in self.mentions if not m.possessive)
            if 0 < second.left - first.end < 3 and self.text.is_and(first.end)
        ]
        return np.array(pairs, int).reshape(-1, 2)

    @cached_property
    def speakers(self) -> np.ndarray:
        """Each turn's speaker, and a last -1 for the nodes whose `turn` is -1."""
        return np.array([self.index[turn.speaker] for turn in self.turns] + [-1])

    @cached_property
    def addressees(self) -> np.ndarray:
        return np.array([self.index[turn.addressee] for turn in self.turns] + [-1])

    @cached_property
    def stands_for(self) -> np.ndarray:
        """For each node, itself. But a speech's "ich" is its speaker, and "du" its addressee."""
        nodes = np.arange(len(self.nodes))
        kind, person, turn = map(self.column, ["kind", "person", "turn"])
        is_spoken, is_call = turn >= 0, (kind == NOUN) & (self.column("cue") == "vocative")
        says_i = is_spoken & (kind == PRON) & (person == "I")
        says_you = is_spoken & ((kind == PRON) & (person == "you") | is_call)
        return np.select([says_i, says_you], [self.speakers[turn], self.addressees[turn]], nodes)

    @cached_property
    def distinct(self) -> csr_array:
        """(nodes, nodes): those that are someone else, such as a relation's other end."""
        pairs = [(arc.head, arc.tail) for arc in self.arcs]
        for turn in self.turns:
            speaker, addressee = self.index[turn.speaker], self.index[turn.addressee]
            pairs.append((speaker, addressee))
            for mention in turn.inside:
                third = mention.kind == NAME or (mention.kind == PRON and mention.gender)
                if mention.kind != PRON or mention.gender:
                    pairs.append((speaker, self.index[mention]))
                if third and mention.cue != "vocative":
                    pairs.append((addressee, self.index[mention]))
        rows: list[dict[int, float]] = [{} for _ in self.nodes]
        for first, second in pairs:
            for i, j in ((first, second), (second, first)):
                settled = j < i or self.nodes[j].spelling
                if settled and len(rows[i]) < MOST_DISTINCT:
                    rows[i][j] = 1
        return from_rows(rows, len(rows))
