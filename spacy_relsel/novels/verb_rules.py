"""Rules for verbs, adjectives and abstract nouns: "liebt", "verlobt mit", "seine Liebe zu"."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.de.stop_words import STOP_WORDS

from .clauses import Match, Mention, Sentence, is_genitive_name
from .labels import lineage
from .words import ARTICLE, POSSESSIVE

_VERB = r"(e|s?t|et|en|te[nt]?|test|ete[n]?|')"


class Cue(NamedTuple):
    name: str
    forms: str  # a regular expression for the normalised word
    label: str
    preposition: str = ""  # before the tail; none for an object
    turned: bool = False  # the subject is the tail: he courts her, so she has a suitor


Arguments = tuple[Mention, Mention, str]  # head, tail, and the pattern that found them

CUES = [
    Cue("lieben", r"lieb(e|s?t|et|en|te[nt]?|test|')|geliebe?t", "loves"),
    Cue("liebhaben", r"lieb|lieb(hab|hat|gew)\w+", "loves"),
    Cue("anbeten", rf"an(ge|zu)?bet{_VERB}|vergötter(t|te|n)|begehr{_VERB}", "loves"),
    Cue("verlieben", rf"verlieb{_VERB}|verliebte[mrs]|vernarrt|verschossen", "loves", "in"),
    Cue("schwärmen", rf"schwärm{_VERB}|entbr(ennt|annte?)|entflammt", "loves", "für"),
    Cue("Liebe", "(Jugendl|L)iebe|Leidenschaft|(Zun|N)eigung", "loves", "zu|zum|zur|für"),
    Cue("heiraten", rf"(ge)?h[ei]i?rat{_VERB}|(ge)?ehelich(t|te)|gefreit", "hasSpouse"),
    Cue(
        "vermählen", rf"(verheirat|vermähl|verehelich){_VERB}|getraut|trauen", "hasSpouse", "mit|an"
    ),
    Cue("Ehe", r"\w*(Ehe|ehe|Heirat|heirat)|Hochzeit|Vermählung|Trauung", "hasSpouse", "mit"),
    Cue("verloben", rf"verlob{_VERB}|Verlobung|Verlöbnis", "hasFiance", "mit"),
    Cue("scheiden", "geschieden|scheiden|Scheidung|getrennt|trennt", "hasFormerPartner", "von|vom"),
    Cue("Verhältnis", r"\w*[Vv]erhältnis|Liebschaft|Affäre|Liaison|Ehebruch", "hasLover", "mit"),
    Cue("werben", "wirbt|warb(en)?|werben|geworben|freite?|Werbung", "hasSuitor", "um", True),
    Cue("anhalten", "anhält|anhielt|angehalten|anzuhalten", "hasSuitor", "um", True),
    Cue("umwerben", "umw(irbt|arb|orbene?|erben)|hofiert", "hasSuitor", "", True),
    Cue("hassen", rf"(ge)?hass{_VERB}|verabscheu{_VERB}", "hasEnemy"),
    Cue("Hass", "Hass|Feindschaft|verfeindet|Fehde", "hasEnemy", "gegen|auf|mit|zu"),
    Cue(
        "befreundet",
        r"(be|an|ange)freundet(e[mnrs]?)?|freundet|\w*[Ff]reundschaft",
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
_CHASTE = re.compile("(väter|mütter|brüder|schwester|kind)lich|Menschen|[Aa]lle$")
_SUBJECTS = {"ich", "du", "er", "wir", "man", "der", "welcher", "wer", "dieser"}
_OBJECTS = {"mich", "dich", "ihn", "euch", "uns", "den", "welchen", "diesen", "einander"}
_DATIVES = {"mir", "dir", "ihm", "ihr", "ihnen", "dem", "denen"}
_PREPOSITION = re.compile(
    r"mit|von|vom|zu[mr]?|bei|beim|in|im|an|am|auf|für|um|nach|aus|vor|wie|als|gegen|unter"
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
        if any(_CHASTE.match(sentence.word(j)) for j in clause):
            doubts.append("chaste")
        for head, tail, pattern in _with_names(sentence, _arguments(sentence, i, clause, cue)):
            if cue.turned:
                head, tail = tail, head
            if head is not tail:
                own = [*doubts, "kin"] if cue.label == "loves" and _is_kin(tail) else doubts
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
            named = [sentence.name_after(m) or m for m in (subject, *participants)]
            yield from ((named[0], other, telling) for other in named if other is not named[0])


def _with_names(sentence: Sentence, found: Iterable[Arguments]) -> Iterator[Arguments]:
    """In "liebt den Doktor Faust" the arc may end at either mention; the name is likelier."""
    for head, tail, pattern in found:
        names = sentence.name_after(head), sentence.name_after(tail)
        yield names[0] or head, names[1] or tail, pattern
        if any(names):
            yield head, tail, f"{pattern}, by title"


def _is_kin(mention: Mention) -> bool:
    """Affection among kin is not `loves`, other than between spouses."""
    line = lineage(mention.noun.label) if mention.noun and mention.noun.label else []
    return "hasFamilyRelation" in line and "hasSpouse" not in line


def _is_meant(sentence: Sentence, i: int, cue: Cue) -> bool:
    """Not the adjective of "liebe Mutter", nor a noun such as "die Lieben"."""
    word = sentence.words[i]
    if word[0].isupper() and not re.fullmatch(cue.forms, word):
        return not sentence.word(i - 1).isalpha() and not word.startswith("Liebe")
    if word in ("liebe", "lieben"):
        after = sentence.word(i + 1)
        noun = after[:1].isupper() and after not in ("Sie", "Dich", "Euch")
        before = sentence.word(i - 1).lower()
        determined = before != "ihr" and POSSESSIVE.fullmatch(before)
        return before in ("ich", "wir") or not (noun or determined)
    if word == "lieb":
        return any(sentence.words[j].startswith(("ha", "gew")) for j in sentence.clause(i))
    return True


def _arguments(sentence: Sentence, i: int, clause: range, cue: Cue) -> Iterator[Arguments]:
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
    if (after := sentence.starting.get(i + 1)) and is_genitive_name(after):
        owner = after  # "die Liebe Eduards zu Clara"
    if cue.preposition:
        if not governed:
            if len(free) > 1 and "und" in sentence.words[free[0].end : free[1].start]:
                yield free[0], free[1], "both subjects"  # "Hans und Grete sind verlobt"
            return
        tail = min(governed, key=lambda mention: abs(mention.start - i))
        if owner and sentence.words[i][0].isupper() and owner.kind != "pronoun":
            yield owner, tail, "owner and phrase"
        elif free:
            yield _subject(sentence, free, i), tail, "subject and phrase"
        elif earlier := sentence.ending.get(clause.start - 2) or _earlier_subject(sentence, clause):
            yield earlier, tail, "earlier and phrase"
    elif len(free) > 1:
        head = _subject(sentence, free, i)
        others = [m for m in free if m is not head and m.word not in _SUBJECTS | _DATIVES]
        if others:
            yield head, min(others, key=lambda m: abs(m.start - i)), "subject and object"
    elif free and free[0].word not in _SUBJECTS:
        is_object = free[0].start > i or free[0].word in _OBJECTS or sentence.word(i - 1) == "zu"
        if is_object and (earlier := _earlier_subject(sentence, clause)):
            yield earlier, free[0], "earlier and object"


def _participants(sentence: Sentence, clause: range) -> Iterator[Mention]:
    """The clause's mentions, without "sich", possessives, genitives and names in apposition."""
    for mention in sentence.within(clause):
        before = sentence.ending.get(mention.start - 1)
        alone = mention.word == "ihr" and not sentence.word(mention.end)[:1].isupper()
        if not (
            (mention.kind == "possessive" and not alone)
            or mention.word == "sich"
            or (before and sentence.name_after(before))
            or (is_genitive_name(mention) and mention.end in sentence.starting)
            or sentence.word(mention.start - 1) in ("des", "eines", "seines", "ihres")
        ):
            yield mention


