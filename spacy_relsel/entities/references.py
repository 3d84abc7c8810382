"""References back to a person: "Oglesby" and "he" after "Carl Oglesby"."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from spacy.attrs import LOWER, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token

from ..relation import get_mentions
from ..sentences import sentence_starts
from .types import is_person

FEMALE, MALE = "f", "m"
PRONOUNS = {"en": {"she": FEMALE, "he": MALE}, "de": {"sie": FEMALE, "er": MALE}}
TITLES = {
    **dict.fromkeys(["mrs", "ms", "miss", "lady", "dame", "queen", "princess", "frau"], FEMALE),
    **dict.fromkeys(["mr", "sir", "lord", "king", "prince", "herr"], MALE),
    **dict.fromkeys(["dr", "prof"], ""),
}
POSSESSIVES = {"his", "her", "whose", "sein", "seine", "ihr", "ihre"}
NAME_SUFFIXES = {"jr", "sr", "ii", "iii", "iv", ",", ""}
RECENT = 8  # people for whom a pronoun may stand


@dataclass(eq=False)
class Person:
    id: str
    type: str
    words: list[str]
    gender: str  # empty until it is known

    def may_be(self, gender: str) -> bool:
        return not gender or self.gender in ("", gender)


def is_pronoun(span: Span) -> bool:
    return len(span) == 1 and span[0].lower_ in PRONOUNS.get(span.doc.lang_, ())


def identity(mention: Span) -> str:
    """The same for all mentions of one entity."""
    return mention.kb_id_ or mention.id_ or mention.text


def full_names(doc: Doc) -> dict[str, str]:
    """The longest name that the doc has for each `identity`, or the id that it abbreviates."""
    names = sorted((each for each in get_mentions(doc) if not is_pronoun(each)), key=len)
    longest = {identity(name): name.text for name in names}
    return {key: key if abbreviates(name, key) else name for key, name in longest.items()}


def abbreviates(word: str, name: str) -> bool:
    """As "B.A." does "Bachelor of Arts"."""
    initials = "".join(part[0] for part in name.split() if part[0].isupper())
    return len(initials) > 1 and word.replace(".", "") == initials


def gender_of(given_name: str) -> str:
    return _genders().get(given_name, "")


def link_references(doc: Doc, names: Sequence[Span]) -> tuple[list[Span], list[Span]]:
    """The names, and the further words that refer to one of the people among them.

    Every short name and pronoun gets its person's id, which is her full name if she has none.
    """
    if not any(is_person(name.label_) for name in names):
        return list(names), []
    story, pronouns = _Story(doc), PRONOUNS.get(doc.lang_, {})
    by_start = {name.start: name for name in names}
    linked, references, reached = [], [], 0
    for i in sorted({*by_start, *_places_of(doc, list(pronouns), names)}):
        if i in by_start:
            name, reached = by_start[i], by_start[i].end
            person = story.named(name)
            is_short = person is not None and person.words != _words(name)
            linked.append(_mention(name, person) if person and is_short else name)
        elif i >= reached:
            word, gender = doc[i : i + 1], pronouns.get(doc[i].lower_)
            if person := story.meant_by(doc[i], gender) if gender else story.named(word):
                references.append(_mention(word, person))
    return linked, references


class _Story:
    """The people whom a text has named so far, and the one whom it is about."""

    def __init__(self, doc: Doc) -> None:
        starts = sentence_starts(doc)
        self._sentence_start = np.maximum.accumulate(np.arange(len(doc)) * starts)
        self._by_word: dict[str, dict[Person, None]] = {}  # by first and last names
        self._recent: deque[Person] = deque(maxlen=RECENT)
        self._topic: Person | None = None
        self._topic_set_in = -1  # the sentence, by its first token

    def named(self, name: Span) -> Person | None:
        """The person whom a name means: one who was named before, or a new one."""
        words, gender = _words(name), _gender_by_title(name)
        if not words:
            return None
        person = self._namesake(name, words, gender)
        if person is None and is_person(name.label_):
            gender = gender or gender_of(words[0])
            person = Person(name.kb_id_ or name.text, name.label_, words, gender)
            for word in words[0], words[-1]:
                self._by_word.setdefault(word, {})[person] = None
        if person is not None:
            person.gender = person.gender or gender
            self._note(person, name[0], is_subject=self._opens_a_clause(name))
        return person

    def meant_by(self, pronoun: Token, gender: str) -> Person | None:
        """None for someone who wasn't named before, and who may well stay the topic."""
        known = (each for each in (self._topic, *self._recent) if each and each.may_be(gender))
        person = next(known, None) or Person("", "", [], gender)
        person.gender = gender
        self._note(person, pronoun, is_subject=True)
        return person if person.id else None

    def _namesake(self, name: Span, words: list[str], gender: str) -> Person | None:
        """Someone whose name has all these words. "London" is Jack London only as a subject."""
        is_subject = name.start == self._sentence_start[name.start]
        if name.label_ and not is_person(name.label_) and (len(words) > 1 or not is_subject):
            return None
        fitting = [
            person
            for person in list(self._by_word.get(words[-1], ()))[-RECENT:]
            if set(words) <= set(person.words) and person.may_be(gender)
        ]
        return self._topic if self._topic in fitting else next(reversed(fitting), None)

    def _opens_a_clause(self, name: Span) -> bool:
        """As in "Born in Rome, Ada ...", but not in "... with Dr. Ada" or "His mother, Ada"."""
        tokens = name.doc[int(self._sentence_start[name.start]) : name.start]
        before = [token for token in tokens if token.lower_.rstrip(".") not in (*TITLES, "")]
        if not before:
            return True
        is_object = before[-1].is_lower and before[-1].is_stop
        return not is_object and before[0].lower_ not in POSSESSIVES

    def _note(self, person: Person, token: Token, *, is_subject: bool) -> None:
        """The first person of a sentence becomes the topic, if she is its subject."""
        sentence = int(self._sentence_start[token.i])
        if self._topic is None or (is_subject and sentence != self._topic_set_in):
            self._topic = person
        self._topic_set_in = sentence
        if person in self._recent:
            self._recent.remove(person)
        self._recent.appendleft(person)


def _places_of(doc: Doc, pronouns: Sequence[str], names: Sequence[Span]) -> list[int]:
    """The tokens that are a pronoun, or the last word of a person's name."""
    people = (_words(name) for name in names if is_person(name.label_))
    surnames = [words[-1] for words in people if len(words) > 1 and len(words[-1]) > 2]
    lower, written = doc.to_array([LOWER, ORTH]).T
    return np.flatnonzero(_among(lower, pronouns) | _among(written, surnames)).tolist()


def _among(hashes: np.ndarray, words: Sequence[str]) -> np.ndarray:
    return np.isin(hashes, np.array(list(map(get_string_id, words)), dtype="uint64"))


def _words(name: Span) -> list[str]:
    left_out = TITLES.keys() | NAME_SUFFIXES
    return [token.text for token in name if token.lower_.rstrip(".") not in left_out]


def _gender_by_title(name: Span) -> str:
    around = name.doc[max(name.start - 1, 0) : name.start + 1]
    return next(filter(None, (TITLES.get(token.lower_.rstrip(".")) for token in around)), "")


def _mention(words: Span, person: Person) -> Span:
    return Span(words.doc, words.start, words.end, person.type, kb_id=person.id)


@cache
def _genders() -> dict[str, str]:
    lines = (Path(__file__).parent / "given_names.txt").read_text("utf-8").splitlines()
    return {name: gender for gender, *names in map(str.split, lines) for name in names}
