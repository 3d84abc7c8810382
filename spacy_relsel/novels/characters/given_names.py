"""Common given names and their genders."""

from functools import cache
from pathlib import Path


def given_gender(word: str) -> str:
    """Gives "m" or "f" for a listed given name, and "" for any other word."""
    return _genders().get(word, "")


@cache
def _genders() -> dict[str, str]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()[1:]
    return {name: line[0] for line in lines for name in line.split()[1:]}
