"""What a German heading says: its number, and whether it names a chapter or a volume."""

import re
from typing import NamedTuple

_ONES = ["ein", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun"]
_TEENS = ["zehn", "elf", "zwölf", "dreizehn", "vierzehn", "fünfzehn", "sechzehn", "siebzehn"]
_TENS = ["zwanzig", "dreissig", "vierzig", "fünfzig", "sechzig", "siebzig", "achtzig", "neunzig"]
_CARDINALS = {
    **{word: n for n, word in enumerate([*_ONES, *_TEENS, "achtzehn", "neunzehn"], 1)},
    **{ten: 10 * n for n, ten in enumerate(_TENS, 2)},
    **{f"{o}und{t}": 10 * n + m for n, t in enumerate(_TENS, 2) for m, o in enumerate(_ONES, 1)},
    **{"eins": 1, "eilf": 11, "funfzehn": 15, "sechszehn": 16, "siebenzehn": 17, "hundert": 100},
}
_IRREGULAR = {"erst": 1, "dritt": 3, "siebt": 7, "acht": 8, "ander": 2, "letzt": 0}
_ORDINALS = {f"{word}{'t' if n < 20 else 'st'}": n for word, n in _CARDINALS.items()} | _IRREGULAR
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}

_VOLUME = r"Band|Bändchen|Buch|Th?eil|Abth?eilung"
_CHAPTER = r"[KC]apitel|Abschnitt|Brief|Hauptstück|Gesang|Vigilie|Nachtwache|Abent[eh]*uer|Chapter"
_NUMBER_FIRST = re.compile(
    rf"(?:d(?:as|er|ie) )?(?P<number>\w+)\.? (?P<unit>{_VOLUME}|{_CHAPTER})\b", re.IGNORECASE
)
_UNIT_FIRST = re.compile(rf"(?P<unit>{_VOLUME}|{_CHAPTER}) (?P<number>\w+)", re.IGNORECASE)
_ENDS_THERE = re.compile(r"$|[.:]| [-–—]")
_BARE_NUMBER = re.compile(r"[-–— ]*(?P<number>\d{1,3}|[IVXLC]{1,8})(?:[-–—. ]*$|\. | – )")
_FRAME = re.compile(
    r"(Vorwort|Vorrede|Vorbemerkung|Vorbericht|Einleitung|Prolog|Widmung|Zueignung"
    r"|Einführung|Anmerkung(en)?|Nachwort|Nachschrift|Epilog)(\.?$| (des|der|zur|zum) |[.:] )",
    re.IGNORECASE,
)


class Numbering(NamedTuple):
    number: int  # 0 in "Letztes Kapitel"
    unit: str  # "kapitel", "band" and so on, or "" after a bare number

    @property
    def is_volume(self) -> bool:
        return bool(re.fullmatch(_VOLUME, self.unit, re.IGNORECASE))


def numbering(heading: str, *, alone: bool = False) -> Numbering | None:
    """Reads "Drittes Kapitel", "Band II", "3. Buch: Die Reise", "IV." and their like.

    If `alone`, the words mustn't run on, as they do in "Das erste Buch gefiel ihr."
    """
    for pattern in _NUMBER_FIRST, _UNIT_FIRST, _BARE_NUMBER:
        match = pattern.match(heading)
        if match and (number := _number(match["number"])) is not None:
            runs_on = pattern is not _BARE_NUMBER and not _ENDS_THERE.match(heading, match.end())
            if alone and runs_on:
                return None
            return Numbering(number, match.groupdict().get("unit", "").lower().replace("th", "t"))
    return None


def is_frame(heading: str) -> bool:
    """Whether it heads a preface or an afterword, which stand outside the count of chapters."""
    return bool(_FRAME.match(heading))


def _number(word: str) -> int | None:
    if word.isdecimal():
        return int(word) if len(word) <= 3 else None
    if set(word) <= _ROMAN.keys():
        values = [_ROMAN[letter] for letter in word]
        following = [*values[1:], 0]
        return sum(-v if v < after else v for v, after in zip(values, following, strict=True))
    word = word.casefold().replace("ue", "ü").replace("oe", "ö")
    if word == "ein":  # "Ein Brief" is a chapter's name.
        return None
    return _ORDINALS.get(re.sub("e[rs]?$", "", word), _CARDINALS.get(word))
