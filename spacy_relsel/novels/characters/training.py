"""Training the `characters` pipe, on texts with coreference and on whole books with answer keys.

Each step learns from what the steps before it make of texts that they haven't seen, so that its
probabilities hold for new books.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ..network.clues import find_clues
from ..network.deciding import Roles, gather
from ..network.features import Evidence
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


class Folds:
    """For each part of the weights: one fitted without each fold, and last one fitted to all."""

    def __init__(self) -> None:
        self.parts: dict[str, list[Any]] = {}

    def fit(self, part: str, fitter: Callable[[list], Any], examples: Sequence[list]) -> list[Any]:
        """`examples` has a list for each lesson. Gives, for each, the model that didn't see it."""
        self.parts[part] = [
            fitter(list(chain(*(own for i, own in enumerate(examples) if i % FOLDS != fold))))
            for fold in range(FOLDS + 1)
        ]
        return [self.parts[part][i % FOLDS] for i in range(len(examples))]

    def weights(self, vocabulary: dict[str, int]) -> list[Weights]:
        models = zip(*self.parts.values(), strict=True)
        return [Weights(vocabulary, **dict(zip(self.parts, own, strict=True))) for own in models]


def train(lessons: Sequence[Lesson], seed: int = 0) -> tuple[Weights, list[Weights]]:
    """Weights from all lessons, and for each fold (`lessons[k::FOLDS]`) those fitted without it."""
    folds, stories = Folds(), [lesson.story for lesson in lessons]
    classifier = partial(fit_classifier, seed=seed)
    vocabulary = make_vocabulary(
        read_traits(Cast.of_forms(each.story, nouns=False)) for each in lessons if each.complete
    )
    ranker = partial(fit, vocabulary=len(vocabulary), seed=seed)

    examples: list = [
        [learn.antecedent_example(x, vocabulary)] if x.complete else [] for x in lessons
    ]
    linkers = folds.fit(
        "antecedents", partial(ranker, dropout=[*DROPOUT.values()], epochs=7), examples
    )
    linked = [link(story, vocabulary, model) for story, model in zip(stories, linkers, strict=True)]

    forms = list(map(Cast.of_forms, stories))
    signs = [Signs(cast, own.links) for cast, own in zip(forms, linked, strict=True)]
    examples = list(map(learn.alike_examples, lessons, forms, signs))
    models = folds.fit("alike", partial(classifier, steps=700, decay=1.5), examples)
    casts = list(map(join_alike, forms, signs, models))
    examples = list(map(learn.unlike_examples, lessons, casts, signs))
    models = folds.fit("unlike", partial(classifier, steps=500, dropout=0.3), examples)
    merged, leftovers = zip(*map(join_unlike, casts, signs, models), strict=True)
    examples = list(map(learn.character_examples, lessons, merged, leftovers))
    models = folds.fit("character", partial(classifier, steps=500), examples)
    casts = list(map(keep_characters, merged, leftovers, models))

    examples = list(map(partial(_person_examples, vocabulary), lessons, casts, linked, linkers))
    models = folds.fit("people", partial(ranker, dropout=[0.1], epochs=12), examples)
    beliefs = [resolution.beliefs for resolution in map(resolve, casts, linked, models)]

    clues = list(map(find_clues, casts))
    stated, hinted = zip(*map(gather, casts, clues, beliefs), strict=True)
    examples = list(map(learn.statement_examples, lessons, casts, stated))
    folds.fit("statements", partial(classifier, steps=300), examples)
    evidence = list(map(Evidence, casts, beliefs, clues))
    roles = list(map(Roles, casts, (each.size for each in evidence), hinted))
    examples = list(
        map(learn.role_examples, lessons, roles, casts, (e.features() for e in evidence))
    )
    models = folds.fit("pairs", partial(classifier, steps=2000, decay=0.3), examples)
    alone = [
        r.table(model(e.features())) for r, model, e in zip(roles, models, evidence, strict=True)
    ]
    contexts = (r.in_context(own, own)[0] for r, own in zip(roles, alone, strict=True))
    examples = list(map(learn.role_examples, lessons, roles, casts, contexts))
    folds.fit("families", partial(classifier, steps=600), examples)

    *held_out, whole = folds.weights(vocabulary)
    return whole, held_out


def _person_examples(
    vocabulary: dict[str, int], lesson: Lesson, cast: Cast, linked: Linked, linker: Ranker
) -> list[tuple[Choices, np.ndarray]]:
    """A book with a key has no coreference, but teaches relatives and hidden speakers."""
    if not cast.people:
        return []
    if lesson.complete:
        return [learn.person_example(lesson, cast, linked)]
    blind, answers = learn.hide_cues(cast)
    speakers = learn.speakers_example(blind, answers, link(blind.story, vocabulary, linker))
    return [learn.relatives_example(lesson, cast, linked), speakers]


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
