"""Labels kept apart from the text that they describe: offsets, labels and a checksum.

A file is JSON lines: a header with the format version, then one passage a line. A passage
is a stretch of a work's text, and all offsets in it count characters from its own start.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np
import srsly
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span

from ...errors import InputError, check_format
from ...relation import Relation, set_relations

FORMAT = 1
KEY = "characters"  # the span group of the mentions
WORK = "work"  # the key in `doc.user_data` that names the work

Passage = dict[str, Any]


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_standoff(path: Path) -> Iterator[tuple[str, Passage]]:
    """Each passage, with its file and line."""
    header, *passages = srsly.read_jsonl(path)
    check_format(str(path), header.get("format"), FORMAT)
    for line, passage in enumerate(passages, start=2):
        yield f"{path}:{line}", passage


def attach(doc: Doc, passage: Passage, place: str) -> Doc:
    """Put the passage's labels on the doc of its text."""
    if checksum(doc.text) != passage["checksum"]:
        raise InputError(
            f"{place}: the text of {passage[WORK]} differs from the one that was labelled. "
            "Use the release that corpora/README.md names."
        )
    if "mentions" in passage:
        doc.spans[KEY] = [make_span(doc, *mention) for mention in passage["mentions"]]
    spans = {(span.start_char, span.end_char): span for span in doc.spans[KEY]}
    relations = [
        Relation(
            spans.get((a, b)) or make_span(doc, a, b),
            spans.get((c, d)) or make_span(doc, c, d),
            label,
        )
        for a, b, c, d, label in passage["relations"]
    ]
    set_relations(doc, relations)
    doc.user_data[WORK] = passage[WORK]
    return doc


def make_span(doc: Doc, start: int, end: int, label: str = "", entity: str = "") -> Span:
    """The whole tokens around these characters."""
    return cast(Span, doc.char_span(start, end, label=label, kb_id=entity, alignment_mode="expand"))


def single_sentence(doc: Doc) -> Doc:
    """Mark the doc as one sentence, so that nothing splits it."""
    marks: Any = np.full(len(doc), -1)
    marks[0] = 1
    return doc.from_array([SENT_START], marks.astype(np.uint64))
