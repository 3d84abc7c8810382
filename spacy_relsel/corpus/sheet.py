"""A corpus as a table: sentence, head, tail and relation, and perhaps the names' offsets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from spacy.language import Language

from ..errors import InputError
from ..relation import NA
from .entries import Entry, as_offset
from .offsets import ENTITY, Place, check_place, closest, find_name
from .rows import Row, mention
from .tables import MissingColumns, Table

HEAD = ["subject", "subj", "h", "e1", "entity1", "entity_1", "head_entity", "head_name", "source"]
TAIL = ["object", "obj", "t", "e2", "entity2", "entity_2", "tail_entity", "tail_name", "target"]
HEAD += ["term1", "arg1", "head_text", "subject_text"]
TAIL += ["term2", "arg2", "tail_text", "object_text"]
RELATION = ["predicate", "label", "rel", "r", "property", "relation_type", "relationship"]
TRIPLE = {"head": HEAD, "relation": RELATION, "tail": TAIL}
COLUMNS = {"sentence": ["text"], **TRIPLE}
SLACK = 3  # characters by which an offset may miss its name: some count from 1, or count quotes

_ENDS = ("head", "tail")
_OFFSETS = {  # the words that go with a name such as "head", and those that go with 1 or 2
    "start": (["start", "begin", "start_char", "start_offset", "offset"], ["b", "start", "begin"]),
    "end": (["end", "stop", "end_char", "end_offset"], ["e", "end"]),
    "pos": (["pos", "span", "offsets", "position"], ["pos", "span"]),  # both in one cell
}


def details(*names: str) -> dict[str, list[str]]:
    """Columns such as `head_type` and `tail_type`, with their synonyms."""
    return {
        f"{end}_{name}": [f"{synonym}_{name}" for synonym in TRIPLE[end]]
        for end in _ENDS
        for name in names
    }


def open_table(path: Path, labelled: bool = True) -> Table:
    """Offsets may stand in for the names."""
    columns = {name: COLUMNS[name] for name in COLUMNS if labelled or name != "relation"}
    optional = {"id": [], **details("type", "id")}
    offsets = _offset_columns()
    try:
        return Table(path, columns, optional | offsets)
    except MissingColumns:
        others = {name: synonyms for name, synonyms in columns.items() if name not in _ENDS}
        for edges in ("start", "end"), ("pos",):
            needed = {f"{end}_{edge}": offsets[f"{end}_{edge}"] for end in _ENDS for edge in edges}
            with suppress(MissingColumns):
                return Table(path, others | needed, optional)
        raise


def entries(path: Path, labelled: bool = True) -> Iterator[Entry]:
    return open_table(path, labelled).entries()


def parse(entry: Entry, nlp: Language) -> list[Row]:
    cells = entry.value
    text = cells["sentence"]
    places = closest(product(_places(cells, "head", nlp), _places(cells, "tail", nlp)))
    head, tail = (
        mention(*check_place(nlp, text, *place), cells[f"{end}_type"] or ENTITY, cells[f"{end}_id"])
        for end, place in zip(_ENDS, places, strict=True)
    )
    misnamed = any(
        cells.get(end) and _offsets(cells, end) and cells[end].casefold() != text[a:b].casefold()
        for end, (a, b) in zip(_ENDS, places, strict=True)
    )
    label, row_id = cells.get("relation", NA), cells["id"] or entry.place
    return [Row(text, head, tail, label, row_id, misnamed=misnamed)]


def _offset_columns() -> dict[str, list[str]]:
    """Such as `head_start`, `subj_begin`, `b1` and `start_1`."""
    return {
        f"{end}_{edge}": [
            *(f"{name}_{word}" for name in (end, *TRIPLE[end]) for word in words),
            *(f"{word}_{end}" for word in words),
            *(f"{short}{joint}{number}" for short in shorts for joint in ("", "_")),
        ]
        for number, end in enumerate(_ENDS, 1)
        for edge, (words, shorts) in _OFFSETS.items()
    }


def _offsets(cells: dict[str, str], end: str) -> list[int]:
    """The start and the end, as far as the row gives them."""
    if start := cells.get(f"{end}_start"):
        return [as_offset(value) for value in (start, cells.get(f"{end}_end")) if value]
    return [int(number) for number in re.findall(r"\d{1,12}", cells.get(f"{end}_pos", ""))[:2]]


def _places(cells: dict[str, str], end: str, nlp: Language) -> list[Place]:
    """Where the head or the tail may be. With its name at hand, offsets may count tokens too."""
    text, name, offsets = cells["sentence"], cells.get(end, ""), _offsets(cells, end)
    if not offsets:
        return find_name(text, name)
    start, named = offsets[0], []
    if name:
        with suppress(InputError):
            named = find_name(text, name)
    if exact := [place for place in named if place[0] == start]:
        return exact
    by_token = [
        place
        for place in named
        if start in (len(text[: place[0]].split()), len(nlp.tokenizer(text[: place[0]])))
    ]
    if fitting := by_token or [place for place in named if abs(place[0] - start) <= SLACK]:
        return fitting[:1]
    if len(offsets) < 2:
        raise InputError(f'the {end} "{name:.60}" is not at its offset, {start}.')
    return [(start, offsets[1])]
