"""The MaxEnt of the rounds: a `relation_maxent` pipe, applied to sentences."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.language import load_language
from ..models.maxent import MaxEnt
from ..pipeline.maxent import RelationMaxEnt
from ..relation import get_mentions, get_relations
from .picking import Block
from .scheme import Scheme
from .sentence import Marks, Sentence

C = 0.3  # a few hundred sentences want smaller weights than a whole corpus does


def fresh_config(scheme: Scheme, spans_key: str | None = None) -> dict[str, Any]:
    """The pipe's config, for rounds that start from nothing."""
    return {
        "factory": "relation_maxent",
        "spans_key": spans_key,
        "c": C,
        **scheme.maxent_settings(),
    }


class Model:
    def __init__(self, lang: str, config: dict[str, Any], start: bytes | None = None) -> None:
        """`start` is a trained pipe of that config, to go on from."""
        self.nlp = load_language(lang)
        settings = {key: value for key, value in config.items() if key != "factory"}
        self.pipe = cast(RelationMaxEnt, self.nlp.add_pipe(config["factory"], config=settings))
        if start:
            self.pipe.from_bytes(start)

    @property
    def detector(self) -> MaxEnt | None:
        """None until it has seen pairs both with and without a relation."""
        detector = self.pipe.learner.classifiers()[0]
        return detector if len(detector.classes) == 2 else None

    def doc(self, sentence: Sentence, marks: Marks | None = None) -> Doc:
        """The sentence, as a person marked it if they did, with mentions where the pipe looks."""
        doc = sentence.with_marks(marks, self.nlp) if marks else sentence.to_doc(self.nlp.vocab)
        if self.pipe.spans_key:
            doc.spans[self.pipe.spans_key] = list(get_mentions(doc))
        return doc

    def learn(self, docs: Iterable[Doc]) -> None:
        self.pipe.update([Example(doc, doc) for doc in docs])

    def block(self, sentences: Sequence[Sentence]) -> Block:
        proposals = [self.pipe.propose(self.doc(sentence)) for sentence in sentences]
        counts = np.array([len(proposal.pairs) for proposal in proposals])
        return Block(self.pipe.featurize(proposals), counts)

    def suggest(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        """The sentences with the relations that the model finds in them."""
        docs = self.pipe.pipe(map(self.doc, sentences))
        for sentence, doc in zip(sentences, docs, strict=True):
            at = {(start, end): i for i, (start, end, _) in enumerate(sentence.mentions)}
            found = get_relations(doc, self.pipe.attr)
            rows = [(at[h.start, h.end], at[t.start, t.end], name, "") for h, t, name, *_ in found]
            yield sentence._replace(rows=rows)
