"""What the relation pipes share: where arguments come from and where relations go."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..candidates import Candidates
from ..entities.types import usual_name
from ..errors import InputError
from ..models.proposals import Proposal
from ..relation import Record, describe, get_mentions, register_attribute, set_records

SHORTLIST = "_shortlist"  # after `attr`: where the relations lie that a later pipe should check


class Scored(NamedTuple):
    """A row of scores for each pair of each proposal, and a column for each label."""

    proposals: Sequence[Proposal]
    scores: np.ndarray
    labels: Sequence[str]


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
        shortlist: float | None = None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(
                f"{name}: the threshold is a probability, from 0 to 1, not {threshold}."
            )
        register_attribute(attr)
        self.vocab, self.model, self.name = vocab, model, name
        self.cfg: dict[str, Any] = {"labels": []}
        self.attr = attr
        self.spans_key = spans_key
        self.candidates = candidates
        self.threshold = threshold
        self.symmetric = frozenset(symmetric)
        self.label_types = {
            label: {(usual_name(head), usual_name(tail)) for head, tail in types}
            for label, types in label_types.items()
        }
        self.scorer = scorer
        self.shortlist = shortlist
        # Remembers `allows`: for some labels and a pair of types, a byte for each label.
        self._allowed: dict[tuple[str, ...], dict[tuple[str, str], bytes]] = {}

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
        proposals, labels = [self.propose(doc) for doc in docs], self.labels
        with_pairs = [proposal for proposal in proposals if proposal.pairs]
        if not with_pairs:
            return Scored(proposals, np.zeros((0, len(labels)), dtype="f"), labels)
        return Scored(proposals, self.score_pairs(with_pairs) * self.fitting(with_pairs), labels)

    def allows(self, label: str, head_type: str, tail_type: str) -> bool:
        allowed = self.label_types.get(label)
        return not allowed or (usual_name(head_type), usual_name(tail_type)) in allowed

    def fitting(self, proposals: Sequence[Proposal]) -> np.ndarray:
        """`[pairs, labels]`: whether the label allows the pair's types."""
        labels, rows = self.labels, []
        allowed = self._allowed.setdefault(labels, {})
        for _, mentions, pairs in proposals:
            types = [mention.label_ for mention in mentions]
            for head, tail in pairs:
                both = types[head], types[tail]
                if both not in allowed:
                    allowed[both] = bytes(self.allows(label, *both) for label in labels)
                rows.append(allowed[both])
        return np.frombuffer(b"".join(rows), dtype=bool).reshape(len(rows), len(labels))

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """A pair's best label, from the threshold up, and any other likelier than not."""
        chosen = scores >= self.threshold
        if np.count_nonzero(chosen):
            is_best = scores == scores.max(axis=1, keepdims=True)
            chosen &= (is_best & (scores > 0)) | (scores > 0.5)
        return chosen

    def set_annotations(self, docs: Iterable[Doc], scored: Scored) -> None:
        register_attribute(self.attr)  # an unpickled pipe hasn't run `__init__`
        docs = list(docs)
        self._store(docs, scored, self.decide(scored.scores), self.attr)
        if self.shortlist is not None:
            self._store(docs, scored, scored.scores >= self.shortlist, self.attr + SHORTLIST)

    def _store(self, docs: Sequence[Doc], scored: Scored, chosen: np.ndarray, attr: str) -> None:
        """Make a relation of each score that is `chosen`."""
        proposals, scores, labels = scored
        first_rows = [0, *accumulate(len(proposal.pairs) for proposal in proposals)]
        found: list[dict[tuple[int, int, str], Record]] = [{} for _ in proposals]
        for place in chosen.ravel().nonzero()[0].tolist():
            row, column = divmod(place, len(labels))
            owner = bisect_right(first_rows, row) - 1
            _, mentions, pairs = proposals[owner]
            head, tail = pairs[row - first_rows[owner]]
            label, score, records = labels[column], scores.item(row, column), found[owner]
            key = head, tail, label
            if label in self.symmetric:  # stated once, in its likelier direction
                key = min(head, tail), max(head, tail), label
                if key in records and records[key][3] >= score:
                    continue
            records[key] = describe(mentions[head]), describe(mentions[tail]), label, score, ""
        for doc, records in zip(docs, found, strict=True):
            set_records(doc, list(records.values()), attr)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{"attr": self.attr, "symmetric": self.symmetric, **kwargs})
