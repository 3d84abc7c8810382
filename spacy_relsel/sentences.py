"""Where sentences start, also in a `Doc` that no pipe has split."""

import numpy as np
from spacy.attrs import SENT_START
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

_sentencizer = Sentencizer()


def sentence_starts(doc: Doc) -> np.ndarray:
    """True for each token that starts a sentence: by the doc's own marks, else by punctuation."""
    marks = doc.to_array(SENT_START)
    if marks[1:].any():
        return marks == 1
    return np.array(_sentencizer.predict([doc])[0], dtype=bool)
