"""A title for a book whose file gives none."""

import re
from collections import Counter

_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def title_from_name(stem: str, text: str) -> str:
    """The name das-oede-haus as the book spells its words: Das öde Haus."""
    if not stem.islower():
        return stem.replace("_", " ")
    spellings: dict[str, str] = {}
    for word, _ in Counter(re.findall(r"\w+", text)).most_common():
        spellings.setdefault(word.lower().translate(_WITHOUT_UMLAUTS), word)
    title = " ".join(
        spellings.get(word.translate(_WITHOUT_UMLAUTS), word.capitalize())
        for word in re.findall(r"[^-_ ]+", stem)
    )
    return title[0].upper() + title[1:]
