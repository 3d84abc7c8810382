"""Training the `characters` pipe, on texts with coreference and on whole books with answer keys.

Each step learns from what the steps before it make of texts that they haven't seen, so that its
probabilities hold for new books.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..network.clues import find_clues
from ..network.deciding import first_context
from ..network.features import Evidence
from ..network.grid import Grid
from ..network.support import gather
from . import lessons as learn
from .analysis import settle_cast
from .cast import Cast
from .classifier import fit_classifier
from .lessons import Lesson
from .merging import join_alike, join_unlike, keep_characters
from .ranker import Choices, Ranker, fit
from .resolver import Linked, link, resolve
from .signs import Signs
from .traits import DROPOUT, make_vocabulary, read_traits
from .weights import Weights

FOLDS = 3
RANKERS: dict[str, dict[str, Any]] = {
    "antecedents": {"dropout": list(DROPOUT.values()), "epochs": 7},
    "people": {"dropout": [0.1], "epochs": 12},
}
CLASSIFIERS: dict[str, dict[str, Any]] = {
    "alike": {"steps": 700, "decay": 1.5},
    "unlike": {"steps": 500, "dropout": 0.3},
    "character": {"steps": 500},
    "statements": {"steps": 300},
    "pairs": {"steps": 2400, "decay": 0.2, "dropout": 0.3},
    "families": {"steps": 1000, "decay": 0.3, "dropout": 0.03},
}


def train(lessons: Sequence[Lesson], seed: int = 0) -> Weights:
    lessons = [lesson for lesson in lessons if Cast.of_forms(lesson.story, nouns=False).people]
    short = (Cast.of_forms(lesson.story, nouns=False) for lesson in lessons if lesson.complete)
    trainer = _Trainer(make_vocabulary(map(read_traits, short)), seed)
    linkers = trainer.fit("antecedents", trainer.antecedent_examples, lessons)
    linked = [link(x.story, trainer.vocabulary, y) for x, y in zip(lessons, linkers, strict=True)]
    casts = _train_cast(trainer, lessons, linked)

    peopled = [row for row in zip(lessons, casts, linked, linkers, strict=True) if row[1].people]
    lessons, casts, linked, linkers = map(list, zip(*peopled, strict=True))
    rankers = trainer.fit("people", trainer.person_examples, lessons, casts, linked, linkers)
    resolved = list(zip(lessons, casts, linked, rankers, strict=True))
    # With its key's cast, a book shows once more, and more clearly, what a relation looks like.
    resolved += [
        (lesson, lesson.answered(cast), links, ranker)
        for lesson, cast, links, ranker in resolved
        if not lesson.complete
    ]
    lessons, casts, linked, rankers = map(list, zip(*resolved, strict=True))
    beliefs = [resolution.beliefs for resolution in map(resolve, casts, linked, rankers)]
    _train_pairs(trainer, lessons, casts, beliefs)
    return Weights(trainer.vocabulary, **trainer.parts)


class _Trainer:
    def __init__(self, vocabulary: dict[str, int], seed: int) -> None:
        self.vocabulary, self.seed = vocabulary, seed
        self.parts: dict[str, Any] = {}  # of the weights, each fitted to all lessons
        self._folds: dict[Lesson, int] = {}

    def fit(self, part: str, make_examples: Callable[..., list], *columns: Sequence) -> list[Any]:
        """Fit one part to the examples from each row of `columns`, of which the first has lessons.

        Gives, for each row, a model that was fitted without that lesson's fold.
        """
        fitter: Callable = (
            partial(fit, vocabulary=len(self.vocabulary), seed=self.seed, **RANKERS[part])
            if part in RANKERS
            else partial(fit_classifier, seed=self.seed, **CLASSIFIERS[part])
        )
        examples = list(map(make_examples, *columns))
        folds = [self._folds.setdefault(lesson, len(self._folds) % FOLDS) for lesson in columns[0]]
        *held_out, self.parts[part] = (
            fitter([x for k, own in zip(folds, examples, strict=True) if k != fold for x in own])
            for fold in range(FOLDS + 1)
        )
        return [held_out[fold] for fold in folds]

    def antecedent_examples(self, lesson: Lesson) -> list[tuple[Choices, np.ndarray]]:
        return [learn.antecedent_example(lesson, self.vocabulary)] if lesson.complete else []

    def person_examples(
        self, lesson: Lesson, cast: Cast, linked: Linked, linker: Ranker
    ) -> list[tuple[Choices, np.ndarray]]:
        """A book with a key has no coreference, but teaches relatives and hidden speakers."""
        if lesson.complete:
            return [learn.person_example(lesson, cast, linked)]
        blind, answers = learn.hide_cues(cast)
        relinked = link(blind.story, self.vocabulary, linker)
        return [
            learn.relatives_example(lesson, cast, linked),
            learn.speakers_example(blind, answers, relinked),
        ]


def _train_cast(trainer: _Trainer, lessons: Sequence[Lesson], linked: list[Linked]) -> list[Cast]:
    casts = [Cast.of_forms(lesson.story) for lesson in lessons]
    signs = [Signs(cast, own.links) for cast, own in zip(casts, linked, strict=True)]
    models = trainer.fit("alike", learn.alike_examples, lessons, casts, signs)
    casts = list(map(join_alike, casts, signs, models))
    models = trainer.fit("unlike", learn.unlike_examples, lessons, casts, signs)
    joined, leftovers = zip(*map(join_unlike, casts, signs, models), strict=True)
    models = trainer.fit("character", learn.character_examples, lessons, joined, leftovers)
    return list(map(keep_characters, joined, leftovers, models))


def _train_pairs(
    trainer: _Trainer, lessons: Sequence[Lesson], casts: list[Cast], beliefs: list
) -> None:
    clues = list(map(find_clues, casts))
    stated, hinted = zip(*map(gather, casts, clues, beliefs), strict=True)
    trainer.fit("statements", learn.statement_examples, lessons, casts, stated)
    grids = list(map(Grid, casts, hinted))
    features = [evidence.features() for evidence in map(Evidence, casts, beliefs, clues)]
    models = trainer.fit("pairs", learn.role_examples, lessons, grids, casts, features)
    contexts = [
        first_context(grid, grid.of_rows(model(own)))
        for grid, model, own in zip(grids, models, features, strict=True)
    ]
    trainer.fit("families", learn.role_examples, lessons, grids, casts, contexts)


def coreference_gradient(lesson: Lesson, weights: Weights) -> float:
    """Add the gradient of both rankers' loss on one lesson to theirs, and give that loss."""
    linked = link(lesson.story, weights.vocabulary, weights.antecedents)
    cast = settle_cast(lesson.story, linked, weights)
    examples = [(weights.antecedents, learn.antecedent_example(lesson, weights.vocabulary))]
    if cast.people:
        examples.append((weights.people, learn.person_example(lesson, cast, linked)))
    losses = [ranker.loss(choices, right) for ranker, (choices, right) in examples if len(right)]
    for loss in losses:
        loss.backward()
    return sum(loss.item() for loss in losses)
