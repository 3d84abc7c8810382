"""OpenNRE's JSON lines, in the `token` and the `text` form."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..files import compose
from ..relation import NA, Mention, get_records, is_complete
from .entries import (
    Entry,
    as_offset,
    clean_label,
    dump_object,
    get_field,
    get_name,
    letters,
    parse_object,
)
from .offsets import ENTITY, Place, check_place, composed_offset, sentence_edges
from .rows import TOKENISED, Row, mention, unescape, unlisted_pairs

LABELS = "anno_relation_list"  # NYT10m's test rows: every label that the annotators gave


def parse(entry: Entry, nlp: Language, labelled: bool = True) -> list[Row]:
    record = parse_object(entry.value) | ({} if labelled else {"relation": NA, LABELS: None})
    head, tail = get_field(record, "h", dict), get_field(record, "t", dict)
    key = "token" if "token" in record else "tokens"
    tokenised = key in record
    if tokenised:
        text, starts = _join(get_field(record, key, list))
        places = _by_tokens(head, starts), _by_tokens(tail, starts)
    else:
        raw = get_field(record, "text", str)
        text = compose(raw)
        places = _by_characters(head, raw, text, nlp), _by_characters(tail, raw, text, nlp)
    h = mention(*places[0], get_name(head, "type", ENTITY), get_name(head, "id"))
    t = mention(*places[1], get_name(tail, "type", ENTITY), get_name(tail, "id"))
    row_id = get_name(record, "id", entry.line)
    misnamed = _misnamed(head, text[h[0] : h[1]]) or _misnamed(tail, text[t[0] : t[1]])
    return [Row(text, h, t, label, row_id, tokenised, misnamed) for label in _labels(record)]


def without(entry: Entry, labels: set[str]) -> str:
    """The line of a pair that has several labels, with some of them taken away."""
    record = parse_object(entry.value)
    record[LABELS] = [label for label in record[LABELS] if clean_label(label) not in labels]
    if "relation" in record and clean_label(record["relation"]) in labels:
        record["relation"] = record[LABELS][0]
    return dump_object(record)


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
        start = edges[bisect_right(edges, min(head[0], tail[0])) - 1]
        passage = whole[start : edges[bisect_right(edges, max(head[1], tail[1]) - 1)]]
        start += len(passage) - len(passage.lstrip())
        text = passage.strip()
        h, t = _argument(text, head, start), _argument(text, tail, start)
        body: dict[str, Any] = {"text": text}
        if doc.user_data.get(TOKENISED):
            body = {"token": text.split(" ")}
            for argument in (h, t):
                first, last = (text.count(" ", 0, offset) for offset in argument["pos"])
                argument["pos"] = [first, last + 1]
        yield dump_object(
            {**body, "h": h, "t": t, "relation": label, "id": row_id or f"{name}:{i}"}
        )


def _labels(record: dict[str, Any]) -> list[str]:
    if not record.get(LABELS):
        return [get_field(record, "relation", str)]
    labels = get_field(record, LABELS, list)
    if not all(isinstance(label, str) for label in labels):
        raise InputError(f'"{LABELS}" must be a list of strings.')
    return list(dict.fromkeys(labels))


def _misnamed(argument: dict[str, Any], found: str) -> bool:
    name = argument.get("name") or found
    return name != found and letters(unescape(compose(str(name)))) != letters(found)


def _join(tokens: list[str]) -> tuple[str, list[int]]:
    try:
        return _join_cached("\0".join(tokens))
    except TypeError:
        raise InputError("the tokens must all be strings.") from None


@lru_cache(maxsize=1)  # A sentence's rows mostly follow each other.
def _join_cached(joined: str) -> tuple[str, list[int]]:
    """The tokens as a text, and where each starts. Blank tokens take no room."""
    spaced = compose(joined).replace("\0", " \0 ")
    tokens = [token.strip() for token in unescape(spaced).split("\0")]
    starts = accumulate([len(token) + 1 if token else 0 for token in tokens], initial=0)
    return " ".join(filter(None, tokens)), list(starts)


def _position(argument: dict[str, Any]) -> Place:
    place = get_field(argument, "pos", list)
    if len(place) != 2:
        raise InputError(f'"pos" must be [start, end], not {place!r:.40}.')
    return as_offset(place[0]), as_offset(place[1])


def _by_tokens(argument: dict[str, Any], starts: list[int]) -> Place:
    start, end = _position(argument)
    if not 0 <= start < end < len(starts) or starts[start] == starts[end]:
        raise InputError(
            f'"pos" [{start}, {end}] marks nothing in {len(starts) - 1} tokens. '
            "It counts tokens from 0, and the end is exclusive."
        )
    return starts[start], starts[end] - 1


def _by_characters(argument: dict[str, Any], raw: str, text: str, nlp: Language) -> Place:
    start, end = _position(argument)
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
