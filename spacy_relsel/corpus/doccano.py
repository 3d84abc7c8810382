"""doccano's records, as it exports and imports them. Their offsets count UTF-16 units."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..files import compose
from ..relation import (
    Mention,
    Record,
    describe,
    get_mentions,
    get_records,
    is_complete,
    set_records,
)
from .entries import (
    Entry,
    Source,
    as_offset,
    clean_label,
    dump_object,
    get_field,
    get_name,
    line_entries,
    parse_object,
)
from .offsets import ENTITY, check_place, composed_offset, make_doc, token_array

_WIDE = re.compile("[\U00010000-\U0010ffff]")  # the characters that take two UTF-16 units


def to_record(doc: Doc, spans_key: str | None = None) -> dict[str, Any]:
    """The doc's text, mentions and rows. The text is trimmed, as doccano would trim it.

    doccano ignores `kb_id` and `row_id`. It keeps `complete` and `one_sentence` as metadata.
    """
    whole, records = doc.text, get_records(doc)
    text = whole.strip()
    shift = len(whole) - len(whole.lstrip())
    mentions = {mention[:2]: mention for record in records for mention in record[:2]}
    mentions.update((m[:2], m) for m in map(describe, get_mentions(doc, spans_key)))
    number = {place: i for i, place in enumerate(sorted(mentions))}
    wide = [match.start() for match in _WIDE.finditer(text)]

    def units(offset: int) -> int:
        offset = min(max(offset - shift, 0), len(text))
        return offset + bisect_left(wide, offset)

    entities = [
        {"id": i, "label": kind or ENTITY, "start_offset": units(start), "end_offset": units(end)}
        | ({"kb_id": entity_id} if entity_id else {})
        for i, (start, end, kind, entity_id) in enumerate(map(mentions.__getitem__, number))
    ]
    relations = [
        {"from_id": number[head[:2]], "to_id": number[tail[:2]], "type": label}
        | ({"row_id": row_id} if row_id else {})
        for head, tail, label, _, row_id in records
    ]
    record: dict[str, Any] = {"text": text, "entities": entities, "relations": relations}
    if not is_complete(doc):
        record["complete"] = False
    if len(doc) > 1 and all(token.is_sent_start is False for token in doc[1:]):
        record["one_sentence"] = True
    return record


def read(source: Source, nlp: Language) -> Iterator[Doc]:
    parse = partial(_parse, source, nlp)
    return (doc for _, doc in source.parse(line_entries(source.path), parse))


def without(source: Source, entry: Entry, drop: set[tuple[str, str]]) -> str:
    """The entry's line without the relations whose (id, label) is in `drop`."""
    record = parse_object(entry.value)
    kept = [
        relation
        for relation, row_id in _relations(source, record, entry.line)
        if (row_id, clean_label(get_field(relation, "type", str))) not in drop
    ]
    return entry.value if kept == record["relations"] else dump_object(record | {"relations": kept})


def _parse(source: Source, nlp: Language, entry: Entry) -> Doc:
    """A Doc with the entry's entities and relations."""
    record = parse_object(entry.value)
    raw = get_field(record, "text", str)
    text, entities = compose(raw), get_field(record, "entities", list)
    try:
        mentions = _mentions(entities, raw, nlp)
    except InputError:  # The accents may have been taken apart after the counting.
        mentions = _mentions(entities, text, nlp)
    records: list[Record] = []
    for relation, row_id in _relations(source, record, entry.line):
        kind = source.label(get_field(relation, "type", str))
        ends = [get_name(relation, key) for key in ("from_id", "to_id")]
        if missing := [end for end in ends if end not in mentions]:
            raise InputError(f'a "{kind}" relation ends at id "{missing[0]}", which is no entity.')
        records.append((mentions[ends[0]], mentions[ends[1]], kind, 1.0, row_id))
    doc = make_doc(
        nlp.vocab,
        token_array(nlp.tokenizer(text)),
        mentions.values(),
        record.get("one_sentence") is True,
    )
    set_records(doc, records, complete=record.get("complete") is not False)
    return doc


def _mentions(entities: list[Any], raw: str, nlp: Language) -> dict[str, Mention]:
    """The entities by their ids, with offsets into the composed text."""
    text = compose(raw)
    wide = [match.start() + i for i, match in enumerate(_WIDE.finditer(raw))]

    def characters(entity: Any, key: str) -> int:
        offset = as_offset(get_field(entity, key, object))
        offset -= bisect_left(wide, offset)
        return offset if raw == text else composed_offset(raw, offset)

    mentions: dict[str, Mention] = {}
    for entity in entities:
        start, end = characters(entity, "start_offset"), characters(entity, "end_offset")
        entity_id = get_name(entity, "id", f"unnamed {len(mentions)}")
        if entity_id in mentions:
            raise InputError(f"two entities have the id {entity_id}.")
        mentions[entity_id] = (
            *check_place(nlp, text, start, end),
            get_name(entity, "label", ENTITY),
            get_name(entity, "kb_id"),
        )
    return mentions


def _relations(source: Source, record: dict[str, Any], line: int) -> Iterator[tuple[dict, str]]:
    """Each relation with its row id."""
    for i, relation in enumerate(get_field(record, "relations", list)):
        if not isinstance(relation, dict):
            raise InputError('"relations" must be a list of objects.')
        default = f"{get_name(record, 'id', line)}:{get_name(relation, 'id', i)}"
        row_id = get_name(relation, "row_id", default)
        yield relation, row_id + source.id_suffix(row_id, line)
