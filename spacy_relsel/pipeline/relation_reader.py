"""`relation_reader`: finds relations from phrases alone, or checks those of an earlier pipe."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import noop

from .. import pretrained
from ..errors import InputError, check_format
from ..models.phrases import by_label, check_phrases
from ..models.proposals import Proposal
from ..models.reader import WEIGHT, YES, Reader
from ..relation import (
    LABEL,
    NA,
    Record,
    discard_records,
    find,
    get_records,
    has_records,
    register_attribute,
)
from ..selection.data import Finding
from .base import SHORTLIST, RelationPipe, Scored

FORMAT = 1
# The log-odds within which an earlier pipe's opinion counts if the reader is fully trusted, and
# how much wider that range is if it isn't at all.
LOWEST_OPINION, HIGHEST_OPINION, LEEWAY = -2.0, 1.0, 5.0


class RelationReader(RelationPipe):
    """It adds the reader's log-odds above a label's bar to the earlier pipe's, as far as trusted.

    An earlier pipe's relation whose label has no phrase, or no trust, stays as it is.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        reader: str,
        phrases: Mapping[str, str | Sequence[str]] | Sequence[Sequence[str]],
        **settings: Any,
    ) -> None:
        super().__init__(vocab, noop(), name, **settings)
        self.cfg = {"format": FORMAT, "findings": {}}
        self.reader = Reader(Reader.name_for(vocab.lang, reader))
        self.phrases = check_phrases(phrases if isinstance(phrases, Mapping) else by_label(phrases))
        # In a config file, labels are the keys of a section unless they came in a list.
        self._unsavable = [x for x in phrases if isinstance(x, str) and set(x) & set(":=")]

    @property
    def findings(self) -> dict[str, Finding]:
        """Those from training, and full trust in each phrase from the settings."""
        check_format(f"The pipeline's {self.name}", self.cfg["format"], FORMAT)
        learned = {label: Finding(**fields) for label, fields in self.cfg["findings"].items()}
        return learned | {label: Finding(each, trust=1.0) for label, each in self.phrases.items()}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.findings)

    @property
    def is_trainable(self) -> bool:
        return False

    def initialize(self, get_examples: Any, **_: Any) -> None:
        """It has nothing to learn."""

    def adopt(self, findings: Mapping[str, Finding]) -> None:
        """Take over the phrases that a selector has chosen, and its trust in them."""
        self.cfg["findings"] = {label: finding._asdict() for label, finding in findings.items()}

    @pretrained.needed_by_pipeline()
    def predict(self, docs: Iterable[Doc]) -> Scored:
        findings = self.findings
        if not findings:
            example = {"phrases": {"born_in": "{head} was born in {tail}."}}
            raise InputError(f"{self.name} needs a phrase for each label: config={example}")
        earlier = [(doc, self._earlier(doc, findings)) for doc in docs]
        others = {record[LABEL] for _, records in earlier for record in records or ()}
        labels = [*findings, *sorted(others - findings.keys())]
        parts = [
            self._all_pairs(doc, labels) if records is None else _as_scores(doc, records, labels)
            for doc, records in earlier
        ]
        proposals = [proposal for proposal, _ in parts]
        scores = np.concatenate([np.zeros((0, len(labels))), *(each for _, each in parts)])
        passages = [passage for each in proposals if each.pairs for passage in each.passages()]
        for column, (phrases, trust, bar, judged) in enumerate(findings.values()):
            rows = np.flatnonzero(scores[:, column])
            if trust and len(rows):
                answers = self.reader.read([passages[row] for row in rows], [phrases] * len(rows))
                # What the classifier learned from clean labels needs no firm yes to stand.
                yes = bar + YES if judged else bar
                scores[rows, column] = _combine(scores[rows, column], answers - yes, trust)
        return Scored(proposals, scores, labels)

    def set_annotations(self, docs: Iterable[Doc], scored: Scored) -> None:
        register_attribute(self.attr)
        docs, findings = list(docs), self.findings
        is_checked = [findings.get(label, Finding()).trust > 0 for label in scored.labels]
        chosen = np.where(is_checked, self.decide(scored.scores), scored.scores > 0)
        self._store(docs, scored, chosen, self.attr)
        for doc in docs:
            discard_records(doc, self.attr + SHORTLIST)

    def to_disk(self, path: Path, **kwargs: Any) -> None:
        if self._unsavable:
            raise InputError(
                f"spaCy's config file can't hold the key \"{self._unsavable[0]}\". To save this "
                "pipeline, give the phrases as a list: [[label, phrase], ...]."
            )
        super().to_disk(path, **kwargs)

    def _earlier(self, doc: Doc, findings: Mapping[str, Finding]) -> list[Record] | None:
        """An earlier pipe's relations, and those on its shortlist that can be checked."""
        if not has_records(doc, self.attr):
            return None
        shortlist = get_records(doc, self.attr + SHORTLIST)
        checkable = (each for each in shortlist if findings.get(each[LABEL], Finding()).trust)
        return [*checkable, *(each for each in get_records(doc, self.attr) if each[LABEL] != NA)]

    def _all_pairs(self, doc: Doc, labels: Sequence[str]) -> tuple[Proposal, np.ndarray]:
        """Even odds for each label that takes the pair's types."""
        proposal = self.propose(doc)
        scores = np.zeros((len(proposal.pairs), len(labels)))
        if proposal.pairs:
            trusted = [finding.trust > 0 for finding in self.findings.values()]
            scores[:, : len(trusted)] = 0.5 * self.fitting([proposal]) * trusted
        return proposal, scores


def _combine(probabilities: np.ndarray, answers: np.ndarray, trust: float) -> np.ndarray:
    """The more the reader is trusted, the sooner it overrules, above all with a no.

    A yes counts for less than a no where trust isn't full, since a poor reader is a lenient one.
    """
    leeway = LEEWAY * (1 - trust)
    opinions = logit(probabilities).clip(LOWEST_OPINION - leeway, HIGHEST_OPINION + leeway)
    persuades = (answers > 0) & (opinions < 0)
    return expit(opinions + np.where(persuades, trust**2, trust) * WEIGHT * answers)


def _as_scores(
    doc: Doc, records: Sequence[Record], labels: Sequence[str]
) -> tuple[Proposal, np.ndarray]:
    mentions = sorted({mention for record in records for mention in record[:2]})
    index = {mention: i for i, mention in enumerate(mentions)}
    pairs = sorted({(index[head], index[tail]) for head, tail, *_ in records})
    row_of = {pair: row for row, pair in enumerate(pairs)}
    scores = np.zeros((len(pairs), len(labels)))
    for head, tail, label, score, _ in records:
        scores[row_of[index[head], index[tail]], labels.index(label)] = score
    return Proposal(doc, [find(doc, mention) for mention in mentions], pairs), scores
