"""All that rules can tell about a doc's mentions, before any is resolved."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ...relation import NA, Record
from .aliases import join_names, tell_apart
from .appositions import pair_twins
from .mentions import NAME, PRON, Mention, describe
from .names import Person, find_people
from .speech import find_turns
from .text import Text
from .titles import find_titled, join_titled

NARRATOR = "Ich (Erzählfigur)"


class Arc(NamedTuple):
    """A relation between two of `Story.nodes`."""

    head: int
    tail: int
    label: str


class Story:
    """`nodes` holds the mentions, speakers and addressees in the order of resolution."""

    def __init__(self, doc: Doc, spans: Sequence[Span], relations: Sequence[Record]) -> None:
        self.text = Text(doc)
        self.mentions = describe(self.text, spans)
        pair_twins(self.text, self.mentions)
        self.turns = find_turns(self.text, self.mentions)
        at = {(m.span.start_char, m.span.end_char): m for m in self.mentions if m.span}
        ends = [
            (at[head[0], head[1]], at[tail[0], tail[1]], label)
            for head, tail, label, *_ in relations
            if label != NA and (head[0], head[1]) in at and (tail[0], tail[1]) in at
        ]
        pairs = [(head.twin or head, tail.twin or tail) for head, tail, _ in ends]
        named, narrator = find_people(self.text, self.mentions), self._narrator()
        titled = find_titled(self.mentions, {tail for _, tail, _ in ends}, len(self.text.words))
        tell_apart([*named, *titled, *narrator], self.text, self.turns, pairs)
        named = join_names(named)
        self.set_people([*named, *join_titled(titled, named), *narrator])

        roles = [role for turn in self.turns for role in (turn.speaker, turn.addressee)]
        self.nodes = sorted([*self.mentions, *roles], key=lambda node: node.order)
        self.index = {node: i for i, node in enumerate(self.nodes)}
        self.arcs = [Arc(self.index[head], self.index[tail], label) for head, tail, label in ends]
        self.distinct = self._distinct()

    def set_people(self, people: list[Person]) -> None:
        self.people = people
        for anchor, person in enumerate(people):
            gender = person.gender
            for mention in person.mentions:
                mention.anchor, mention.gender = anchor, gender
        for noun in self.mentions:
            if noun.twin:
                noun.anchor = noun.twin.anchor
        for turn in self.turns:
            if turn.inquit:
                turn.speaker.gender = turn.inquit.gender
            called = (m.gender for m in turn.vocatives if m.kind == NAME)
            turn.addressee.gender = next(called, turn.addressee.gender)

    def column(self, attribute: str) -> np.ndarray:
        return np.array([getattr(node, attribute) for node in self.nodes])

    def _narrator(self) -> list[Person]:
        """The "ich" outside direct speech, if the text is told in the first person."""
        told = [m for m in self.mentions if m.turn < 0 and m.kind == PRON]
        counts = Counter(m.person for m in told)
        own = [m for m in told if m.person == "I"]
        speaks = sum(m.cue == "inquit" for m in own)
        others_speak = sum(m.cue == "inquit" for m in self.mentions) - speaks
        unquoted_dialogue = counts["you"] > 0.25 * counts["I"] and others_speak > 8 * speaks
        if counts["I"] <= 0.2 * counts["third"] or unquoted_dialogue:
            return []
        for mention in own:
            mention.spelling = NARRATOR
        return [Person(own)]

    def _distinct(self) -> list[list[int]]:
        """For each node, those that are someone else: its relations' other ends, its speaker."""
        pairs: list[tuple[Mention, Mention]] = []
        for turn in self.turns:
            pairs.append((turn.speaker, turn.addressee))
            for mention in turn.inside:
                if mention.person != "I" and mention.kind != PRON or mention.gender:
                    pairs.append((turn.speaker, mention))
                    if mention.cue != "vocative" and (
                        mention.kind == NAME or mention.gender and mention.kind == PRON
                    ):
                        pairs.append((turn.addressee, mention))
        distinct: list[list[int]] = [[] for _ in self.nodes]
        numbered = [(self.index[first], self.index[second]) for first, second in pairs]
        for first, second in [*numbered, *(arc[:2] for arc in self.arcs)]:
            for i, j in ((first, second), (second, first)):
                if (j < i or self.nodes[j].anchor >= 0) and len(distinct[i]) < 8:
                    distinct[i].append(j)
        return distinct
