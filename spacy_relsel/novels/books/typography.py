"""From print to plain words: line ends, old letters and invisible marks."""

import re
import unicodedata
from collections.abc import Iterable

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200d\u2060\ufeff\ufffe\uffff]")
_OLD_LETTERS = {"ſ": "s", "\u0364": "\u0308", "ꝛc.": "etc.", "ꝛ": "r", "⸗": "-", "\u2011": "-"}
_LIGATURES = re.compile("[\ufb00-\ufb06]")
_FRAKTUR_I = re.compile(r"J(?<!\wJ)(?=[bcdfghklmnprstvz]\w|[nm]\b)")  # I and J were one letter.
_FRAKTUR_SIGN = re.compile(r"J(?:ch|hr|hm|[sſ]t|n|m)\b")
_BROKEN_WORD = re.compile(
    r"[-¬⸗\xad](?<=(?:[^\W\d]|\u0364).) *\n\s*(?!(?:und|oder|sowie|bis)\b)(\w)"
)


def is_fraktur(texts: Iterable[str]) -> bool:
    """Whether a book has J for I. If not, a word such as "Jnade" is a Berliner's."""
    return any(map(_FRAKTUR_SIGN.search, texts))


def clean(text: str, fraktur: bool = False) -> str:
    """One line of composed text, with today's letters for the long s and the small e above."""
    text = _INVISIBLE.sub("", text)
    for old, new in _OLD_LETTERS.items():
        text = text.replace(old, new)
    text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _FRAKTUR_I.sub("I", text) if fraktur else text
    return unicodedata.normalize("NFC", " ".join(text.split()))


def mend_words(lines: str) -> str:
    """Join "Kirch-|hof" and "Hohen-|Cremmen" across line ends, but not "Haus-|und Hoftor"."""
    return _BROKEN_WORD.sub(lambda match: match[1] if match[1].islower() else f"-{match[1]}", lines)
