"""The state of a `relation_selector` in training, which is neither saved nor pickled."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import pretrained
from ..corpus.judgments import Judgments
from ..errors import InputError
from ..models.classifier import Batch, Classifier
from ..models.phrases import Phrases
from ..models.proposals import Passage
from ..models.reader import Reader
from ..models.word_vectors import WordVectors
from ..relation import CONFIRMED, NA
from ..selection.data import Finding, Selector, TrainingSet, Witnesses
from .trainer import Trainer
from .training_pairs import TrainingPairs

MAX_WORDS = 15_000  # of the corpus that get a vector from the reader

logger = logging.getLogger("spacy_relsel")


class LabelSummary(NamedTuple):
    label: str
    rows: int
    kept: int
    added: int  # pairs that the corpus didn't give the label
    holds_both_ways: bool
    finding: Finding


@dataclass(kw_only=True)
class TrainingRun:
    """An epoch is over when as many examples have come as there are, and the last held none new.

    That needs no callback, so it works in any loop, with streamed corpora and sourced pipes too.
    """

    lang: str
    classifier: Classifier
    corpus: TrainingPairs
    selector: Selector | None
    critics: Callable[[TrainingSet], np.ndarray]
    allows: Callable[[str, str, str], bool]  # a label, the head's type and the tail's
    reader_name: str | None
    rare_label_share: float

    judgments: Judgments = field(default_factory=Judgments)
    phrases: Phrases = field(default_factory=dict)
    facts: np.ndarray | None = None
    cores: int | None = None
    scheduler: str | None = None
    trainer: Trainer | None = None
    _examples_in_trainer: int = 0
    _visits: float = float("inf")

    def __reduce__(self) -> tuple[type, tuple]:
        return type(None), ()  # a pickled pipe starts a new run

    @cached_property
    def reader(self) -> Reader | None:
        """The default reader is done without if it can't be had. One that was named is not."""
        if self.reader_name is None or self.selector is None:
            return None
        name = Reader.name_for(self.lang, self.reader_name)
        try:
            pretrained.fetch(name)
        except pretrained.Unavailable as error:
            if self.reader_name != pretrained.AUTO:
                raise
            logger.warning("Training without the reader: %s.", error)
            return None
        return Reader(name)

    @cached_property
    def words(self) -> WordVectors | None:
        common = (word for word, _ in self.corpus.words.most_common(MAX_WORDS) if word.isalpha())
        return None if self.reader is None else self.reader.word_vectors(common)

    @property
    def episodes(self) -> list[dict[str, float]]:
        """The selector's log."""
        return [] if self.trainer is None else self.trainer.data.log

    def advance(
        self, n_examples: int, any_new: bool, labels: Sequence[str], members: np.ndarray
    ) -> None:
        """Call before each batch."""
        if not any_new and self._visits >= len(self.corpus) and self.corpus.rows:
            if self.trainer is None or self._examples_in_trainer < len(self.corpus):
                self.trainer = self._start(labels, members)
                self._examples_in_trainer = len(self.corpus)
            self.trainer.next_epoch()
            self._visits = 0
        self._visits += n_examples

    def learn(
        self,
        numbers: Sequence[int],
        batch: Batch | None,
        labels: Sequence[str],
        members: np.ndarray,
    ) -> float:
        """Fit the classifier to some examples: as a `batch`, or else as they were encoded.

        Until the selector has seen an example, its labels are taken as they are.
        """
        pairs = self.corpus.pairs_of(numbers)
        if self.trainer is not None and max(numbers) < self._examples_in_trainer:
            if batch is None:
                return self.trainer.learn(pairs, members)
            return self.trainer.learn_from(batch, pairs, members)
        assert batch is not None
        given, known = self.corpus.labels_of(pairs, labels)
        return self.classifier.fit(batch, given, known, members)[0]

    def decisions(self) -> Iterator[dict[str, Any]]:
        """`id`, `label`, `keep`, `score` and `suggestion` for every positive row.

        A dropped row's suggestion is another label if that is likelier than not, or else NA.
        """
        selection = self.trainer and self.trainer.selection
        for row, (pair, label, ids) in enumerate(self.corpus.rows):
            score, suggestion = 1.0, label
            if self.trainer and selection and row < len(selection.scores):
                score = float(selection.scores[row])
                if score < 0.5:
                    targets, labels = selection.targets[pair], self.trainer.data.labels
                    suggestion = labels[targets.argmax()] if targets.max() > 0.5 else NA
            decision = {"label": label, "keep": score >= 0.5, "score": score}
            yield from ({"id": row_id, **decision, "suggestion": suggestion} for row_id in ids)

    def summary(self) -> list[LabelSummary]:
        """What became of each label, the largest first."""
        if self.trainer is None:
            return []
        data, selection = self.trainer.data, self.trainer.selection
        rows, kept = (np.bincount(data.label, n, len(data.labels)) for n in (None, selection.keep))
        added = ((selection.targets > 0.5) & ~data.given).sum(axis=0)
        mirrors = data.mirror[data.pair]
        mirrored = np.bincount(
            data.label, (mirrors >= 0) & data.given[mirrors, data.label], len(rows)
        )
        summaries = [
            LabelSummary(
                label,
                int(rows[i]),
                int(kept[i]),
                int(added[i]),
                bool(mirrored[i] > rows[i] / 2),
                selection.findings.get(label, Finding()),
            )
            for i, label in enumerate(data.labels)
        ]
        return sorted(summaries, key=lambda summary: -summary.rows)

    def missing(self) -> Iterator[tuple[Passage, str, float]]:
        """Each pair that probably has a label which the corpus doesn't give it, with its chance."""
        if self.trainer is not None:
            data, targets = self.trainer.data, self.trainer.selection.targets
            for pair, label in np.argwhere((targets > 0.5) & ~data.given):
                yield data.passages[pair], data.labels[label], float(targets[pair, label])

    def _start(self, labels: Sequence[str], members: np.ndarray) -> Trainer:
        corpus, column = self.corpus, {label: i for i, label in enumerate(labels)}
        if unknown := sorted(self.phrases.keys() - set(labels)):
            raise InputError(
                f'There is a phrase for "{unknown[0]}", but the corpus has no such label. '
                f"It has {', '.join(labels)}."
            )
        fits = [[self.allows(label, *types) for label in labels] for types in corpus.type_numbers]
        data = TrainingSet(
            lang=self.lang,
            labels=labels,
            members=members,
            tokens=corpus.tokens,
            words=self.words,
            passages=list(corpus.passages),
            entities=np.array(corpus.entities, dtype="uint64"),
            types=np.array(corpus.types),
            fits=np.array(fits)[corpus.types],
            mirror=np.array(corpus.mirror),
            known=np.array(corpus.known),
            pair=np.array([pair for pair, _, _ in corpus.rows]),
            label=np.array([column[label] for _, label, _ in corpus.rows]),
            verdicts=self._verdicts(),
            proposed=self._verdicts_on_missing(column),
            confirmed=np.array(corpus.confirmed),
            drawn=np.array([any(i.startswith(CONFIRMED) for i in ids) for *_, ids in corpus.rows]),
            facts=self.facts,
            classifier_weights=lambda: {n: w.clone() for n, w in self.classifier.weights.items()},
            rng=np.random.default_rng(np.random.randint(2**31)),
        )
        self.judgments.report()
        reader = self.reader and replace(self.reader, cores=self.cores, scheduler=self.scheduler)
        witnesses = Witnesses(self.critics, reader, self.phrases)
        return Trainer(self.classifier, data, self.selector, witnesses, self.rare_label_share)

    def _verdicts(self) -> np.ndarray:
        verdicts = np.full(len(self.corpus.rows), np.nan)
        if not self.judgments:
            return verdicts
        for row, (_, label, ids) in enumerate(self.corpus.rows):
            for row_id in ids:
                if (verdict := self.judgments.get(row_id, label)) is not None:
                    verdicts[row] = verdict
        return verdicts

    def _verdicts_on_missing(self, column: Mapping[str, int]) -> dict[tuple[int, int], bool]:
        if not any(verdict.key for verdict in self.judgments.unused):
            return {}
        return {
            (pair, column[label]): is_right
            for pair, passage in enumerate(self.corpus.passages)
            for label, is_right in self.judgments.on_pair(passage.key).items()
            if label in column
        }
