"""The text format of Riedel's NYT corpus, as Lin's and Feng's code read it."""

import re

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from .entries import Entry
from .offsets import ENTITY, check_place, locate
from .rows import Row, mention
from .tokens import unescape

END = "###END###"
_JOINT = re.compile(r"(?<=\S)_(?=\S)")


def looks_like(line: str) -> bool:
    """Whether the line has the end mark or, failing that, six fields between tabs."""
    return line.rstrip().endswith(END) or (line.count("\t") == 5 and not line.startswith("\t"))


def parse(entry: Entry, nlp: Language) -> list[Row]:
    line = compose(entry.value).partition(END)[0].strip()
    fields = [field.strip() for field in line.split("\t" if line.count("\t") >= 5 else None, 5)]
    if len(fields) < 6:
        raise InputError("expected two ids, two names, the relation and the sentence.")
    head_id, tail_id, head, tail, label, sentence = fields
    joined = " ".join(unescape(sentence).split())
    text = _JOINT.sub(" ", joined)
    h, t = locate(joined, unescape(head), unescape(tail))
    return [
        Row(
            text,
            mention(*check_place(nlp, text, *h), ENTITY, head_id),
            mention(*check_place(nlp, text, *t), ENTITY, tail_id),
            label,
            str(entry.line),
            tokenised=all(text[s - 1 : s] in " " and text[e : e + 1] in " " for s, e in (h, t)),
        )
    ]
