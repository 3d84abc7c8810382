"""Rules for verbs, adjectives and abstract nouns: "liebt", "verlobt mit", "seine Liebe zu"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.de.stop_words import STOP_WORDS

from .clauses import Match, Mention, Sentence
from .labels import MAIN_TYPES, main_type
from .words import ARTICLE

_VERB = r"(e|s?t|et|en|te[nt]?|test|ete[n]?|')"


class Cue(NamedTuple):
    name: str
    forms: str  # a regular expression for the normalised word
    label: str
    preposition: str = ""  # before the tail; none for an object
    turned: bool = False  # the subject is the tail: he courts her, so she has a suitor


CUES = [
    Cue("lieben", rf"lieb(e|s?t|en|te[nt]?|test|')|geliebt|lieb(hab|hat|gew)\w+|lieb", "loves"),
    Cue("anbeten", rf"an(ge|zu)?bet{_VERB}|vergötter(t|te|n)|begehr{_VERB}", "loves"),
    Cue("verlieben", rf"verlieb{_VERB}|verliebte[mrs]|vernarrt|verschossen", "loves", "in"),
    Cue("schwärmen", rf"schwärm{_VERB}|entbr(ennt|annte?)|entflammt", "loves", "für"),
    Cue("Liebe", "(Jugendl|L)iebe|Leidenschaft|(Zun|N)eigung", "loves", "zu|zum|zur|für"),
    Cue("heiraten", rf"(ge)?h[ei]i?rat{_VERB}|(ge)?ehelich(t|te)|gefreit", "hasSpouse"),
    Cue("vermählen", rf"(verheirat|vermähl|verehelich){_VERB}|getraut", "hasSpouse", "mit|an"),
    Cue("Ehe", r"\w*(Ehe|ehe|Heirat|heirat)|Hochzeit|Vermählung|Trauung", "hasSpouse", "mit"),
    Cue("verloben", rf"verlob{_VERB}|Verlobung|Verlöbnis", "hasFiance", "mit"),
    Cue("scheiden", "geschieden|scheiden|Scheidung|Trennung", "hasFormerPartner", "von|vom"),
    Cue("Verhältnis", r"\w*[Vv]erhältnis|Liebschaft|Affäre|Liaison|Ehebruch", "hasLover", "mit"),
    Cue("werben", "wirbt|warb(en)?|werben|geworben|freite?|Werbung", "hasSuitor", "um", True),
    Cue("umwerben", "umw(irbt|arb|orben|erben)|hofiert", "hasSuitor", "", True),
    Cue("hassen", rf"(ge)?hass{_VERB}|verabscheu{_VERB}", "hasEnemy"),
    Cue("Hass", "Hass|Feindschaft|verfeindet|Fehde", "hasEnemy", "gegen|auf|mit|zu"),
    Cue(
        "befreundet",
        r"(be|an)freundet(e[mnrs]?)?|freundet|\w*[Ff]reundschaft",
        "hasFriend",
        "mit|zu",
    ),
    Cue("bekannt", "bekannt|Bekanntschaft", "hasAcquaintance", "mit"),
    Cue("verwandt", "verwandt", "hasFamilyRelation", "mit"),
    Cue("dienen", rf"(ge)?dien{_VERB}|Dienst(e|en)?", "hasMaster", "bei|beim|unter"),
    Cue("unterrichten", rf"unterricht{_VERB}", "hasStudent"),
    Cue("Lehre", "Lehre|lernte?|studiert", "hasTeacher", "bei|beim"),
    Cue("adoptieren", rf"adoptier{_VERB}", "hasStepOrFosterChild"),
]
_ANY_CUE = re.compile("|".join(f"(?P<c{i}>{cue.forms})" for i, cue in enumerate(CUES)))
_SUBJECTS = {"ich", "du", "er", "wir", "man", "der", "welcher", "wer", "dieser"}
_OBJECTS = {"mich", "dich", "ihn", "euch", "uns", "den", "welchen", "diesen", "einander"}
_DATIVES = {"mir", "dir", "ihm", "ihr", "ihnen", "dem", "denen"}
_PREPOSITION = re.compile(
    r"mit|von|vom|zu[mr]?|bei|beim|in|im|an|am|auf|für|um|nach|aus|vor|wie|als"
)


@lru_cache(maxsize=100_000)
def find_cue(word: str) -> Cue | None:
    match = _ANY_CUE.fullmatch(word) or _ANY_CUE.fullmatch(word.lower())
    return CUES[int(match.lastgroup[1:])] if match and match.lastgroup else None


def verb_matches(sentence: Sentence) -> Iterator[Match]:
    for i, word in enumerate(sentence.words):
        cue = find_cue(word)
        if cue is None or i in sentence.ending or not _is_meant(sentence, i, cue):
            continue
        clause = sentence.clause(i)
        doubts = sentence.moods(clause) + ["infinitive"] * (sentence.word(i - 1) == "zu")
        for head, tail, pattern in _arguments(sentence, i, clause, cue):
            if cue.turned:
                head, tail = tail, head
            kin = tail.noun and tail.noun.label and main_type(tail.noun.label) == MAIN_TYPES[0]
            if head is not tail:
                own = [*doubts, "kin"] if kin and cue.label == "loves" else doubts
                yield Match(head, tail, pattern, cue.name, cue.label, own)


def clause_pairs(sentence: Sentence) -> Iterator[tuple[Mention, Mention, list[str]]]:
    """Each clause's subject with its other participants, and the words that may relate them.

    Through these pairs the MaxEnt can learn a verb that no rule names.
    """
    end = 0
    for mention in sentence.mentions[:-1]:
        if mention.start < end:
            continue
        clause = sentence.clause(mention.start)
        end = clause.stop
        participants = list(_participants(sentence, clause))[:4]
        if len(participants) > 1:
            subject = _subject(sentence, participants, mention.start)
            words = [sentence.words[i] for i in clause if i not in sentence.ending]
            telling = [word for word in words if word.lower() not in STOP_WORDS]
            yield from ((subject, other, telling) for other in participants if other is not subject)


def _is_meant(sentence: Sentence, i: int, cue: Cue) -> bool:
    """Not the adjective of "liebe Mutter", nor a noun such as "die Lieben"."""
    word = sentence.words[i]
    if word[0].isupper() and not re.fullmatch(cue.forms, word):
        return not sentence.word(i - 1).isalpha() and not word.startswith("Liebe")
    if word in ("liebe", "lieben"):
        after = sentence.word(i + 1)
        noun = after[:1].isupper() and after not in ("Sie", "Dich", "Euch")
        return not noun or sentence.word(i - 1).lower() in ("ich", "wir")
    if word == "lieb":
        return any(sentence.words[j].startswith(("ha", "gew")) for j in sentence.clause(i))
    return True


def _arguments(
    sentence: Sentence, i: int, clause: range, cue: Cue
) -> Iterator[tuple[Mention, Mention, str]]:
    free, governed = [], []
    for mention in _participants(sentence, clause):
        preposition = _preposition(sentence, mention)
        if not preposition:
            free.append(mention)
        elif re.fullmatch(cue.preposition, preposition):
            governed.append(mention)
        elif preposition in ("von", "vom") and not cue.preposition and free:
            yield mention, free[0], "passive"
            return
    owner = sentence.ending.get(i - 1)
    if sentence.word(i - 1).islower() and not owner:
        owner = sentence.ending.get(i - 2)
    if cue.preposition:
        if not governed:
            return
        tail = min(governed, key=lambda mention: abs(mention.start - i))
        if owner and sentence.words[i][0].isupper() and owner.kind != "pronoun":
            yield owner, tail, "owner and phrase"
        elif free:
            yield _subject(sentence, free, i), tail, "subject and phrase"
        elif earlier := _earlier_subject(sentence, clause):
            yield earlier, tail, "earlier and phrase"
    elif len(free) > 1:
        head = _subject(sentence, free, i)
        others = [m for m in free if m is not head and m.word not in _SUBJECTS | _DATIVES]
        if others:
            yield head, min(others, key=lambda m: abs(m.start - i)), "subject and object"
    elif free and free[0].word not in _SUBJECTS and (earlier := _earlier_subject(sentence, clause)):
        if free[0].start > i or free[0].word in _OBJECTS or sentence.word(i - 1) == "zu":
            yield earlier, free[0], "earlier and object"


def _participants(sentence: Sentence, clause: range) -> Iterator[Mention]:
    """The clause's mentions, without "sich", possessives and genitives."""
    for mention in sentence.within(clause):
        alone = mention.word == "ihr" and not sentence.word(mention.end)[:1].isupper()
        follows = sentence.starting.get(mention.end)
        genitive = mention.kind == "name" and mention.word.endswith("s") and follows
        genitive = genitive or sentence.word(mention.start - 1) in (
            "des",
            "eines",
            "seines",
            "ihres",
        )
        if (alone or mention.kind != "possessive") and mention.word != "sich" and not genitive:
            yield mention


