"""Common given names, their genders and their pet names."""

import re
from functools import cache, lru_cache
from pathlib import Path

from .spelling import fold, normalize

_PET_ENDING = re.compile(r"(chen|lein|erl|el|le|li|en|us|[aeilnoy])+$")


def given_gender(word: str) -> str:
    """Gives "m" or "f" for a listed given name, and "" for any other word."""
    return _genders().get(word, "")


@lru_cache(maxsize=10_000)
def pet_keys(name: str) -> list[str]:
    """What a name has in common with its variants: Lotte with Lottchen, Hans with Johann."""
    folded = fold(name)
    stem = folded[:3] + _PET_ENDING.sub("", folded[3:])
    return [stem, *(names[0] for names in _lines("=") if name in names)]


@cache
def _genders() -> dict[str, str]:
    return {name: gender for gender in "mf" for names in _lines(gender) for name in names}


@cache
def _lines(mark: str) -> list[list[str]]:
    """The names of each line with that mark, as they are written and as they are normalised."""
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    listed = [line.split()[1:] for line in lines if line.startswith(mark)]
    return [[*names, *map(normalize, names)] for names in listed]
