"""How far the rounds have come, and whether to stop."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..relation import get_relations
from .curve import Point, learning_curve
from .rounds import Rounds

# With fewer labels than these, a model is certain because it knows too little to doubt.
ENOUGH_SENTENCES = 200
ENOUGH_RELATIONS = 100


class RoundStatus(NamedTuple):
    picked: int
    confirmed: int
    relations: int
    certainty: float | None


class Status(NamedTuple):
    rounds: list[RoundStatus]
    labels: dict[str, int]
    left: int  # sentences of the pool that no round has taken
    curve: list[Point]
    certainties: np.ndarray | None  # of those left, once there is a model

    def advice(self, stop_below: float) -> str:
        """The paper's rule: stop when no sentence is less certain than `stop_below`."""
        sentences = sum(each.confirmed for each in self.rounds)
        relations = sum(self.labels.values())
        if not self.left:
            return "The pool is used up."
        if self.certainties is None:
            return "Go on: there is no model yet to say how certain it is."
        if unsure := int((self.certainties < stop_below).sum()):
            return f"Go on: {unsure:,} sentences are less certain than {stop_below}."
        met = f"no sentence is less certain than {stop_below}"
        if sentences < ENOUGH_SENTENCES or relations < ENOUGH_RELATIONS:
            return (
                f"Go on: {met}, but it takes {ENOUGH_SENTENCES} sentences and "
                f"{ENOUGH_RELATIONS} relations to trust that."
            )
        return f"You can stop: {met}."


def get_status(rounds: Rounds) -> Status:
    model = rounds.new_model()
    labelled = rounds.labelled(model)
    found = [[r.label for doc in docs for r in get_relations(doc)] for docs in labelled]
    counts = Counter(dict.fromkeys(rounds.settings["labels"], 0))
    counts.update(chain.from_iterable(found))
    curve, certainties = [], None
    if not rounds.is_judging:  # Both are the MaxEnt's without the reader, which is quick.
        curve = learning_curve(labelled, model.maxent) if any(found) else []
        model.learn(chain.from_iterable(labelled), asked={})
        if model.detector is not None:
            certainties = np.delete(rounds.pool.scan(model, model.detector).certainty, rounds.taken)
    return Status(
        [
            RoundStatus(len(each.sentences), len(docs), len(labels), each.certainty)
            for each, docs, labels in zip(rounds.rounds, labelled, found, strict=True)
        ],
        dict(counts.most_common()),
        len(rounds.pool) - len(rounds.taken),
        curve,
        certainties,
    )
