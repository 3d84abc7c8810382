"""A sentence as the German rules see it: plain words, its mentions, and rough clauses."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .lexicon import Noun, lookup
from .words import POSSESSIVE, is_pronoun

_HONORIFICS = {"Herr", "Frau", "Fräulein"}
_BREAKS = frozenset([*',;:.!?"()–', "..."])
_MOODS = {
    "denied": re.compile(r"nicht|nie(mals)?|nimmer(mehr)?|kein(e[mnrs]?)?|ohne|weder|keineswegs"),
    "supposed": re.compile(
        r"wenn|ob|falls|vielleicht|(hätt|wär|würd|könnt|möcht|müsst|dürft)(e[nt]?|est|')?"
    ),
    "intended": re.compile(
        r"will(st)?|(woll|soll|muss|müss|kann|konn|könn|dürf|durf)(en|s?t|te[nt]?|test)?|darf|"
        r"wirst|werde|wird|werden"
    ),
}


class Argument(NamedTuple):
    number: int  # among the doc's mentions
    start: int
    end: int
    word: str  # its last word, in lower case
    kind: str  # "possessive", "pronoun", "noun" or "name", by its words alone
    noun: Noun | None


@lru_cache(maxsize=50_000)
def classify(words: tuple[str, ...]) -> tuple[str, Noun | None]:
    """A mention's kind and its person noun: "Vater" of "Herr Vater", none of "Frau Briest"."""
    if len(words) == 1 and is_pronoun(words[0]):
        return "possessive" if POSSESSIVE.fullmatch(words[0].lower()) else "pronoun", None
    nouns = [noun for noun in map(lookup, words) if noun]
    if len(words) > 1:
        nouns = [noun for noun in nouns if noun.lemma not in _HONORIFICS]
    if not nouns:
        return "name", None
    return "noun", next((noun for noun in nouns if noun.label), nouns[0])


def is_genitive_name(mention: Argument) -> bool:
    return mention.kind == "name" and mention.word.endswith(("s", "'"))


class Sentence:
    """Places count the sentence's words. Beyond either end, `word` is empty."""

    def __init__(self, words: Sequence[str], mentions: Sequence[Argument]) -> None:
        self.words = words
        self.mentions = mentions
        self.starting = {mention.start: mention for mention in mentions}
        self.ending = {mention.end - 1: mention for mention in mentions}

    def word(self, i: int) -> str:
        return self.words[i] if 0 <= i < len(self.words) else ""

    def clause(self, i: int) -> range:
        """The words around place `i`, up to a punctuation mark or an "und er"."""
        start, end = i, i + 1
        while start > max(i - 30, 0) and not self._breaks(start - 1):
            start -= 1
        while end < min(i + 30, len(self.words)) and not self._breaks(end):
            end += 1
        return range(start, end)

    def _breaks(self, i: int) -> bool:
        word = self.words[i]
        return word in _BREAKS or word == "und" and self.word(i + 1) in ("ich", "du", "er", "wir")

    def within(self, places: range) -> list[Argument]:
        return [self.starting[i] for i in places if i in self.starting]

    def name_after(self, mention: Argument) -> Argument | None:
        """The "Lotte" of "die Tochter Lotte", where that is a mention of its own."""
        other = self.starting.get(mention.end)
        if other is None or other.kind != "name" or is_genitive_name(other):
            return None
        return other if mention.kind in ("noun", "name") else None

    def moods(self, clause: range) -> list[str]:
        """Why the clause may not state a fact: it is denied, supposed, intended or asked."""
        words = [self.words[i].lower() for i in clause]
        moods = [mood for mood, cue in _MOODS.items() if any(map(cue.fullmatch, words))]
        return [*moods, "asked"] if self.word(clause.stop) == "?" else moods


class Match(NamedTuple):
    """What a rule found. `doubts` are the exceptions that speak against it."""

    head: Argument
    tail: Argument
    pattern: str
    cue: str  # the lemma of the noun or verb
    label: str | None
    doubts: Sequence[str]
