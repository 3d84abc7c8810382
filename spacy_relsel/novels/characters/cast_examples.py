"""What the cast's classifiers learn from a lesson: which forms are one person, and which none."""

from collections import defaultdict
from collections.abc import Callable, Hashable

import numpy as np

from ..german.mentions import NAME, Mention
from .cast import Cast, Person
from .classifier import Features, Rows
from .comparison import RARE, Comparison, Pairs
from .lessons import Lesson
from .likeness import Likeness
from .merging import join
from .signs import Signs

PARTINGS = 2  # times that the characters of a book are parted
AMPLE = 30  # mentions, up to which an example weighs the more, the more it is about
# What examples weigh, beside one whose answer a key gives. A key lists only main characters,
# and not each of their nouns and variants, so what it lacks is in doubt.
SHORT_TEXT = 2.5  # a pair in a short text, where few mentions would give it little weight
UNLISTED_VARIANT = 0.15  # a pair whose names fit, as two people
UNLISTED_NOUN = 0.1  # a pair with a noun, as two people
UNLISTED_SHARED = 0.5  # a vague noun or one of kinship, as no character
UNLISTED_TITLE = 0.15  # any other noun, as no character
UNLISTED_NAME = 0.2  # a listed or titled name, as a character


def alike(lesson: Lesson, forms: Cast, signs: Signs) -> list[Rows]:
    return _joining(lesson, forms, signs, Comparison.alike, rounds=3)


def unlike(lesson: Lesson, cast: Cast, signs: Signs) -> list[Rows]:
    """Few are left to join here, so a book's characters are parted to give more such pairs.

    What their names have in common is hidden, so the classifier has to go by how they are used.
    """
    examples = _joining(lesson, cast, signs, Comparison.unlike, rounds=2)
    random = np.random.default_rng(0)
    for _ in range(0 if lesson.complete else PARTINGS):
        people = zip(cast.people, lesson.of_people(cast), strict=True)
        parts = [part for p, entity in people for part in (_part(p, random) if entity else [p])]
        parted = Cast(cast.story, parts)
        examples += _joining(lesson, parted, signs, Comparison.unlike, rounds=1, parted=True)
    return examples


def _part(person: Person, random: np.random.Generator) -> list[Person]:
    """The person without one of her nouns, given names or surnames, and that as another."""
    ways: dict[Hashable, list[Mention]] = defaultdict(list)
    for mention in person.mentions:
        given, surname, *_ = mention.name
        if mention.kind != NAME:
            ways[mention.word].append(mention)
        elif not (given and surname):
            ways[given or (surname, bool(mention.titles))].append(mention)
    large = [own for own in ways.values() if RARE <= len(own) <= len(person.mentions) - RARE]
    if not large:
        return [person]
    apart = large[random.integers(len(large))]
    taken = set(apart)
    return [Person(apart), Person([m for m in person.mentions if m not in taken])]


def _joining(
    lesson: Lesson,
    cast: Cast,
    signs: Signs,
    candidates: Callable[[Comparison], Pairs],
    rounds: int,
    parted: bool = False,
) -> list[Rows]:
    """The pairs of casts that the answers have joined more and more."""
    random, examples = np.random.default_rng(0), []
    for _ in range(rounds):
        comparison, gold = Comparison(signs, cast), lesson.of_people(cast)
        first, second = pairs = candidates(comparison)
        features = Likeness(comparison, pairs).features(parted)
        listed = (gold != "")[np.array(pairs)]
        same = (gold[first] == gold[second]) & listed.all(axis=0)

        weights = np.sqrt(comparison.counts[second].clip(max=AMPLE))
        fits = sum(features[f"fits by the {part}"] for part in ("word", "plain name", "title")) > 0
        has_noun = features["first: noun"] + features["second: noun"] > 0.5
        weights[~listed.all(axis=0) & fits] *= UNLISTED_VARIANT
        weights[~listed.all(axis=0) & has_noun] *= UNLISTED_NOUN
        weights *= SHORT_TEXT if lesson.complete else 1
        examples.append(Rows(features, same, weights).keep(listed.any(axis=0)))
        cast = join(cast, pairs, same * random.random(len(same)), 0.5)
    return examples


def characters(lesson: Lesson, cast: Cast, features: Features) -> list[Rows]:
    """Whether each of those who are left after the joining is a character of her own."""
    gold = lesson.of_people(cast).tolist()
    named: dict[str, int] = {}  # for each entity, how often its commonest name stands
    for person, entity in zip(cast.people, gold, strict=True):
        if person.kind == "name":
            named.setdefault(entity, len(person.mentions))

    def answer(k: int) -> tuple[bool, float]:
        """And its weight."""
        person, entity = cast.people[k], gold[k]
        is_first = entity not in gold[:k]
        is_variant = features["word of a more frequent one"][k] > 0
        if entity and person.kind == "title":
            purity = np.mean([lesson.entities[m] == entity for m in person.mentions])
            has_a_name = named.get(entity, 0) > len(person.mentions) / 4
            return bool(is_first and purity > 0.8 and not has_a_name), 1
        if entity:
            return is_first or not is_variant, 1
        if person.kind == "title":
            is_shared = features["vague"][k] + features["kin"][k] > 0.5
            return False, UNLISTED_SHARED if is_shared else UNLISTED_TITLE
        if person.forms[0] in lesson.is_name:
            return lesson.is_name[person.forms[0]], 1
        is_surely_a_name = features["listed name"][k] + features["title"][k] > 0.5
        return True, UNLISTED_NAME * (is_surely_a_name and not is_variant)

    right, weights = map(np.array, zip(*map(answer, range(len(gold))), strict=True))
    weights = weights * np.sqrt([min(len(person.mentions), AMPLE) for person in cast.people])
    return [Rows(features, right, weights).keep(weights > 0)]
