"""Phrases, which say what a label means: "{head} was born in {tail}."

They come from a user's table, or are made from the label's name.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..corpus.tables import Table
from ..errors import InputError

Phrases = dict[str, list[str]]  # by label; a sentence need only state one of them

_SLOT = re.compile(r"\{\s*(head|tail)\s*\}", re.IGNORECASE)
_WORD = re.compile(r"[A-ZÄÖÜ]?[^\W\d_A-ZÄÖÜ]+|[A-ZÄÖÜ]+(?![a-zäöüß])")
_PLURAL = re.compile(r"(er|or|[ae]nt|ion|ing|ie|s)s$")  # endings that verbs seldom have

ENGLISH_PREPOSITIONS = {"about", "against", "as", "at", "by", "for", "from", "in", "into", "of"}
ENGLISH_PREPOSITIONS |= {"on", "to", "under", "with", "after", "near"}
GERMAN_PREPOSITIONS = {"an", "auf", "aus", "bei", "durch", "für", "in", "mit", "nach", "von", "zu"}
PLACES_AND_TIMES = {"place", "places", "location", "city", "country", "year", "date"}
PARTICIPLES = {"makes": "made", "writes": "written", "builds": "built", "sells": "sold"}
PARTICIPLES |= {"leads": "led", "holds": "held", "wins": "won", "buys": "bought", "runs": "run"}
PARTICIPLES |= {"teaches": "taught", "knows": "known", "sings": "sung", "pays": "paid"}
AUXILIARIES = {"is", "was", "are", "may", "can", "ist", "war"}


def fill(phrase: str, head: str, tail: str) -> str:
    return _SLOT.sub(lambda slot: head if slot[1].lower() == "head" else tail, phrase)


def turned(phrase: str) -> str:
    return fill(phrase, "{tail}", "{head}")


def name_words(label: str) -> list[str]:
    """ "place of birth" from /people/person/place_of_birth, per:placeOfBirth and the like."""
    name = re.split("[/:]", label.rstrip("/:"))[-1]
    return [word.lower() for word in _WORD.findall(name)] or [label]


def content_words(phrase: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(_SLOT.sub(" ", phrase))]


def guess_phrases(label: str, lang: str) -> list[str]:
    """Ways to read the label's name as a sentence: the likeliest first, and then all turned."""
    words = name_words(label)
    if lang == "en":
        two_roles = re.fullmatch(r"[A-Z][a-z]+-[A-Z][a-z]+", label)
        clauses = _of_two_roles(*words) if two_roles else _english(words)
        clauses = [*_with_kind_of_head(label, clauses[0]), *clauses]
    else:
        clauses = _german(words) if lang == "de" else _in_any_language(" ".join(words))
    phrases = [f"{clause[0].upper()}{clause[1:]}." for clause in clauses]
    return list(dict.fromkeys([*phrases, *map(turned, phrases)]))


def check_phrases(phrases: Mapping[str, str | Sequence[str]]) -> Phrases:
    listed = {label: [p] if isinstance(p, str) else list(p) for label, p in phrases.items()}
    for label, options in listed.items():
        for phrase in options or [""]:
            if {slot.lower() for slot in _SLOT.findall(phrase)} != {"head", "tail"}:
                raise InputError(
                    f'The phrase "{phrase}" of {label} needs both {{head}} and {{tail}}, '
                    'as in "{head} was born in {tail}."'
                )
    return listed


def read_phrases(path: Path) -> Phrases:
    """From a table with the columns relation and phrase. A relation may have several rows."""
    columns, rows = {"relation": ["label"], "phrase": ["template", "hypothesis"]}, []
    for entry in Table(path, columns, {}).entries():
        rows.append((entry.value["relation"], entry.value["phrase"]))
        try:
            check_phrases(by_label(rows[-1:]))
        except InputError as error:
            raise InputError(f"{path}:{entry.place}: {error}") from None
    if not rows:
        raise InputError(f"{path}: has no phrases.")
    return by_label(rows)


def by_label(rows: Iterable[Sequence[str]]) -> Phrases:
    phrases: Phrases = {}
    for label, phrase in rows:
        phrases.setdefault(label, []).append(phrase)
    return phrases


def _english(words: list[str]) -> list[str]:
    name, first, last = " ".join(words), words[0], words[-1]
    as_verb = f"{{head}} {name} {{tail}}"
    if first in AUXILIARIES:
        return [as_verb]
    if first == "has" and len(words) > 1:
        noun = " ".join(words[1:])
        return [
            f"{{head}} has the {noun} {{tail}}",
            f"{{head}} has a {{tail}} {noun}",
            f"{{tail}} is the {noun} of {{head}}",
        ]
    if last in ENGLISH_PREPOSITIONS:
        as_passive = f"{{head}} was {name} {{tail}}"
        if first.endswith("ed") and last != "by":  # a past tense, or a participle
            return [as_verb, as_passive, f"{{head}} is {name} {{tail}}"]
        if first.endswith(("ed", "rn", "wn", "ten", "ken", "de")):  # born, known, written, made
            return [as_passive, f"{{head}} is {name} {{tail}}"]
        if first.endswith("s") and not _PLURAL.search(first):
            return [as_verb]
        return [f"{{head}} is the {name} {{tail}}", f"{{head}} is a {name} {{tail}}", as_verb]
    if last.endswith("ed"):  # founded, schools attended, place lived
        if first in PLACES_AND_TIMES:
            return [f"{{head}} {last} in {{tail}}", f"{{head}} was {last} in {{tail}}"]
        return [f"{{head}} {last} {{tail}}"]
    if len(words) == 1 and last.endswith("s") and not _PLURAL.search(last):  # contains, treats
        participle = PARTICIPLES.get(last, f"{last.removesuffix('s').removesuffix('e')}ed")
        return [as_verb, *(f"{{tail}} is {participle} {by} {{head}}" for by in ("by", "in"))]
    singular = re.sub(r"(?<=child)ren$|(?<!s)s$", "", name)
    as_noun = [f"The {singular} of {{head}} is {{tail}}", f"{{tail}} is a {singular} of {{head}}"]
    if len(words) > 1 or singular != name or last.endswith("y"):
        return as_noun
    return [*as_noun, f"{{head}} {name}s {{tail}}"]


def _with_kind_of_head(label: str, clause: str) -> list[str]:
    """A name such as /sports/sports_team/location also says what its head is."""
    if label.count("/") < 3 or not (kind := name_words(label.rsplit("/", 1)[0])):
        return []
    if kind[-1] == "person" or kind[-1] in name_words(label):  # which adds nothing
        return []
    return [clause.replace("{head}", f"the {' '.join(kind)} {{head}}")]


def _of_two_roles(head: str, tail: str) -> list[str]:
    return [f"{{head}} is the {head} of {{tail}}", f"{{tail}} is the {tail} of {{head}}"]


def _german(words: list[str]) -> list[str]:
    name = " ".join(words)
    as_verb = f"{{head}} {name} {{tail}}"
    if words[0] in AUXILIARIES:
        return [as_verb]
    if words[-1] in GERMAN_PREPOSITIONS:
        return [f"{{head}} ist {name} {{tail}}", f"{{head}} wurde {name} {{tail}}", as_verb]
    noun = name.removeprefix("hat ").title()
    return [f"{{tail}} ist {noun} von {{head}}", as_verb]


def _in_any_language(name: str) -> list[str]:
    return [f"{{head}} {name} {{tail}}", f"{{head}}, {name}: {{tail}}"]
