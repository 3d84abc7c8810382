"""A doc's words as plain strings, and which of its quotation marks open and close."""

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc

OPEN, CLOSE = 1, -1
DOUBLE = frozenset('»«„“”"')
SINGLE = frozenset("›‹‚‘")


def get_words(doc: Doc) -> list[str]:
    """`[token.text for token in doc]`, several times as fast."""
    hashes, index = np.unique(doc.to_array(ORTH), return_inverse=True)
    return np.array([doc.vocab.strings[h] for h in hashes.tolist()], dtype=object)[index].tolist()


def is_paragraph_break(word: str) -> bool:
    return word.isspace() and word.count("\n") > 1


def quotation_marks(doc: Doc, words: list[str]) -> dict[int, int]:
    """OPEN or CLOSE for each quotation mark, by token, in the styles »«, «», „“, “” and ""."""
    places = [i for i, word in enumerate(words) if word in DOUBLE or word in SINGLE]
    spaced = [True, *doc.to_array(SPACY).astype(bool).tolist()]

    def leaning(i: int) -> int:
        """Whether the mark clings to the word after it (OPEN), before it (CLOSE), or neither."""
        free_before = spaced[i] or words[i - 1].isspace() or words[i - 1] in "(–—"
        free_after = spaced[i + 1] or i + 1 == len(words) or words[i + 1].isspace()
        return free_before - (free_after or words[i + 1] in ",.;:)")

    votes = dict.fromkeys(DOUBLE | SINGLE, 0)
    for rank, i in enumerate(places):
        votes[words[i]] += leaning(i) + (words[i - 1] == ":") + (rank == 0)
    used = {words[i] for i in places}
    sides = {"„": OPEN, "‚": OPEN, "”": CLOSE, "‘": CLOSE}
    sides["“"] = OPEN if "”" in used and "„" not in used else CLOSE
    for right, left in ("»«", "›‹"):
        sides[right] = OPEN if votes[right] >= votes[left] else CLOSE
        sides[left] = -sides[right]

    marks, side = {}, CLOSE
    for i in places:
        marks[i] = sides.get(words[i]) or leaning(i) or -side
        if words[i] in DOUBLE:
            side = marks[i]
    return marks
