"""Scoring a pipeline on a corpus, and choosing its threshold there."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..errors import InputError
from ..relation import NA, get_mentions, get_records, set_mentions
from .base import RelationPipe
from .feeding import read_examples

THRESHOLDS = 0.3, 0.4, 0.5, 0.2, 0.6, 0.1, 0.7, 0.8  # of equally good ones, the first wins

logger = logging.getLogger("spacy_relsel")


def relation_pipe(nlp: Language) -> RelationPipe:
    for _, pipe in reversed(nlp.pipeline):
        if isinstance(pipe, RelationPipe):
            return pipe
    raise InputError(f"The pipeline has no relation component, only {nlp.pipe_names}.")


def annotate(nlp: Language, docs: Sequence[Doc]) -> None:
    """Find the relations between the entities that the docs bring, and no others."""
    pipe = relation_pipe(nlp)
    given = [list(get_mentions(doc, pipe.spans_key) or get_mentions(doc)) for doc in docs]
    for _, component in nlp.pipeline:
        if component is pipe:
            break
        if isinstance(component, TrainablePipe) and hasattr(component, "listeners"):  # a tok2vec
            list(component.pipe(docs))
    for doc, mentions in zip(docs, given, strict=True):
        set_mentions(doc, mentions, pipe.spans_key)
    list(pipe.pipe(docs))


def evaluate(nlp: Language, corpus: Path, *, given_entities: bool = True) -> dict[str, Any]:
    pipe = relation_pipe(nlp)
    labels: Counter[str] = Counter()

    def annotated() -> Iterator[Example]:
        examples = read_examples(nlp, path=str(corpus), given_entities=given_entities)
        for batch in minibatch(examples, 256):
            labels.update(_labels(batch))
            docs = [example.predicted for example in batch]
            annotate(nlp, docs) if given_entities else list(nlp.pipe(docs))
            yield from batch

    scores = pipe.score(annotated())
    _report_unknown(pipe, labels)
    return scores


def tune_threshold(
    pipe: RelationPipe, examples: Sequence[Example], *, fixed: bool
) -> dict[str, Any]:
    """Give the pipe the threshold with the best micro-F1, unless `fixed`, and return its scores."""
    if not examples:
        return {}
    batches = list(minibatch([example.predicted for example in examples], 256))
    predictions = list(map(pipe.predict, batches))
    scores = {}
    for threshold in [pipe.threshold] if fixed else THRESHOLDS:
        pipe.threshold = threshold
        for docs, scored in zip(batches, predictions, strict=True):
            pipe.set_annotations(docs, scored)
        scores[threshold] = pipe.score(examples)
    pipe.threshold = max(scores, key=lambda threshold: scores[threshold]["rel_micro_f"])
    return scores[pipe.threshold]


def report_unknown_labels(pipe: RelationPipe, examples: Sequence[Example]) -> None:
    _report_unknown(pipe, Counter(_labels(examples)))


def _labels(examples: Sequence[Example]) -> Iterator[str]:
    return (record[2] for example in examples for record in get_records(example.reference))


def _report_unknown(pipe: RelationPipe, counts: Counter[str]) -> None:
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
