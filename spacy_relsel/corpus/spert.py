"""SpERT's sentences, the form in which CoNLL04, SciERC and ADE are mostly passed on."""

from typing import Any

from spacy.language import Language

from .documents import Document, DocumentFormat, Link, ends, without_items
from .entries import Entry, Source, get_field, get_list, get_name, get_offset
from .offsets import ENTITY
from .tokens import Tokens


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document:
    tokens = Tokens(get_field(record, "tokens", list))
    mentions = {
        number: (*tokens.place([e.get("start"), e.get("end")]), get_name(e, "type", ENTITY), "")
        for number, e in enumerate(get_list(record, "entities"))
    }
    name, links = get_name(record, "orig_id", entry.place), []
    for i, relation in enumerate(get_list(record, "relations")):
        label = get_field(relation, "type", str)
        pair = ends(mentions, label, get_offset(relation, "head"), get_offset(relation, "tail"))
        links.append(Link(*pair, label, f"{name}:r{i}", i))
    return Document(tokens.text, list(mentions.values()), links, sentences=[0], tokenised=True)


FORMAT = DocumentFormat(parse, without_items("relations"))
