"""The next round: which sentences it has, and what is drawn into them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from spacy.util import minibatch

from . import Picking
from .model import Claim, Model, Opinion
from .picking import by_turns, drawn_by_lot, leads, most_telling, pick, seed_order
from .pool import Pool
from .sentence import Sentence

QUESTIONS = 800  # for a round, as `Reader.cost` counts them: about 12 s of two cores
SHORTLIST = 500  # sentences that are considered for a round, if the questions last
AT_A_TIME = 25  # sentences between two looks at the questions that are left


class Round(NamedTuple):
    numbers: list[int]  # in the pool
    sentences: list[Sentence]  # with their suggestions
    certainty: float | None  # the MaxEnt's least in the pool at the time, if it had one
    asked: Mapping[str, Sequence[Claim]] = {}  # of the reader, by sentence id


class Chooser(NamedTuple):
    pool: Pool
    picking: Picking
    words: Mapping[str, str]  # the word list
    seed: int
    questions: int = QUESTIONS

    def next_round(self, model: Model, taken: Sequence[int], size: int) -> Round:
        """`taken` are the sentences of earlier rounds."""
        rng = np.random.default_rng(self.seed)
        if self.picking is Picking.random:
            return self._first_of(rng.permutation(len(self.pool)), model, taken, size)
        starts_from_words = bool(self.words) and not taken
        if not model.informed and (starts_from_words or model.detector is None):
            return self._first_of(seed_order(self.pool, self.words, rng), model, taken, size)
        if model.detector is None:
            return self._most_telling(np.ones(len(self.pool)), model, taken, size)

        certainty, related = self.pool.scan(model, model.detector)
        certainty[list(taken)] = 1
        if self.picking is Picking.uncertainty:
            chosen = self._first_of(certainty.argsort(kind="stable"), model, taken, size)
        else:
            chosen = self._most_telling(related, model, taken, size)
        return chosen._replace(certainty=float(certainty.min()))

    def _first_of(
        self, order: Iterable[int], model: Model, taken: Sequence[int], size: int
    ) -> Round:
        numbers = pick(order, self.pool.__getitem__, size, taken)
        return _round(numbers, model.consider([self.pool[number] for number in numbers]))

    def _most_telling(
        self, related: np.ndarray, model: Model, taken: Sequence[int], size: int
    ) -> Round:
        """`related` is each sentence's chance of a relation, by which a shortlist is drawn."""
        rng = np.random.default_rng([self.seed, len(taken)])
        counts = np.array([model.counts[label] for label in model.best.labels])
        related[list(taken)] = 0
        order: Iterable[int] = drawn_by_lot(related, rng)
        if model.informed:
            cues = self.pool.cues(model.informed.cue_finder())
            order = by_turns(leads(cues, related, counts, rng), order)
        opinions = self._consider(order, model, taken, size)
        outlooks = {number: each.outlook for number, each in opinions.items() if each.outlook}
        best = most_telling(outlooks, counts) if len(outlooks) > size else opinions
        numbers = pick(best, self.pool.__getitem__, size, taken)
        return _round(numbers, [opinions[number] for number in numbers])

    def _consider(
        self, order: Iterable[int], model: Model, taken: Sequence[int], size: int
    ) -> dict[int, Opinion]:
        """The model's opinions of the first sentences, until the reader's questions are spent."""
        used = set(taken)
        fresh = (int(number) for number in order if number not in used)
        left = self.questions / model.informed.reader.cost() if model.informed else np.inf
        opinions: dict[int, Opinion] = {}
        for numbers in minibatch(islice(fresh, max(SHORTLIST, size)), AT_A_TIME):
            found = model.consider([self.pool[number] for number in numbers])
            opinions.update(zip(numbers, found, strict=True))
            spent = sum(1 + len(opinion.asked) for opinion in found)  # the 1 is for its states
            left -= spent
            if left < spent and len(opinions) >= size:
                break
        return opinions


def _round(numbers: list[int], opinions: Sequence[Opinion]) -> Round:
    asked = {each.sentence.id: each.asked for each in opinions if each.asked}
    return Round(numbers, [each.sentence for each in opinions], None, asked)
