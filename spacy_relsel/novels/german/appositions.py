"""Nouns whose name the sentence gives: "sein Freund, der Maler Kurt", "Anna ist meine Nichte"."""

from itertools import pairwise

from .mentions import NAME, NOUN, PLURAL, PRON, Mention, word_class
from .text import Text

BRIDGES = ["other", "", ",", "copula", "als", "und"]
_COPULAS = frozenset("ist war bin bist seid sei wäre wurde ward heißt hieß heiße".split())  # noqa: SIM905
_NAMING = (["namens"], ["Namens"], ["mit", "Namen"], ["genannt"])
_FILLERS = frozenset("ja doch nämlich eben auch nun also wirklich aber schon einst damals".split())  # noqa: SIM905
_GENITIVES = ("es", "er")


def pair_twins(text: Text, mentions: list[Mention]) -> None:
    """Extend the phrases, and set each noun's `twin`."""
    heads = [m for m in mentions if m.kind != PRON]
    for first, second in pairwise(heads):
        _attach(text, first, second)
    heads = [m for m in heads if not m.twin and not m.possessive]
    for index, second in enumerate(heads):
        for first in heads[max(index - 2, 0) : index]:
            noun, name = (first, second) if first.kind == NOUN else (second, first)
            free = (noun.kind, name.kind) == (NOUN, NAME) and not noun.twin
            if free and _agree(noun, name) and _equates(text, first, second):
                noun.twin, name.order = name, min(name.order, noun.order - 0.01)
    for first, second in pairwise(m for m in heads if not m.twin):
        if _is_titled(text, first, second):
            first.twin, second.order = second, first.order - 0.01


def _is_titled(text: Text, first: Mention, second: Mention) -> bool:
    """As in "seine Schwester, die Gräfin,", where the title stands for a name."""
    if not (first.noun and first.noun.label and first.kind == second.kind == NOUN):
        return False
    is_title = second.determiner.startswith("d") and not (second.noun and second.noun.label)
    is_closed = text.words[second.right] in (",", ".", ";")
    same_gender = first.gender == second.gender != PLURAL
    return is_title and is_closed and same_gender and bridge(text, first, second) == ","


def _attach(text: Text, first: Mention, second: Mention) -> None:
    """Join two neighbours that form one phrase."""
    gap = text.words[first.end : min(second.start, first.end + 4)]
    noun = first.noun
    if first.possessive and second.kind == NOUN and not second.determiner:
        if all(word_class(word) == "adjective" for word in gap):  # "Karls alte Mutter"
            second.left = first.left
    elif noun and second.kind == NAME and not gap and first.gender != PLURAL:
        genitive = text.words[second.end - 1].endswith("s") and not first.determiner.endswith("es")
        if genitive and first.determiner and noun.label:  # "der Sohn Karls"
            first.right = second.right
        elif not first.determiner or (noun.label and not noun.weak):  # "sein Sohn Karl"
            first.twin, second.left, second.order = second, first.left, first.order - 0.01
    elif first.kind == NOUN and second.left - first.end < 2:
        genitive = second.left == first.end and second.determiner.endswith(_GENITIVES)
        if genitive or gap[:1] == ["von"]:  # "der Sohn des Wirts"
            first.right = second.right


def bridge(text: Text, first: Mention, second: Mention) -> str:
    """Which of `BRIDGES` joins two phrases."""
    if not 0 <= second.left - first.right < 5:
        return "other"
    gap = [word for word in text.words[first.right : second.left] if word not in _FILLERS]
    if gap in ([], [","], ["als"], ["und"]):
        return "".join(gap)
    if [word for word in gap if word != ","] in _NAMING:
        return "copula"
    if gap[:1] == [","] and gap[1:2] in (["der"], ["die"], ["welcher"], ["welche"]):
        verb = text.words[second.right]
        return "copula" if len(gap) == 2 and verb in _COPULAS else "other"
    return "copula" if len(gap) == 1 and gap[0] in _COPULAS else "other"


def _equates(text: Text, first: Mention, second: Mention) -> bool:
    joint, after = bridge(text, first, second), text.words[second.right]
    closed = not after[:1].isalnum()
    if joint == "copula":
        return closed or after in _COPULAS or after == "und"
    if joint == "":
        inverted = text.words[first.left - 1].lower() in _COPULAS
        return after in _COPULAS or (inverted and first.kind == NAME and bool(second.determiner))
    if joint != ",":
        return False
    if first.kind == NAME:  # "Kurt, sein Freund," but not the call "Kurt, der Vater kommt"
        return (closed or after == "und") and second.left < second.start
    called = text.quote_at[first.start] >= 0 and second.left == second.start
    called &= after != "," or text.words[second.start] in ("Herr", "Frau", "Fräulein")
    return closed and first.left < first.start and not called


def _agree(noun: Mention, name: Mention) -> bool:
    return noun.gender != PLURAL and {noun.gender, name.gender} != {"m", "f"}
