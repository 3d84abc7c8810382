"""What a mention's own words and its neighbours say about it, without a parser."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from spacy.tokens import Span

from .given_names import given_gender
from .lexicon import Noun, lookup
from .text import Text
from .words import POSSESSIVE

NAME, NOUN, PRON, SPEAKER, ADDRESSEE = "NAME", "NOUN", "PRON", "SPEAKER", "ADDRESSEE"
PLURAL = "p"  # counts as a third gender, beside "m" and "f"

_KINDS = {NAME: NAME, "Core": NAME, NOUN: NOUN, "AppTdfW": NOUN, PRON: PRON, "pron": PRON}
_ENDING = "(e[mnrs]?|ige[mnrs]?|es?t(wegen|willen))?"
_PRONOUNS = [  # form, person, gender
    (f"ich|mich|mir|i|ick|mein{_ENDING}|mei", "I", ""),
    (f"du|dich|dir|dein{_ENDING}|dei", "you", ""),
    (f"wir|uns|unse?re?{_ENDING}|unser[mn]", "we", PLURAL),
    (f"euch|eue?r{_ENDING}", "you", ""),
    (f"er|ihn|ihm|sein{_ENDING}|dessen|(d|dies|jen|welch)e[mn]|(der|dem|des)selben?", "third", "m"),
    (f"sie|ihr{_ENDING}|die|deren|derselben|(dies|jen|welch|dieselb)e", "third", "f"),
    ("ihnen|denen|beiden?|einander|allen?|dieselben", "third", PLURAL),
    ("der|(dies|jen|welch)er|sich|es|das|man|wer|selbst", "third", ""),
]
_DETERMINER = re.compile(
    rf"d(er|ie|as|e[mns])|(k?ein|dies|jen|jed|all|beid|viel|einig|zwei|drei)(e[mnrs]?)?|{POSSESSIVE.pattern}"
    "|vom|zu[mr]|beim|am|im"
)
_SUBJECTS = frozenset("er sie ich es der die diese dieser jene jener".split())  # noqa: SIM905
_ADJECTIVE = re.compile(r"[a-zäöüß]{2,}e[mnrs]?")


class Name(NamedTuple):
    """A name without its inflection."""

    given: str = ""
    surname: str = ""
    gender: str = ""  # only as far as a title or an article shows it
    member: str = ""  # which one of a family: "Fräulein", "Senator", "jung"


@dataclass(slots=True, eq=False)
class Mention:
    """A span of the text, or the speaker or addressee of a turn of speech (with no span)."""

    start: int
    end: int
    kind: str
    span: Span | None = None
    word: str = ""  # a pronoun in lower case, or a noun's lemma
    spelling: str = ""  # the form that tables list it under
    person: str = "third"
    gender: str = ""
    noun: Noun | None = None
    determiner: str = ""
    left: int = 0  # where its phrase starts: "der alte Vater"
    right: int = 0  # and ends: "Vater des Mädchens"
    possessive: bool = False  # "seine", "Karls"
    subject: bool = False  # the first of its clause that may be in the nominative
    turn: int = -1  # of direct speech
    cue: str = ""  # "inquit" in "sagte Karl", "vocative" in "Komm, Karl!"
    order: float = 0  # a mention's antecedents are those of lower order
    name: Name = Name()
    titles: tuple[str, ...] = ()  # "Major" in "Major Roth" and in "Roth, der Major"
    hint: str = ""  # the pronoun that follows a name and likely stands for it
    twin: "Mention | None" = None  # the name or title that this noun is said to have


def describe(text: Text, spans: Sequence[Span]) -> list[Mention]:
    """Mentions for spans in text order, whatever their labels."""
    mentions = []
    for span in spans:
        start, end = text.position[span.start], text.position[span.end]
        if end > start:
            mention = Mention(start, end, _KINDS.get(span.label_, ""), span, right=end, order=start)
            mention.left, mention.determiner = _phrase(text, start)
            mentions.append(mention)
    _settle_kinds(text, mentions)
    places = _places(text)
    mentions = [m for m in mentions if m.kind != NAME or text.words[m.start] not in places]
    for mention in mentions:
        if mention.kind == PRON:
            _describe_pronoun(text, mention)
        elif mention.kind == NOUN:
            _describe_noun(text.words[mention.end - 1], mention)
        else:
            first = text.words[mention.start]
            title = lookup(first) if mention.end - mention.start > 1 else None
            mention.gender = given_gender(first) or (title and title.gender) or ""
        _mark_possessive(text, mention)
    _mark_subjects(text, mentions)
    return mentions


def _places(text: Text) -> set[str]:
    """Words that the book treats as places, even if a few were marked as names."""
    pairs = zip(text.words, text.words[1:], strict=False)
    located = Counter(word for before, word in pairs if before in ("in", "nach", "aus"))
    counts = Counter(text.words)
    return {word for word, count in located.items() if count > max(3, 0.3 * counts[word])}


def _phrase(text: Text, start: int) -> tuple[int, str]:
    """Where the phrase starts that has its head at `start`, and its determiner."""
    left = start
    while text.words[start][0].isupper() and left > max(start - 5, 0):
        role = word_class(text.words[left - 1])
        if role == "determiner":
            return left - 1, text.words[left - 1].lower()
        listed = text.words[left - 1] == "," and left < start  # "sein alter, treuer Diener"
        if role != "adjective" and not (listed and word_class(text.words[left - 2]) == "adjective"):
            break
        left -= 1
    return start, ""


@lru_cache(maxsize=100_000)
def word_class(word: str) -> str:
    """Gives "determiner", "adjective" (by its ending alone) or ""."""
    if _DETERMINER.fullmatch(word.lower()):
        return "determiner"
    return "adjective" if _ADJECTIVE.fullmatch(word) else ""


@lru_cache(maxsize=10_000)
def _pronoun(word: str) -> tuple[str, str] | None:
    found = (rest for form, *rest in _PRONOUNS if re.fullmatch(form, word.lower()))
    return next(((person, gender) for person, gender in found), None)


def _settle_kinds(text: Text, mentions: list[Mention]) -> None:
    """Give all mentions with the same words one kind: by their labels, else by their looks."""
    alike = defaultdict(list)
    for mention in mentions:
        alike[tuple(text.words[mention.start : mention.end])].append(mention)
    names = {words[0] for words, group in alike.items() if len(words) == 1 and _is_name(group)}
    for words, group in alike.items():
        votes = Counter(mention.kind for mention in group if mention.kind)
        last = words[-1]
        if len(words) == 1 and (last[0].islower() or _pronoun(re.split("['’]", last)[0])):
            kind = PRON
        elif last[0].islower() or _is_no_name(text, words, group):
            kind = NOUN
        elif last in names and not (last.endswith("s") and last[:-1] in names):  # "Bruder Otto"
            kind = NAME
        elif votes:
            kind = votes.most_common(1)[0][0]
        elif given_gender(last) or given_gender(last[:-1]):
            kind = NAME
        else:
            noun, articles = lookup(last), sum(bool(mention.determiner) for mention in group)
            common = len(words) == 1 and 2 * articles > len(group)
            kind = NOUN if common or (noun and not noun.compound) else NAME
        for mention in group:
            mention.kind = kind


def _is_name(alike: list[Mention]) -> bool:
    """Whether these mentions with the same words are mostly labelled as names, and several are."""
    return sum(mention.kind == NAME for mention in alike) > max(len(alike) / 2, 2)


def _is_no_name(text: Text, words: tuple[str, ...], group: list[Mention]) -> bool:
    """A person noun with a possessor, only in speech ("Signore"), or only with an article."""
    noun = lookup(words[-1])
    if not noun or noun.compound or given_gender(words[-1]) or "von" in words:
        return False
    if len(words) > 1 and noun.label and words[-2].endswith("s"):
        return True
    spoken = (text.quote_at[m.start] >= 0 or (m.determiner and len(words) == 1) for m in group)
    return len(words) < 3 and all(spoken)


def _describe_pronoun(text: Text, mention: Mention) -> None:
    word = re.split("['’]", text.words[mention.start])[0]
    mention.word, mention.left, mention.determiner = word.lower(), mention.start, ""
    mention.person, mention.gender = _pronoun(word) or ("third", "")
    if word.startswith(("Sie", "Ih")) and mention.gender != "m":
        if not text.is_initial(mention.start):
            mention.word, mention.person, mention.gender = word, "you", ""
        elif text.quote_at[mention.start] >= 0:
            mention.word, mention.person, mention.gender = f"{word}?", "either", ""


def _describe_noun(word: str, mention: Mention) -> None:
    noun = mention.noun = lookup(word)
    determiner = mention.determiner
    mention.word = noun.lemma if noun and not noun.compound else word.removesuffix("s")
    if noun and noun.compound and (head := noun.lemma.lower()) in word and noun.gender == "m":
        mention.word = word[: word.rindex(head)] + head  # "Erbprinzen"
    gender = (noun and noun.gender) or ("f" if word.endswith("in") else "")
    if noun and gender == "f" and word.endswith(("in", "inn")) and not noun.compound:
        mention.word = word.removesuffix("n") if word.endswith("inn") else word
    takes_e = determiner.endswith("e")  # "die", "seine": feminine or plural
    umlaut = noun and not noun.compound and word[1:3] != noun.lemma[1:3] and word[-1] in "ern"
    if (
        (noun and noun.group)
        or word.endswith(("innen", "Frauen", "Damen", "Kinder", "Kindern", "Schwestern", "leute"))
        or (umlaut and not word.endswith(("chen", "lein", "in", "inn")))
        or (takes_e and (gender == "m" or (not gender and word.endswith("en"))))
    ):
        gender = PLURAL
    elif not gender and word.endswith("e") and determiner in ("der", "die", "eine"):
        gender = "f" if takes_e else "m"
    elif not gender and word.endswith("en") and mention.word.endswith("e"):  # "dem Alten"
        gender = {"dem": "m", "den": "m", "des": "m", "der": "f"}.get(determiner, "")
    mention.gender = gender


def _mark_possessive(text: Text, mention: Mention) -> None:
    following = text.words[mention.end]
    before_noun = following[:1].isupper() or word_class(following) == "adjective"
    if mention.kind == PRON:
        mention.possessive = before_noun and bool(
            POSSESSIVE.fullmatch(mention.word.lower().rstrip("?"))
        )
    else:
        mention.possessive = before_noun and text.words[mention.end - 1][-1] in "s'’"
        mention.possessive &= not mention.determiner or mention.determiner.endswith("es")


def may_be_subject(mention: Mention) -> bool:
    if mention.kind == PRON:
        return mention.word in _SUBJECTS and not mention.possessive
    return not mention.possessive and not mention.determiner.endswith(("m", "en", "es"))


def _mark_subjects(text: Text, mentions: list[Mention]) -> None:
    clause = None
    for mention in mentions:
        if text.clause[mention.start] != clause and may_be_subject(mention):
            mention.subject, clause = True, text.clause[mention.start]
