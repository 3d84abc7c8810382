"""Where sentences start, also in a `Doc` that no pipe has split."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import ENT_IOB, SENT_START
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

LONGEST = 400  # tokens of a sentence that is given whole: more are text without punctuation
CONTEXT = 50  # tokens that are given on either side of a pair in a longer one

_INSIDE = 1  # `Token.ent_iob`
_sentencizer = Sentencizer()


def sentence_starts(doc: Doc, mentions: Iterable[Span] = ()) -> np.ndarray:
    """True for each token that starts a sentence: by the doc's own marks, else by punctuation.

    None starts within an entity or one of the `mentions`, such as "St. Louis".
    """
    table = doc.to_array([SENT_START, ENT_IOB])
    marks, entity_marks = table[:, 0], table[:, 1]
    if np.count_nonzero(marks[1:]):
        starts = marks == 1
    else:
        starts = np.array(_sentencizer.predict([doc])[0], dtype=bool)
    starts[entity_marks == _INSIDE] = False
    for mention in mentions:
        if mention.end - mention.start > 1:
            starts[mention.start + 1 : mention.end] = False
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
        start, end = int(self._bounds[first - 1]), int(self._bounds[last])
        if end - start > LONGEST:
            start, end = max(start, tokens[0] - CONTEXT), min(end, tokens[1] + 1 + CONTEXT)
        return self._doc[start:end]
