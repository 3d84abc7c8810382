"""What a dev set is for: choosing a pipe's threshold."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.training import Example
from spacy.util import minibatch

from ..errors import InputError
from ..relation import LABEL, NA, get_records
from .base import RelationPipe

THRESHOLDS = 0.3, 0.4, 0.5, 0.2, 0.6, 0.1, 0.7, 0.8, 0.9, 0.05, 0.02

logger = logging.getLogger("spacy_relsel")


def tune_threshold(
    pipe: RelationPipe, examples: Sequence[Example], *, fixed: bool
) -> dict[str, Any]:
    """Give the pipe the threshold with the best micro-F1, unless `fixed`, and return its scores.

    Of equally good thresholds, the present one wins.
    """
    if not examples:
        return {}
    batches = list(minibatch([example.predicted for example in examples], 256))
    predictions = list(map(pipe.predict, batches))

    def score_at(threshold: float) -> dict[str, Any]:
        pipe.threshold = threshold
        for docs, scored in zip(batches, predictions, strict=True):
            pipe.set_annotations(docs, scored)
        return pipe.score(examples)

    options = dict.fromkeys([pipe.threshold, *(() if fixed else THRESHOLDS)])
    return score_at(max(options, key=lambda threshold: score_at(threshold)["rel_micro_f"]))


def count_labels(examples: Iterable[Example]) -> Counter[str]:
    return Counter(
        record[LABEL] for example in examples for record in get_records(example.reference)
    )


def report_unknown_labels(pipe: RelationPipe, counts: Counter[str]) -> None:
    unknown = sorted(counts.keys() - {NA, *pipe.labels})
    if counts and counts.keys().isdisjoint(pipe.labels):
        raise InputError(
            f"The scores would all be 0: the corpus to score on has {unknown[:5] or 'only NA'}, "
            f"and none of the model's labels, such as {list(pipe.labels[:5])}."
        )
    for label in unknown:
        logger.warning(
            '"%s" was not among the training labels: its %d rows count as missed.',
            *(label, counts[label]),
        )
