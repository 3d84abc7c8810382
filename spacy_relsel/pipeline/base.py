"""What the relation pipes share: where arguments come from and where relations go."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..candidates import Candidates, Pair
from ..relation import Record, describe, get_mentions, register_attribute, set_records

# torch's thread pool doesn't survive a fork: under `nlp.pipe(n_process=2)` a child would hang.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Proposal(NamedTuple):
    """The candidate pairs of one doc."""

    doc: Doc
    mentions: Sequence[Span]
    pairs: Sequence[Pair]


class Scored(NamedTuple):
    """A row of scores for each pair of each proposal, and a column for each label."""

    proposals: Sequence[Proposal]
    scores: np.ndarray


class RelationPipe(TrainablePipe):
    """A pipe that scores candidate pairs. Subclasses provide `score_pairs` and the training.

    Settings are attributes, not `cfg`, so that `spacy.load(..., config=...)` can change them.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        attr: str,
        spans_key: str | None,
        candidates: Candidates,
        threshold: float,
        symmetric: Sequence[str],
        label_types: Mapping[str, Sequence[Sequence[str]]],
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        register_attribute(attr)
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {"labels": []}
        self.attr = attr
        self.spans_key = spans_key
        self.candidates = candidates
        self.threshold = threshold
        self.symmetric = frozenset(symmetric)
        self.label_types = {label: set(map(tuple, types)) for label, types in label_types.items()}
        self.scorer = scorer

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    def score_pairs(self, proposals: Sequence[Proposal]) -> np.ndarray:
        """Each label's probability, as `[pairs, labels]`. There is at least one pair."""
        raise NotImplementedError

    def propose(self, doc: Doc) -> Proposal:
        mentions = get_mentions(doc, self.spans_key)
        return Proposal(doc, mentions, self.candidates(doc, mentions))

    def predict(self, docs: Iterable[Doc]) -> Scored:
        proposals = [self.propose(doc) for doc in docs]
        with_pairs = [proposal for proposal in proposals if proposal.pairs]
        if not with_pairs:
            return Scored(proposals, np.zeros((0, len(self.labels)), dtype="f"))
        scores = self.score_pairs(with_pairs)
        if self.label_types:
            types = [(m[h].label_, m[t].label_) for _, m, pairs in with_pairs for h, t in pairs]
            for column, label in enumerate(self.labels):
                if allowed := self.label_types.get(label):
                    scores[:, column] *= [pair in allowed for pair in types]
        return Scored(proposals, scores)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """A pair's best label, from the threshold up, and any other likelier than not."""
        best = scores == scores.max(axis=1, keepdims=True, initial=0)
        return (scores >= self.threshold) & (scores > 0) & (best | (scores > 0.5))

    def set_annotations(self, docs: Iterable[Doc], scored: Scored) -> None:
        register_attribute(self.attr)  # an unpickled pipe hasn't run `__init__`
        proposals, scores = scored
        rows, columns = self.decide(scores).nonzero()
        starts = np.cumsum([0, *(len(proposal.pairs) for proposal in proposals)])
        owners = starts.searchsorted(rows, side="right") - 1
        found: list[dict[tuple[int, int, int], Record]] = [{} for _ in proposals]
        labels = self.labels
        for owner, row, column, score in zip(
            owners.tolist(),
            (rows - starts[owners]).tolist(),
            columns.tolist(),
            scores[rows, columns].tolist(),
            strict=True,
        ):
            _, mentions, pairs = proposals[owner]
            head, tail = pairs[row]
            label, key = labels[column], (head, tail, column)
            if label in self.symmetric:  # stated once, in its likelier direction
                key = (min(head, tail), max(head, tail), column)
                if key in found[owner] and found[owner][key][3] >= score:
                    continue
            found[owner][key] = describe(mentions[head]), describe(mentions[tail]), label, score, ""
        for doc, records in zip(docs, found, strict=True):
            set_records(doc, list(records.values()), self.attr)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{"attr": self.attr, "symmetric": self.symmetric, **kwargs})
