"""German tokens as DROC has them: "Effi's", "hab'" and "v." stay whole."""

import re

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from .abbreviations import OTHERS, PREFIXES

_MARK = r"""\.\.+|--+|[…–—»«„“”"‚‘›‹()\[\]{}!?;]"""
_SHORTENED = *PREFIXES, *OTHERS, r"[^\W_]", r"\d\d"  # also an initial, and an ordinal
_FULL_STOP = "".join(rf"(?<!(?<![\w'’]){word})" for word in _SHORTENED) + r"\."
_PREFIX = re.compile(rf"^(?:{_MARK}|[,:*_]|['-](?=[A-ZÄÖÜ]))")
_SUFFIX = re.compile(rf"(?:{_MARK}|[,:*_]|(?=\.){_FULL_STOP}|(?<=[.,!?])['’-])$")
_INFIX = re.compile(
    rf"{_MARK}|[.,:](?={_MARK})|(?<=[^\W\d])[,:/](?=[^\W\d])|(?<=[a-zäöüß]{{2}})\.(?=[A-ZÄÖÜ])"
)


def create_tokenizer(nlp: Language) -> Tokenizer:
    return Tokenizer(
        nlp.vocab,
        rules={},
        prefix_search=_PREFIX.search,
        suffix_search=_SUFFIX.search,
        infix_finditer=_INFIX.finditer,
    )
