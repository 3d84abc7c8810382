"""The German pipes, as spaCy finds them through entry points.

spaCy imports this module whenever anyone creates a `Language`, so each function imports what
it needs when it is called.
"""

from collections.abc import Callable

from spacy.language import Language
from spacy.util import registry


@Language.factory("novel_sentences", assigns=["token.is_sent_start"])
def make_novel_sentences(nlp: Language, name: str) -> Callable:
    from .german.splitter import split_sentences

    return split_sentences


@registry.tokenizers("spacy_relsel.novel_tokenizer.v1")
def make_novel_tokenizer() -> Callable:
    from .german.tokenizer import create_tokenizer

    return create_tokenizer


@Language.factory(
    "character_mentions", assigns=["doc.spans"], default_score_weights={"mentions_f": 1.0}
)
def make_character_mentions(nlp: Language, name: str) -> Callable:
    from .mentions.pipe import CharacterMentions

    return CharacterMentions(name)


@Language.factory(
    "character_relations",
    default_config={
        "attr": "relations",
        "threshold": 0.5,
        "c": 0.35,
        "scorer": {"@scorers": "spacy_relsel.relation_scorer.v1"},
    },
    default_score_weights={"rel_micro_f": 1.0},
)
def make_character_relations(
    nlp: Language,
    name: str,
    attr: str,
    threshold: float,
    c: float,
    scorer: Callable | None,
) -> Callable:
    from .relations import CharacterRelations

    return CharacterRelations(nlp.vocab, name, attr=attr, threshold=threshold, c=c, scorer=scorer)


@Language.factory(
    "characters",
    default_config={"spans_key": "characters", "attr": "relations", "threshold": 0.5},
    assigns=["doc._.characters"],
    default_score_weights={"characters_f": 1.0},
)
def make_characters(
    nlp: Language, name: str, spans_key: str, attr: str, threshold: float
) -> Callable:
    from .characters.character import register_characters
    from .characters.pipe import CharacterFinder

    register_characters()
    return CharacterFinder(name, spans_key, attr, threshold)
