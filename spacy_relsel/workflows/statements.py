"""A doc's relations as plain data: each with its sentence, and its arguments' full names."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..entities.references import full_names, identity
from ..relation import get_relations
from ..sentences import Sentences


class Argument(NamedTuple):
    words: str
    full_name: str  # "Carl Oglesby" for "he"
    type: str
    start: int  # in the sentence
    end: int


class Statement(NamedTuple):
    id: str  # of the text, or of a corpus's row
    head: Argument
    label: str
    tail: Argument
    score: float
    sentence: str
    offset: int  # of the sentence in the text


def get_statements(doc: Doc) -> Iterator[Statement]:
    relations = get_relations(doc)
    if not relations:
        return
    sentences, names = Sentences(doc), full_names(doc)

    def argument(span: Span, offset: int) -> Argument:
        full_name = names.get(identity(span), span.text)
        start, end = span.start_char - offset, span.end_char - offset
        return Argument(span.text, full_name, span.label_, start, end)

    for head, tail, label, score, row_id in relations:
        sentence = sentences.around(head, tail)
        offset = sentence.start_char
        ends = argument(head, offset), argument(tail, offset)
        yield Statement(row_id, ends[0], label, ends[1], round(score, 4), sentence.text, offset)
