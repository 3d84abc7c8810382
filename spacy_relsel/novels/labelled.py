"""The sentences that a user labelled, kept so that they come out as she labelled them.

A sentence is known by a checksum of its words, whatever its punctuation and line breaks are.
"""

from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..relation import Relation, get_mentions, get_relations, set_relations
from ..sentences import sentence_starts
from .data.standoff import KEY, checksum
from .german.marks import get_words
from .german.spelling import normalize

# By checksum: the number of words, and each relation's head, tail and label. An end is its
# first word, its last word and its kind.
Labelled = dict[str, dict[str, Any]]


class _Words:
    """A doc without its punctuation and whitespace."""

    def __init__(self, doc: Doc) -> None:
        tokens = get_words(doc)
        is_word = {token: any(map(str.isalnum, token)) for token in set(tokens)}
        self.tokens = np.flatnonzero([is_word[token] for token in tokens])
        self.words = [normalize(tokens[i]) for i in self.tokens.tolist()]

    def key(self, start: int, length: int) -> str:
        return checksum(" ".join(self.words[start : start + length]))

    def end(self, span: Span) -> list:
        first, after = self.tokens.searchsorted([span.start, span.end]).tolist()
        return [first, max(after - 1, first), span.label_]


def remember(doc: Doc) -> Labelled:
    words = _Words(doc)
    relations = [[words.end(r.head), words.end(r.tail), r.label] for r in get_relations(doc)]
    length = len(words.words)
    return {words.key(0, length): {"words": length, "relations": relations}} if length else {}


def recall(doc: Doc, labelled: Labelled, attr: str) -> None:
    """Put her relations in the place of the model's, and add any mention that they need."""
    words = _Words(doc)
    starts = words.tokens.searchsorted(np.flatnonzero(sentence_starts(doc))).tolist()
    bounds = {*starts, len(words.words)}
    lengths = {sentence["words"] for sentence in labelled.values()}
    mentions = {(span.start, span.end): span for span in get_mentions(doc, KEY)}
    known, covered, hers = len(mentions), np.zeros(len(doc), bool), []

    def mention(start: int, first: int, last: int, kind: str) -> Span:
        place = int(words.tokens[start + first]), int(words.tokens[start + last]) + 1
        return mentions.setdefault(place, Span(doc, *place, kind))

    for start in sorted(set(starts)):
        for length in (length for length in lengths if start + length in bounds):
            if sentence := labelled.get(words.key(start, length)):
                covered[words.tokens[start : start + length]] = True
                for head, tail, label in sentence["relations"]:
                    hers.append(Relation(mention(start, *head), mention(start, *tail), label))
    if covered.any():
        others = [r for r in get_relations(doc, attr) if not covered[r.head.start]]
        set_relations(doc, sorted(others + hers, key=lambda r: r.head.start), attr)
    if len(mentions) > known:
        doc.spans[KEY] = [mentions[place] for place in sorted(mentions)]
