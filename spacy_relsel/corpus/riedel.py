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
    places = locate(joined, unescape(head), unescape(tail))
    h, t = (check_place(nlp, text, *place) for place in places)
    neighbours = "".join(text[start - 1 : start] + text[end : end + 1] for start, end in places)
    pair = mention(*h, ENTITY, head_id), mention(*t, ENTITY, tail_id)
    return [Row(text, *pair, label, str(entry.line), tokenised=not neighbours.strip())]
