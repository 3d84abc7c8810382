"""OpenNRE's JSON lines, in the `token` and the `text` form."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..files import compose
from ..relation import NA, Mention, get_records, is_complete
from .entries import Entry, clean_label, dump_object, get_field, get_name, letters
from .offsets import ENTITY, Place, check_place, composed_offset, place_of, sentence_edges
from .records import as_record
from .rows import TOKENISED, Row, mention, unlisted_pairs
from .tokens import Tokens, as_position, unescape

LABELS = "anno_relation_list"  # NYT10m's test rows: every label that the annotators gave
LONGEST = 10_000  # characters of a sentence that each of its rows repeats whole
CONTEXT = 500  # characters on either side of a pair in a longer one


def parse(entry: Entry, nlp: Language, labelled: bool = True) -> list[Row]:
    record = as_record(entry) | ({} if labelled else {"relation": NA, LABELS: None})
    head, tail = get_field(record, "h", dict), get_field(record, "t", dict)
    key = "token" if "token" in record else "tokens"
    tokenised = record.get(key) is not None
    if tokenised:
        tokens = Tokens(get_field(record, key, list))
        text = tokens.text
        h, t = (tokens.place(get_field(each, "pos", list)) for each in (head, tail))
    else:
        raw = get_field(record, "text", str)
        text = compose(raw)
        h, t = (_by_characters(each, raw, text, nlp) for each in (head, tail))
    pair = _mention(head, h), _mention(tail, t)
    row_id = get_name(record, "id", entry.place)
    misnamed = _misnamed(head, text[slice(*h)]) or _misnamed(tail, text[slice(*t)])
    return [Row(text, *pair, label, row_id, tokenised, misnamed) for label in _labels(record)]


def without(entry: Entry, labels: set[str]) -> dict[str, Any]:
    """The record of a pair that has several labels, with some of them taken away."""
    record = as_record(entry)
    record[LABELS] = [label for label in record[LABELS] if clean_label(label) not in labels]
    if "relation" in record and clean_label(record["relation"]) in labels:
        record["relation"] = record[LABELS][0]
    return record


def to_lines(doc: Doc, name: str) -> Iterator[str]:
    """A line for each of the doc's rows, with the sentences that hold its pair.

    The pairs that a complete doc leaves out are written as NA.
    """
    records = list(get_records(doc))
    if is_complete(doc):
        records += unlisted_pairs(doc, records[:], name)
    whole = doc.text
    edges = [*sentence_edges(doc), len(whole)] if records else []
    for i, (head, tail, label, _, row_id) in enumerate(records):
        start, text = _excerpt(whole, edges, head, tail)
        h, t = _argument(text, head, start), _argument(text, tail, start)
        body: dict[str, Any] = {"text": text}
        if doc.user_data.get(TOKENISED):
            body = {"token": text.split(" ")}
            for argument in (h, t):
                first, last = (text.count(" ", 0, offset) for offset in argument["pos"])
                argument["pos"] = [first, last + 1]
        row = {**body, "h": h, "t": t, "relation": label, "id": row_id or f"{name}:{i}"}
        yield dump_object(row)


def _excerpt(whole: str, edges: list[int], head: Mention, tail: Mention) -> tuple[int, str]:
    """The sentences that hold a pair, and the character at which they start."""
    starts, ends = zip(place_of(head), place_of(tail), strict=True)
    start = edges[bisect_right(edges, min(starts)) - 1]
    end = edges[bisect_right(edges, max(ends) - 1)]
    if end - start > LONGEST:
        start = max(start, whole.rfind(" ", 0, max(min(starts) - CONTEXT, 0)))
        beyond = whole.find(" ", max(ends) + CONTEXT, end)
        end = end if beyond < 0 else beyond
    text = whole[start:end].lstrip()
    return end - len(text), text.rstrip()


def _labels(record: dict[str, Any]) -> list[str]:
    if not record.get(LABELS):
        return [get_field(record, "relation", str)]
    labels = get_field(record, LABELS, list)
    if not all(isinstance(label, str) for label in labels):
        raise InputError(f'"{LABELS}" must be a list of strings.')
    return list(dict.fromkeys(labels))


def _mention(argument: dict[str, Any], place: Place) -> Mention:
    return mention(*place, get_name(argument, "type", ENTITY), get_name(argument, "id"))


def _misnamed(argument: dict[str, Any], found: str) -> bool:
    name = argument.get("name") or found
    return name != found and letters(unescape(compose(str(name)))) != letters(found)


def _by_characters(argument: dict[str, Any], raw: str, text: str, nlp: Language) -> Place:
    start, end = as_position(get_field(argument, "pos", list))
    # If the name fits the composed text, the accents were taken apart after the counting.
    if raw != text and text[start:end] != get_name(argument, "name"):
        start, end = composed_offset(raw, start), composed_offset(raw, end)
    return check_place(nlp, text, start, end)


def _argument(text: str, stored: Mention, shift: int) -> dict[str, Any]:
    start, end, kind, entity_id = stored
    start, end = max(start - shift, 0), min(end - shift, len(text))
    argument = {"name": text[start:end], "id": entity_id, "type": kind, "pos": [start, end]}
    if not entity_id:
        del argument["id"]
    if kind in ("", ENTITY):
        del argument["type"]
    return argument
