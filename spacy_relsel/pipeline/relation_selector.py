"""`relation_selector`: a CNN relation classifier, trained on the labels that a selector keeps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..corpus.facts import read_triples
from ..corpus.judgments import read_judgments
from ..errors import InputError, check_format
from ..models.classes import cross_entropy, label_probabilities
from ..models.cnn import build_vocabulary, look_up
from ..models.pairs import Pairs
from ..relation import NA, get_mentions
from ..selection.data import Selector
from .base import Proposal, RelationPipe
from .coach import Coach
from .encoding import encode
from .gold import Gold, align_gold
from .ledger import Ledger, entity_key
from .network import add_class, initialize_network

FORMAT = 1


class RelationSelector(RelationPipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        selector: Selector | None,
        mask_entities: bool | None,
        bag_damping: float,
        **settings: Any,
    ) -> None:
        super().__init__(vocab, model, name, **settings)
        self.cfg.update(format=FORMAT, classes=[[]], mask_entities=bool(mask_entities))
        self.selector, self.mask_entities, self.bag_damping = selector, mask_entities, bag_damping
        self._coach: Coach | None = None

    @property
    def coach(self) -> Coach:
        """The state of training, which is neither saved nor pickled."""
        if self._coach is None:
            ledger = Ledger(self._align, self._encode, self._label_index)
            self._coach = Coach(self.model, ledger, self.selector, self.bag_damping)
        return self._coach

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
        judgments: str | None = None,
        triples: str | None = None,
    ) -> None:
        """Start afresh. `judgments` and `triples` are files for the selector."""
        examples = iter(get_examples())
        sample = list(islice(examples, 1000))
        mentions = [span for eg in sample for span in get_mentions(eg.reference, self.spans_key)]
        mask = _are_names(mentions) if self.mask_entities is None else self.mask_entities
        self.cfg.update(labels=[], classes=[[]], mask_entities=mask)
        self.model.attrs["vocabulary"], self._coach = np.zeros(0, "i"), None
        for label in labels or ():
            self.add_label(label)
        ledger = self.coach.ledger
        self.coach.enrol(chain(sample, examples))
        if not self.labels:
            raise InputError(
                f"{self.name} has nothing to learn: no example has a relation other than NA."
            )
        vocabulary = build_vocabulary(ledger.keys.values[:, : self.model.attrs["cnn"].attributes])
        ledger.keys.values[:] = look_up(vocabulary, ledger.pairs).keys
        docs = [eg.predicted for eg in sample[:10]]
        initialize_network(self.model, docs, vocabulary, len(self.cfg["classes"]))
        self.inform(judgments=judgments, triples=triples)

    def inform(self, *, judgments: str | None = None, triples: str | None = None) -> None:
        """Give the selector people's verdicts on training rows, or a knowledge graph."""
        if judgments is not None:
            self.coach.judgments = read_judgments(Path(judgments))
        if triples is not None:
            facts = [list(map(entity_key, triple)) for triple in read_triples(triples)]
            self.coach.facts = np.array(facts, dtype="uint64")

    def score_pairs(self, proposals: Sequence[Proposal]) -> np.ndarray:
        self._require_weights()
        output = self.model.predict(([each.doc for each in proposals], self._encode(proposals)))
        return label_probabilities(output.logits, self._members())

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
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        ledger, docs = self.coach.ledger, [example.predicted for example in examples]
        known, numbers = len(ledger), ledger.enter(examples)
        losses[self.name] += self.learn(numbers, docs, drop=drop, any_new=len(ledger) > known)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def learn(
        self, numbers: Sequence[int], docs: Sequence[Any], *, drop: float, any_new: bool = False
    ) -> float:
        """Backpropagate the loss of the ledger's examples. Only a `tok2vec` reads their docs."""
        coach = self.coach
        batch = coach.ledger.batch(numbers, list(map(len, docs)))
        coach.advance(len(numbers), any_new, self._members(), self.labels)
        set_dropout_rate(self.model, drop)
        if batch is None:
            for tok2vec in self.model.layers:  # a shared one waits for each of its listeners
                vectors, backprop = tok2vec.begin_update(docs)
                backprop([0 * each for each in vectors])
            return 0.0
        output, backprop = self.model.begin_update((docs, batch.pairs))
        coach.observe(batch, output)
        targets, weights = coach.targets(batch, len(self.labels))
        loss = cross_entropy(output.logits, targets, self._members(), weights)
        backprop(None if coach.selection.frozen else loss)
        return loss.item()

    def finish_update(self, sgd: Optimizer) -> None:
        if self.coach.selection.frozen:
            return
        for name in "out", "out_bias":  # an optimiser's state is void once a class was added
            key = self.model.id, name
            if key in sgd.mom1 and sgd.mom1[key].size != self.model.get_param(name).size:
                for state in sgd.mom1, sgd.mom2, sgd.nr_update, sgd.averages or {}:
                    state.pop(key, None)
        self.model.finish_update(sgd)

    def selection(self) -> Iterator[dict[str, Any]]:
        """The selector's present decision on each positive row that this process trained on."""
        return self.coach.decisions(self.labels)

    def from_disk(self, path: Path, **kwargs: Any) -> "RelationSelector":
        super().from_disk(path, **kwargs)
        return self._loaded()

    def from_bytes(self, bytes_data: bytes, **kwargs: Any) -> "RelationSelector":
        super().from_bytes(bytes_data, **kwargs)
        return self._loaded()

    def _loaded(self) -> "RelationSelector":
        check_format(f"The pipeline's {self.name}", self.cfg["format"], FORMAT)
        self._coach = None
        return self

    def _align(self, example: Example) -> Gold:
        gold = align_gold(example, self.spans_key, self.candidates)
        for labels in filter(None, gold.pairs.values()):
            for label in labels:
                self.add_label(label)
            if len(labels) > 1 and sorted(labels) not in self.cfg["classes"]:
                self._add_class(sorted(labels))
        return gold.without_mirrors(self.symmetric) if self.symmetric else gold

    def _label_index(self, label: str) -> int:
        return self.cfg["labels"].index(label)

    def _encode(self, proposals: Sequence[Proposal]) -> Pairs:
        context, vocabulary = self.model.attrs["context"], self.model.attrs["vocabulary"]
        pairs = encode(proposals, mask_entities=self.cfg["mask_entities"], context=context)
        return look_up(vocabulary, pairs) if len(vocabulary) else pairs

    def _add_class(self, labels: list[str]) -> None:
        self.cfg["classes"].append(labels)
        if len(self.model.attrs["vocabulary"]):
            add_class(self.model)

    def _members(self) -> np.ndarray:
        return _members(tuple(map(tuple, self.cfg["classes"])), self.labels)

    def _require_weights(self) -> None:
        if not len(self.model.attrs["vocabulary"]):
            raise InputError(
                f"{self.name} is untrained. Train a pipeline with `relsel train`, "
                "or call nlp.initialize with examples and then nlp.update."
            )


@lru_cache(maxsize=8)
def _members(classes: tuple[tuple[str, ...], ...], labels: tuple[str, ...]) -> np.ndarray:
    return np.array([[label in each for label in labels] for each in classes], dtype="f")


def _are_names(mentions: Sequence[Span]) -> bool:
    """Whether the mentions are names, whose words a CNN would memorise, rather than nouns."""
    named = sum(bool(span.kb_id or span.id) or not span.text.islower() for span in mentions)
    return named > 0.9 * len(mentions)
