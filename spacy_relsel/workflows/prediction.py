"""`relsel predict`: texts or a corpus in, a row for each relation out, as a stream."""

from collections.abc import Iterator, Sequence
from functools import partial
from heapq import nlargest
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..corpus.entries import dump_object
from ..corpus.formats import encode, output_format, write_parts
from ..corpus.records import write_records
from ..corpus.tables import TABLES, write_table
from ..files import check_not_input, kind_of
from .extraction import Extraction
from .statements import Argument, Statement, get_statements

COLUMNS = [
    *("id", "head", "relation", "tail", "score", "sentence"),
    *("head_type", "tail_type", "head_start", "head_end", "tail_start", "tail_end", "offset"),
    *("head_full_name", "tail_full_name"),
]


class Predictions(NamedTuple):
    total: int
    surest: list[Statement]
    why_nothing: str  # empty if there are any


def predict_file(
    model: str,
    source: str | Path,
    output: str | Path,
    *,
    show: int = 0,
    text_per: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Predictions:
    """Write the relations in the format that the output's name says, and keep the `show` surest."""
    source, output = Path(source), Path(output)
    check_not_input(output, source)
    format = "table" if kind_of(output) in TABLES else output_format(output)
    extraction = Extraction(model, source, partial(_finish, format), jobs, scheduler, text_per)
    surest: list[Statement] = []

    def parts() -> Iterator[Any]:
        for statements, encoded in extraction:
            surest[:] = nlargest(show, [*surest, *statements], key=attrgetter("score"))
            yield statements if encoded is None else encoded

    if format == "table":
        write_table(output, COLUMNS, (_cells(each) for part in parts() for each in part))
    elif format == "opennre":
        write_records(output, (dump_object(_row(each)) for part in parts() for each in part))
    else:
        write_parts(parts(), output, format)
    count = extraction.counts["relations"]
    return Predictions(count, surest, "" if count else extraction.why_nothing())


def _finish(format: str, docs: Sequence[tuple[str, Doc]]) -> tuple[list[Statement], Any]:
    """A batch's statements and, for a format that holds whole docs, its part of the file."""
    statements = [statement for _, doc in docs for statement in get_statements(doc)]
    return statements, None if format in ("table", "opennre") else encode(list(docs), format)


def _row(statement: Statement) -> dict[str, Any]:
    def argument(each: Argument) -> dict[str, Any]:
        place = [each.start, each.end]
        return {"name": each.words, "full_name": each.full_name, "type": each.type, "pos": place}

    return {
        "id": statement.id,
        "text": statement.sentence,
        "offset": statement.offset,
        "h": argument(statement.head),
        "t": argument(statement.tail),
        "relation": statement.label,
        "score": statement.score,
    }


def _cells(statement: Statement) -> list[Any]:
    row_id, head, label, tail, score, sentence, offset = statement
    return [
        *(row_id, head.words, label, tail.words, score, sentence),
        *(head.type, tail.type, head.start, head.end, tail.start, tail.end, offset),
        *(head.full_name, tail.full_name),
    ]
