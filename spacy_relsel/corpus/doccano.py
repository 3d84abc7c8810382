"""doccano's records, as it exports and imports them. Their offsets count UTF-16 units."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..files import compose, zip_members
from ..relation import CONFIRMED, NA, Mention, describe, get_mentions, get_records, is_complete
from .documents import Document, DocumentFormat, Link, ends, without_items
from .entries import Entry, Source, get_field, get_list, get_name, logger
from .marks import WIDE, get_mark, place_marks
from .offsets import ENTITY, place_of
from .records import as_record, record_entries


def to_record(doc: Doc, spans_key: str | None = None) -> dict[str, Any]:
    """The doc's text, mentions and rows. The text is trimmed, as doccano would trim it.

    doccano ignores `kb_id` and `row_id`. It keeps `complete`, `one_sentence` and `unrelated` as
    metadata. The last holds the pairs that a person left without an arc, and so draws none.
    """
    whole, records = doc.text, get_records(doc)
    text = whole.strip()
    shift = len(whole) - len(whole.lstrip())
    arguments = [mention for head, tail, *_ in records for mention in (head, tail)]
    marked = map(describe, get_mentions(doc, spans_key))
    mentions = sorted({place_of(mention): mention for mention in (*arguments, *marked)}.values())
    number = {place_of(mention): i for i, mention in enumerate(mentions)}
    wide = [match.start() for match in WIDE.finditer(text)]

    def units(offset: int) -> int:
        offset = min(max(offset - shift, 0), len(text))
        return offset + bisect_left(wide, offset)

    entities = [
        {"id": i, "label": kind or ENTITY, "start_offset": units(start), "end_offset": units(end)}
        | ({"kb_id": entity_id} if entity_id else {})
        for i, (start, end, kind, entity_id) in enumerate(mentions)
    ]
    relations, unrelated = [], []
    for head, tail, label, _, row_id in records:
        if label == NA and row_id.startswith(CONFIRMED):
            offsets = [units(offset) for offset in (*place_of(head), *place_of(tail))]
            unrelated.append({"offsets": offsets, "row_id": row_id})
        else:
            arc = {
                "from_id": number[place_of(head)],
                "to_id": number[place_of(tail)],
                "type": label,
            }
            relations.append(arc | ({"row_id": row_id} if row_id else {}))
    record: dict[str, Any] = {"text": text, "entities": entities, "relations": relations}
    if unrelated:
        record["unrelated"] = unrelated
    if not is_complete(doc):
        record["complete"] = False
    if len(doc) > 1 and all(token.is_sent_start is False for token in doc[1:]):
        record["one_sentence"] = True
    return record


def to_line(record: dict[str, Any]) -> str:
    """A line for doccano's importer, which guesses a file's encoding and misreads short UTF-8."""
    return json.dumps(record, ensure_ascii=True) + "\n"


def with_metadata(record: dict[str, Any]) -> dict[str, Any]:
    """doccano's importer reads a file as one table, and fails on a field that some lines lack."""
    usual = {"complete": True, "one_sentence": False, "unrelated": []}
    return record | {field: record.get(field, value) for field, value in usual.items()}


def entries(path: Path) -> Iterator[Entry]:
    return _of_all_members(path) if len(zip_members(path)) > 1 else record_entries(path)


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document:
    raw, entities = get_field(record, "text", str), get_field(record, "entities", list)
    marks = [get_mark(entity, "start_offset", "end_offset") for entity in entities]
    places = place_marks(raw, marks, nlp, source, entry, utf_16=True)
    mentions: dict[str, Mention] = {}
    for entity, place in zip(entities, places, strict=True):
        entity_id = get_name(entity, "id", f"unnamed {len(mentions)}")
        if entity_id in mentions:
            raise InputError(f"two entities have the id {entity_id}.")
        mentions[entity_id] = (*place, get_name(entity, "label", ENTITY), get_name(entity, "kb_id"))
    links = []
    get_field(record, "relations", list)  # Without it, nothing is known about the text's pairs.
    for i, relation in enumerate(get_list(record, "relations")):
        label = get_field(relation, "type", str)
        pair = ends(mentions, label, get_name(relation, "from_id"), get_name(relation, "to_id"))
        row_id = f"{get_name(record, 'id', entry.place)}:{get_name(relation, 'id', i)}"
        links.append(Link(*pair, label, get_name(relation, "row_id", row_id), i))
    links += _unrelated(
        record, dict(zip(map(_offsets, entities), mentions.values(), strict=True)), links
    )
    complete = record.get("complete") is not False
    sentences = [0] if record.get("one_sentence") is True else []
    return Document(compose(raw), list(mentions.values()), links, complete, sentences)


def _unrelated(
    record: dict[str, Any], mentions: dict[tuple, Mention], links: list[Link]
) -> list[Link]:
    """NA for the pairs listed as unrelated, unless someone has since changed or linked them."""
    linked, found = {(link.head, link.tail) for link in links}, []
    for pair in get_list(record, "unrelated"):
        offsets = tuple(map(str, get_field(pair, "offsets", list)))
        head, tail = mentions.get(offsets[:2]), mentions.get(offsets[2:])
        if head and tail and (head, tail) not in linked:
            found.append(Link(head, tail, NA, get_field(pair, "row_id", str)))
    return found


def _offsets(entity: dict[str, Any]) -> tuple[str, str]:
    return get_name(entity, "start_offset"), get_name(entity, "end_offset")


def _of_all_members(path: Path) -> Iterator[Entry]:
    """An export with a file for each of a project's members, which lists every text.

    A text counts once for each different way in which it was labelled, and not as untouched.
    """
    versions: dict[tuple, dict[frozenset, Entry]] = defaultdict(dict)  # by text and labels
    for entry in record_entries(path):
        try:
            record = as_record(entry)
            key = get_name(record, "id"), get_field(record, "text", str)
            versions[key].setdefault(_labels(record), entry)
        except InputError:
            yield entry  # It is named when it is parsed.
    disputed = 0
    for by_labels in versions.values():
        touched = [entry for labels, entry in by_labels.items() if labels]
        # Who only has the imported entities hasn't worked on the text.
        related = [entry for entry in touched if as_record(entry).get("relations")]
        disputed += len(related) > 1
        yield from related or touched[:1] or by_labels.values()
    if disputed:
        logger.warning("%s: members differ on %d texts. Each version is read.", path, disputed)


def _labels(record: dict[str, Any]) -> frozenset:
    """The entities and relations, without the ids, which differ between members."""
    entities = {
        get_name(e, "id"): tuple(
            get_name(e, key) for key in ("start_offset", "end_offset", "label")
        )
        for e in get_list(record, "entities")
    }
    relations = (
        (get_name(r, "type"), *(entities.get(get_name(r, end)) for end in ("from_id", "to_id")))
        for r in get_list(record, "relations")
    )
    return frozenset([*entities.values(), *relations])


FORMAT = DocumentFormat(parse, without_items("relations"), entries)
