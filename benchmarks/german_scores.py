"""German scores, at three levels: binary, the four main types, and the 57 labels."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relsel.novels.data.standoff import KEY, WORK
from spacy_relsel.novels.german.noun_rules import noun_matches
from spacy_relsel.novels.german.rules import read_sentences
from spacy_relsel.novels.german.verb_rules import verb_matches
from spacy_relsel.novels.labels import SYMMETRIC, main_type
from spacy_relsel.pipeline.gold import with_given_mentions
from spacy_relsel.pipeline.scorer import score_relations
from spacy_relsel.relation import Relation, get_mentions, get_records, set_relations

Annotate = Callable[[Iterable[Doc]], Iterable[Doc]]

LEVELS: dict[str, Callable[[str], str]] = {
    "binary": lambda label: "related",
    "four types": main_type,
    "57 labels": str,
}
# The patterns that are right too seldom to stand alone. The MaxEnt still weighs them.
LOOSE = re.compile(r"and|bei|.*dative|has done|in clause|listed|of a thing|takes as|.*by \w+")


def apply_rules(doc: Doc) -> Doc:
    """The baseline: set the relations that the rules alone find."""
    mentions = get_mentions(doc, KEY)
    relations = [
        Relation(mentions[match.head.number], mentions[match.tail.number], match.label)
        for sentence in read_sentences(doc, mentions)
        for match in (*noun_matches(sentence), *verb_matches(sentence))
        if match.label and not match.doubts and not LOOSE.fullmatch(match.pattern)
    ]
    set_relations(doc, relations)
    return doc


def count_by_work(examples: Iterable[Example]) -> dict[str, np.ndarray]:
    """For each work, (levels, 3): the relations that are right, found and in the gold."""
    works: dict[str, list[Example]] = {}
    for example in examples:
        own = works.setdefault(example.reference.user_data[WORK], [])
        if get_records(example.reference) or get_records(example.predicted):
            own.append(example)
    return {
        work: np.array([_count(own, coarsen) for coarsen in LEVELS.values()])
        for work, own in works.items()
    }


def _count(examples: Sequence[Example], coarsen: Callable[[str], str]) -> list[int]:
    scores = score_relations(examples, symmetric=SYMMETRIC, coarsen=coarsen)
    found, gold = (
        sum(s[key] for s in scores["rel_per_type"].values()) for key in ("found", "gold")
    )
    return [round(scores["rel_micro_r"] * gold), found, gold]


def precision_recall_f1(counts: np.ndarray) -> np.ndarray:
    """Counts (..., 3) as percentages (..., 3)."""
    right, found, gold = np.moveaxis(counts, -1, 0)
    totals = np.stack([found, gold, (found + gold) / 2], axis=-1)
    return 100 * right[..., None] / totals.clip(min=0.5)


def bootstrap_f1(counts: np.ndarray, draws: int = 2000) -> np.ndarray:
    """(draws, levels) F1 from (works, levels, 3). Every call draws the same works, so they pair."""
    picks = np.random.default_rng(0).integers(len(counts), size=(draws, len(counts)))
    return precision_recall_f1(counts[picks].sum(axis=1))[..., 2]


def predict(annotate: Annotate, references: Iterable[Doc]) -> list[Example]:
    """Relations on the gold mentions, from a pipe's `pipe` method or the like."""
    examples = [with_given_mentions(reference) for reference in references]
    docs = [example.predicted for example in examples]
    list(annotate(docs))
    return examples
