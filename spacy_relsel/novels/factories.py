"""The German pipes, as spaCy finds them through entry points.

spaCy imports this module whenever anyone creates a `Language`, so each function imports what
it needs when it is called.
"""

from collections.abc import Callable

from spacy.language import Language


@Language.factory("novel_sentences", assigns=["token.is_sent_start"])
def make_novel_sentences(nlp: Language, name: str) -> Callable:
    from .splitter import split_sentences

    return split_sentences
