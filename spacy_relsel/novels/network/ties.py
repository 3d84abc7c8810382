"""The relations between characters as a `Doc` keeps them, each with the passages that show it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..characters.character import set_rows
from ..characters.roster import Roster
from ..german.mentions import Mention
from .clues import STATED, TOLD, Clue
from .deciding import Verdict
from .family import Fact, as_edge, fact
from .roles import ROLE_OF, coarse

SURE = 0.7  # that a passage is about these two people, for it to be shown
MOST_HINTS = 5  # passages that only hint at a relation, such as a call of "Mama!"
MOST_SCENES = 3  # and those that only show the two together
NEAR = 40  # words from a noun in a speech, up to which its "sagte sie" is shown with it
_TELLING = {  # the fields of words that show a role
    "lover": ["kissing", "love", "wooing", "betrayal"],
    "spouse": ["wedding"],
    "master": ["serving", "housework", "business"],
    "friend": ["friendship"],
    "sibling": ["siblings"],
    "parent": ["childhood", "parents"],
}

End = tuple[int, int, str]  # a mention's offsets in characters, and whose it is
Edge = tuple[str, str, str]  # head, label and tail


class Citation(NamedTuple):
    head: End
    label: str
    tail: End
    score: float  # that it names the relation
    confidence: float  # and that both ends are right


class _Found(NamedTuple):
    citation: Citation
    is_stated: bool
    is_sure: bool


class Tie(NamedTuple):
    edge: Edge
    confidence: float
    reasons: list[Edge]  # what it is inferred from, if it is
    in_summary: bool
    passages: list[Citation]


def set_ties(doc: Doc, ties: Iterable[Tie], attr: str) -> None:
    rows = [(*tie[:-1], list(map(tuple, tie.passages))) for tie in ties]
    set_rows(doc, f"network of {attr}", rows)


def make_ties(
    roster: Roster, clues: list[Clue], verdicts: Mapping[Fact, Verdict], claimed: Iterable[Fact]
) -> list[Tie]:
    genders = {group.name: group.gender for group in roster.people}
    named, scenes = _named(roster, clues), _Scenes(roster)
    in_summary = set(map(_role_fact, claimed))
    ties = []
    for known, (p, premises) in verdicts.items():
        edge = as_edge(known, genders)
        passages = named.get(_role_fact(known)) or ([] if premises else scenes.showing(edge))
        reasons = [as_edge(premise, genders) for premise in premises]
        ties.append(Tie(edge, round(p, 2), reasons, _role_fact(known) in in_summary, passages))
    return ties


def _role_fact(known: Fact) -> Edge:
    """The same for all the labels of one role."""
    return coarse(*known) or known


def _named(roster: Roster, clues: list[Clue]) -> dict[Edge, list[Citation]]:
    """The clues whose ends are sure, by fact: statements first, and the surest first."""
    found: dict[Edge, list[_Found]] = defaultdict(list)
    for clue in clues:
        head, tail = roster.group_of[clue.head], roster.group_of[clue.tail]
        if clue.way != TOLD and head.person and tail.person and head is not tail:
            sureness = roster.confidence(clue.head) * roster.confidence(clue.tail)
            first, second = _ends(roster, clue)
            ends = (*first, head.name), clue.label, (*second, tail.name)
            citation = Citation(*ends, clue.weight, clue.weight * sureness)
            key = _role_fact(fact(head.name, clue.label, tail.name))
            found[key].append(_Found(citation, clue.way == STATED, sureness >= SURE))
    return {key: _worth_showing(own) for key, own in found.items()}


def _worth_showing(found: list[_Found]) -> list[Citation]:
    """The sure statements and a few sure hints. Failing those, the best if it is a statement."""
    found = sorted(found, key=lambda each: -each.citation.confidence)
    stated = [each.citation for each in found if each.is_sure and each.is_stated]
    taken = {citation.tail for citation in stated}
    hints = [each.citation for each in found if each.is_sure and each.citation.tail not in taken]
    return stated + hints[:MOST_HINTS] or [each.citation for each in found[:1] if each.is_stated]


def _ends(roster: Roster, clue: Clue) -> list[tuple[int, int]]:
    """A speaker is shown by "sagte sie" if that is near, and else by the word before the noun."""
    story = roster.story
    head, word = story.nodes[clue.head], story.nodes[clue.word]
    if head.span is None:
        inquit = story.turns[head.turn].inquit
        if inquit and abs(inquit.start - word.start) < NEAR:
            return [_place(inquit), _place(word)]
        before = story.doc[story.text.tokens[word.left - 1]]
        return [(before.idx, before.idx + len(before)), _place(word)]
    return [_place(head), _place(word)]


def _place(mention: Mention) -> tuple[int, int]:
    assert mention.span is not None
    return mention.span.start_char, mention.span.end_char


class _Scenes:
    """The sentences in which two people are both named."""

    def __init__(self, roster: Roster) -> None:
        story = roster.story
        sentences = np.array(story.text.sentence)
        self.fields = {name: set(sentences[at].tolist()) for name, at in story.fields.items()}
        present: dict[int, dict[str, tuple[float, Mention]]] = defaultdict(dict)
        for i, (node, sentence) in enumerate(
            zip(story.nodes, story.sentence.tolist(), strict=True)
        ):
            group, sureness = roster.group_of[i], roster.confidence(i)
            if (
                node.span
                and group.person
                and sureness > present[sentence].get(group.name, (SURE,))[0]
            ):
                present[sentence][group.name] = sureness, node
        self.present, self.together = present, defaultdict(list)
        for sentence, names in present.items():
            for pair in combinations(sorted(names), 2):
                self.together[pair].append(sentence)

    def showing(self, edge: Edge) -> list[Citation]:
        """Those with the most words that fit the relation, and the surest mentions."""
        head, label, tail = edge
        fields = [self.fields[name] for name in _TELLING.get(ROLE_OF.get(label, ""), [])]
        ranked = []
        for sentence in self.together[min(head, tail), max(head, tail)]:
            (p, first), (q, second) = self.present[sentence][head], self.present[sentence][tail]
            passage = Citation((*_place(first), head), label, (*_place(second), tail), 0.0, 0.0)
            apart = abs(first.start - second.start) / NEAR
            ranked.append(
                (min(sum(sentence in own for own in fields), 2) + 4 * p * q - apart, passage)
            )
        return [passage for _, passage in sorted(ranked, reverse=True)[:MOST_SCENES]]
