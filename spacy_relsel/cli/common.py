"""The arguments and the printing that several commands share."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

Model = Annotated[str, Argument(help="A trained pipeline: its folder, or its installed name.")]
Corpus = Annotated[Path, Argument(help="A corpus in any supported format, gzipped or not.")]
Lang = Annotated[str, Option(help="The language's code, which decides the tokenizer.")]
SpansKey = Annotated[str | None, Option(help="The span group that holds a .spacy file's entities.")]
TextPer = Annotated[
    str | None,
    Option(
        metavar="line|paragraph|file",
        help="What one text is in plain text. By default a line, unless lines are hard-wrapped.",
    ),
]
Jobs = Annotated[int, Option(min=1, help="How many processes to use.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
GPU = Annotated[int, Option("--gpu-id", help="The GPU to use, or -1 for the CPU.")]
Texts = Annotated[Path, Argument(help="Plain text, JSON lines, a table, or a folder of them.")]
Reader = Annotated[
    str, Option(metavar="MODEL|none", help="The entailment model. By default it suits --lang.")
]


def unless_none(model: str) -> str | None:
    return None if model.lower() == "none" else model


def print_table(header: list[str], rows: list[list[str]], left: Collection[str] = ()) -> None:
    """The first column and those named in `left` are aligned left, and the figures right."""
    from wasabi import table

    if rows:
        aligns: list = ["l", *("l" if name in left else "r" for name in header[1:])]
        typer.echo(table(rows, header=header, divider=True, aligns=aligns, max_col=80))
