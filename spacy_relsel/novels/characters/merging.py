"""Settling the cast: which forms are one person, and which stand for no character of their own."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .cast import Cast, Person
from .classifier import Classifier, Features
from .comparison import Comparison, Pairs
from .likeness import Likeness
from .signs import Signs

# The probability from which each round joins a pair.
ALIKE_ROUNDS = 0.85, 0.65, 0.45  # "Kurt" and "Herr Kurt Roth", "der Major" and "Major Roth"
UNLIKE_ROUNDS = 0.7, 0.55  # "die Schwester" and "Grete"
OWN = 0.3  # the probability from which what is left is a character


def join_alike(cast: Cast, signs: Signs, classifier: Classifier) -> Cast:
    return _rounds(cast, signs, Comparison.alike, classifier, ALIKE_ROUNDS)[0]


def join_unlike(cast: Cast, signs: Signs, classifier: Classifier) -> tuple[Cast, Features]:
    """Gives the features of those who are left too."""
    return _rounds(cast, signs, Comparison.unlike, classifier, UNLIKE_ROUNDS)


def _rounds(
    cast: Cast,
    signs: Signs,
    candidates: Callable[[Comparison], Pairs],
    classifier: Classifier,
    thresholds: Sequence[float],
) -> tuple[Cast, Features]:
    """Join the surest pairs first, and add up anew after each round that joined any."""
    judged = None
    for threshold in (*thresholds, np.inf):
        if judged is not cast:
            comparison, judged = Comparison(signs, cast), cast
            pairs = candidates(comparison)
            probabilities = classifier(Likeness(comparison, pairs).features())
        cast = join(cast, pairs, probabilities, threshold)
    return cast, comparison.leftovers(pairs, probabilities)


def keep_characters(
    cast: Cast, features: Features, character: Classifier, wanted: Iterable[int] = ()
) -> Cast:
    """Without things, nouns for anyone, and names that several share. Their mentions are open."""
    kept = character(features) >= OWN
    kept[list(wanted)] = True
    return Cast(cast.story, [person for person, own in zip(cast.people, kept, strict=True) if own])


def join(cast: Cast, pairs: Pairs, probabilities: np.ndarray, threshold: float) -> Cast:
    """Give each person to the likeliest more frequent one. No one both joins and is joined."""
    mentions = {number: person.mentions for number, person in enumerate(cast.people)}
    grown = set()
    for k in np.argsort(-probabilities, kind="stable")[: (probabilities >= threshold).sum()]:
        first, second = pairs[0][k], pairs[1][k]
        if first in mentions and second in mentions and second not in grown:
            mentions[first] = mentions[first] + mentions.pop(second)
            grown.add(first)
    people = [Person(own) if k in grown else cast.people[k] for k, own in mentions.items()]
    return Cast(cast.story, people) if grown else cast
