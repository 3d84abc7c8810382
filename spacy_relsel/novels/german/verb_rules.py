"""Rules for verbs, adjectives and abstract nouns: "liebt", "verlobt mit", "seine Liebe zu"."""

import re
from collections.abc import Iterable, Iterator

from spacy.lang.de.stop_words import STOP_WORDS

from ..labels import lineage
from .clauses import Argument, Match, Sentence
from .cues import Cue, find_cues
from .noun_rules import find_genitive, skip_attributes
from .participants import (
    DATIVES,
    OBJECTS,
    SUBJECTS,
    earlier_subject,
    find_participants,
    find_preposition,
    find_subject,
    is_dative,
)
from .words import ARTICLE, POSSESSIVE, is_pronoun

Arguments = tuple[Argument, Argument, str]  # head, tail, and the pattern that found them

_CHASTE = re.compile("(väter|mütter|brüder|schwester|kind)lich|Menschen|[Aa]lle$")
_PARTICIPLE = re.compile(r"\w*(ge|be|ver|um)\w+(t|en)e[mnrs]?")


def verb_matches(sentence: Sentence) -> Iterator[Match]:
    for i, cue in _cues(sentence):
        clause = _conjunct(sentence, i)
        doubts = sentence.moods(clause) + ["infinitive"] * (sentence.word(i - 1) == "zu")
        if any(_CHASTE.match(sentence.word(j)) for j in clause):
            doubts.append("chaste")
        for head, tail, pattern in _with_names(sentence, _arguments(sentence, i, clause, cue)):
            if cue.turned:
                head, tail = tail, head
            if head is not tail:
                own = [*doubts, "kin"] if cue.label == "loves" and _is_kin(tail) else doubts
                yield Match(head, tail, pattern, cue.name, cue.label, own)


def clause_pairs(sentence: Sentence) -> Iterator[tuple[Argument, Argument, list[str]]]:
    """Each clause's subject with its other participants, and the words that may relate them.

    Through these pairs the MaxEnt can learn a verb that no rule names.
    """
    end = 0
    for mention in sentence.mentions[:-1]:
        if mention.start < end:
            continue
        clause = sentence.clause(mention.start)
        end = clause.stop
        participants = list(find_participants(sentence, clause))[:4]
        if len(participants) > 1:
            subject = find_subject(sentence, participants, mention.start)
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


def _is_kin(mention: Argument) -> bool:
    """Affection among kin is not `loves`, other than between spouses."""
    line = lineage(mention.noun.label) if mention.noun and mention.noun.label else []
    return "hasFamilyRelation" in line and "hasSpouse" not in line


def _cues(sentence: Sentence) -> Iterator[tuple[int, Cue]]:
    for i, word in enumerate(sentence.words):
        cues = find_cues(word)
        if not cues and word.istitle() and not sentence.word(i - 1).isalpha():
            cues = find_cues(word.lower())
        for cue in cues:
            if i in sentence.starting or i in sentence.ending or _means_dear(sentence, i):
                break
            others = (sentence.words[j] for j in sentence.clause(i))
            if not cue.needs or any(re.fullmatch(cue.needs, other) for other in others):
                yield i, cue


def _conjunct(sentence: Sentence, i: int) -> range:
    """The verb's half of "verließ ihn und heiratete Paul", if that half has a person."""
    clause = sentence.clause(i)
    joints = [j for j in clause if sentence.words[j] == "und" and _opens_predicate(sentence, j + 1)]
    start = max((j + 1 for j in joints if j < i), default=clause.start)
    half = range(start, min((j for j in joints if j > i), default=clause.stop))
    return half if any(find_participants(sentence, half)) else clause


def _opens_predicate(sentence: Sentence, i: int) -> bool:
    word = sentence.word(i)
    noun = sentence.word(i + 1).istitle() and word.endswith(("en", "er", "em"))
    return word.islower() and not (noun or is_pronoun(word))


