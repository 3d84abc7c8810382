"""A doc's relations as labelled arcs over its sentences, which wrap as text does."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..errors import InputError
from ..relation import ATTR, Relation, get_relations
from ..sentences import Sentences
from .page import fill, write_page

COLUMN = 9  # pixels; the text is set in a fixed-width font and stretched to fit
LABEL_COLUMN = 7.2
LINE = 80 * COLUMN
MARGIN = 14  # an arc that goes on in another line runs this far past the text
TEMPLATES = {".html": "arcs_page.html", ".htm": "arcs_page.html", ".svg": "arcs.svg"}


class Drawing(str):
    """HTML that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return str(self)


class Box(NamedTuple):
    left: float
    right: float
    label: str


class Arc(NamedTuple):
    """The part of a relation's arc that lies in one line, from `start` to `end`."""

    relation: Relation
    start: float
    end: float
    has_head: bool
    has_tail: bool
    label_at: float
    left: float  # with the label
    right: float
    level: int


@dataclass
class Line:
    text: str
    width: float
    boxes: set[Box] = field(default_factory=set)
    arcs: list[Arc] = field(default_factory=list)

    def add_arc(
        self, relation: Relation, start: float, end: float, has_head: bool, has_tail: bool
    ) -> None:
        """On the lowest level where neither the arc nor its label meets another."""
        reach = len(relation.label) * LABEL_COLUMN / 2
        label_at = max(reach - MARGIN, min((start + end) / 2, LINE + MARGIN - reach))
        left, right = min(start, end, label_at - reach), max(start, end, label_at + reach)
        taken = {arc.level for arc in self.arcs if arc.left < right and left < arc.right}
        level = min(set(range(1, len(taken) + 2)) - taken)
        self.arcs.append(
            Arc(relation, start, end, has_head, has_tail, label_at, left, right, level)
        )


def render(doc: Doc | Span, path: str | Path | None = None, *, attr: str = ATTR) -> Drawing:
    """Draw each sentence of a doc or span that has a relation, with an arrow from head to tail.

    The result shows itself in Jupyter. With `path`, it is also saved, as an offline page (.html)
    or a picture (.svg).
    """
    if path is not None and Path(path).suffix.lower() not in TEMPLATES:
        raise InputError(f"{path}: a drawing is saved as .html or .svg. Name such a file.")
    passages = _passages(doc[:], attr)
    lines = [line for passage, relations in passages for line in _lay_out(passage, relations)]
    if path is not None:
        write_page(TEMPLATES[Path(path).suffix.lower()], path, lines=lines, margin=MARGIN)
    return Drawing(fill("arcs.svg", lines=lines, margin=MARGIN))


def _passages(span: Span, attr: str) -> Iterator[tuple[Span, list[Relation]]]:
    """Sentences with their relations. One that crosses sentences joins them."""
    relations = [
        relation
        for relation in get_relations(span.doc, attr)
        if all(span.start <= end.start and end.end <= span.end for end in relation[:2])
    ]
    if not relations:
        return
    sentences = Sentences(span.doc)
    start = end = 0
    group: list[Relation] = []
    for relation in sorted(relations, key=lambda r: min(r.head.start, r.tail.start)):
        sentence = sentences.around(relation.head, relation.tail)
        if sentence.start >= end:
            if group:
                yield span.doc[start:end], group
            start, group = max(sentence.start, span.start), []
        end = min(max(end, sentence.end), span.end)
        group.append(relation)
    yield span.doc[start:end], group


def _lay_out(passage: Span, relations: list[Relation]) -> list[Line]:
    text = re.sub(r"[\s\x00-\x1f\ufffe\uffff]", " ", passage.text)
    x_of = [0, *accumulate(_columns(letter) * COLUMN for letter in text)]
    starts = _line_starts(text, x_of)
    lines = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        words = text[start:end].rstrip()
        width = x_of[start + len(words)] - x_of[start]
        lines.append(Line(unicodedata.normalize("NFC", words), width))

    def mark(mention: Span) -> tuple[int, float]:
        """Box the mention in each line that it touches. Its arcs stand on the first box."""
        start, end = mention.start_char - passage.start_char, mention.end_char - passage.start_char
        feet: list[tuple[int, float]] = []
        for number in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            line, indent = lines[number], x_of[starts[number]]
            box = Box(max(x_of[start] - indent, 0), min(x_of[end] - indent, line.width), "")
            line.boxes.add(box if feet else box._replace(label=mention.label_))
            feet.append((number, (box.left + box.right) / 2))
        return feet[0]

    for relation in sorted(relations, key=lambda r: abs(r.head.start_char - r.tail.start_char)):
        (head_line, head_x), (tail_line, tail_x) = mark(relation.head), mark(relation.tail)
        if head_line == tail_line:
            lines[head_line].add_arc(relation, head_x, tail_x, True, True)
            continue
        before, after = -MARGIN, max(line.width for line in lines) + MARGIN
        leaves, enters = (after, before) if head_line < tail_line else (before, after)
        lines[head_line].add_arc(relation, head_x, leaves, True, False)
        lines[tail_line].add_arc(relation, enters, tail_x, False, True)
    return lines


def _line_starts(text: str, x_of: list[int]) -> list[int]:
    """Lines break after a space or, where they have none, at any letter."""
    starts = [0]
    while (end := bisect_right(x_of, x_of[starts[-1]] + LINE) - 1) < len(text):
        space = text.rfind(" ", starts[-1] + 1, end + 1)
        starts.append(space + 1 if space > 0 else end)
    return starts


def _columns(letter: str) -> int:
    """No room for an accent that stands on the letter before it, and twice as much for 漢."""
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(letter) in "WF" else 1
