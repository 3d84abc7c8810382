"""Selectors to compare ours with, registered so that a config can name them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.util import registry

from spacy_relsel.models.reader import QUESTIONS
from spacy_relsel.selection.data import Selection, Selector, TrainingSet, Witnesses
from spacy_relsel.selection.default import DefaultSelector
from spacy_relsel.selection.inquiry import Inquiry


class NoPolicy(DefaultSelector):
    """Asks at random, and thresholds the evidence."""

    def wish_to_ask(self, inquiry: Inquiry, *_: Any) -> np.ndarray:
        return inquiry.data.rng.random(len(inquiry.answers))

    def decide(self, inquiry: Inquiry, evidence: np.ndarray, *_: Any) -> tuple[np.ndarray, dict]:
        return evidence, {}


def keep_all(data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
    """Unlike no selector at all, it leaves the CNN the reader's word vectors."""
    yield data.as_given()


def cleanlab(data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
    """Confident learning on the critics' probabilities."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    by_label = witnesses.critics(data)
    table = np.column_stack([(1 - by_label.sum(axis=1)).clip(1e-6), by_label])
    negatives = np.flatnonzero(data.taught & ~data.given.any(axis=1))
    table = (table / table.sum(axis=1, keepdims=True))[np.append(data.pair, negatives)]
    given = np.append(data.label + 1, 0 * negatives)
    wrong = find_label_issues(given, table, n_jobs=1)[: len(data.label)]
    quality = get_label_quality_scores(given, table)[: len(data.label)]
    yield data.skipping(np.where(wrong, 0.49 * quality, 0.5 + quality / 2))


@registry.misc("benchmarks.Rival.v1")
def make_rival(name: str) -> Selector:
    rivals = {"no policy": NoPolicy(questions=QUESTIONS), "keep all": keep_all}
    return (rivals | {"cleanlab": cleanlab})[name]


def rival(name: str) -> dict[str, Any]:
    """The override that puts a rival in the selector's place."""
    return {"selector": {"@misc": "benchmarks.Rival.v1", "name": name}}
