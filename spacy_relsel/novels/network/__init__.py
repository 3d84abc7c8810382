"""The relations between a book's characters.

`clues`, `company` and `features` gather the evidence on each pair, `deciding` weighs it on a `grid`
of roles, `family` infers the rest, and `ties` keeps the result on the `Doc`. This module reads it.
"""

from typing import NamedTuple

import networkx as nx
from spacy.tokens import Doc, Span

from ...relation import ATTR, Relation, get_relations
from ...sentences import Sentences
from ..characters.character import Character, get_characters, get_rows
from ..data.standoff import make_span
from ..labels import main_type

LIKELY = 0.5  # the probability from which the network has an edge


class Statement(NamedTuple):
    """A relation in the text, with the characters at its ends, where they are known."""

    relation: Relation
    head: Character | None
    tail: Character | None
    confidence: float  # that the relation and both of its ends are right
    sentence: Span


class Claim(NamedTuple):
    """A relation that a plot summary states, between characters under their names in the book."""

    head: str
    label: str
    tail: str
    sentence: str  # the summary's
    borne_out: bool  # by the book alone


def get_statements(doc: Doc, attr: str = ATTR) -> list[Statement]:
    """Every relation of the doc, in text order."""
    ends = {
        (span.start, span.end): (character, confidence)
        for character in get_characters(doc)
        for span, confidence in zip(character.mentions, character.confidences, strict=True)
    }
    relations = sorted(get_relations(doc, attr), key=lambda r: (r.head.start, r.tail.start))
    if not relations:
        return []
    sentences = Sentences(doc)
    statements = []
    for relation in relations:
        (head, p), (tail, q) = (ends.get((s.start, s.end), (None, 0)) for s in relation[:2])
        sentence = sentences.around(relation.head, relation.tail)
        statements.append(Statement(relation, head, tail, relation.score * p * q, sentence))
    return statements


def build_network(doc: Doc, attr: str = ATTR, threshold: float = LIKELY) -> nx.MultiDiGraph:
    """The doc's character network. An edge from A to B labelled hasMother says B is A's mother.

    Nodes are names, with `kind`, `gender` and `mentions`. Edges have `label`, `main_type`,
    `confidence`, `evidence` (`Statement`s) with their `count` and `weight`, `inferred` with
    its `reasons`, and `in_summary`. `graph.graph["summary"]` has a summary's `Claim`s.
    """
    characters, sentences = {c.name: c for c in get_characters(doc)}, Sentences(doc)

    def statement(head: list, label: str, tail: list, score: float, confidence: float) -> Statement:
        spans = make_span(doc, *head[:2]), make_span(doc, *tail[:2])
        ends = characters[head[2]], characters[tail[2]]
        return Statement(
            Relation(*spans, label, score), *ends, confidence, sentences.around(*spans)
        )

    graph = nx.MultiDiGraph(summary=[Claim(*row) for row in get_rows(doc, "claims")])
    for (head, label, tail), confidence, reasons, in_summary, passages in get_rows(
        doc, f"network of {attr}"
    ):
        if confidence < threshold:
            continue
        for c in characters[head], characters[tail]:
            graph.add_node(c.name, kind=c.kind, gender=c.gender, mentions=len(c.mentions))
        evidence = [statement(*passage) for passage in passages]
        graph.add_edge(
            head,
            tail,
            label=label,
            main_type=main_type(label),
            confidence=confidence,
            evidence=evidence,
            count=len(evidence),
            weight=round(confidence + sum(each.confidence for each in evidence), 2),
            inferred=bool(reasons),
            reasons=tuple(map(tuple, reasons)),
            in_summary=in_summary,
        )
    return graph
