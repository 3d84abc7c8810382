"""What spaCy finds through the entry point.

spaCy imports this module whenever anyone creates a `Language`, so each function imports what
it needs when it is called.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from . import registered  # noqa: F401

MAX_LENGTH = 20_000_000  # characters in a text

SHARED_SETTINGS: dict[str, Any] = {
    "attr": "relations",
    "spans_key": None,
    "candidates": {"@misc": "spacy_relsel.sentence_pairs.v1"},
    "symmetric": [],
    "label_types": {},
    "scorer": {"@scorers": "spacy_relsel.relation_scorer.v1"},
}
SCORE_WEIGHTS = {
    "rel_micro_f": 1.0,
    "rel_micro_p": 0.0,
    "rel_micro_r": 0.0,
    "rel_macro_f": None,
    "rel_per_type": None,
}


@Language.factory(
    "relation_selector",
    default_config={
        **SHARED_SETTINGS,
        "threshold": 0.3,
        "model": {"@architectures": "spacy_relsel.RelationCNN.v1"},
        "selector": {"@misc": "spacy_relsel.DefaultSelector.v2"},
        "critics": {"@misc": "spacy_relsel.Critics.v1"},
        "reader": "auto",
        "mask_entities": None,
        "learn_types": True,
        "rare_label_share": 0.07,
        "shortlist": None,
        "bag_damping": None,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_relation_selector(
    nlp: Language,
    name: str,
    attr: str,
    spans_key: str | None,
    candidates: Callable,
    threshold: float,
    symmetric: list[str],
    label_types: dict[str, list[list[str]]],
    scorer: Callable | None,
    model: Model,
    selector: Callable | None,
    critics: Callable,
    reader: str | None,
    mask_entities: bool | None,
    learn_types: bool,
    rare_label_share: float,
    shortlist: float | None,
    bag_damping: float | None,
) -> Callable:
    settings = dict(locals())
    del settings["bag_damping"]  # has no effect, but stands in every config of format 1
    from .relation_selector import RelationSelector

    return RelationSelector(_admit_long_texts(settings.pop("nlp")).vocab, **settings)


@Language.factory(
    "relation_reader",
    default_config={
        **SHARED_SETTINGS,
        "threshold": 0.5,
        "reader": "auto",
        "phrases": {},
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_relation_reader(
    nlp: Language,
    name: str,
    attr: str,
    spans_key: str | None,
    candidates: Callable,
    threshold: float,
    symmetric: list[str],
    label_types: dict[str, list[list[str]]],
    scorer: Callable | None,
    reader: str,
    phrases: list[list[str]] | dict[str, str | list[str]],
) -> Callable:
    settings = dict(locals())
    from .relation_reader import RelationReader

    return RelationReader(_admit_long_texts(settings.pop("nlp")).vocab, **settings)


@Language.factory(
    "entity_finder",
    assigns=["doc.ents"],
    default_config={"ner": "auto", "upstream_types": [], "learns": True, "references": True},
)
def make_entity_finder(
    nlp: Language,
    name: str,
    ner: str | None,
    upstream_types: list[str],
    learns: bool,
    references: bool,
) -> Callable:
    from ..entities.ner import name_for
    from .entity_finder import EntityFinder

    return EntityFinder(
        ner=name_for(nlp.vocab.lang, ner),
        upstream_types=upstream_types,
        learns=learns,
        references=references,
    )


@Language.factory("known_entities", assigns=["doc.ents"])
def make_known_entities(nlp: Language, name: str) -> Callable:
    """The finder for the training corpus's names alone."""
    return make_entity_finder(nlp, name, None, [], learns=False, references=False)


def _admit_long_texts(nlp: Language) -> Language:
    """spaCy's limit of a million characters guards the parser's and the NER's memory alone."""
    if {"parser", "ner"}.isdisjoint(nlp.pipe_factories.values()):
        nlp.max_length = max(nlp.max_length, MAX_LENGTH)
    return nlp


@Language.factory(
    "relation_maxent",
    default_config={
        **SHARED_SETTINGS,
        "threshold": 0.3,
        "c": 1.0,
        "hierarchy": {},
        "rules": {},
        "word_class": None,
    },
    default_score_weights=SCORE_WEIGHTS,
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
    settings = dict(locals())
    from .maxent import RelationMaxEnt

    return RelationMaxEnt(_admit_long_texts(settings.pop("nlp")).vocab, **settings)


@Language.factory(
    "relation_maxent_reader",
    default_config={**SHARED_SETTINGS, "threshold": 0.25, "reader": "auto", "word_class": None},
    default_score_weights=SCORE_WEIGHTS,
)
def make_relation_maxent_reader(
    nlp: Language,
    name: str,
    attr: str,
    spans_key: str | None,
    candidates: Callable,
    threshold: float,
    symmetric: list[str],
    label_types: dict[str, list[list[str]]],
    scorer: Callable | None,
    reader: str,
    word_class: Callable | None,
) -> Callable:
    settings = dict(locals())
    from .maxent_reader import RelationMaxEntReader

    return RelationMaxEntReader(_admit_long_texts(settings.pop("nlp")).vocab, **settings)