def _preposition(sentence: Sentence, mention: Mention) -> str:
    """The preposition that governs the mention, if one does."""
    reach = 1 if mention.kind in ("pronoun", "possessive") else 4
    for i in range(mention.start - 1, mention.start - 1 - reach, -1):
        word = sentence.word(i).lower()
        if _PREPOSITION.fullmatch(word) or word in ("gegen", "unter"):
            return word
        other = sentence.ending.get(i)
        inside = other.kind == "possessive" or other.word.endswith("s") if other else False
        attribute = sentence.word(i).islower() and word.endswith(("e", "en", "em", "er"))
        if not (inside or not other and (attribute or ARTICLE.fullmatch(word))):
            break
    return ""


def _subject(sentence: Sentence, mentions: list[Mention], verb: int) -> Mention:
    """By case if the words show it, else the first. In ", die sie liebt" that is the second."""
    if certain := [mention for mention in mentions if mention.word in _SUBJECTS]:
        return min(certain, key=lambda mention: abs(mention.start - verb))
    possible = [m for m in mentions if m.word not in _OBJECTS | _DATIVES] or mentions
    if len(possible) > 1 and possible[0].word in ("die", "das") and possible[1].word == "sie":
        return possible[1]
    return possible[0]


def _earlier_subject(sentence: Sentence, clause: range) -> Mention | None:
    """The subject of the last clause before this one that has any."""
    start = clause.start
    while start > max(clause.start - 25, 1):
        earlier = sentence.clause(start - 2)
        free = [m for m in _participants(sentence, earlier) if not _preposition(sentence, m)]
        if free := [m for m in free if m.word not in _OBJECTS | _DATIVES]:
            return _subject(sentence, free, start)
        start = earlier.start
    return None
