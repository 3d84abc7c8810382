"""Label Studio's JSON export: tasks, each with the annotations that people submitted."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from .documents import Document, DocumentFormat, Link, ends
from .entries import Entry, Source, clean_label, get_field, get_list, get_name
from .marks import Mark, get_mark, place_marks
from .offsets import ENTITY

NOT_ANNOTATED = "a task that was skipped or not yet annotated is left out"
SEVERAL = "of a task's several annotations, the ground truth or else the latest counts"

_DIRECTIONS = {"right": [1], "left": [-1], "bi": [1, -1]}  # 1 is from `from_id` to `to_id`


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document | None:
    submitted = _submitted(record)
    if not submitted:
        source.note(NOT_ANNOTATED, entry)
        return None
    if len(submitted) > 1:
        source.note(SEVERAL, entry)
    results = get_list(submitted[-1], "result")
    # A region has a result for each control that applies to it, and its labels are in one of them.
    values = [(get_name(r, "id", i), r.get("value")) for i, r in enumerate(results)]
    marked = [(key, v) for key, v in values if isinstance(v, dict) and "start" in v]
    regions = dict(marked) | {key: value for key, value in marked if value.get("labels")}
    raw = _text(get_field(record, "data", dict), list(regions.values()))
    places = place_marks(raw, [_mark(value) for value in regions.values()], nlp, source, entry)
    mentions = {
        key: (*place, str((value.get("labels") or [ENTITY])[0]), "")
        for (key, value), place in zip(regions.items(), places, strict=True)
    }
    links = []
    for i, arc in ((i, r) for i, r in enumerate(results) if r.get("type") == "relation"):
        direction = get_name(arc, "direction", "right")
        if direction not in _DIRECTIONS:
            raise InputError(f'a relation has the unknown direction "{direction}".')
        if not arc.get("labels"):
            raise InputError("a relation has no label. Give it one in Label Studio's side panel.")
        for label in map(str, get_field(arc, "labels", list)):
            pair = ends(mentions, label, get_name(arc, "from_id"), get_name(arc, "to_id"))
            for way in _DIRECTIONS[direction]:
                head, tail = pair[::way]
                suffix = ":reverse" if direction == "bi" and way < 0 else ""
                links.append(
                    Link(
                        head, tail, label, f"{get_name(record, 'id', entry.place)}:r{i}{suffix}", i
                    )
                )
    return Document(compose(raw), list(mentions.values()), links)


def without(record: dict[str, Any], links: Sequence[Link]) -> dict[str, Any]:
    """Changes the record. An arc that loses a label, or one of its directions, keeps the rest."""
    annotation = _submitted(record)[-1]
    results = []
    for i, result in enumerate(annotation["result"]):
        gone = {
            (link.label, link.id.partition("@")[0].endswith(":reverse"))
            for link in links
            if link.item == i
        }
        if not gone:
            results.append(result)
            continue
        direction = get_name(result, "direction", "right")
        ways = {"right": False, "left": True} if direction == "bi" else {direction: False}
        for way, is_reverse in ways.items():
            if labels := [x for x in result["labels"] if (clean_label(x), is_reverse) not in gone]:
                results.append(result | {"direction": way, "labels": labels})
    annotation["result"] = results
    return record


def _submitted(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The annotations that weren't skipped, with the one that counts last."""
    annotations = get_list(record, "annotations") or get_list(record, "completions")
    return sorted(
        (each for each in annotations if not (each.get("was_cancelled") or each.get("skipped"))),
        key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at") or "")),
    )


def _mark(value: dict[str, Any]) -> Mark:
    quote = value.get("text")
    return get_mark(value, "start", "end")._replace(quote=quote if isinstance(quote, str) else None)


def _text(data: dict[str, Any], regions: list[dict[str, Any]]) -> str:
    """The labelled field, which the export doesn't name: "text", or else the longest that fits."""
    quotes = [mark.quote for mark in map(_mark, regions) if mark.quote]
    fields = [value for value in data.values() if isinstance(value, str)]
    if not fields:
        raise InputError('"data" has no text.')
    return max(fields, key=lambda f: (sum(q in f for q in quotes), f == data.get("text"), len(f)))


FORMAT = DocumentFormat(parse, without)
