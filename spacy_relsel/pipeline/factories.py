"""What spaCy finds through the entry point.

spaCy imports this module whenever anyone creates a `Language`, so each function imports what
it needs when it is called.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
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


@registry.misc("spacy_relsel.lexicon.v1")
def make_lexicon(classes: dict[str, list[str]]) -> Callable:
    from .maxent_features import Lexicon

    return Lexicon(classes)


@Language.factory(
    "relation_maxent",
    default_config={
        "attr": "relations",
        "spans_key": None,
        "candidates": {"@misc": "spacy_relsel.sentence_pairs.v1"},
        "threshold": 0.3,
        "symmetric": [],
        "label_types": {},
        "scorer": {"@scorers": "spacy_relsel.relation_scorer.v1"},
        "c": 1.0,
        "hierarchy": {},
        "rules": {},
        "word_class": None,
    },
    default_score_weights={
        "rel_micro_f": 1.0,
        "rel_micro_p": 0.0,
        "rel_micro_r": 0.0,
        "rel_macro_f": None,
        "rel_per_type": None,
    },
)
def make_relation_maxent(
    nlp: Language,
    name: str,
    attr: str,
    spans_key: str | None,
    candidates: Callable,
    threshold: float,
    symmetric: list[str],
    label_types: dict[str, list[list[str]]],
    scorer: Callable | None,
    c: float,
    hierarchy: dict[str, str],
    rules: dict[str, list[list[dict[str, Any]]]],
    word_class: Callable | None,
) -> Callable:
    from .maxent import RelationMaxEnt

    return RelationMaxEnt(
        nlp.vocab,
        name,
        attr=attr,
        spans_key=spans_key,
        candidates=candidates,
        threshold=threshold,
        symmetric=symmetric,
        label_types=label_types,
        scorer=scorer,
        c=c,
        hierarchy=hierarchy,
        rules=rules,
        word_class=word_class,
    )
