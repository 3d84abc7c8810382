"""What Prodigy's `db-out` writes for the `relations` interface: an arc goes from head to child."""

from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from .documents import Document, DocumentFormat, Link, without_items
from .entries import Entry, Source, as_offset, get_field, get_list, get_name
from .marks import get_mark, place_marks
from .offsets import ENTITY

NOT_ACCEPTED = "a text that was rejected or ignored is left out"


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document | None:
    if get_name(record, "answer", "accept").lower() != "accept":
        source.note(NOT_ACCEPTED, entry)
        return None
    raw, relations = get_field(record, "text", str), get_list(record, "relations")
    spans = get_list(record, "spans")
    spans = spans + [_span(record, arc, end) for arc in relations for end in ("head", "child")]
    marks = [get_mark(span, "start", "end") for span in spans]
    kinds: dict[tuple[int, int], tuple[str, str]] = {}
    places = place_marks(raw, marks, nlp, source, entry)
    for place, span in zip(places, spans, strict=True):
        kinds.setdefault(place, (get_name(span, "label", ENTITY), get_name(span, "kb_id")))
    mentions = [(*place, *kinds[place]) for place in places]
    arguments = mentions[len(mentions) - 2 * len(relations) :]
    links = [
        Link(head, tail, get_field(arc, "label", str), f"{entry.place}:r{i}", i)
        for i, (arc, head, tail) in enumerate(
            zip(relations, arguments[::2], arguments[1::2], strict=True)
        )
    ]
    return Document(compose(raw), mentions, links)


def _span(record: dict[str, Any], arc: dict[str, Any], end: str) -> dict[str, Any]:
    """An arc's end: its own span or, failing that, the span or the token at its token's index."""
    if isinstance(arc.get(f"{end}_span"), dict):
        return arc[f"{end}_span"]
    index, tokens = as_offset(get_field(arc, end, object)), get_list(record, "tokens")
    for span in get_list(record, "spans"):
        if span.get("token_start", index + 1) <= index <= span.get("token_end", -1):
            return span
    if not 0 <= index < len(tokens):
        raise InputError(f"a relation ends at token {index}, which the text doesn't have.")
    return tokens[index]


FORMAT = DocumentFormat(parse, without_items("relations"))