def _preposition(sentence: Sentence, mention: Mention) -> str:
    """The preposition that governs the mention, if one does."""
    reach = 1 if mention.kind in ("pronoun", "possessive") else 4
    for i in range(mention.start - 1, mention.start - 1 - reach, -1):
        word = sentence.word(i).lower()
        conjunction = word in ("als", "wie") and not sentence.word(i - 1).isalpha()
        if _PREPOSITION.fullmatch(word) and not conjunction:
            return word
        other = sentence.ending.get(i)
        inside = other and (other.kind == "possessive" or is_genitive_name(other))
        attribute = sentence.word(i).islower() and word.endswith(("e", "en", "em", "er"))
        if not (inside or not other and (attribute or ARTICLE.fullmatch(word))):
            break
    return ""


def _subject(sentence: Sentence, mentions: list[Mention], verb: int) -> Mention:
    """By case if the words show it, else the first. In ", die sie liebt" that is the second."""
    if certain := [mention for mention in mentions if mention.word in _SUBJECTS]:
        return min(certain, key=lambda mention: abs(mention.start - verb))
    possible = [m for m in mentions if m.word not in _OBJECTS | _DATIVES] or mentions
    if len(possible) > 1 and possible[0].word in ("die", "das"):
        return possible[sentence.word(possible[1].start) == "sie"]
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
