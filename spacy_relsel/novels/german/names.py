"""Names taken apart into titles, given name and surname, and the gender of their bearer."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from . import abbreviations
from .given_names import given_gender
from .lexicon import lookup
from .mentions import NAME, NOUN, PLURAL, PRON, Mention, Name
from .spelling import normalize
from .text import Text

_PARTICLES = frozenset("von v. v vom van de du d' zu zur der des di del la le ten of und .".split())  # noqa: SIM905
UNMARRIED = {"Fräulein", "Frl.", "Jungfer", "Mamsell", "Miß", "Mademoiselle", "Demoiselle"}
UNMARRIED |= {"Komtesse", "Comtesse", "Baronesse"}
_DEAR = {"Lieber", "Liebe", "Teurer", "Teure", "Armer", "Arme"}
POLITE = {
    "Herr",
    "Frau",
    "Madame",
    "Madam",
    "Monsieur",
    "Mr.",
    "Mrs.",
    "Mme.",
    "Freund",
    "Freundin",
    *_DEAR,
}
# These stand before a given name as readily as before a surname.
_RELATIVES = {"Vetter", "Cousin", "Base", "Cousine", "Onkel", "Oheim", "Tante", "Muhme"}
_RELATIVES |= {"Neffe", "Nichte", "Großmutter", "Großvater"}
_DIMINUTIVES = "chen", "lein", "erl", "ndl"
_PET_ENDINGS = *_DIMINUTIVES, "le", "el", "rl", "i", "y"
_AGES = dict.fromkeys(["junge", "jungen", "kleine", "kleinen"], "jung")
_AGES |= dict.fromkeys(["alte", "alten"], "alt")

# How much each sign counts towards a gender.
_TITLE, _LISTED, _ARTICLE, _PRONOUN, _ENDING = 30, 20, 5, 5, 4
_ARTICLES = {"die": "f", "dem": "m", "den": "m", "des": "m"}
_HINTS = {"er": "m", "sein": "m", "sie": "f", "ihr": "f"}


def read_names(text: Text, mentions: list[Mention]) -> None:
    """Set each name's `name`, `spelling`, `titles` and `hint`."""
    nouns = [mention for mention in mentions if mention.kind == NOUN]
    named = {noun: noun.twin for noun in nouns if noun.twin and noun.twin.kind == NAME}
    starts = {name: noun.start for noun, name in named.items() if noun.end == name.start}
    written = {}
    for index, mention in enumerate(mentions):
        if mention.kind == NAME:
            mention.hint = _hint(text, mention, mentions[index + 1 : index + 5])
            written[mention] = tuple(text.words[starts.get(mention, mention.start) : mention.end])
    reader = _Reader(Counter(written.values()), {noun.word for noun in nouns}, _women(written))
    for mention, words in written.items():
        before = text.words[mention.end - len(words) - 1]
        mention.name, mention.spelling = reader.read(words, before, mention.determiner)
        mention.titles = tuple(reader.parsed[words][0])
    for noun, name in named.items():
        if noun.word not in name.titles:
            name.titles += (noun.word,)


def is_neuter(mentions: Sequence[Mention]) -> bool:
    """Whether they are "das Liesel" or "das Mädchen", and so take "sein" whatever their gender."""
    articles = sum(mention.determiner == "das" for mention in mentions)
    diminutives = sum(mention.name.given.endswith(_DIMINUTIVES) for mention in mentions)
    return articles > 1 + len(mentions) / 30 or diminutives > 0.8 * len(mentions)


def gender_votes(mentions: Sequence[Mention]) -> Counter[str]:
    """Titles and listed names all but decide. Otherwise pronouns and articles count."""
    votes: Counter[str] = Counter()
    neuter = is_neuter(mentions)
    for mention in mentions:
        name = mention.name
        if mention.kind != NAME or name.gender:
            votes[name.gender or mention.gender] += (
                _TITLE if mention.titles or mention.noun else _ARTICLE
            )
        elif listed := given_gender(name.given):
            votes[listed] += _LISTED
        elif not neuter and not (name.given and mention.determiner == "die"):  # ", die Kurt sah"
            votes[_ARTICLES.get(mention.determiner, "")] += _ARTICLE
        if mention.titles:
            votes[_title_gender(mention.titles[0])] += _LISTED if name.given else _ARTICLE
        if not (neuter and mention.hint == "sein"):
            votes[_HINTS.get(mention.hint, "")] += _PRONOUN
    for name, count in Counter(m.name for m in mentions if m.kind == NAME).items():
        if name.given:
            heads = (name.given[start:].title() for start in range(3, len(name.given) - 3))
            if listed := next(filter(None, map(given_gender, heads)), ""):  # "Mühlenkarl"
                votes[listed] += _LISTED * count
            votes["f" if neuter else _gender_by_ending(name.given)] += _ENDING
        elif not name.gender:  # A bare surname is a man's.
            votes["m"] += _LISTED + count // 4
    del votes[""]
    return votes


def _gender_by_ending(given: str) -> str:
    """A pet name may be anyone's: Fritzchen, Peterle, Hanni."""
    if given.endswith(_PET_ENDINGS):
        return ""
    return "f" if given.endswith(("a", "e")) else "m"


