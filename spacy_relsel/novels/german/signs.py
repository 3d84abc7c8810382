"""Words that hint at what someone is, or at what two people are to each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..labels import TAIL_GENDER, main_type, role_of
from .given_names import given_gender, pet_keys
from .lexicon import lookup
from .mentions import NAME, NOUN, PRON, Mention, Name
from .names import POLITE, UNMARRIED
from .speech import Turn
from .spelling import fold, normalize
from .text import Text


def _listed(sort: str) -> dict[str, list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    rows = (line.removeprefix(f"{sort} ").split(": ") for line in lines if line.startswith(sort))
    return {name: words.split() for name, words in rows}


STANDINGS = {name: frozenset(words) for name, words in _listed("standing").items()}
# Many people go by each of these in turn, so that they are resolved one by one.
VAGUE = STANDINGS["anyone"] | STANDINGS["child"] | {"Alte", "Mädchen", "Jüngling", "Bursche"}
FIELDS = {name: "|".join(starts) for name, starts in _listed("field").items()}
MANNERS = [
    "speaks to",
    "says du",
    "says Sie",
    "says wir",
    "calls by given name",
    "calls by surname",
    "calls by title",
    "defers to",
    "is fond of",
]
_FIELDS = re.compile("|".join(f"(?P<{name}>{starts})" for name, starts in FIELDS.items()))
_DEFERENCE = re.compile("gnäd|gnaden|exzellenz|excellenz|durchlaucht|majestät|hoheit|befehl$")
_AFFECTION = re.compile("lieb|süss|teuer|teur|herz|einzig|geliebt|engel|schatz")
_DIMINUTIVE = re.compile("(?<=...)e?(chen|lein|le|rl|l|us|[aeiny])$")
_SHORTEST_STEM = 3
_THING = re.compile("(ung|heit|keit|schaft|nis|tum|ion|ie|ten|gen|eln|ern|burg|dorf|tal|feld)$")


def form_marks(text: Text, nodes: Sequence[Mention]) -> dict[str, np.ndarray]:
    """For each node with a spelling, how it is written and used. Other nodes have zeros."""
    in_text = Counter(text.words)
    as_mention = Counter(word for m in nodes if m.span for word in text.words[m.start : m.end])
    rows = {
        i: _marks(text, m, as_mention, in_text) for i, m in enumerate(nodes) if m.spelling or m.twin
    }
    rivals = _rivals(nodes)
    names = list(_marks(text, nodes[0], as_mention, in_text))
    table = np.zeros((len(nodes), len(names)), np.float32)
    for i, row in rows.items():
        table[i] = list(row.values())
    return dict(zip(names, table.T, strict=True)) | rivals


def _rivals(nodes: Sequence[Mention]) -> dict[str, np.ndarray]:
    """How many different people a node's surname, given name or title may stand for."""
    bearers: dict[tuple, Counter] = defaultdict(Counter)
    for m in nodes:
        given, surname, _, member = m.name
        if given and surname:
            bearers["surname", surname, given_gender(given) == "f"][given] += 1
            bearers["given name", given][surname] += 1
        if member in ("jung", "alt"):
            bearers["age", surname][member] += 1
        for title in m.titles:
            bearers["title", title][surname or given] += 1
    spread = {key: np.log1p(own.total() / max(own.values())) for key, own in bearers.items()}
    keys = {
        "surname": lambda m: (m.name.surname, m.gender == "f"),
        "given name": lambda m: (m.name.given,),
        "age": lambda m: (m.name.surname,),
        "title": lambda m: (m.word,),
    }
    return {
        f"bearers of the {part}": np.array(
            [spread.get((part, *key(m)), 0) if m.spelling else 0 for m in nodes]
        )
        for part, key in keys.items()
    }


def _marks(text: Text, m: Mention, as_mention: Counter, in_text: Counter) -> dict[str, float]:
    last, before = text.words[m.end - 1], text.words[m.left - 1]
    label, nouns = m.noun and m.noun.label, m.titles or (m.word,)
    return {
        "name": m.kind == NAME,
        "noun": m.kind == NOUN,
        "vague": m.kind == NOUN and m.word in VAGUE,
        "narrator": m.kind == PRON,
        "given name": bool(m.name.given),
        "surname": bool(m.name.surname),
        "listed name": bool(given_gender(m.name.given)),
        "title": bool(m.titles),
        "junior": m.name.member == "jung",
        "senior": m.name.member == "alt",
        "kin": bool(
            label and main_type(label) == "hasFamilyRelation" and m.noun and not m.noun.weak
        ),
        "relation": bool(label),
        "in the lexicon": bool(lookup(last)),
        "article": bool(m.determiner),
        "neuter": m.determiner == "das",
        "indefinite": m.determiner.startswith(("ein", "kein")),
        "adjective": m.start - m.left > 1,
        "genitive": m.possessive,
        "subject": m.subject,
        "in speech": m.turn >= 0,
        "inquit": m.cue == "inquit",
        "vocative": m.cue == "vocative",
        "pronoun follows": bool(m.hint),
        "place": before in ("in", "nach", "aus", "im", "ins") or m.determiner in ("im", "am"),
        "sentence start": text.is_initial(m.start),
        "ends like a thing": bool(_THING.search(last)),
        "letters": len(last) / 10,
        "words": (m.end - m.start) / 3,
        "tagged": as_mention[last] / max(in_text[last], 1),
        "also in lower case": in_text[last.lower()] > 0,
        **{name: not words.isdisjoint(nouns) for name, words in STANDINGS.items()},
    }


