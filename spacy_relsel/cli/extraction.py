"""The commands that run a pipeline on new texts: facts and predict."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .common import GPU, Jobs, Model, Scheduler, TextPer, Texts

app = typer.Typer()

Show = Annotated[int, Option(min=0, help="Also print this many of the surest.")]


@app.command()
def facts(
    model: Model,
    texts: Texts,
    output: Annotated[Path, Option("--output", "-o", help=".csv, .tsv, .xlsx or .jsonl")],
    known: Annotated[Path | None, Option(help="Mark the facts that this table has.")] = None,
    show: Show = 5,
    text_per: TextPer = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    gpu_id: GPU = -1,
) -> None:
    """Write a row for each fact in some texts, with its evidence."""
    from ..devices import use_gpu
    from ..workflows.facts import find_facts

    use_gpu(gpu_id)
    found, why_nothing = find_facts(
        model, texts, output, known=known, text_per=text_per, jobs=jobs, scheduler=scheduler
    )
    new = [fact for fact in found if not fact.is_known]
    of_them = f", {len(new):,} of them new," if known else ""
    typer.echo(f"Wrote {len(found):,} facts{of_them} to {output}. {why_nothing}".rstrip())
    if 0 < show < len(new):
        typer.echo("The surest are:")
    for fact in new[:show]:
        _print(fact.head, fact.relation, fact.tail, fact.confidence, fact.best[0].sentence)


@app.command()
def predict(
    model: Model,
    texts: Annotated[Path, Argument(metavar="INPUT", help="Raw texts, or a corpus with entities.")],
    output: Annotated[
        Path, Option("--output", "-o", help=".jsonl, .csv, .xlsx, .spacy or .doccano.jsonl")
    ],
    show: Show = 0,
    text_per: TextPer = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    gpu_id: GPU = -1,
) -> None:
    """Write a row for each statement of a relation, with its place."""
    from ..devices import use_gpu
    from ..workflows.prediction import predict_file

    use_gpu(gpu_id)
    found = predict_file(
        model, texts, output, show=show, text_per=text_per, jobs=jobs, scheduler=scheduler
    )
    typer.echo(f"Wrote {found.total:,} relations to {output}. {found.why_nothing}".rstrip())
    for _, head, label, tail, score, sentence, _ in found.surest:
        _print(head.full_name, label, tail.full_name, score, sentence)


def _print(head: str, label: str, tail: str, score: float, sentence: str) -> None:
    typer.echo(f"{head} --{label}--> {tail} ({score:.2f})\n    {sentence}")
