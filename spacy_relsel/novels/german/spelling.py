"""One form for the spellings of a word, old and new."""

import re
import unicodedata
from functools import lru_cache

_LETTERS = str.maketrans(
    {"ſ": "s", "ß": "ss", "’": "'", "ʼ": "'", "`": "'", "´": "'", "—": "–", "…": "...", "\xad": ""}
    | dict.fromkeys("„“”‚‘«»‹›", '"')
)
_UMLAUTS = str.maketrans("äöüéá", "aouea")
_OLD = {"th": "t", "Th": "T", "ey": "ei", "Ae": "Ä", "Oe": "Ö", "Ue": "Ü", "dt": "t"}
_OLD_PATTERN = re.compile("|".join(_OLD))


@lru_cache(maxsize=100_000)
def normalize(word: str) -> str:
    """Thür as Tür, seyn as sein, daß as dass, and every kind of quotation mark as one."""
    letters = unicodedata.normalize("NFC", word).translate(_LETTERS)
    return _OLD_PATTERN.sub(lambda match: _OLD[match[0]], letters) or word


def fold(word: str) -> str:
    """A looser form for look-ups, without case or umlauts: Mütter as mutter, College as kollege."""
    word = normalize(word).lower().translate(_UMLAUTS)
    return re.sub(r"c(?![hk])", "k", word).replace("tt", "t").replace("inn", "in")
