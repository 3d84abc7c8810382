"""German tokens as DROC has them: "Effi's", "hab'" and "v." stay whole."""

import re

from spacy.language import Language
from spacy.tokenizer import Tokenizer

_MARK = r"""\.\.+|--+|[…–—»«„“”"‚‘›‹()\[\]{}!?;]"""
_ABBREVIATIONS = (
    r"Dr|Prof|Hr|Hrn|Fr|Frl|Mr|Mrs|Ms|Mme|Mlle|Mad|St|Sr|Se|Ew|Nr|No|Kap|Bd|"
    r"geb|verw|hl|kgl|usw|etc|bzw|resp|dgl|vgl|sog|ca|[^\W_]|\d\d"
)
_FULL_STOP = "".join(rf"(?<!(?<![\w'’]){word})" for word in _ABBREVIATIONS.split("|")) + r"\."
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
