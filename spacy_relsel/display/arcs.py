"""A doc's relations as labelled arcs over its sentences."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from ..relation import ATTR, Relation, get_relations
from ..sentences import Sentences
from .page import fill, write_page

CHARACTER_WIDTH = 9  # pixels; the text is set in a fixed-width font and stretched to fit
LABEL_WIDTH = 7.2


class Drawing(str):
    """HTML that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return str(self)


def render(doc: Doc, path: str | Path | None = None, *, attr: str = ATTR) -> Drawing:
    """Draw each sentence that has a relation, with an arrow from head to tail.

    The result shows itself in Jupyter. With `path`, it is also saved as an offline HTML page.
    """
    figures = [_lay_out(passage, relations) for passage, relations in _passages(doc, attr)]
    if path is not None:
        write_page("arcs_page.html", path, figures=figures)
    return Drawing(fill("arcs.html", figures=figures))


def _passages(doc: Doc, attr: str) -> Iterator[tuple[Span, list[Relation]]]:
    """Sentences with their relations. One that crosses sentences joins them."""
    relations = sorted(get_relations(doc, attr), key=lambda r: min(r.head.start, r.tail.start))
    if not relations:
        return
    sentences = Sentences(doc)
    start = end = 0
    group: list[Relation] = []
    for relation in relations:
        sentence = sentences.around(relation.head, relation.tail)
        if sentence.start >= end:
            if group:
                yield doc[start:end], group
            start, group = sentence.start, []
        end = max(end, sentence.end)
        group.append(relation)
    yield doc[start:end], group


def _lay_out(passage: Span, relations: list[Relation]) -> dict[str, Any]:
    """Place each arc on the lowest level where neither it nor its label meets another."""

    def extent(span: Span) -> tuple[int, int]:
        left = (span.start_char - passage.start_char) * CHARACTER_WIDTH
        return left, left + len(span.text) * CHARACTER_WIDTH

    arcs: list[dict[str, Any]] = []
    for relation in sorted(relations, key=lambda r: abs(r.head.start_char - r.tail.start_char)):
        head, tail = sum(extent(relation.head)) / 2, sum(extent(relation.tail)) / 2
        reach = max(abs(head - tail), len(relation.label) * LABEL_WIDTH) / 2
        left, right = (head + tail) / 2 - reach, (head + tail) / 2 + reach
        taken = {arc["level"] for arc in arcs if arc["left"] < right and left < arc["right"]}
        level = min(set(range(1, len(taken) + 2)) - taken)
        place = {"head": head, "tail": tail, "left": left, "right": right, "level": level}
        arcs.append({**place, "label": relation.label, "score": relation.score})
    text = re.sub(r"\s", " ", passage.text).rstrip()
    return {
        "text": text,
        "length": len(text) * CHARACTER_WIDTH,
        "left": min(0, *(arc["left"] for arc in arcs)),
        "right": max(len(text) * CHARACTER_WIDTH, *(arc["right"] for arc in arcs)),
        "levels": max(arc["level"] for arc in arcs),
        "mentions": {extent(span): span.label_ for r in relations for span in r[:2]},
        "arcs": arcs,
    }
