"""A doc as the resolver reads it: words without whitespace, clauses, and direct speech."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ...sentences import sentence_starts
from .marks import DOUBLE, OPEN, SINGLE, get_words, is_paragraph_break, quotation_marks

LONGEST_QUOTE = 3000  # words; past that, the closing mark is taken to be missing
MARGIN = 8  # empty words after the last, so that looking around never leaves the list
_CLAUSE_ENDS = frozenset(",;:.!?–—(") | DOUBLE


class Quote(NamedTuple):
    start: int  # the opening mark
    end: int  # the closing mark
    continued: bool = False  # a further paragraph of the quote before


class Text:
    """All positions count words. `position[i]` is that of the doc's token `i`."""

    def __init__(self, doc: Doc) -> None:
        tokens = get_words(doc)
        solid = np.array([not token.isspace() for token in tokens], dtype=bool)
        breaks = np.zeros(len(tokens), dtype=int)
        breaks[~solid] = [is_paragraph_break(tokens[i]) for i in np.flatnonzero(~solid)]
        self.position: list[int] = [0, *solid.cumsum().tolist()]
        self.words = [token for token in tokens if not token.isspace()] + [""] * MARGIN
        self.tokens: list[int] = [*np.flatnonzero(solid).tolist(), len(doc) - 1]  # by position
        self.paragraph = _padded(breaks.cumsum()[solid])
        self.sentence = _padded(sentence_starts(doc).cumsum()[solid])
        self.clause = np.cumsum([word in _CLAUSE_ENDS for word in self.words]).tolist()

        marks = {self.position[i]: side for i, side in quotation_marks(doc, tokens).items()}
        single = sum(self.words[i] in SINGLE for i in marks)
        outer = SINGLE if single > 0.8 * len(marks) else DOUBLE
        quotes = self._pair({i: side for i, side in marks.items() if self.words[i] in outer})
        self.quotes = [quote for quote in quotes if not self._is_title(quote)]
        self.quote_at = [-1] * len(self.words)
        for index, (start, end, _) in enumerate(self.quotes):
            self.quote_at[start:end] = [index] * (end - start)

    @cached_property
    def types(self) -> np.ndarray:
        """For each word, a number that all of its occurrences share."""
        numbers = {word: number for number, word in enumerate(dict.fromkeys(self.words))}
        return np.array([numbers[word] for word in self.words])

    def is_initial(self, position: int) -> bool:
        """Whether the word would be capitalised whatever it is."""
        before = self.words[position - 1]
        return not (before[:1].isalnum() or before == ",")

    def is_and(self, position: int) -> bool:
        return self.words[position] == "und"

    def _pair(self, marks: dict[int, int]) -> list[Quote]:
        quotes: list[Quote] = []
        start, continued = None, False
        for i, side in [*marks.items(), (len(self.words) - MARGIN, OPEN)]:
            if start is None:
                continued = False
            elif side != OPEN and i - start < LONGEST_QUOTE:
                quotes.append(Quote(start, i, continued))
            else:
                end, limit = start + 1, min(i, start + LONGEST_QUOTE)
                while end < limit and self.paragraph[end] == self.paragraph[start]:
                    end += 1
                quotes.append(Quote(start, end, continued))
                continued = end == i
            start = i if side == OPEN else None
        return quotes

    def _is_title(self, quote: Quote) -> bool:
        """As in: im »Goldenen Löwen«."""
        short = quote.end - quote.start < 6
        return (
            short and self.words[quote.start - 1].isalpha() and self.words[quote.end - 1].isalpha()
        )


def _padded(numbers: np.ndarray) -> list[int]:
    return numbers.tolist() + [numbers.max(initial=0).item() + 1] * MARGIN
