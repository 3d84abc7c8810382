"""FewRel: rows listed under their relation, with every place at which an entity's name stands."""

from itertools import product
from typing import Any

from spacy.language import Language

from ..errors import InputError
from .entries import Entry, as_offset, get_field
from .offsets import ENTITY, Place, closest
from .records import as_record
from .rows import Row, mention
from .tokens import Tokens


def parse(entry: Entry, nlp: Language) -> list[Row]:
    record = as_record(entry)
    tokens = Tokens(get_field(record, "tokens", list))
    (head_id, heads), (tail_id, tails) = (_entity(record, key, tokens) for key in "ht")
    head, tail = closest(product(heads, tails))
    pair = mention(*head, ENTITY, head_id), mention(*tail, ENTITY, tail_id)
    return [Row(tokens.text, *pair, get_field(record, "relation", str), entry.place, True)]


def _entity(record: dict[str, Any], key: str, tokens: Tokens) -> tuple[str, list[Place]]:
    match record.get(key):
        case [_, entity_id, [*places]] if places and all(isinstance(p, list) and p for p in places):
            return str(entity_id), [tokens.place([p[0], as_offset(p[-1]) + 1]) for p in places]
    raise InputError(f'"{key}" must be [name, id, [[token, ...], ...]].')
