"""`relsel evaluate`: a pipeline's scores on a labelled corpus."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..pipeline.annotation import annotate, relation_pipes
from ..pipeline.feeding import read_examples
from ..pipeline.tuning import count_labels, report_unknown_labels


def evaluate(nlp: Language, corpus: Path, *, given_entities: bool = True) -> dict[str, Any]:
    pipes = relation_pipes(nlp)
    labels: Counter[str] = Counter()

    def annotated() -> Iterator[Example]:
        examples = read_examples(nlp, path=str(corpus), given_entities=given_entities)
        for batch in minibatch(examples, 256):
            labels.update(count_labels(batch))
            docs = [example.predicted for example in batch]
            annotate(nlp, docs) if given_entities else list(nlp.pipe(docs))
            yield from batch

    scores = pipes[-1].score(annotated())
    report_unknown_labels(pipes[0], labels)
    return scores
