"""Training the `characters` pipe, on texts with coreference and on whole books with answer keys.

Each step learns from what the steps before it make of authors whom they haven't seen, so that its
probabilities hold for new books.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from zlib import crc32

import torch

from ...threads import one_thread
from ..network import examples as network_examples
from ..network.clues import find_clues
from ..network.deciding import first_context
from ..network.features import PairEvidence
from ..network.grid import Grid
from ..network.support import gather
from . import cast_examples, mention_examples
from .analysis import settle_cast
from .cast import Cast
from .classifier import fit_classifier
from .lessons import Lesson
from .merging import join_alike, join_unlike, keep_characters
from .ranker import fit_ranker
from .resolver import Linked, link, resolve
from .signs import Signs
from .traits import DROPOUT, make_vocabulary, read_traits
from .weights import Weights

FOLDS = 3
RANKERS: dict[str, dict[str, Any]] = {
    "antecedents": {"dropout": list(DROPOUT.values()), "epochs": 7},
    "people": {"dropout": [0.1], "epochs": 8},
}
CLASSIFIERS: dict[str, dict[str, Any]] = {
    "alike": {"steps": 1200},
    "unlike": {"steps": 900, "dropout": 0.3},
    "character": {"steps": 900, "decay": 0.5, "dropout": 0.2},
    "statements": {"steps": 300},
    "pairs": {"steps": 3000, "decay": 0.2, "dropout": 0.3},
    "families": {"steps": 1200, "decay": 0.3, "dropout": 0.03},
}


def fold_of(author: str) -> int:
    return crc32(author.encode()) % FOLDS


def train(lessons: Iterable[Lesson], seed: int = 0) -> tuple[Weights, list[Weights]]:
    """The weights from all lessons, and for each fold those from the other folds."""
    with one_thread(), torch.random.fork_rng([]):
        trainer = _Trainer(lessons, seed)
        trainer.learn_links()
        trainer.learn_cast()
        trainer.learn_people()
        trainer.learn_relations()
    *held_out, whole = (Weights(trainer.vocabulary, **parts) for parts in trainer.parts)
    return whole, held_out


@dataclass
class _Reading:
    """A lesson, and what the steps so far have made of it."""

    lesson: Lesson
    parts: dict[str, Any]  # of the weights that are learnt without its fold
    cast: Cast
    linked: Linked = field(init=False)


class _Trainer:
    def __init__(self, lessons: Iterable[Lesson], seed: int) -> None:
        self.seed = seed
        self.parts: list[dict[str, Any]] = [{} for _ in range(FOLDS + 1)]  # The last learn all.
        named = {lesson: Cast.of_forms(lesson.story, nouns=False) for lesson in lessons}
        self.readings = [
            _Reading(lesson, self.parts[fold_of(lesson.author)], Cast.of_forms(lesson.story))
            for lesson, names in named.items()
            if names.people
        ]
        self.vocabulary = make_vocabulary(
            read_traits(names)
            for lesson, names in named.items()
            if lesson.complete and names.people
        )

    def learn_links(self) -> None:
        self._fit(
            "antecedents",
            [mention_examples.antecedents(each.lesson, self.vocabulary) for each in self.readings],
        )
        for each in self.readings:
            each.linked = link(each.lesson.story, self.vocabulary, each.parts["antecedents"])

    def learn_cast(self) -> None:
        signed = [(each, Signs(each.cast, each.linked.links)) for each in self.readings]
        self._fit("alike", [cast_examples.alike(x.lesson, x.cast, signs) for x, signs in signed])
        for each, signs in signed:
            each.cast = join_alike(each.cast, signs, each.parts["alike"])

        self._fit("unlike", [cast_examples.unlike(x.lesson, x.cast, signs) for x, signs in signed])
        described = []
        for each, signs in signed:
            each.cast, features = join_unlike(each.cast, signs, each.parts["unlike"])
            described.append((each, features))

        self._fit(
            "character", [cast_examples.characters(x.lesson, x.cast, f) for x, f in described]
        )
        for each, features in described:
            each.cast = keep_characters(each.cast, features, each.parts["character"])
        self.readings = [each for each in self.readings if each.cast.people]

    def learn_people(self) -> None:
        """A book with a key has no coreference, but teaches relatives and hidden speakers."""
        examples = []
        for each in self.readings:
            if each.lesson.complete:
                examples.append([mention_examples.people(each.lesson, each.cast, each.linked)])
                continue
            blind, answers = mention_examples.hide_cues(each.cast)
            relinked = link(blind.story, self.vocabulary, each.parts["antecedents"])
            relatives = mention_examples.relatives(each.lesson, each.cast, each.linked)
            examples.append([relatives, mention_examples.speakers(blind, answers, relinked)])
        self._fit("people", examples)

    def learn_relations(self) -> None:
        """Each book is read once more with its key's cast, which shows relations more clearly."""
        for each in [each for each in self.readings if not each.lesson.complete]:
            answered = copy(each)
            answered.cast = each.lesson.answered(each.cast)
            self.readings.append(answered)
        statements, roles, weighed = [], [], []
        for each in self.readings:
            beliefs = resolve(each.cast, each.linked, each.parts["people"]).beliefs
            clues = find_clues(each.cast)
            stated, hinted = gather(each.cast, clues, beliefs)
            grid, features = (
                Grid(each.cast, hinted),
                PairEvidence(each.cast, beliefs, clues).features(),
            )
            statements.append(network_examples.statements(each.lesson, each.cast, stated))
            roles.append(network_examples.roles(each.lesson, grid, each.cast, features))
            weighed.append((each, grid, features))
        self._fit("statements", statements)
        self._fit("pairs", roles)

        families = []
        for each, grid, features in weighed:
            context = first_context(grid, grid.of_rows(each.parts["pairs"](features)))
            families.append(network_examples.roles(each.lesson, grid, each.cast, context))
        self._fit("families", families)

    def _fit(self, part: str, examples: Sequence[list]) -> None:
        """Fit one part to the examples of each reading: without each fold, and to all."""
        fit: Callable = (
            partial(fit_ranker, vocabulary=len(self.vocabulary), **RANKERS[part])
            if part in RANKERS
            else partial(fit_classifier, **CLASSIFIERS[part])
        )
        for parts in self.parts:
            by_reading = zip(self.readings, examples, strict=True)
            torch.manual_seed(self.seed)
            parts[part] = fit(
                [x for each, own in by_reading if each.parts is not parts for x in own]
            )


def coreference_gradient(lesson: Lesson, weights: Weights) -> float:
    """Add the gradient of both rankers' loss on one lesson to theirs, and give that loss."""
    linked = link(lesson.story, weights.vocabulary, weights.antecedents)
    cast = settle_cast(lesson.story, linked, weights)
    (links,) = mention_examples.antecedents(lesson, weights.vocabulary)
    examples = [(weights.antecedents, links)]
    if cast.people:
        examples.append((weights.people, mention_examples.people(lesson, cast, linked)))
    losses = [ranker.loss(choices, right) for ranker, (choices, right) in examples if len(right)]
    for loss in losses:
        loss.backward()
    return sum(loss.item() for loss in losses)
