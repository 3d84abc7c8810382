"""German person nouns: their gender, and the relation that they name."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..labels import TAIL_GENDER
from .spelling import fold

_ENDINGS = ["", "s", "n", "e", "en", "es", "er", "ern", "ens", "ns", "r", "m", "'s", "'n", "'"]
_DIMINUTIVES = ["chen", "lein", "chens", "leins", "le", "li", "l"]
_FEMININES = ["in", "inen"]
_SHORTEST_HEAD = 4  # of a compound: "Urlaub" is no "Bub"
# As the head of a compound these name a kind of person, not a relation: "Forstmann", "Marktfrau".
_LOSE_THEIR_LABEL = {
    "Mann",
    "Frau",
    "Weib",
    "Herr",
    "Kind",
    "Mädchen",
    "Junge",
    "Dame",
    "Schatz",
    "Meister",
}


class Noun(NamedTuple):
    lemma: str  # as the lexicon has it; of a compound, its head
    gender: str | None  # "m", "f", or None if the word doesn't tell
    group: bool  # a collective, such as "Familie". Plurals are not marked
    label: str | None  # the relation to its possessor
    weak: bool  # often names no relation, even with a possessor: "mein Herr"
    compound: bool = False


@lru_cache(maxsize=100_000)
def lookup(word: str) -> Noun | None:
    """The person noun that a word is a form of: "Töchterlein", "Wirthinn", "Jugendfreundes"."""
    forms, folded = _forms(), fold(word).rpartition("-")[2]
    if folded in forms:
        return forms[folded]
    for start in range(3, len(folded) - _SHORTEST_HEAD + 1):
        head = forms.get(folded[start:])
        if head and len(head.lemma) >= _SHORTEST_HEAD:
            label = None if head.lemma in _LOSE_THEIR_LABEL else head.label
            return head._replace(label=label, compound=True)
    return None


@cache
def nouns() -> list[Noun]:
    """The entries of lexicon.txt."""
    entries = []
    for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            key, words = line.split(": ")
            label, gender = key.split()
            known = gender if gender in "mf" else None
            relation = None if label == "-" else label.rstrip("?")
            entries += [
                Noun(word, known, gender == "p", relation, label.endswith("?"))
                for word in words.split()
            ]
    return entries


@cache
def _forms() -> dict[str, Noun]:
    """Every folded form. A listed word goes before the derived form of another."""
    stems = [(fold(noun.lemma), noun) for noun in nouns()]
    forms: dict[str, Noun] = {}
    for ending in _ENDINGS:
        for stem, noun in stems:
            forms.setdefault(stem + ending, noun)
    for stem, noun in stems:
        stem = stem.removesuffix("e")
        for ending in _DIMINUTIVES:
            forms.setdefault(stem + ending, noun)
        if noun.gender != "f" and not noun.group:
            label = None if noun.label in TAIL_GENDER else noun.label
            for ending in _FEMININES:
                forms.setdefault(stem + ending, noun._replace(gender="f", label=label))
    return forms
