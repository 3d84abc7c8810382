"""Names taken apart into titles, given name and surname, with the gender of their bearer."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ..german.lexicon import lookup
from ..german.spelling import normalize
from .given_names import given_gender
from .mentions import NAME, NOUN, PLURAL, PRON, Mention
from .text import Text

_PARTICLES = frozenset("von v. v vom van de du d' zu zur der des di del la le ten of und .".split())  # noqa: SIM905
UNMARRIED = {"Fräulein", "Frl.", "Jungfer", "Mamsell", "Miß", "Mademoiselle", "Demoiselle"}
UNMARRIED |= {"Komtesse", "Comtesse", "Baronesse"}
_DEAR = {"Lieber", "Liebe", "Teurer", "Teure", "Armer", "Arme"}
_ABBREVIATED = {
    **dict.fromkeys(["Hr", "Hrn", "Mr", "Dr", "Prof"], "m"),
    **dict.fromkeys(["Fr", "Frl", "Mrs", "Mme", "Mlle", "Mad"], "f"),
}
# Beside a surname, these single out one member of the family.
MEMBERS = {"Vetter", "Cousin", "Base", "Cousine", "Onkel", "Oheim", "Tante", "Muhme"}
MEMBERS |= {"Neffe", "Nichte", "Großmutter", "Großvater"}


class Form(NamedTuple):
    """A name without its inflection."""

    given: str
    surname: str
    gender: str  # only as far as a title or article shows it
    member: str  # which of a family: "Fräulein", "Vetter", "jung"


@dataclass(eq=False)
class Person:
    """The mentions of one named character, or of the narrator, who has no forms."""

    mentions: list[Mention] = field(default_factory=list)
    forms: Counter[Form] = field(default_factory=Counter)
    titles: Counter[str] = field(default_factory=Counter)
    votes: Counter[str] = field(default_factory=Counter)  # for its gender; a title gives 50
    others: Counter["Person"] = field(default_factory=Counter)  # signs of being someone else
    name: str | None = None  # from a table of corrections

    @property
    def spellings(self) -> list[str]:
        """The most frequent first."""
        return [text for text, _ in Counter(m.spelling for m in self.mentions).most_common()]

    @property
    def gender(self) -> str:
        (first, most), (_, rest) = (self.votes.most_common(2) + [("", 0)] * 2)[:2]
        return first if most > 1.5 * rest else ""

    @property
    def givens(self) -> set[str]:
        return {form.given for form in self.forms} - {""}

    @property
    def surnames(self) -> set[str]:
        return {form.surname for form in self.forms} - {""}

    def absorb(self, other: "Person") -> None:
        del self.others[other], other.others[self]
        self.mentions += other.mentions
        for name in ("forms", "titles", "votes", "others"):
            getattr(self, name).update(getattr(other, name))
        for third, count in other.others.items():
            third.others[self] += count
            del third.others[other]
        other.mentions = []

    def may_be(self, other: "Person", tolerance: float = 0.04) -> bool:
        """Whether neither gender nor the text's use of the two names speaks against it."""
        genders = {p.gender for p in (self, other) if p.votes[p.gender] > 30}
        if len(genders) > 1 or (self.gender == PLURAL) != (other.gender == PLURAL):
            return False
        return self.others[other] <= tolerance * min(len(self.mentions), len(other.mentions))


def find_people(text: Text, mentions: list[Mention]) -> list[Person]:
    """A person for each form of a name."""
    titles = {
        mention.twin: mention
        for mention in mentions
        if mention.twin and mention.end == mention.twin.start
    }
    names = [mention for mention in mentions if mention.kind == NAME]
    written = {m: tuple(text.words[titles.get(m, m).start : m.end]) for m in names}
    nouns = {m.word for m in mentions if m.kind == NOUN}
    reader = _Reader(Counter(written.values()), nouns, _women(text, mentions))
    people: dict[Form, Person] = defaultdict(Person)
    owner = {}
    for index, mention in enumerate(mentions):
        if mention.kind == NAME:
            before = text.words[titles.get(mention, mention).start - 1]
            form, spelling, title_words = reader.read(written[mention], before, mention.determiner)
            person = owner[mention] = people[form]
            person.mentions.append(mention)
            person.forms[form] += 1
            mention.spelling = spelling
            person.titles.update(title_words)
            _vote(person, form, text, mentions[index : index + 5])
    for noun in mentions:
        if noun.twin and titles.get(noun.twin) is not noun:
            owner[noun.twin].titles[noun.word] += 1
            if noun.gender:
                owner[noun.twin].votes[noun.gender] += 20
    for form, person in people.items():
        if not form.gender:
            ending = "f" if re.search("([ae]|chen)$", form.given) else "m"
            person.votes[ending] += 8 if form.given else 12 + len(person.mentions) // 2
    return list(people.values())


def _women(text: Text, mentions: list[Mention]) -> set[str]:
    """Words that, with no title or article, stand for a woman. Those are given names."""
    bare: dict[str, Person] = defaultdict(Person)
    for index, m in enumerate(mentions):
        if m.kind == NAME and m.end == m.start + 1 and not m.determiner:
            person = bare[normalize(text.words[m.start])]
            _vote(person, Form("", "", "", ""), text, mentions[index : index + 5])
    return {word for word, p in bare.items() if p.votes["f"] > 30 + 2 * p.votes["m"]}