def _means_dear(sentence: Sentence, i: int) -> bool:
    """The adjective of "liebe Mutter"."""
    before, after = sentence.word(i - 1).lower(), sentence.word(i + 1)
    if sentence.words[i] not in ("liebe", "lieben", "Lieben") or before in ("ich", "wir"):
        return False
    noun = after[:1].isupper() and after not in ("Sie", "Dich", "Euch")
    determined = POSSESSIVE.fullmatch(before) or ARTICLE.fullmatch(before) and after != "ich"
    return noun or before != "ihr" and bool(determined)


def _arguments(sentence: Sentence, i: int, clause: range, cue: Cue) -> Iterator[Arguments]:
    marks = cue.tail.split("|")
    if attribute := _attribute(sentence, i, marks):
        yield attribute
        return
    free, governed = [], []
    for mention in find_participants(sentence, clause):
        preposition = find_preposition(sentence, mention)
        dative = "dative" in marks and not preposition and is_dative(sentence, mention)
        if dative or preposition in marks:
            governed.append(mention)
        elif not preposition:
            free.append(mention)
        elif preposition in ("von", "vom") and "object" in marks and free and mention.start < i:
            yield mention, free[0], "passive"
            return
    owner = _owner(sentence, i)
    if governed:
        tail = min(governed, key=lambda mention: abs(mention.start - i))
        phrase = "phrase" if find_preposition(sentence, tail) else "dative object"
        if owner:
            yield owner, tail, f"owner and {phrase}"
        elif free:
            yield find_subject(sentence, free, i), tail, f"subject and {phrase}"
        elif earlier := earlier_subject(sentence, clause):
            yield earlier, tail, f"earlier and {phrase}"
    elif "object" in marks:
        yield from _subject_and_object(sentence, i, clause, free)
    elif len(free) > 1 and sentence.word(free[0].end) == "und":
        yield free[0], free[1], "both subjects"  # "Hans und Grete sind verlobt"


def _subject_and_object(
    sentence: Sentence, i: int, clause: range, free: list[Argument]
) -> Iterator[Arguments]:
    if len(free) > 1:
        head = find_subject(sentence, free, i)
        others = [m for m in free if m is not head and m.word not in SUBJECTS | DATIVES]
        if others:
            yield head, min(others, key=lambda m: abs(m.start - i)), "subject and object"
    elif free and free[0].word not in SUBJECTS:
        is_object = free[0].start > i or free[0].word in OBJECTS or sentence.word(i - 1) == "zu"
        if is_object and (earlier := earlier_subject(sentence, clause)):
            yield earlier, free[0], "earlier and object"


def _attribute(sentence: Sentence, i: int, marks: list[str]) -> Arguments | None:
    """A participle's two, in "seine geliebte Anna" or "die mit ihm verlobte Anna"."""
    head = sentence.ending.get(i - 1) or sentence.ending.get(i - 2)
    tail = sentence.starting.get(i + 1)
    if not (head and tail and _PARTICIPLE.fullmatch(sentence.words[i])):
        return None
    if head.kind == "possessive" and tail.noun and tail.noun.label:
        return None  # "mein geliebter Mann" has its arc from the noun
    marked = head.word in DATIVES or find_preposition(sentence, head) in (*marks, "von")
    is_owner = marked or head.kind == "possessive"
    return (head, tail, "attribute") if is_owner and tail.kind in ("name", "noun") else None


def _owner(sentence: Sentence, i: int) -> Argument | None:
    """Whose love it is in "seine stille Liebe", "Eduards Liebe" or "die Liebe des Grafen"."""
    if sentence.words[i].islower():
        return None
    if owner := find_genitive(sentence, i + 1):
        return owner
    owner = sentence.ending.get(skip_attributes(sentence, i - 1))
    return owner if owner and (owner.kind == "possessive" or owner.word[-1] in "s'") else None
