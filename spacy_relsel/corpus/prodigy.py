"""What Prodigy's `db-out` writes for the `relations` interface: an arc goes from head to child."""

from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from ..relation import Mention
from .documents import Document, DocumentFormat, Link, without_items
from .entries import Entry, Source, get_field, get_list, get_name, get_offset
from .marks import get_mark, place_marks
from .offsets import ENTITY, Place

NOT_ACCEPTED = "a text that was rejected or ignored is left out"


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document | None:
    answer = get_name(record, "answer", "accept").lower()
    if answer not in ("accept", "reject", "ignore"):
        raise InputError(f'"answer" must be accept, reject or ignore, not "{answer:.40}".')
    if answer != "accept":
        source.note(NOT_ACCEPTED, entry)
        return None
    raw, arcs = get_field(record, "text", str), get_list(record, "relations")
    entities = get_list(record, "spans")
    spans = entities + [_span(record, arc, end) for arc in arcs for end in ("head", "child")]
    places = place_marks(raw, [get_mark(s, "start", "end") for s in spans], nlp, source, entry)
    mentions: dict[Place, Mention] = {}  # An arc's copy of an entity may lack its label or id.
    for place, span in zip(places, spans, strict=True):
        kind, entity_id = get_name(span, "label", ENTITY), get_name(span, "kb_id")
        mentions.setdefault(place, (*place, kind, entity_id))
    ends = [mentions[place] for place in places[len(entities) :]]
    links = [
        Link(ends[2 * i], ends[2 * i + 1], get_field(arc, "label", str), f"{entry.place}:r{i}", i)
        for i, arc in enumerate(arcs)
    ]
    return Document(compose(raw), list(mentions.values()), links)


def _span(record: dict[str, Any], arc: dict[str, Any], end: str) -> dict[str, Any]:
    """An arc's end: its own span or, failing that, the span or the token at its token's index."""
    if isinstance(arc.get(f"{end}_span"), dict):
        return arc[f"{end}_span"]
    index, tokens = get_offset(arc, end), get_list(record, "tokens")
    for span in get_list(record, "spans"):
        if span.get("token_start", index + 1) <= index <= span.get("token_end", -1):
            return span
    if not 0 <= index < len(tokens):
        raise InputError(f'a relation ends at token {index}, which isn\'t among the "tokens".')
    return tokens[index]


FORMAT = DocumentFormat(parse, without_items("relations"))
