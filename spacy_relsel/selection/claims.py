"""The claims that the selector decides: that a pair has a label, given by the corpus or not."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ..models.cues import CUE_WEIGHT, Cues
from ..models.phrases import Phrases
from .data import TrainingSet

# A label's claims: its rows and, of the other pairs of its types, the most promising so many.
OTHER_PAIRS, OTHERS_FOR_A_ROW = 30_000, 2


class Claims(NamedTuple):
    """`C` claims. The first `R` are the corpus's rows, in their order."""

    pair: np.ndarray
    label: np.ndarray
    given: np.ndarray
    known: np.ndarray  # False where the corpus says nothing about the pair
    critics: np.ndarray  # their probability that the corpus has this label here
    cue: np.ndarray  # how like the label's words the sentence's nearest word is, from 0 to 1
    distance: np.ndarray  # the logarithm of the tokens between the mentions, less its mean

    @staticmethod
    def gather(data: TrainingSet, critics: np.ndarray, phrases: Phrases) -> "Claims":
        cues = data.words and Cues(data.tokens, data.words, data.lang)
        pairs, labels = [data.pair], [data.label]
        row_cues, other_cues = np.zeros(len(data.pair)), []
        for label, name in enumerate(data.labels):
            rows = data.label == label
            cue = cues(name, phrases.get(name, ())) if cues else np.zeros(len(critics))
            others = np.flatnonzero(data.fits[:, label] & ~data.given[:, label])
            order = promise(critics[others, label], cue[others]).argsort()[::-1]
            room = OTHER_PAIRS + OTHERS_FOR_A_ROW * rows.sum() if rows.any() else 0
            others = others[order[:room]]
            pairs.append(others)
            labels.append(np.full(len(others), label))
            row_cues[rows] = cue[data.pair[rows]]
            other_cues.append(cue[others])
        pair, label_of = np.concatenate(pairs), np.concatenate(labels)
        cue = np.concatenate([row_cues, *other_cues])
        given, known = data.given[pair, label_of], data.known[pair]
        log_gaps = np.log1p(data.tokens.gaps())
        distance = log_gaps[pair] - log_gaps[data.pair].mean()
        return Claims(pair, label_of, given, known, critics[pair, label_of], cue, distance)


def promise(critics: np.ndarray, cue: np.ndarray) -> np.ndarray:
    """A ranking of pairs by how likely they are to state a label, before any is read."""
    return log_odds(critics) + CUE_WEIGHT * cue


def log_odds(probability: np.ndarray) -> np.ndarray:
    return logit(np.clip(probability, 1e-3, 1 - 1e-3))