def form_parts(nodes: Sequence[Mention]) -> dict[str, list[Sequence[str]]]:
    """For each node, what two forms of one person may have in common."""
    rows = [_parts(m.name, m.titles or (m.word,) * (m.kind == NOUN)) for m in nodes]
    return {part: [row[part] for row in rows] for part in _parts(Name(), ())}


@lru_cache(maxsize=10_000)
def _parts(name: Name, nouns: tuple[str, ...]) -> dict[str, Sequence[str]]:
    words = [word for word in (name.given, name.surname) if word]
    spelt = [fold(word) for word in words or nouns]
    return {
        "given name": [name.given],
        "surname": [name.surname],
        "word": words,
        "pet name": [key for word in words for key in pet_keys(word)],
        "plain name": [_DIMINUTIVE.sub("", word) for word in spelt],
        "start": [word[:3] for word in spelt],
        "end": [word[-5:] for word in spelt],
        "letters": [f"^{word}"[i : i + 3] for word in spelt for i in range(len(word) - 1)],
        "member": [name.member],
        "title": nouns,
        "role": [noun.label or "" for noun in map(lookup, nouns) if noun],
        "standing": [standing for standing, own in STANDINGS.items() if own.intersection(nouns)],
    }


def name_stems(node: Mention) -> list[str]:
    """The words of a name without any endings of pet names: "dit" of "Dithel"."""
    return [pet_keys(word)[0] for word in (node.name.given, node.name.surname) if word]


def name_pieces(node: Mention) -> list[str]:
    """The stems that a pet name or a compound shares with it: "dit" and "jud" of "Judith"."""
    return [piece for word in (node.name.given, node.name.surname) for piece in _pieces(word)]


@lru_cache(maxsize=10_000)
def _pieces(word: str) -> list[str]:
    word = fold(word)
    starts = range(len(word) - _SHORTEST_STEM + 1)
    endings = {pet_keys(word[start:])[0] for start in starts}
    return sorted(endings | {word[: start + _SHORTEST_STEM] for start in starts})


def field_places(text: Text) -> dict[str, np.ndarray]:
    """Where the words of each field stand."""
    matches = [_FIELDS.match(normalize(word).lower()) for word in dict.fromkeys(text.words)]
    of_type = np.array([match.lastgroup if match else "" for match in matches])
    return {name: np.flatnonzero((of_type == name)[text.types]) for name in FIELDS}


def manners(text: Text, turn: Turn) -> dict[str, bool]:
    """How the speaker of a turn treats the addressee."""
    words = [m.word for m in turn.inside if m.person == "you"]
    calls = turn.vocatives
    around = [normalize(w).lower() for m in calls for w in text.words[max(m.start - 2, 0) : m.end]]
    return {
        "speaks to": True,
        "says du": any(word.lower().startswith("d") for word in words),
        "says Sie": any(not word.lower().startswith("d") for word in words),
        "says wir": any(m.person == "we" for m in turn.inside),
        "calls by given name": any(m.name.given and not m.titles for m in calls),
        "calls by surname": any(m.name.surname and not m.titles for m in calls),
        "calls by title": any(word in ("herr", "frau", "fräulein", "madame") for word in around),
        "defers to": any(map(_DEFERENCE.match, around)),
        "is fond of": any(map(_AFFECTION.match, around)),
    }


def implied_arcs(
    turns: Sequence[Turn], owned: Collection[Mention]
) -> Iterator[tuple[Mention, Mention, str]]:
    """A bare "Mama" or "der Vater" in speech is the speaker's. `owned` nouns have a possessor."""
    for turn in turns:
        for m in turn.inside:
            label = m.noun.label if m.noun and not m.noun.weak else None
            if label and label in TAIL_GENDER and role_of(label) != "hasSpouse" and m not in owned:
                yield turn.speaker, turn.addressee if m.cue == "vocative" else m, label


def title_label(mention: Mention) -> tuple[str, bool]:
    """The relation that a noun or a name's title ("Onkel Kurt") names, and whether only weakly."""
    titled = mention.kind == NAME and mention.titles and mention.end - mention.start > 1
    noun = lookup(mention.titles[0]) if titled else mention.noun
    if not noun or (titled and (noun.weak or noun.lemma in POLITE)):
        return "", False
    return noun.label or "", noun.weak or noun.lemma in STANDINGS["anyone"] - {"Freund"}


def is_mere_rank(mention: Mention, label: str) -> bool:
    """Whether only a name's title suggests the label: "Ihr König Lear" may be a mere book."""
    noun = lookup(mention.titles[0]) if mention.kind == NAME and mention.titles else None
    return bool(noun and noun.weak and noun.label == label)


def rank_stems(mention: Mention) -> list[str]:
    """What "der Konsul" and "die Konsulin" have in common."""
    nouns = mention.titles or ((mention.word,) if mention.kind == NOUN else ())
    return [fold(noun).removesuffix("in") for noun in nouns if noun not in POLITE | UNMARRIED]
