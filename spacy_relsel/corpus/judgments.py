"""People's verdicts on training rows: `id`, `correct`, and a `label` if the row has several."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import kind_of
from .entries import Entry, Source, get_name, line_entries, parse_object
from .tables import TABLES, Table

Judgments = dict[tuple[str, str], bool]  # by row id and label, which may be empty

VERDICTS = {
    **dict.fromkeys(["true", "1", "yes", "right", "correct", "wahr", "ja"], True),
    **dict.fromkeys(["false", "0", "no", "wrong", "incorrect", "falsch", "nein"], False),
}


def read_judgments(path: Path) -> Judgments:
    """From JSON lines or a table, in which a row with an empty `correct` isn't judged yet."""
    if kind_of(path) in TABLES:
        entries = Table(path, {"id": [], "correct": []}, {"label": []}).entries()
    else:
        entries = line_entries(path)
    parsed = (judgment for _, judgment in Source(path).parse(entries, _parse))
    judgments = {key: verdict for key, verdict in parsed if verdict is not None}
    if not judgments:
        raise InputError(f"{path}: has no judgments.")
    return judgments


def _parse(entry: Entry) -> tuple[tuple[str, str], bool | None]:
    record: Any = parse_object(entry.value) if isinstance(entry.value, str) else entry.value
    row_id, verdict = get_name(record, "id"), get_name(record, "correct").lower()
    if not row_id or "correct" not in record or (verdict and verdict not in VERDICTS):
        raise InputError('a judgment needs an "id", and "correct" as true or false.')
    return (row_id, get_name(record, "label")), VERDICTS.get(verdict)
