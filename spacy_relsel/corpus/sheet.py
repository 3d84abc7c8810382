"""A corpus as a table: sentence, head, tail, relation."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from ..relation import NA
from .entries import Entry
from .offsets import ENTITY, check_place, locate
from .rows import Row, mention
from .tables import Table

HEAD = ["subject", "subj", "h", "e1", "entity1", "entity_1", "head_entity", "head_name", "source"]
TAIL = ["object", "obj", "t", "e2", "entity2", "entity_2", "tail_entity", "tail_name", "target"]
RELATION = ["predicate", "label", "rel", "r", "property", "relation_type", "relationship"]
TRIPLE = {"head": HEAD, "relation": RELATION, "tail": TAIL}
COLUMNS = {"sentence": ["text"], **TRIPLE}


def details(*names: str) -> dict[str, list[str]]:
    """Columns such as `head_type` and `tail_type`, with their synonyms."""
    return {
        f"{end}_{name}": [f"{synonym}_{name}" for synonym in TRIPLE[end]]
        for end in ("head", "tail")
        for name in names
    }


def open_table(path: Path, labelled: bool = True) -> Table:
    columns = {name: COLUMNS[name] for name in COLUMNS if labelled or name != "relation"}
    return Table(path, columns, {"id": [], **details("type", "id")})


def entries(path: Path, labelled: bool = True) -> Iterator[Entry]:
    return open_table(path, labelled).entries()


def parse(entry: Entry, nlp: Language) -> list[Row]:
    cells = entry.value
    text = cells["sentence"]
    places = locate(text, cells["head"], cells["tail"])
    head, tail = (
        mention(*check_place(nlp, text, *place), cells[f"{end}_type"] or ENTITY, cells[f"{end}_id"])
        for end, place in zip(("head", "tail"), places, strict=True)
    )
    return [Row(text, head, tail, cells.get("relation", NA), cells["id"] or str(entry.line))]