def _hint(text: Text, name: Mention, following: list[Mention]) -> str:
    """The "er", "sie", "sein" or "ihr" after a name, if no one else comes between."""
    if name.possessive or name.cue == "vocative":
        return ""
    for mention in following:
        same_clause = text.clause[mention.start] == text.clause[name.start]
        far = text.sentence[mention.start] > text.sentence[name.start] + 1
        other = mention.kind == NAME or (mention.kind != PRON and not same_clause)
        if far or other or (mention.turn >= 0) != (name.turn >= 0):
            break
        if mention.possessive and mention.kind == PRON and mention.gender in ("m", "f"):
            return "sein" if mention.gender == "m" else "ihr"
        if mention.word in ("er", "sie") and not same_clause:
            return mention.word
    return ""


def _women(written: dict[Mention, tuple[str, ...]]) -> set[str]:
    """Words that, with no title or article, stand for a woman. Those are given names."""
    hints: dict[str, Counter] = defaultdict(Counter)
    for mention, words in written.items():
        if len(words) == 1 and not mention.determiner:
            hints[normalize(words[0])][_HINTS.get(mention.hint)] += 1
    return {word for word, votes in hints.items() if votes["f"] > 3 + 2 * votes["m"]}


class _Reader:
    """Takes a name apart, knowing how the whole book uses its words."""

    def __init__(self, names: Counter[tuple[str, ...]], nouns: set[str], women: set[str]) -> None:
        self.nouns, self.alone = nouns, {words[0] for words in names if len(words) == 1}
        self.women, self.counts = women, Counter[str]()
        for words, count in names.items():
            self.counts.update(dict.fromkeys(map(normalize, words), count))
        self.parsed = {words: self._parse(words, count) for words, count in names.items()}
        self.as_surname: Counter[str] = Counter()
        for words, count in names.items():
            titles, parts, noble = self.parsed[words]
            if len(parts) > 1:
                self.as_surname[parts[0]] -= 10 * count
            listed = given_gender(parts[-1]) and 5 * count < self.counts[parts[-1]]
            if listed or parts[-1] in women or parts[-1].endswith(_DIMINUTIVES):
                continue
            if noble or len(parts) > 1:
                self.as_surname[parts[-1]] += 10 * count
            elif (
                titles and not given_gender(parts[-1]) and not (UNMARRIED | _RELATIVES) & {*titles}
            ):
                self.as_surname[parts[-1]] += 1

    def read(self, words: tuple[str, ...], before: str, article: str) -> tuple[Name, str]:
        """The name, and the spelling that tables list it under."""
        titles, parts, noble = self.parsed[words]
        given, surname = parts[0], parts[-1]
        if len(parts) == 1:
            given, surname = ("", surname) if noble or self.as_surname[surname] > 0 else (given, "")
        uninflected = [*map(_uninflected, words[:-1]), self._stem(words[-1])]
        spelling = " ".join(uninflected).replace(" .", ".")
        gender = next(filter(None, map(_title_gender, titles)), "")
        if (given_gender(given) or given in self.women) and not POLITE.intersection(titles):
            gender = ""  # In "da gab der Lehrer Anna die Hand", he is no title of hers.
        elif gender == given_gender(given):
            gender = ""
        member = ""
        if not given:
            own = [title for title in titles if title not in POLITE]
            member = "Fräulein" if UNMARRIED.intersection(own) else "".join(own[-1:])
            if before in _AGES and article:
                member, spelling = _AGES[before], f"{spelling} ({_AGES[before]})"
            if article == "die" and not titles:
                gender = PLURAL if words[-1] != parts[-1] else "f"
                spelling = f"die {words[-1]}"
        return Name(given, surname, gender, member), spelling

    def _parse(self, words: tuple[str, ...], count: int) -> tuple[list[str], list[str], bool]:
        first = 0
        while first < len(words) - 1 and self._is_title(words[first]):
            first += 1
        titles = [_lemma(word) for word in words[:first] if word[0].isupper()]
        parts = [normalize(w) for w in words[first:-1] if w not in _PARTICLES and w[0].isupper()]
        noble = bool(set(words[:-1]) & (_PARTICLES - {"."}))
        parts.append(normalize(self._stem(words[-1])).rstrip(".") or words[-1])
        # Two people who happen to stand side by side: "Da gab Roth Anna die Hand".
        frequent = min(self.counts[part] for part in parts) > 15
        by_chance = count < 3 and (frequent or parts[-1] in self.women) and not noble
        second_given = given_gender(parts[-1]) or parts[-1] in self.women
        if by_chance and (second_given or not (given_gender(parts[0]) or titles)):
            parts = parts[:1]
        return titles, parts, noble

    def _is_title(self, word: str) -> bool:
        if given_gender(word):
            return False
        noun = lookup(word)
        listed = (
            word.rstrip(".") in abbreviations.TITLES or word.lower() in _PARTICLES or word in _DEAR
        )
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
        common = known * (3 if genitive else 5 if stem.endswith("e") else 1) > own
        return stem if common or (given_gender(stem) and (genitive or own < 5 or known)) else word


def _lemma(title: str) -> str:
    noun = lookup(title)
    as_it_is = not noun or noun.compound or title.endswith("in") or title in _DEAR
    return noun.lemma if noun and not as_it_is else title


def _uninflected(word: str) -> str:
    """Herrn as Herr, and Grafen as Graf."""
    lemma = _lemma(word)
    inflected = word.removeprefix(lemma) in ("n", "en", "s", "es", "e")
    return lemma if inflected and not given_gender(word) else word


def _title_gender(title: str) -> str:
    if title in _DEAR:
        return "m" if title.endswith("r") else "f"
    noun = lookup(title)
    if noun and noun.group:  # "Familie Roth"
        return PLURAL
    by_ending = "f" if title.endswith("in") else ""
    return abbreviations.TITLES.get(title.rstrip(".")) or (noun and noun.gender) or by_ending
