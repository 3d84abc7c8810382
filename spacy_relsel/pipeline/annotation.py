"""Running a pipeline's relation pipes on docs that bring their entities."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..errors import InputError
from ..relation import discard_records, get_mentions, set_mentions
from .base import RelationPipe


def relation_pipes(nlp: Language) -> list[RelationPipe]:
    """The last relation pipe, after those whose relations it checks."""
    pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)]
    if not pipes:
        raise InputError(f"The pipeline has no relation component, only {nlp.pipe_names}.")
    return [pipe for pipe in pipes if pipe.attr == pipes[-1].attr]


def relation_pipe(nlp: Language) -> RelationPipe:
    """The pipe that has the last word."""
    return relation_pipes(nlp)[-1]


def encoders(nlp: Language) -> dict[str, TrainablePipe]:
    """The `tok2vec` and `transformer` pipes to which a relation pipe listens."""
    listeners = {pipe.name for pipe in relation_pipes(nlp)}
    return {
        name: pipe
        for name, pipe in nlp.pipeline
        if isinstance(pipe, TrainablePipe) and listeners & set(getattr(pipe, "listener_map", ()))
    }


def prepare(nlp: Language, docs: Sequence[Doc]) -> None:
    """Do what the relation pipes need of the others, but for finding entities."""
    pipe = relation_pipe(nlp)
    for encoder in encoders(nlp).values():
        list(encoder.pipe(docs))
    for doc in docs:
        discard_records(doc, pipe.attr)
        if pipe.spans_key and not get_mentions(doc, pipe.spans_key):
            set_mentions(doc, get_mentions(doc), pipe.spans_key)


def annotate(nlp: Language, docs: Sequence[Doc]) -> None:
    """Find the relations between the entities that the docs bring, and no others."""
    prepare(nlp, docs)
    for pipe in relation_pipes(nlp):
        list(pipe.pipe(docs))
