"""What spaCy finds through the entry point.

spaCy imports this module whenever anyone creates a `Language`, so each function imports what
it needs when it is called.
"""

from collections.abc import Callable

from spacy.util import registry


@registry.misc("spacy_relsel.sentence_pairs.v1")
def make_sentence_pairs(max_distance: int = 100) -> Callable:
    from .candidates import SentencePairs

    return SentencePairs(max_distance)


@registry.scorers("spacy_relsel.relation_scorer.v1")
def make_relation_scorer() -> Callable:
    from .scorer import score_relations

    return score_relations


def make_relation_selector() -> None: ...
