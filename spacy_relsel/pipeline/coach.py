"""Runs a selector beside spaCy's training loop, and turns its decisions into targets."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from spacy.training import Example
from thinc.api import Model

from ..corpus.judgments import Judgments
from ..errors import InputError
from ..models.classes import NO, UNSURE, YES, label_probabilities
from ..relation import NA
from ..selection.data import Selection, Selector, TrainingSet, number
from .ledger import Batch, Ledger
from .network import Output, get_weights

logger = logging.getLogger("spacy_relsel")


class Coach:
    """An epoch is over when as many examples have come as the ledger holds, the last none new.

    That needs no callback, so it works in any loop, with streamed corpora and sourced pipes too.
    """

    def __init__(
        self, model: Model, ledger: Ledger, selector: Selector | None, bag_damping: float
    ) -> None:
        self.bag_damping, self.importance = bag_damping, np.ones(0)
        self.model, self.ledger, self.selector = model, ledger, selector
        self.judgments: Judgments = {}
        self.facts: np.ndarray | None = None
        self.data: TrainingSet | None = None
        self.selection = Selection(np.ones(0))
        self.enrolled: list[int] = []  # the corpus, by the ledger's numbers; it may repeat itself
        self._visits = float("inf")
        self._selections: Iterator[Selection] = iter(())

    def __reduce__(self) -> tuple[type, tuple]:
        return type(None), ()  # a pickled pipe starts a new one

    @property
    def keep_rate(self) -> float:
        return float(self.selection.keep.mean()) if len(self.selection.score) else 1.0

    @property
    def episodes(self) -> list[dict[str, float]]:
        """Reward, keep rate and entropy of each episode so far."""
        return [] if self.data is None else self.data.log

    def enrol(self, examples: Iterable[Example]) -> None:
        self.enrolled = self.ledger.enter(examples)

    def advance(
        self, n_examples: int, any_new: bool, members: np.ndarray, labels: Sequence[str]
    ) -> None:
        """Call before each batch. It asks the selector for a selection when an epoch is over."""
        ledger = self.ledger
        if not any_new and self._visits >= max(len(self.enrolled), len(ledger)):
            self._visits = 0
            with _random_state_kept():
                if len(self.importance) < len(ledger.entities):
                    self._start(members, labels)
                selection = next(self._selections, None)
            if selection is not None:
                self._warn_of_collapse(selection)
                self.selection = selection
        self._visits += n_examples

    def targets(self, batch: Batch, n_labels: int) -> tuple[np.ndarray, np.ndarray]:
        """`[P, labels]` of YES, NO and UNSURE, and each pair's weight in the loss."""
        targets = np.full((len(batch.pair), n_labels), NO, dtype="i1")
        score, labels = self.selection.score, self.ledger.label.values[batch.rows]
        refute = _or_one(np.broadcast_to(self.selection.refute, score.shape), batch.rows)
        rejected = np.where(refute, NO, UNSURE)
        targets[batch.row_pair, labels] = np.where(_or_one(score, batch.rows) >= 0.5, YES, rejected)
        teaches = (targets == YES).any(axis=1) | (targets == NO).all(axis=1)
        # Where a label is skipped, NA for the other direction is just as doubtful.
        mentions = np.sort(batch.pairs.places[:, 2::2], axis=1) @ [len(batch.pairs.keys), 1]
        teaches &= (targets == YES).any(axis=1) | ~np.isin(mentions, mentions[~teaches])
        return targets, teaches * _or_one(self.importance, batch.pair)

    def observe(self, batch: Batch, output: Output) -> None:
        """Note what the CNN, or the one that the selector watches, makes of the batch's rows."""
        data, watch = self.data, self.selection.watch
        if data is None or len(data.entities) < len(self.ledger.entities) or not len(batch.rows):
            return
        logits = output.logits[batch.row_pair]
        if watch is not None:
            extra = None if output.extra is None else output.extra.detach()
            vectors = data.cnn.represent(watch, batch.pairs.select(batch.row_pair), extra)
            logits = data.cnn.classify(watch, vectors)
            data.vectors[batch.rows] = vectors.cpu().numpy()
        data.probabilities[batch.rows] = label_probabilities(logits, data.members)

    def decisions(self, labels: Sequence[str]) -> Iterator[dict[str, Any]]:
        """`id`, `label`, `keep`, `score` and `suggestion` for every positive row.

        A dropped row's suggestion is another label if that is likelier than not, or else NA.
        """
        ledger, seen = self.ledger, self.selection.probabilities
        scores = _or_one(self.selection.score, np.arange(len(ledger.ids))).tolist()
        for row, (ids, label) in enumerate(zip(ledger.ids, ledger.label.values, strict=True)):
            keep, suggestion = scores[row] >= 0.5, labels[label]
            if not keep:
                others: list[int] = [] if seen is None else np.flatnonzero(seen[row] > 0.5).tolist()
                suggestion = next((labels[other] for other in others if other != label), NA)
            decision = {"label": labels[label], "keep": keep, "score": scores[row]}
            yield from ({"id": row_id, **decision, "suggestion": suggestion} for row_id in ids)

    def _start(self, members: np.ndarray, labels: Sequence[str]) -> None:
        """Set the selector to work on all that the ledger now holds."""
        ledger = self.ledger
        entity_pair = number(ledger.entities.values)
        self.importance = np.bincount(entity_pair)[entity_pair] ** -float(self.bag_damping)
        if self.selector is None or not ledger.ids:
            return
        self.data = TrainingSet(
            cnn=self.model.attrs["cnn"],
            weights=lambda: {name: w.clone() for name, w in get_weights(self.model).items()},
            n_keys=len(self.model.attrs["vocabulary"]),
            members=members,
            pairs=ledger.pairs,
            entities=ledger.entities.values,
            importance=self.importance,
            pair=ledger.pair.values,
            label=ledger.label.values,
            verdicts=self._verdicts(labels),
            facts=self.facts,
            rng=np.random.default_rng(np.random.randint(2**31)),
        )
        self._selections = self.selector(self.data)

    def _verdicts(self, labels: Sequence[str]) -> np.ndarray:
        ledger, verdicts = self.ledger, np.full(len(self.ledger.ids), np.nan)
        if not self.judgments:
            return verdicts
        unused = set(self.judgments)
        for row, (ids, label) in enumerate(zip(ledger.ids, ledger.label.values, strict=True)):
            for key in ((row_id, named) for row_id in ids for named in ("", labels[label])):
                verdicts[row] = self.judgments.get(key, verdicts[row])
                unused.discard(key)
        if len(unused) == len(self.judgments):
            raise InputError(f'No judgment names a positive training row: "{min(unused)[0]}"?')
        if unused:
            logger.warning(
                '%d judgments, such as "%s", name no positive row.', len(unused), min(unused)[0]
            )
        return verdicts

    def _warn_of_collapse(self, selection: Selection) -> None:
        """Warn when a selector that has judged the rows comes to keep nearly all or none."""
        if _collapsed(selection) and not _collapsed(self.selection):
            rate = selection.keep.mean()
            reason = "Either the labels are clean, or it" if rate > 0.5 else "It"
            logger.warning(
                "The selector keeps %.1f%% of the labels. %s can't tell right from wrong ones.",
                100 * rate,
                reason,
            )


@contextmanager
def _random_state_kept() -> Iterator[None]:
    """So that a selector that keeps everything gives the very model that none would."""
    state = np.random.get_state()
    with torch.random.fork_rng(devices=[]):
        yield
    np.random.set_state(state)


def _collapsed(selection: Selection) -> bool:
    return selection.probabilities is not None and not 0.05 < selection.keep.mean() < 0.97


def _or_one(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    """`values[index]`, with 1 for what has joined the ledger since they were worked out."""
    found = np.ones(len(index))
    known = index < len(values)
    found[known] = values[index[known]]
    return found
