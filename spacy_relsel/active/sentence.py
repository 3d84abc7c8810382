"""The unit of labelling: a sentence with its mentions, as plain data."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..corpus.doccano import to_record
from ..corpus.offsets import ENTITY
from ..relation import NA, Relation, get_mentions, get_rows, set_mentions, set_relations
from ..sentences import sentence_starts

MAX_MENTIONS = 100  # a "sentence" with more is a list or a table, with too many pairs to label

Marks = dict[str, Any]  # a text with entities and relations, as doccano exports it


class Sentence(NamedTuple):
    id: str  # from the text alone, so that the same sentence is never labelled twice
    words: list[str]
    spaces: list[bool]
    mentions: list[tuple[int, int, str]]  # first token, end token, type
    rows: list[tuple[int, int, str, str]]  # head and tail among the mentions, label, row id
    heads: list[int] | None = None  # of a dependency parse, if there is one
    deps: list[str] | None = None

    @property
    def text(self) -> str:
        return "".join(word + " " * gap for word, gap in zip(self.words, self.spaces, strict=True))

    def to_doc(self, vocab: Vocab, *, complete: bool = True) -> Doc:
        doc = self._tokens(vocab)
        spans = [Span(doc, *mention) for mention in self.mentions]
        set_mentions(doc, spans)
        relations = [Relation(spans[h], spans[t], label, 1, row) for h, t, label, row in self.rows]
        set_relations(doc, relations, complete=complete)
        return doc

    def to_marks(self, vocab: Vocab) -> Marks:
        return to_record(self.to_doc(vocab))

    def with_marks(self, marks: Marks, nlp: Language) -> Doc:
        """The sentence as a person left it. A span dragged over part of a word takes all of it."""
        text = marks["text"]
        doc = self._tokens(nlp.vocab) if text == self.text else nlp.make_doc(text)
        spans = {e["id"]: span for e in marks["entities"] if (span := _span_of(e, doc, text))}
        distinct = {(span.start, span.end): span for span in spans.values()}
        set_mentions(doc, list(distinct.values()))
        places = {key: (span.start, span.end) for key, span in spans.items()}
        arcs = dict.fromkeys(
            (places.get(arc["from_id"]), places.get(arc["to_id"]), arc["type"])
            for arc in marks["relations"]
        )
        relations = [
            Relation(distinct[head], distinct[tail], label)
            for head, tail, label in arcs
            if head and tail and head != tail
        ]
        set_relations(doc, relations)
        return doc

    def _tokens(self, vocab: Vocab) -> Doc:
        starts: list | None = None if self.heads else [1] + [-1] * (len(self.words) - 1)
        return Doc(
            vocab, self.words, self.spaces, sent_starts=starts, heads=self.heads, deps=self.deps
        )


def split(doc: Doc, spans_key: str | None, *, with_rows: bool = False) -> Iterator[Sentence]:
    """The doc's sentences that mention two different entities, or that have a relation."""
    rows = get_rows(doc) if with_rows else []
    places = {(span.start, span.end): span for row in rows for span in (row.head, row.tail)}
    places |= {(span.start, span.end): span for span in get_mentions(doc, spans_key)}
    if len(places) < 2:
        return
    mentions = [places[place] for place in sorted(places)]
    rows.sort(key=lambda row: row.head.start)
    mention_starts = [span.start for span in mentions]
    row_starts = [row.head.start for row in rows]
    for start, end in _bounds(doc, mentions, rows):
        inside = mentions[bisect_left(mention_starts, start) : bisect_left(mention_starts, end)]
        own = rows[bisect_left(row_starts, start) : bisect_left(row_starts, end)]
        own = [row for row in own if start <= row.tail.start < end]
        entities = {span.kb_id_ or span.id_ or i for i, span in enumerate(inside)}
        has_pairs = len(entities) > 1 and len(inside) <= MAX_MENTIONS
        if has_pairs or any(row.label != NA for row in own):
            yield cut(doc, start, end, inside, own)


def cut(
    doc: Doc, start: int, end: int, mentions: Sequence[Span], rows: Sequence[Relation]
) -> Sentence:
    """Tokens `start` to `end`, without the white space at the edges that doccano would strip."""
    while start < mentions[0].start and doc[start].is_space:
        start += 1
    last = max(span.end for span in mentions)
    while end > last and doc[end - 1].is_space:
        end -= 1
    tokens = list(doc[start:end])
    index = {(span.start, span.end): i for i, span in enumerate(mentions)}
    sentence = Sentence(
        "",
        [token.text.replace("\0", "\ufffd") for token in tokens],  # doccano refuses NUL
        [*(bool(token.whitespace_) for token in tokens[:-1]), False],
        [(span.start - start, span.end - start, span.label_ or ENTITY) for span in mentions],
        [
            (index[head.start, head.end], index[tail.start, tail.end], label, row_id)
            for head, tail, label, _, row_id in rows
        ],
    )
    if tokens[0].dep:
        heads = [t.head.i - start if start <= t.head.i < end else t.i - start for t in tokens]
        sentence = sentence._replace(heads=heads, deps=[token.dep_ for token in tokens])
    return sentence._replace(id=name_of(sentence.text))


def name_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _bounds(doc: Doc, mentions: Sequence[Span], rows: Sequence[Relation]) -> list[tuple[int, int]]:
    """Each sentence's first and end token. What a relation links is labelled in one piece."""
    is_start = sentence_starts(doc, mentions)
    for head, tail, label, *_ in rows:
        if label != NA:
            is_start[min(head.start, tail.start) + 1 : max(head.end, tail.end)] = False
    return list(pairwise([*np.flatnonzero(is_start).tolist(), len(doc)]))


def _span_of(entity: dict[str, Any], doc: Doc, text: str) -> Span | None:
    """None for one of white space alone. doccano's offsets count UTF-16 units."""
    units, offsets = text.encode("utf-16-le"), (entity["start_offset"], entity["end_offset"])
    start, end = (len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in offsets)
    if not (name := text[start:end].strip()):
        return None
    start = text.index(name, start)
    return doc.char_span(start, start + len(name), entity["label"], alignment_mode="expand")
