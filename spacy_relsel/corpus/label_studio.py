"""Label Studio's JSON export: tasks, each with the annotations that people submitted."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..files import compose
from ..relation import Mention
from .documents import Document, DocumentFormat, Link, ends
from .entries import Entry, Source, clean_label, get_field, get_list, get_name
from .marks import Mark, get_mark, place_marks
from .offsets import ENTITY

NOT_ANNOTATED = "a task that was skipped or not yet annotated is left out"
SEVERAL = "of a task's several annotations, the ground truth or else the latest counts"
REVERSE = ":reverse"  # ends the id of the second row of an arc that goes both ways


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document | None:
    submitted = _submitted(record)
    if not submitted:
        source.note(NOT_ANNOTATED, entry)
        return None
    if len(submitted) > 1:
        source.note(SEVERAL, entry)
    results = get_list(submitted[-1], "result")
    regions = _regions(results)
    marks = list(map(_mark, regions.values()))
    raw = _text(get_field(record, "data", dict), marks)
    places = place_marks(raw, marks, nlp, source, entry)
    mentions = {
        key: (*place, str((region.get("labels") or [ENTITY])[0]), "")
        for (key, region), place in zip(regions.items(), places, strict=True)
    }
    task = get_name(record, "id", entry.place)
    links = [
        link
        for i, result in enumerate(results)
        if result.get("type") == "relation"
        for link in _links(result, mentions, f"{task}:r{i}", i)
    ]
    return Document(compose(raw), list(mentions.values()), links)


def without(record: dict[str, Any], links: Sequence[Link]) -> dict[str, Any]:
    """Changes the record. An arc that loses a label, or one of its directions, keeps the rest."""
    annotation = _submitted(record)[-1]
    results: list[dict[str, Any]] = []
    for i, result in enumerate(annotation["result"]):
        own = [link for link in links if link.item == i]
        results += _rest_of(result, own) if own else [result]
    annotation["result"] = results
    return record


def _regions(results: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """By id. A region has a result for each control that applies to it, and labels in one."""
    values = [(get_name(each, "id", i), each.get("value")) for i, each in enumerate(results)]
    marked = [(key, value) for key, value in values if isinstance(value, dict) and "start" in value]
    return dict(marked) | {key: value for key, value in marked if value.get("labels")}


def _links(
    arc: dict[str, Any], mentions: dict[str, Mention], row_id: str, item: int
) -> Iterator[Link]:
    direction = get_name(arc, "direction", "right")
    if direction not in ("right", "left", "bi"):
        raise InputError(f'a relation has the unknown direction "{direction}".')
    if not arc.get("labels"):
        raise InputError("a relation has no label. Give it one in Label Studio's side panel.")
    for label in map(str, get_field(arc, "labels", list)):
        first, second = ends(mentions, label, get_name(arc, "from_id"), get_name(arc, "to_id"))
        if direction != "left":
            yield Link(first, second, label, row_id, item)
        if direction != "right":
            yield Link(second, first, label, row_id + REVERSE * (direction == "bi"), item)


def _rest_of(arc: dict[str, Any], links: Sequence[Link]) -> Iterator[dict[str, Any]]:
    """The arc without these links of its own. One that went both ways falls into two."""
    gone = {(link.label, link.id.partition("@")[0].endswith(REVERSE)) for link in links}
    direction = get_name(arc, "direction", "right")
    ways = {"right": False, "left": True} if direction == "bi" else {direction: False}
    for way, is_reverse in ways.items():
        if labels := [x for x in arc["labels"] if (clean_label(x), is_reverse) not in gone]:
            yield arc | {"direction": way, "labels": labels}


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


def _text(data: dict[str, Any], marks: list[Mark]) -> str:
    """The labelled field, which the export doesn't name: "text", or else the longest that fits."""
    quotes = [mark.quote for mark in marks if mark.quote]
    fields = [value for value in data.values() if isinstance(value, str)]
    if not fields:
        raise InputError('"data" has no text.')
    return max(fields, key=lambda f: (sum(q in f for q in quotes), f == data.get("text"), len(f)))


FORMAT = DocumentFormat(parse, without)
