"""What the classifiers of the network learn from a lesson: which relations hold."""

import numpy as np

from ..characters.cast import Cast
from ..characters.classifier import Features, Rows
from ..characters.lessons import Lesson
from ..characters.tables import without_self
from .grid import FINER, Grid
from .roles import DECIDED, INVERSE, coarse
from .support import Support, statement_features

# What a role weighs, beside one of two people who are both in a book's key.
SHORT_TEXT = 0.3  # in a short text, whose labels hold only what is stated
OUTSIDE = 0.1  # of someone outside the key
OUTSIDE_KEPT = 0.2  # the share of those that is kept, each standing for the ones left out


def roles(lesson: Lesson, grid: Grid, cast: Cast, features: Features) -> list[Rows]:
    gold = lesson.of_people(cast)[: grid.size].tolist()
    right = np.zeros(grid.shape, bool)
    for head, role, tail in lesson.relations:
        cells = np.outer(np.equal(gold, head), np.equal(gold, tail))
        right[DECIDED.index(role)] |= cells | (cells.T & (INVERSE[role] == role))

    known = np.not_equal(gold, "")
    pairs = np.select([known[:, None] & known, known[:, None] | known], [1, OUTSIDE])
    # The rarer parts of a split character have little of its evidence.
    is_first = np.array([not entity or entity not in gold[:k] for k, entity in enumerate(gold)])
    weights = np.stack([without_self(pairs * np.outer(is_first, is_first))] * len(DECIDED))
    # Of someone outside the key nothing is known, but what no clue names is mostly false.
    is_outside = weights < 1
    for cell, support in grid.support.items():
        if is_outside[cell] and sum(support.values()) > FINER:
            weights[cell] = 0
    is_drawn = np.random.default_rng(0).random(grid.shape) < OUTSIDE_KEPT
    weights[is_outside] *= is_drawn[is_outside] / OUTSIDE_KEPT
    weights *= SHORT_TEXT if lesson.complete else 1
    return [Rows(features, right.ravel(), weights.ravel()).keep(weights.ravel() > 0)]


def statements(lesson: Lesson, cast: Cast, stated: Support) -> list[Rows]:
    if not stated:
        return []
    gold = dict(zip(cast.names, lesson.of_people(cast).tolist(), strict=True))
    answers = [coarse(gold[head], kind, gold[tail]) for head, kind, tail in stated]
    right = np.array([answer in lesson.relations for answer in answers], bool)
    known = np.array([bool(answer and all(answer)) for answer in answers], bool)
    return [Rows(statement_features(cast, stated), right, np.ones(len(right))).keep(known)]
