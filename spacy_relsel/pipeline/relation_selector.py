"""`relation_selector`: a relation classifier, trained on the labels that a selector gives it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from ..corpus.facts import read_triples
from ..corpus.judgments import read_judgments
from ..entities.types import ArgumentTypes, usual_name
from ..errors import InputError, check_format
from ..models.classifier import Batch, Classifier
from ..models.cnn.classifier import CNNClassifier
from ..models.phrases import read_phrases
from ..models.proposals import Proposal
from ..relation import NA, get_mentions
from ..selection.data import Selector
from .base import RelationPipe
from .gold import Gold, align_gold
from .training_pairs import TrainingPairs, entity_key
from .training_run import TrainingRun

FORMAT = 2  # 1 had no argument types
ENCODED = "relsel:encoded"  # in `user_data`: the examples for which an empty one stands


class RelationSelector(RelationPipe):
    model: Classifier

    def __init__(
        self,
        vocab: Vocab,
        model: Classifier,
        name: str,
        *,
        selector: Selector | None,
        critics: Callable,
        reader: str | None,
        mask_entities: bool | None,
        learn_types: bool,
        rare_label_share: float,
        **settings: Any,
    ) -> None:
        if not isinstance(model, Classifier):
            raise InputError(
                f"{name}: its model must be a spacy_relsel.models.classifier.Classifier."
            )
        super().__init__(vocab, model, name, **settings)
        self.cfg.update(format=FORMAT, classes=[[]], mask_entities=bool(mask_entities))
        self.selector, self.critics, self.reader = selector, critics, reader
        self.mask_entities, self.rare_label_share = mask_entities, rare_label_share
        self.learn_types, self.argument_types = learn_types, ArgumentTypes()
        self._run: TrainingRun | None = None

    @property
    def run(self) -> TrainingRun:
        if self._run is None:
            self._run = TrainingRun(
                lang=self.vocab.lang,
                classifier=self.model,
                corpus=TrainingPairs(
                    self._align, self._tokens, self.candidates, self.argument_types
                ),
                selector=self.selector,
                critics=self.critics,
                allows=self.allows,
                reader_name=self.reader,
                rare_label_share=self.rare_label_share,
            )
        return self._run

    @property
    def needs_docs(self) -> bool:
        """False if the classifier can learn from the examples as they were once encoded."""
        return not isinstance(self.model, CNNClassifier) or bool(self.model.layers)

    def add_label(self, label: str) -> int:
        if label in self.labels or label == NA:
            return 0
        self.cfg["labels"].append(label)
        self._add_class([label])
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        judgments: str | list[str] | None = None,
        phrases: str | None = None,
        triples: str | None = None,
    ) -> None:
        """Start afresh. `judgments`, `phrases` and `triples` are files for the selector."""
        examples = iter(get_examples())
        sample = list(islice(examples, 1000))
        mentions = [span for eg in sample for span in get_mentions(eg.reference, self.spans_key)]
        mask = _are_names(mentions) if self.mask_entities is None else self.mask_entities
        self.cfg.update(labels=[], classes=[[]], mask_entities=mask)
        self.argument_types, self._run = ArgumentTypes(), None
        for label in labels or ():
            self.add_label(label)
        self.inform(judgments=judgments, phrases=phrases, triples=triples)
        self.enter(chain(sample, examples))
        if not self.labels or not self.run.corpus.passages:
            raise InputError(
                f"{self.name} has nothing to learn: no example has a relation other than NA."
            )
        docs = [example.predicted for example in sample[:10]]
        self.model.start(self.run.corpus.tokens, docs, len(self.cfg["classes"]), self.run.words)

    def inform(
        self,
        *,
        judgments: str | list[str] | None = None,
        phrases: str | None = None,
        triples: str | None = None,
    ) -> None:
        """Give the selector people's verdicts on rows, the labels' phrases or a knowledge graph."""
        if phrases is not None:
            self.run.phrases = read_phrases(Path(phrases))
        if judgments is not None:
            self.run.judgments = read_judgments(judgments)
        if triples is not None:
            facts = [list(map(entity_key, triple)) for triple in read_triples(triples)]
            self.run.facts = np.array(facts, dtype="uint64")

    def enter(self, examples: Iterable[Example]) -> list[int]:
        """Add examples to those that the selector judges, and return their numbers."""

        def judged(example: Example) -> Example:
            self.run.judgments.find_in(example.reference)
            return example

        before = len(self.run.corpus)
        numbers = self.run.corpus.enter(map(judged, examples))
        if len(self.run.corpus) > before:
            self.cfg.update(format=FORMAT, argument_types=self.argument_types.to_dict())
            self._allowed.clear()
        return numbers

    def stand_in(self, numbers: Sequence[int]) -> Example:
        """An empty example that `update` takes for some entered ones, unless it `needs_docs`.

        So a large corpus's docs can be freed, and `Language.update` has none to copy.
        """
        return Example(Doc(self.vocab), Doc(self.vocab, user_data={ENCODED: numbers}))

    def allows(self, label: str, head_type: str, tail_type: str) -> bool:
        if label in self.label_types or not self.learn_types:
            return super().allows(label, head_type, tail_type)
        return self.argument_types.allows(label, head_type, tail_type)

    def score_pairs(self, proposals: Sequence[Proposal]) -> np.ndarray:
        self._require_weights()
        type_of = self.argument_types.known_as
        inputs = self.model.encode(
            proposals, mask_entities=self.cfg["mask_entities"], type_of=type_of
        )
        batch = Batch(inputs, [proposal.doc for proposal in proposals])
        return self.model.predict_labels(batch, self._members)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        validate_examples(examples, "RelationSelector.update")
        self._require_weights()
        examples, run = list(examples), self.run
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        entered = len(run.corpus)
        encoded = examples[0].reference.user_data.get(ENCODED) if examples else None
        numbers = encoded or self.enter(examples)
        run.advance(len(numbers), len(run.corpus) > entered, self.labels, self._members)
        set_dropout_rate(self.model, drop)
        if any(map(run.corpus.size_of, numbers)):
            batch = None if encoded else self._batch(examples, numbers)
            losses[self.name] += run.learn(numbers, batch, self.labels, self._members)
        else:
            for tok2vec in self.model.layers:  # a shared one waits for each of its listeners
                vectors, backprop = tok2vec.begin_update([eg.predicted for eg in examples])
                backprop([0 * each for each in vectors])
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if not (self.run.trainer and self.run.trainer.selection.frozen):
            self.model.finish_update(sgd)

    def selection(self) -> Iterator[dict[str, Any]]:
        """The selector's present decision on each positive row that this process trained on."""
        return self.run.decisions()

    def from_disk(self, path: Path, **kwargs: Any) -> "RelationSelector":
        super().from_disk(path, **kwargs)
        return self._loaded()

    def from_bytes(self, bytes_data: bytes, **kwargs: Any) -> "RelationSelector":
        super().from_bytes(bytes_data, **kwargs)
        return self._loaded()

    def _loaded(self) -> "RelationSelector":
        check_format(f"The pipeline's {self.name}", self.cfg["format"], FORMAT)
        self.argument_types = ArgumentTypes.from_dict(self.cfg.get("argument_types", {}))
        self._run = None
        self._allowed.clear()
        self.__dict__.pop("_members", None)
        return self

    def _align(self, example: Example) -> Gold:
        gold = align_gold(example, self.spans_key, self.candidates)
        for labels in filter(None, gold.pairs.values()):
            for label in labels:
                self.add_label(label)
            if len(labels) > 1 and sorted(labels) not in self.cfg["classes"]:
                self._add_class(sorted(labels))
        return gold.without_mirrors(self.symmetric) if self.symmetric else gold

    def _tokens(self, proposals: Sequence[Proposal]) -> Any:
        """The pairs as a CNN reads them: the classifier itself if it is one, and the critics."""
        cnn = self.model if isinstance(self.model, CNNClassifier) else CNNClassifier()
        return cnn.encode(proposals, mask_entities=self.cfg["mask_entities"], type_of=usual_name)

    def _batch(self, examples: Sequence[Example], numbers: Sequence[int]) -> Batch:
        proposals = list(map(self.run.corpus.proposal_of, examples, numbers))
        mask = self.cfg["mask_entities"]
        inputs = self.model.encode(proposals, mask_entities=mask, type_of=usual_name)
        return Batch(inputs, [example.predicted for example in examples])

    def _add_class(self, labels: list[str]) -> None:
        self.cfg["classes"].append(labels)
        self.__dict__.pop("_members", None)
        if self.model.is_trained:
            self.model.add_class()

    @cached_property
    def _members(self) -> np.ndarray:
        """See `models.classes`. It is kept until the classes change."""
        classes = self.cfg["classes"]
        return np.array([[label in each for label in self.labels] for each in classes], dtype="f")

    def _require_weights(self) -> None:
        if not self.model.is_trained:
            raise InputError(
                f"{self.name} is untrained. Train a pipeline with `relsel train`, "
                "or call nlp.initialize with examples and then nlp.update."
            )


def _are_names(mentions: Sequence[Span]) -> bool:
    """Whether the mentions are names, whose words a CNN would memorise, rather than nouns."""
    named = sum(bool(span.kb_id or span.id) or not span.text.islower() for span in mentions)
    return named > 0.9 * len(mentions)
