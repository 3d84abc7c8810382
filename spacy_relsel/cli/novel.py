"""`relsel novel` and `relsel correct`."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..novels import MODEL

app = typer.Typer()


@app.command()
def novel(
    books: Annotated[list[Path], typer.Argument(help="Text, TEI or EPUB files, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")],
    characters: Annotated[
        Path | None, typer.Option(help="A characters.csv with your corrections.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="A pipeline to use in place of the built-in one.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many books to read at once.")] = 1,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask cluster.")] = None,
) -> None:
    """Find the characters of German novels and the relations between them."""
    gc.disable()  # Collecting during the imports, and again at the exit, would take a second.
    from ..novels.batch import analyse_books

    gc.freeze()
    gc.enable()
    outcomes = []
    for outcome in analyse_books(
        books, output, model=model, characters=characters, jobs=jobs, scheduler=scheduler
    ):
        outcomes.append(outcome)
        if outcome.status == "failed":
            typer.echo(f"Error: {outcome.message}", err=True)
        else:
            skipped = " (unchanged since the last run)" if outcome.status == "unchanged" else ""
            typer.echo(f"{outcome.book.name}: {outcome.message}{skipped}")
    good = [outcome.book for outcome in outcomes if outcome.status != "failed"]
    if good:
        typer.echo(f"Open {output / good[0].stem / 'report.html'} in a browser.")
    if len(outcomes) > 1:
        typer.echo(f"{output / 'books.csv'} has a row for each book.")
        if len(good) < len(outcomes):
            raise InputError(f"{len(outcomes) - len(good)} of {len(outcomes)} books failed.")
    if not good:
        raise typer.Exit(1)


@app.command()
def correct(
    labels: Annotated[
        Path, typer.Argument(help="A corpus, such as rounds/corpus.spacy, or marked-up text.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the new model.")],
    base: Annotated[
        Path | None, typer.Option(help="A corrected model to go on from, not the built-in one.")
    ] = None,
) -> None:
    """Teach a copy of the German model the relations that you labelled."""
    from ..novels import correcting

    correcting.correct(labels, output, base=base or MODEL)
    typer.echo(f"Wrote {output}. Next: relsel novel BOOK --model {output} --output DIR")
