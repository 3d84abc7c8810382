"""From characters to tokens: a `Doc` whose tokens fit the given mentions."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from spacy.attrs import IDX, ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import InputError
from ..files import compose
from ..relation import Mention, set_mentions
from ..sentences import sentence_starts

ENTITY = "ENTITY"  # the type of an entity that is given none
_TRIED = 200  # places of a name in one sentence
_LONGEST_WORD = 40  # characters that are looked at on either side of an offset
# Scripts that put no space between words, or before a word's particles: Thai and Lao, Myanmar,
# Khmer, kana, Han and Hangul.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
UNSPACED += "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_UNSPACED = re.compile(f"[{UNSPACED}]")

Place = tuple[int, int]


def place_of(mention: Mention) -> Place:
    return mention[:2]


def make_doc(
    vocab: Vocab, tokens: np.ndarray, mentions: Collection[Mention], sentence: bool
) -> Doc:
    """A Doc from `token_array`, with a token split where a mention's edge falls within it.

    It is allocated tightly, where a tokenizer's Doc has up to twice the room that it needs.
    Of mentions with the same place, the first counts. If `sentence`, the Doc is marked as one.
    """
    words, spaces = tokens.T.tolist()
    doc = Doc(vocab, words, spaces)
    distinct = {place_of(mention): mention for mention in reversed(list(mentions))}.values()
    spans: list[Any] = [doc.char_span(*mention) for mention in distinct]
    if any(span is None for span in spans):
        doc = _split(doc, {edge for mention in distinct for edge in place_of(mention)})
        spans = [doc.char_span(*mention) for mention in distinct]
    if sentence:
        mark_sentences(doc, [0])
    set_mentions(doc, spans)
    return doc


def mark_sentences(doc: Doc, characters: Sequence[int]) -> None:
    """Let sentences start at these characters, and nowhere else."""
    if len(doc):
        starts: Any = np.full(len(doc), -1)
        starts[0] = 1
        if len(characters) > 1:
            starts[np.isin(doc.to_array(IDX), characters)] = 1
        doc.from_array(SENT_START, starts.astype(np.uint64))


def token_array(doc: Doc) -> np.ndarray:
    """A row for each token: its text's hash, and whether a space follows."""
    return doc.to_array([ORTH, SPACY])


def sentence_edges(doc: Doc) -> list[int]:
    """The character at which each sentence starts."""
    return doc.to_array(IDX)[sentence_starts(doc)].tolist()


def trimmed(text: str, start: int, end: int) -> Place:
    """Character offsets without the white space at their edges."""
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"the offsets {start}-{end} mark nothing in a text of {len(text)} characters. "
            "They count from 0, and the end is exclusive."
        )
    name = text[start:end]
    if name.isspace():
        raise InputError(f"the offsets {start}-{end} mark only white space.")
    return end - len(name.lstrip()), start + len(name.rstrip())


def check_place(nlp: Language, text: str, start: int, end: int) -> Place:
    """`trimmed` offsets, which must not cut a word."""
    start, end = trimmed(text, start, end)
    if word := word_cut_at(nlp, text, start) or word_cut_at(nlp, text, end):
        raise InputError(
            f'the offsets {start}-{end} ("{text[start:end]:.40}") fall inside the word "{word}". '
            "Mark whole words."
        )
    return start, end


def word_cut_at(nlp: Language, text: str, edge: int) -> str:
    """The word that an offset lies within, or "" if it lies between words."""
    around = text[edge - 1 : edge + 1] if 0 < edge < len(text) else ""
    if not around.isalnum() or _UNSPACED.search(around):
        return ""
    before = text[max(edge - _LONGEST_WORD, 0) : edge].split()[-1]
    word = before + text[edge : edge + _LONGEST_WORD].split()[0]
    return word if all(token.idx != len(before) for token in nlp.tokenizer(word)) else ""


def composed_offset(text: str, offset: int) -> int:
    """Where an offset lies once the text is composed."""
    return len(compose(text[:offset])) if 0 <= offset <= len(text) else offset


def locate(text: str, head: str, tail: str) -> tuple[Place, Place]:
    """Where two names stand in a sentence: of several places, those closest to each other."""
    return closest(product(find_name(text, head), find_name(text, tail)))


def closest(pairs: Iterable[tuple[Place, Place]]) -> tuple[Place, Place]:
    def distance(pair: tuple[Place, Place]) -> tuple[bool, bool, int]:
        """Places that overlap come last, and after those one place for both names."""
        head, tail = pair
        starts, ends = zip(head, tail, strict=True)
        gap = max(starts) - min(ends)
        return head == tail, gap < 0, gap

    return min(pairs, key=distance)


def find_name(text: str, name: str) -> list[Place]:
    """A name's places as whole words: as it is written or else in any case and spacing."""
    if not name:
        raise InputError("the head or the tail is empty.")
    exact = list(_find_all(text, name))
    if whole := [place for place in exact if _is_whole(text, *place)]:
        return whole[:_TRIED]
    pattern = r"[\s_]+".join(map(re.escape, re.split(r"[\s_]+", name)))
    loose = (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
    if places := [place for place in loose if _is_whole(text, *place)] or exact:
        return places[:_TRIED]
    raise InputError(f'"{name:.60}" is not in the sentence. Write it as it stands there.')


def _find_all(text: str, name: str) -> Iterable[Place]:
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        yield start, start + len(name)


def _is_whole(text: str, start: int, end: int) -> bool:
    return not re.search(r"\w", text[max(start - 1, 0) : start] + text[end : end + 1])


def _split(doc: Doc, edges: set[int]) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    for token in doc:
        cuts = [0, *(i for i in range(1, len(token)) if token.idx + i in edges), len(token)]
        words += (token.text[start:end] for start, end in pairwise(cuts))
        spaces += [False] * (len(cuts) - 2) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words, spaces)
