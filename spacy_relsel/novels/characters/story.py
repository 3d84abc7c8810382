"""All that rules can tell about a doc's mentions, before any is resolved."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Doc, Span

from ...relation import ATTR, NA, Record, get_mentions, get_records
from ..data.standoff import KEY
from ..german.appositions import pair_twins
from ..german.mentions import NAME, PRON, Mention, describe
from ..german.names import read_names
from ..german.nouns import NARRATOR, find_narrator, stands_alone
from ..german.speech import find_turns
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
        self.mentions = describe(self.text, spans)
        pair_twins(self.text, self.mentions)
        self.turns = find_turns(self.text, self.mentions)
        read_names(self.text, self.mentions)

        roles = [role for turn in self.turns for role in (turn.speaker, turn.addressee)]
        self.nodes = sorted([*self.mentions, *roles], key=lambda node: node.order)
        self.index = {node: i for i, node in enumerate(self.nodes)}
        at = {(m.span.start_char, m.span.end_char): self.index[m] for m in self.mentions if m.span}
        self.arcs = [
            Arc(at[head[0], head[1]], at[tail[0], tail[1]], label, score)
            for head, tail, label, score, _ in relations
            if label != NA and (head[0], head[1]) in at and (tail[0], tail[1]) in at
        ]

        for mention in find_narrator(self.mentions):
            mention.spelling = NARRATOR
        owners = {self.nodes[arc.tail]: self.nodes[arc.head] for arc in self.arcs}
        for mention in self.mentions:
            if stands_alone(mention, owners.get(mention)):
                mention.spelling = mention.word
        self.excluded: set[Mention] = set()  # those that a reader says are no one
        self._columns: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, doc: Doc, spans_key: str = KEY, attr: str = ATTR) -> "Story":
        return cls(doc, get_mentions(doc, spans_key), get_records(doc, attr))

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
    def twins(self) -> np.ndarray:
        """(pairs, 2): each noun whose name the sentence gives, and that name."""
        pairs = [(self.index[m], self.index[m.twin]) for m in self.mentions if m.twin]
        return np.array(pairs, int).reshape(-1, 2)

    @cached_property
    def speakers(self) -> np.ndarray:
        """Each turn's speaker, and a last -1 for the nodes whose `turn` is -1."""
        return np.array([self.index[turn.speaker] for turn in self.turns] + [-1])

    @cached_property
    def addressees(self) -> np.ndarray:
        return np.array([self.index[turn.addressee] for turn in self.turns] + [-1])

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