class _Reader:
    """Takes a name apart, knowing how the whole book uses its words."""

    def __init__(self, names: Counter[tuple[str, ...]], nouns: set[str], women: set[str]) -> None:
        self.nouns, self.alone = nouns, {words[0] for words in names if len(words) == 1}
        self.counts: Counter[str] = Counter()
        for words, count in names.items():
            self.counts.update(dict.fromkeys(map(normalize, words), count))
        self.parsed = {words: self._parse(words, count) for words, count in names.items()}
        self.as_surname: Counter[str] = Counter()
        for words, count in names.items():
            titles, parts, noble = self.parsed[words]
            if len(parts) > 1:
                self.as_surname[parts[0]] -= 10 * count
            listed = given_gender(parts[-1]) and 5 * count < self.counts[parts[-1]]
            if listed or parts[-1] in women:
                continue
            if noble or len(parts) > 1:
                self.as_surname[parts[-1]] += 10 * count
            elif titles and not given_gender(parts[-1]) and not (UNMARRIED | MEMBERS) & {*titles}:
                self.as_surname[parts[-1]] += 1

    def read(
        self, words: tuple[str, ...], before: str, article: str
    ) -> tuple[Form, str, list[str]]:
        """The form, the spelling that tables list it under, and the titles."""
        titles, parts, noble = self.parsed[words]
        given, surname = parts[0], parts[-1]
        if len(parts) == 1:
            given, surname = ("", surname) if noble or self.as_surname[surname] > 0 else (given, "")
        uninflected = [*map(_uninflected, words[:-1]), self._stem(words[-1])]
        spelling = " ".join(uninflected).replace(" .", ".")
        gender = next(filter(None, map(_title_gender, titles)), "")
        member = ""
        if not given:
            marked = [t for t in titles if t in MEMBERS or t in UNMARRIED]
            member = "Fräulein" if UNMARRIED.intersection(marked) else "".join(marked[:1])
            if before in ("junge", "jungen", "kleine", "kleinen") and article:
                member, spelling = "jung", f"{spelling} (jung)"
            if article == "die" and not titles:
                gender = PLURAL if words[-1] != parts[-1] else "f"
                spelling = f"die {words[-1]}"
        return Form(given, surname, gender, member), spelling, titles

    def _parse(self, words: tuple[str, ...], count: int) -> tuple[list[str], list[str], bool]:
        first = 0
        while first < len(words) - 1 and self._is_title(words[first]):
            first += 1
        titles = [_lemma(word) for word in words[:first] if word[0].isupper()]
        parts = [normalize(w) for w in words[first:-1] if w not in _PARTICLES and w[0].isupper()]
        noble = bool(set(words[:-1]) & (_PARTICLES - {"."}))
        parts.append(normalize(self._stem(words[-1])))
        # Two people who happen to stand side by side: "Da gab Roth Anna die Hand".
        by_chance = count < 3 and min(self.counts[part] for part in parts) > 15 and not noble
        if by_chance and (given_gender(parts[-1]) or not (given_gender(parts[0]) or titles)):
            parts = parts[:1]
        return titles, parts, noble

    def _is_title(self, word: str) -> bool:
        if given_gender(word):
            return False
        noun = lookup(word)
        listed = word.rstrip(".") in _ABBREVIATED or word.lower() in _PARTICLES or word in _DEAR
        if listed or word[0].islower() or (noun and not noun.compound):
            return True
        return word not in self.alone and (bool(noun) or word.removesuffix("s") in self.nouns)

    def _stem(self, word: str) -> str:
        """Without the ending of "Karls", "Effi's", "Fritzens" or "Lotten"."""
        if match := re.fullmatch(r"(.{2,})['’](s|n|ns|en|ens)?", word):
            return match[1]
        if given_gender(word):
            return word
        own = self.counts[normalize(word)]
        stems = [
            word.removesuffix(end) for end in ("s", "ns", "ens", "n", "en") if word.endswith(end)
        ]
        stems += [re.sub("ens?$", "a", word)] * word.endswith(("ien", "iens"))  # "Amaliens"
        stem = max(
            (s for s in stems if len(s) > 2), key=lambda s: self.counts[normalize(s)], default=word
        )
        known, genitive = self.counts[normalize(stem)], word.endswith("s")
        common = known * (3 if genitive else 1) > own
        return stem if common or (given_gender(stem) and (genitive or own < 5)) else word


def _lemma(title: str) -> str:
    noun = lookup(title)
    return noun.lemma if noun and not noun.compound and not title.endswith("in") else title


def _uninflected(word: str) -> str:
    """Herrn as Herr, and Grafen as Graf."""
    lemma = _lemma(word)
    inflected = word.removeprefix(lemma) in ("n", "en", "s", "es", "e")
    return lemma if inflected and not given_gender(word) else word


def _title_gender(title: str) -> str:
    noun = lookup(title)
    by_ending = "f" if title.endswith("in") else ""
    return _ABBREVIATED.get(title.rstrip(".")) or (noun and noun.gender) or by_ending


def _vote(person: Person, form: Form, text: Text, window: list[Mention]) -> None:
    """Titles and listed names all but decide. Otherwise the next pronoun and the article count."""
    name, *following = window
    if known := given_gender(form.given) or form.gender:
        person.votes[known] += 50
    elif name.determiner in ("die", "dem", "den", "des"):
        person.votes["f" if name.determiner == "die" else "m"] += 10
    if name.possessive or name.cue == "vocative":
        return
    for mention in following:
        far = text.sentence[mention.start] > text.sentence[name.start] + 1
        if far or (mention.kind != PRON and text.clause[mention.start] != text.clause[name.start]):
            break
        if mention.kind == NAME or (mention.turn >= 0) != (name.turn >= 0):
            break
        same_clause = text.clause[mention.start] == text.clause[name.start]
        if mention.possessive and mention.kind == PRON and mention.gender in ("m", "f"):
            person.votes[mention.gender] += 12 if same_clause else 5
            break
        if mention.word in ("er", "sie") and not same_clause:
            person.votes[mention.gender] += 8
            break
