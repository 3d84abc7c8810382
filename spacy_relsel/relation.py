"""`Relation`, and how relations and their arguments are stored on a `Doc`.

Relations live in `doc.user_data` as plain lists with character offsets, so they survive
`to_bytes`, `DocBin`, `n_process` and retokenisation, and follow their text through `Span.as_doc`
and `Doc.from_docs`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Final, NamedTuple, cast

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from .anchors import Anchored, discard_anchored, get_anchored, set_anchored, text_length
from .errors import InputError, check_format

NA = "NA"  # the label of a pair that is known to have no relation
ATTR = "relations"
NESTED = "nested_entities"  # the span group for entities that overlap those in `doc.ents`
REFERENCES = "person_references"  # the span group for "she" and the like, from `entity_finder`
CONFIRMED = "confirmed-"  # begins the id of a row that a person confirmed in a labelling round
FORMAT = 2  # 1 lay under a plain key, without its text

# Plain tuples, which are quick to make and survive spaCy's serialisation.
Mention = tuple[int, int, str, str]
START: Final = 0  # its first character
END: Final = 1
TYPE: Final = 2
ENTITY_ID: Final = 3
Record = tuple[Mention, Mention, str, float, str]  # a `Relation` as it is stored
LABEL: Final = 2


class Relation(NamedTuple):
    """`head label tail`. In a corpus, `id` names the row that it came from."""

    head: Span
    tail: Span
    label: str
    score: float = 1.0
    id: str = ""


def get_relations(doc: Doc, attr: str = ATTR) -> list[Relation]:
    """The doc's relations, without NA."""
    return list(
        _relations(doc, (record for record in get_records(doc, attr) if record[LABEL] != NA))
    )


def get_rows(doc: Doc, attr: str = ATTR) -> list[Relation]:
    """Every labelled pair, those labelled NA included."""
    return list(_relations(doc, get_records(doc, attr)))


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
    parts = _parts(doc, attr)
    if len(parts) == 1 and parts[0].is_whole(doc):
        return parts[0].data["complete"]
    if not parts:
        return _format_1(doc, attr).get("complete", False)
    # A doc that was cut or joined is complete if complete parts cover all but its white space.
    text, covered = doc.text, 0
    for part in parts:
        start, end = max(-part.shift, 0), len(text) - part.shift
        follows = not text[covered : max(part.shift, 0)].strip()
        if part.data["complete"] and follows and part.holds(start, end, text):
            covered = part.shift + len(part.text)
    return not text[covered:].strip()


def get_records(doc: Doc, attr: str = ATTR) -> Sequence[Record]:
    """`get_rows` without the cost of making spans."""
    parts = _parts(doc, attr)
    if len(parts) == 1 and parts[0].is_whole(doc):
        return parts[0].data["rows"]
    if not parts:
        return _format_1(doc, attr).get("rows", ())
    text = doc.text
    return [
        (_moved(head, part.shift), _moved(tail, part.shift), label, score, row_id)
        for part in parts
        for head, tail, label, score, row_id in part.data["rows"]
        if part.holds(min(head[START], tail[START]), max(head[END], tail[END]), text)
    ]


def set_records(
    doc: Doc, records: Sequence[Record], attr: str = ATTR, *, complete: bool = True
) -> None:
    doc.user_data.pop(f"relsel:{attr}", None)
    set_anchored(doc, f"relsel:{attr}", {"format": FORMAT, "complete": complete, "rows": records})


def has_records(doc: Doc, attr: str = ATTR) -> bool:
    """Whether relations have been set, if only to none."""
    return bool(_parts(doc, attr) or _format_1(doc, attr))


def discard_records(doc: Doc, attr: str = ATTR) -> None:
    doc.user_data.pop(f"relsel:{attr}", None)
    discard_anchored(doc, f"relsel:{attr}")


def describe(span: Span) -> Mention:
    return span.start_char, span.end_char, span.label_, span.kb_id_ or span.id_


def get_mentions(doc: Doc, spans_key: str | None = None) -> Sequence[Span]:
    """The possible arguments in text order: a span group or, by default, the entities."""
    keys = [spans_key] if spans_key else [REFERENCES, NESTED]
    spans = [span for key in keys if key in doc.spans for span in doc.spans[key]]
    if not spans:
        return () if spans_key else doc.ents
    spans += () if spans_key else doc.ents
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


def _relations(doc: Doc, records: Iterable[Record]) -> Iterator[Relation]:
    for head, tail, label, score, row_id in records:
        relation = Relation(find(doc, head), find(doc, tail), label, score, row_id)
        if not _has_merged_ends(relation, head, tail):
            yield relation


def _has_merged_ends(relation: Relation, head: Mention, tail: Mention) -> bool:
    """Whether a retokeniser has made two separate mentions overlap, or two nested ones the same."""
    first, second = relation.head, relation.tail
    if first.end <= second.start or second.end <= first.start:
        return False
    were_apart = head[END] <= tail[START] or tail[END] <= head[START]
    are_one = (first.start, first.end) == (second.start, second.end)
    return were_apart or (are_one and head[:2] != tail[:2])


def _parts(doc: Doc, attr: str) -> list[Anchored]:
    parts = get_anchored(doc, f"relsel:{attr}")
    for part in parts:
        check_format("This Doc's relation data", part.data["format"], FORMAT)
    return parts


def _format_1(doc: Doc, attr: str) -> dict[str, Any]:
    """It can't follow its text, and is given up if it reaches past the end of a cut-out doc."""
    stored = doc.user_data.get(f"relsel:{attr}")
    if stored is None:
        return {}
    check_format("This Doc's relation data", stored["format"], FORMAT)
    reach = max((mention[END] for row in stored["rows"] for mention in row[:2]), default=0)
    return stored if reach <= text_length(doc) else {}


def _moved(mention: Mention, shift: int) -> Mention:
    start, end, kind, entity_id = mention
    return start + shift, end + shift, kind, entity_id
