"""German sentence boundaries, by rule."""

import re
from typing import cast

import numpy as np
from spacy.attrs import SENT_START
from spacy.lang.de.stop_words import STOP_WORDS
from spacy.tokens import Doc
from thinc.types import Ints2d

from .abbreviations import PREFIXES
from .marks import CLOSE, get_words, is_paragraph_break, quotation_marks

_TERMINAL = re.compile(r"[.!?…]+[-–—]*")
_PREFIXES = frozenset(map(str.lower, PREFIXES))


def split_sentences(doc: Doc) -> Doc:
    """Mark sentence starts, unless the doc has some already.

    A closing quotation mark stays with its sentence, and so does the "fragte sie" after it.
    """
    if len(doc) < 2 or doc.to_array(SENT_START)[1:].any():
        return doc
    words = get_words(doc)
    marks = quotation_marks(doc, words)
    starts = np.full(len(words), -1)
    starts[0] = 1
    stops = {w for w in set(words) if w[-1] in ".!?…" or w[0] in ".!?" or is_paragraph_break(w)}
    for i in (i for i, word in enumerate(words) if word in stops):
        start = i + 1 if words[i].isspace() else _next_start(words, marks, i)
        if start and start < len(words):
            starts[start] = 1
    return doc.from_array([SENT_START], cast(Ints2d, starts.astype(np.uint64)))


def _next_start(words: list[str], marks: dict[int, int], stop: int) -> int | None:
    """Where the next sentence starts, if the token at `stop` ends one."""
    start = None
    for i in range(stop + 1, min(stop + 10, len(words))):
        word = words[i]
        if is_paragraph_break(word) or _TERMINAL.fullmatch(word) and start is None:
            return None  # that token decides
        if marks.get(i) == CLOSE or word in ")]'’":
            start = None
        elif i in marks or word in "([" or word[0].isalnum():
            start = start or i
        elif word in ",;:":
            return None
        if word[0].isalnum():
            return start if _ends_sentence(words, stop, word, i == stop + 1) else None
    return start


def _ends_sentence(words: list[str], stop: int, following: str, adjacent: bool) -> bool:
    if following[0].islower():
        return False
    if words[stop] == "." and stop:
        stem = words[stop - 1]
        abbreviated = stem.isdigit() or (len(stem) == 1 and stem.isalpha())
    else:
        stem = words[stop].rstrip(".")
        abbreviated = stem[-1:].isalnum() and words[stop].count("..") == 0
    if stem.lower() in _PREFIXES:
        return False
    return not abbreviated or not adjacent or following.lower() in STOP_WORDS
