"""Where sentences start, also in a `Doc` that no pipe has split."""

import numpy as np
from spacy.attrs import SENT_START
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

_sentencizer = Sentencizer()


def sentence_starts(doc: Doc) -> np.ndarray:
    """True for each token that starts a sentence: by the doc's own marks, else by punctuation."""
    marks = doc.to_array(SENT_START)
    starts = marks == 1 if marks[1:].any() else np.array(_sentencizer.predict([doc])[0], dtype=bool)
    starts[:1] = True
    return starts


class Sentences:
    """A doc's sentences, for many look-ups."""

    def __init__(self, doc: Doc) -> None:
        self._doc, self._bounds = doc, np.append(sentence_starts(doc).nonzero(), len(doc))

    def around(self, head: Span, tail: Span) -> Span:
        """The sentence that holds both spans, or all from the one's to the other's."""
        tokens = min(head.start, tail.start), max(head.end, tail.end) - 1
        first, last = self._bounds.searchsorted(tokens, "right")
        return self._doc[int(self._bounds[first - 1]) : int(self._bounds[last])]
