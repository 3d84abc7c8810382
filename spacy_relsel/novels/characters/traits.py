"""What the rankers know of a node on its own, as entries of a vocabulary."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ..german.mentions import NOUN
from .cast import Cast

# How often training hides each trait. Those that tell single passages apart go most often.
DROPOUT = {
    "sort": 0.05,
    "cue": 0.05,
    "phrase": 0.05,
    "word": 0.15,
    "gender": 0.1,
    "detail": 0.3,
    "determiner": 0.3,
    "rank": 0.1,
    "word before": 0.6,
    "shape before": 0.5,
    "word after": 0.6,
    "shape after": 0.5,
    "ending": 0.5,
}
COARSE = 3  # so many of the first say nothing of the words
MIN_COUNT, MIN_TEXTS = 25, 4  # for a trait to enter the vocabulary


def read_traits(cast: Cast) -> list[list[str]]:
    """For each node, a string for each of the traits in `DROPOUT`."""
    story, words = cast.story, cast.story.text.words
    ranks, tails = _ranks(cast), {arc.tail for arc in story.arcs}
    shapes = {word: _shape(word) for word in set(words)}
    rows = []
    known = zip(story.nodes, cast.anchor.tolist(), cast.node_genders.tolist(), strict=True)
    for i, (m, person, gender) in enumerate(known):
        before, after = words[m.left - 1 if m.span else m.start - 1], words[m.end + (not m.span)]
        if person >= 0:
            detail = f"often {min(len(cast.people[person].mentions).bit_length(), 4)}"
        elif m.noun:
            detail = f"noun {m.noun.label} {m.noun.weak}"
        else:
            detail = f"length {(m.end - m.start).bit_length()}"
        rows.append(
            [
                f"{m.kind} {m.person} {gender}",
                f"{m.kind} {m.turn >= 0} {m.cue}",
                f"{m.kind} possessive {m.possessive} tail {i in tails} twin {m.twin is not None}",
                f"word {m.word}",
                f"gender {gender}",
                detail,
                f"determiner {m.determiner}",
                f"rank {ranks.get(i)}",
                f"before {before.lower()}",
                f"before {shapes[before]}",
                f"after {after.lower()}",
                f"after {shapes[after]}",
                f"ending {words[m.end - 1][-2:] if m.kind == NOUN else person >= 0}",
            ]
        )
    return rows


def encode(rows: list[list[str]], vocabulary: dict[str, int]) -> np.ndarray:
    number = vocabulary.get
    return np.array([[number(trait, 0) for trait in row] for row in rows], np.int32)


def make_vocabulary(texts: Iterable[list[list[str]]]) -> dict[str, int]:
    total, spread = Counter[str](), Counter[str]()
    for rows in texts:
        counts = Counter(trait for row in rows for trait in row)
        total.update(counts)
        spread.update(counts.keys())
    kept = sorted(t for t in total if total[t] >= MIN_COUNT and spread[t] >= MIN_TEXTS)
    return {trait: i for i, trait in enumerate(["", *kept])}


def _ranks(cast: Cast) -> dict[int, tuple[int, int]]:
    """How many mentions, possessives aside, come before each in its sentence and its clause."""
    story, ranks = cast.story, {}
    in_sentence, in_clause = Counter[int](), Counter[int]()
    for m in story.mentions:
        sentence, clause = story.text.sentence[m.start], story.text.clause[m.start]
        ranks[story.index[m]] = min(in_sentence[sentence], 3), min(in_clause[clause], 2)
        in_sentence[sentence] += not m.possessive
        in_clause[clause] += not m.possessive
    return ranks


def _shape(word: str) -> str:
    return "Xx" if word[:1].isupper() else f"-{word[-2:]}" if word.isalpha() else "mark"
