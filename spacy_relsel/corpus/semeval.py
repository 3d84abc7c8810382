"""SemEval-2010 Task 8: a numbered sentence with <e1> and <e2>, then its label and a comment.

`Cause-Effect(e2,e1)` becomes `Cause-Effect` from e2 to e1, and NA the other way round. A prediction
in the wrong direction is then both a miss and a false alarm, as for the task's official scorer.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from ..errors import InputError
from ..files import compose, read_lines
from ..relation import NA
from .entries import Entry, clean_label
from .offsets import ENTITY, check_place
from .rows import Row

_SENTENCE = re.compile(r"\s*(\d+)\s+(.*\S)\s*")
_TAG = re.compile(r"</?e[12]>")
_LABEL = re.compile(r"(.*?)\s*(?:\(\s*e([12])\s*,\s*e(?!\2)[12]\s*\))?")


def looks_like(line: str) -> bool:
    return bool(_SENTENCE.fullmatch(line) and _TAG.search(line))


def entries(path: Path) -> Iterator[Entry]:
    """Each sentence's line with those that follow it."""
    block: list[str] = []
    first = 1
    for number, line in enumerate(read_lines(path), 1):
        if _SENTENCE.fullmatch(line):
            if "".join(block).strip():
                yield Entry(first, block, len(block))
            block, first = [], number
        block.append(line)
    yield Entry(first, block, len(block))


def parse(entry: Entry, nlp: Language) -> list[Row]:
    first, *rest = (compose(line.strip()) for line in entry.value if line.strip())
    rest = [line for line in rest if not line.startswith("Comment")]
    sentence = _SENTENCE.fullmatch(first)
    labelled = _LABEL.fullmatch(rest[0]) if len(rest) == 1 else None
    if sentence is None or labelled is None:
        raise InputError("expected a numbered sentence, with its relation on the next line.")
    row_id, marked = sentence.groups()
    if marked[0] == marked[-1] == '"':
        marked = marked[1:-1]
    if sorted(_TAG.findall(marked)) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise InputError("the sentence must mark <e1>...</e1> and <e2>...</e2>, once each.")

    text, offsets = "", {}
    pieces = _TAG.split(marked)
    for tag, before, after in zip(_TAG.findall(marked), pieces, pieces[1:], strict=False):
        text += before
        offsets[tag] = len(text)
        if text[-1:].isalnum() and after[:1].isalnum():  # The task's files have "doves<e2>moles".
            text += " "
    text += pieces[-1]
    e1, e2 = (
        (*check_place(nlp, text, offsets[f"<{e}>"], offsets[f"</{e}>"]), ENTITY, "")
        for e in ("e1", "e2")
    )
    label, direction = labelled.groups()
    head, tail = (e2, e1) if direction == "2" else (e1, e2)
    rows = [Row(text, head, tail, label, row_id)]
    if direction or clean_label(label) == NA:
        rows.append(Row(text, tail, head, NA, f"{row_id}:reverse"))
    return rows
