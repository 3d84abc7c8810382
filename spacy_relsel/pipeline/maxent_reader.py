"""`relation_maxent_reader`: a MaxEnt with the reader among its features.

It looks at a sentence twice. The *glance* goes by the words and by the reader's states, and
chooses the claims that are worth a question. The *verdict* has the reader's answers too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.vocab import Vocab
from thinc.api import Model, noop

from ..errors import check_format
from ..models.informed import Evidence, InformedMaxEnt
from ..models.phrases import Phrases
from ..models.proposals import Passage
from ..models.reader import Reader
from ..models.word_states import WordStates
from .base import Proposal, RelationPipe
from .maxent_evidence import CueFinder, Excerpt, excerpts, pair_signs, pair_states
from .maxent_features import Featurizer, WordClass

FORMAT = 1  # also stands for the evidence
WORTH_ASKING = 0.02  # the glance's probability from which the reader is asked
MOST_QUESTIONS = 8  # for a sentence
PLAIN_PAIRS = 1000  # without a relation or a question, which stand for all such pairs


class Reading(NamedTuple):
    states: np.ndarray  # [pairs, width]
    answers: np.ndarray  # [pairs, labels]: the reader's log-odds; NaN where it wasn't asked
    verdict: np.ndarray  # [pairs, labels]: probabilities


class Lesson(NamedTuple):
    """Labelled pairs, and the claims that a glance chose before it knew their labels.

    A glance that knew them would give them away by its choice.
    """

    proposals: Sequence[Proposal]
    stated: np.ndarray  # [pairs, labels]
    asked: np.ndarray  # [pairs, labels]


class RelationMaxEntReader(RelationPipe):
    """The labelling rounds make it: `name_labels` lets it start, and `learn` teaches it."""

    def __init__(
        self, vocab: Vocab, name: str, *, reader: str, word_class: WordClass | None, **settings: Any
    ) -> None:
        model: Model = noop()
        model.attrs["classifiers"] = b""  # here, spaCy saves and loads them
        super().__init__(vocab, model, name, **settings)
        self.cfg = {"format": FORMAT, "phrases": {}, "cues": {}, "taught": {}}
        self.reader = Reader(Reader.name_for(vocab.lang, reader))
        self.states = WordStates(self.reader.model)
        self.featurize = Featurizer(vocab, word_class=word_class)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["phrases"])

    @property
    def is_trainable(self) -> bool:
        return False

    def initialize(self, get_examples: Any, **_: Any) -> None:
        """It keeps what it has learned."""

    def name_labels(self, phrases: Phrases, cues: Mapping[str, Sequence[str]]) -> None:
        """Forget all, and know each label by its phrases and by the words that hint at it."""
        self.cfg |= {"phrases": dict(phrases), "cues": {x: list(cues[x]) for x in phrases}}
        self._store_classifiers(*[InformedMaxEnt.untaught(len(phrases))] * 2)

    def learn(self, lesson: Lesson) -> None:
        """Fit both looks anew, and remember each sentence's relations."""
        proposals, stated, asked = lesson
        self.cfg["taught"] = {
            each.key: [
                [*each.places[pair].tolist(), label]
                for pair, label in np.argwhere(stated[each.rows]).tolist()
            ]
            for each in excerpts(proposals)
        }
        targets = np.column_stack([~stated.any(axis=1), stated])
        is_plain = targets[:, 0] & ~asked.any(axis=1)
        chance = np.where(is_plain, min(PLAIN_PAIRS / max(is_plain.sum(), 1), 1), 1)
        rows = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
        proposals = _with_rows(proposals, rows)
        evidence, _ = self._gather(proposals)
        answered = evidence.with_answers(self._ask(proposals, asked[rows]))
        shares = targets[rows] / targets[rows].sum(axis=1, keepdims=True)
        self._store_classifiers(
            *(InformedMaxEnt.fit(each, shares, 1 / chance[rows]) for each in (evidence, answered))
        )

    def read(self, proposals: Sequence[Proposal]) -> Reading:
        first, second = self._classifiers()
        evidence, sentences = self._gather(proposals)
        glance = first.predict(evidence) * self.fitting(proposals)
        answers = self._ask(proposals, _worth_asking(glance, sentences))
        return Reading(evidence.states, answers, second.predict(evidence.with_answers(answers)))

    def score_pairs(self, proposals: Sequence[Proposal]) -> np.ndarray:
        """The verdicts, but a sentence that a person labelled comes out as they labelled it."""
        scores, taught = self.read(proposals).verdict, self.cfg["taught"]
        for sentence in (each for each in excerpts(proposals) if each.key in taught):
            scores[sentence.rows] = 0
            for *place, label in taught[sentence.key]:
                scores[sentence.rows[(sentence.places == place).all(axis=1)], label] = 1
        return scores

    def cue_finder(self) -> CueFinder:
        return CueFinder({label: self.cfg["cues"][label] for label in self.labels}, self.states)

    def _gather(self, proposals: Sequence[Proposal]) -> tuple[Evidence, list[Excerpt]]:
        sentences = list(excerpts(proposals))
        words = [sentence.words for sentence in sentences]
        order = np.concatenate([sentence.rows for sentence in sentences]).argsort()
        states = np.concatenate([*map(pair_states, sentences, self.states.in_context(words))])
        signs = np.concatenate([*map(pair_signs, sentences, self.cue_finder()(words))])
        return Evidence(self.featurize(proposals), states[order], signs[order]), sentences

    def _ask(self, proposals: Sequence[Proposal], asked: np.ndarray) -> np.ndarray:
        rows, columns = asked.nonzero()
        distinct, which = np.unique(rows, return_inverse=True)
        passages: list[Passage] = [p for q in _with_rows(proposals, distinct) for p in q.passages()]
        phrases = list(self.cfg["phrases"].values())
        answers = np.full(asked.shape, np.nan, "f")
        answers[asked] = self.reader.read(
            [passages[i] for i in which], [phrases[c] for c in columns]
        )
        return answers

    def _store_classifiers(self, *classifiers: InformedMaxEnt) -> None:
        self.model.attrs["classifiers"] = srsly.msgpack_dumps(list(map(asdict, classifiers)))

    def _classifiers(self) -> list[InformedMaxEnt]:
        check_format(f"The pipeline's {self.name}", self.cfg["format"], FORMAT)
        stored = srsly.msgpack_loads(self.model.attrs["classifiers"])
        return [InformedMaxEnt(**fields) for fields in stored]


def _worth_asking(glance: np.ndarray, sentences: Sequence[Excerpt]) -> np.ndarray:
    """`[pairs, labels]`: each sentence's likeliest claims."""
    asked = np.zeros(glance.shape, bool)
    for sentence in sentences:
        own = glance[sentence.rows]
        likeliest = (-own).argsort(axis=None, kind="stable")[:MOST_QUESTIONS]
        rows, columns = np.unravel_index(likeliest, own.shape)
        asked[sentence.rows[rows], columns] = own[rows, columns] >= WORTH_ASKING
    return asked


def _with_rows(proposals: Sequence[Proposal], rows: np.ndarray) -> list[Proposal]:
    """The proposals with only those pairs. `rows` rise, and count through all proposals."""
    firsts = np.cumsum([0, *(len(proposal.pairs) for proposal in proposals)])
    by_proposal = np.split(rows, rows.searchsorted(firsts[1:-1]))
    return [
        proposal._replace(pairs=[proposal.pairs[row - first] for row in own])
        for proposal, first, own in zip(proposals, firsts[:-1], by_proposal, strict=True)
        if len(own)
    ]
