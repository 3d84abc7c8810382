"""`relation_maxent`: the classifier of Krug et al. (2017) as a pipe."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Span
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, deserialize_attr, noop, serialize_attr

from ..errors import InputError
from ..models.learner import Learner
from ..models.maxent import LabelSet, choose_labels, lineage
from .base import Proposal, RelationPipe
from .gold import Gold, align_gold
from .maxent_features import Featurizer, Rules, WordClass

HOPELESS = 0.01  # pairs that are less likely than this to have a relation are given no label


class RelationMaxEnt(RelationPipe):
    """A relation's score is the probability that its pair has a relation at all.

    `hierarchy` gives labels their parents. Where no fine label is likelier than not, the pair
    gets the finest ancestor that is.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        c: float,
        hierarchy: Mapping[str, str],
        rules: Rules,
        word_class: WordClass | None,
        **settings: Any,
    ) -> None:
        model: Model = noop()
        model.attrs["learner"] = Learner(c)  # here, spaCy saves and loads it
        super().__init__(vocab, model, name, **settings)
        self.hierarchy = dict(hierarchy)
        self.featurize = Featurizer(vocab, word_class=word_class, rules=rules)

    @property
    def learner(self) -> Learner:
        return self.model.attrs["learner"]

    @property
    def labels(self) -> tuple[str, ...]:
        seen = {label for labels in self.learner.label_sets for label in labels}
        return tuple(sorted({x for label in seen for x in lineage(label, self.hierarchy)}))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Forget everything and learn these examples. That is all the training they need."""
        self.model.attrs["learner"] = Learner(self.learner.c)
        for batch in minibatch(get_examples(), 1000):
            self.update(batch)

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        """Add examples to those learned so far. The loss is the detector's, before the update."""
        validate_examples(examples, "RelationMaxEnt.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        golds = (align_gold(example, self.spans_key, self.candidates) for example in examples)
        known = [(gold, pairs) for gold in golds if (pairs := known_pairs(gold, self.symmetric))]
        if not known:
            return losses
        proposals = [Proposal(gold.doc, gold.mentions, list(pairs)) for gold, pairs in known]
        features = self.featurize(proposals)
        labels = [labels for _, pairs in known for labels in pairs.values()]
        related = np.full(len(labels), 0.5)
        if self.learner.is_fitted:
            related = self.learner.classifiers()[0].predict_true(features)
        right = np.where(list(map(bool, labels)), related, 1 - related)
        losses[self.name] -= float(np.log(right.clip(1e-9)).mean())
        self.learner.observe([key for each in proposals for key in _keys(each)], features, labels)
        return losses

    def score_pairs(self, proposals: Sequence[Proposal]) -> np.ndarray:
        return self.score_features(self.featurize(proposals))

    def score_features(self, features: csr_array) -> np.ndarray:
        """Each label's probability, for each row of features."""
        columns = {label: i for i, label in enumerate(self.labels)}
        scores = np.zeros((features.shape[0], len(columns)), np.float32)
        if columns:
            detector, labeller = self.learner.classifiers()
            related = detector.predict_true(features)
            rows = np.flatnonzero(related >= min(HOPELESS, self.threshold))
            label_sets = [self.learner.label_sets[i] for i in labeller.classes]
            chosen = choose_labels(labeller.predict(features[rows]), label_sets, self.hierarchy)
            for row, labels in zip(rows, chosen, strict=True):
                scores[row, [columns[label] for label in labels]] = related[row]
        return scores

    def explain(self, head: Span, tail: Span, label: str | None = None) -> list[tuple[str, float]]:
        """A pair's features with their weights, the strongest first.

        The weights speak for the pair's having a relation or, given a label, for that label
        as against the others.
        """
        proposal = self.propose(head.doc)
        index = {(mention.start, mention.end): i for i, mention in enumerate(proposal.mentions)}
        for span in head, tail:
            if (span.start, span.end) not in index:
                raise InputError(f"{span.text!r} is not one of the doc's mentions.")
        pair = index[head.start, head.end], index[tail.start, tail.end]
        names = self.featurize.names(proposal._replace(pairs=[pair]), 0)
        classifier, labeller = self.learner.classifiers()
        wanted = classifier.classes == 1
        if label is not None:
            classifier, label_sets = labeller, self.learner.label_sets
            lines = [{y for x in each for y in lineage(x, self.hierarchy)} for each in label_sets]
            wanted = np.array([label in lines[i] for i in classifier.classes], bool)
        weights = classifier.lead(list(names), wanted).tolist()
        found = [pair for pair in zip(names.values(), weights, strict=True) if pair[1]]
        return sorted(found, key=lambda pair: -abs(pair[1]))


def known_pairs(gold: Gold, symmetric: frozenset[str]) -> dict[tuple[int, int], LabelSet]:
    """The pairs to learn from, with their labels as the `Learner` takes them."""
    pairs = gold.without_mirrors(symmetric).pairs
    return {pair: tuple(sorted(labels)) for pair, labels in pairs.items()}


def _keys(proposal: Proposal) -> list[int]:
    text = get_string_id(proposal.doc.text)
    places = [f"{mention.start_char}:{mention.end_char}" for mention in proposal.mentions]
    return [get_string_id(f"{text} {places[head]} {places[tail]}") for head, tail in proposal.pairs]


serialize_attr.register(Learner, lambda learner, *_: learner.to_bytes())
deserialize_attr.register(Learner, lambda learner, data, *_: learner.from_bytes(data))
