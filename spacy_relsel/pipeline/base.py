"""What the relation pipes share: where arguments come from and where relations go."""

from collections.abc import Callable, Iterable, Mapping, Sequence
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
        self._allowed: dict[tuple, list[bool]] = {}  # remembers `allows`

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
            return Scored(proposals, np.zeros((0, len(self.labels)), dtype="f"), self.labels)
        return Scored(
            proposals, self.score_pairs(with_pairs) * self.fitting(with_pairs), self.labels
        )

    def allows(self, label: str, head_type: str, tail_type: str) -> bool:
        allowed = self.label_types.get(label)
        return not allowed or (usual_name(head_type), usual_name(tail_type)) in allowed

    def fitting(self, proposals: Sequence[Proposal]) -> np.ndarray:
        """`[pairs, labels]`: whether the label allows the pair's types."""
        numbers: dict[tuple[str, str], int] = {}
        kinds = []
        for _, mentions, pairs in proposals:
            types = [mention.label_ for mention in mentions]
            kinds += [numbers.setdefault((types[h], types[t]), len(numbers)) for h, t in pairs]
        return np.array([self._labels_for(self.labels, types) for types in numbers])[kinds]

    def _labels_for(self, labels: tuple[str, ...], types: tuple[str, str]) -> list[bool]:
        if (labels, types) not in self._allowed:
            self._allowed[labels, types] = [self.allows(label, *types) for label in labels]
        return self._allowed[labels, types]

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """A pair's best label, from the threshold up, and any other likelier than not."""
        best = scores == scores.max(axis=1, keepdims=True, initial=0)
        return (scores >= self.threshold) & (scores > 0) & (best | (scores > 0.5))

    def set_annotations(self, docs: Iterable[Doc], scored: Scored) -> None:
        register_attribute(self.attr)  # an unpickled pipe hasn't run `__init__`
        docs = list(docs)
        self._store(docs, scored, self.decide(scored.scores), self.attr)
        if self.shortlist is not None:
            self._store(docs, scored, scored.scores >= self.shortlist, self.attr + SHORTLIST)

    def _store(self, docs: Sequence[Doc], scored: Scored, chosen: np.ndarray, attr: str) -> None:
        proposals, scores, labels = scored
        rows, columns = chosen.nonzero()
        starts = np.cumsum([0, *(len(proposal.pairs) for proposal in proposals)])
        owners = starts.searchsorted(rows, side="right") - 1
        found: list[dict[tuple[int, int, int], Record]] = [{} for _ in proposals]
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
            set_records(doc, list(records.values()), attr)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{"attr": self.attr, "symmetric": self.symmetric, **kwargs})
