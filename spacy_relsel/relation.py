"""`Relation`, and how relations and their arguments are stored on a `Doc`.

Relations live in `doc.user_data` as plain lists with character offsets, so they survive
`to_bytes`, `DocBin`, `n_process` and retokenisation.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, cast

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from .errors import InputError, check_format

NA = "NA"  # the label of a pair that is known to have no relation
ATTR = "relations"
NESTED = "nested_entities"  # the span group for entities that overlap those in `doc.ents`
FORMAT = 1

Mention = tuple[int, int, str, str]  # first character, end character, type, entity id
Record = tuple[Mention, Mention, str, float, str]  # a `Relation` as it is stored


class Relation(NamedTuple):
    """`head label tail`. In a corpus, `id` names the row that it came from."""

    head: Span
    tail: Span
    label: str
    score: float = 1.0
    id: str = ""


def get_relations(doc: Doc, attr: str = ATTR) -> list[Relation]:
    """The doc's relations, without NA."""
    return [_from_record(doc, record) for record in get_records(doc, attr) if record[2] != NA]


def get_rows(doc: Doc, attr: str = ATTR) -> list[Relation]:
    """Every labelled pair, those labelled NA included."""
    return [_from_record(doc, record) for record in get_records(doc, attr)]


def set_relations(
    doc: Doc, relations: Iterable[Relation], attr: str = ATTR, *, complete: bool = True
) -> None:
    """Store relations. If `complete`, every other pair has none; if not, it is unknown."""
    records = [
        (describe(head), describe(tail), label, float(score), row_id)
        for head, tail, label, score, row_id in (Relation(*relation) for relation in relations)
    ]
    set_records(doc, records, attr, complete=complete)


def is_complete(doc: Doc, attr: str = ATTR) -> bool:
    """Whether a pair without a row is known to have no relation."""
    return doc.user_data.get(f"relsel:{attr}", {}).get("complete", False)


def get_records(doc: Doc, attr: str = ATTR) -> Sequence[Record]:
    """`get_rows` without the cost of making spans."""
    stored = doc.user_data.get(f"relsel:{attr}")
    if stored is None:
        return ()
    check_format("This Doc's relation data", stored["format"], FORMAT)
    return stored["rows"]


def set_records(
    doc: Doc, records: Sequence[Record], attr: str = ATTR, *, complete: bool = True
) -> None:
    doc.user_data[f"relsel:{attr}"] = {"format": FORMAT, "complete": complete, "rows": records}


def describe(span: Span) -> Mention:
    return span.start_char, span.end_char, span.label_, span.kb_id_ or span.id_


def get_mentions(doc: Doc, spans_key: str | None = None) -> Sequence[Span]:
    """The possible arguments in text order: a span group or, by default, the entities."""
    group = doc.spans.get(spans_key or NESTED)
    if not group:
        return () if spans_key else doc.ents
    spans = [*group] if spans_key else [*group, *doc.ents]
    distinct = {(span.start, span.end): span for span in spans}
    return [distinct[place] for place in sorted(distinct)]


def set_mentions(doc: Doc, mentions: Sequence[Span], spans_key: str | None = None) -> None:
    """The inverse of `get_mentions`. Entities that overlap go to a span group of their own."""
    if spans_key:
        doc.spans[spans_key] = mentions
        return
    outer = filter_spans(mentions)
    doc.set_ents(outer)
    if len(outer) < len(mentions):
        places = {(span.start, span.end) for span in outer}
        doc.spans[NESTED] = [span for span in mentions if (span.start, span.end) not in places]


def register_attribute(attr: str = ATTR) -> None:
    """Provide `doc._.<attr>`, unless another package has taken that name."""
    if not Doc.has_extension(attr):
        Doc.set_extension(
            attr, getter=partial(get_relations, attr=attr), setter=partial(set_relations, attr=attr)
        )
    elif getattr(Doc.get_extension(attr)[2], "func", None) is not get_relations:
        raise InputError(
            f"Another package has registered doc._.{attr}. Choose another name with the "
            'component\'s setting, such as config={"attr": "relsel_relations"}.'
        )


def find(doc: Doc, mention: Mention) -> Span:
    """The inverse of `describe`."""
    start, end, label, entity_id = mention
    return cast(Span, doc.char_span(start, end, label, entity_id, alignment_mode="expand"))


def _from_record(doc: Doc, record: Record) -> Relation:
    return Relation(find(doc, record[0]), find(doc, record[1]), *record[2:])
