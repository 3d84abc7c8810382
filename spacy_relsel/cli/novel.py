"""`relsel novel`, `relsel review` and `relsel correct`."""

import gc
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..novels import MODEL

app = typer.Typer()


@app.command()
def novel(
    books: Annotated[list[Path], typer.Argument(help="Books, or folders of books.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")],
    characters: Annotated[
        Path | None, typer.Option(help="A characters.csv with your corrections.")
    ] = None,
    summary: Annotated[
        Path | None,
        typer.Option(help="A plot summary in German, to guide the reading of one book."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="A pipeline to use in place of the built-in one.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many books to read at once.")] = 1,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask cluster.")] = None,
) -> None:
    """Find the characters of German novels and their relations."""
    gc.set_threshold(100_000)  # Imports and books make many small objects and next to no garbage.
    from ..novels.batch import analyse_books

    gc.freeze()  # or the exit would take a second
    outcomes = []
    for outcome in analyse_books(
        books,
        output,
        model=model,
        characters=characters,
        summary=summary,
        jobs=jobs,
        scheduler=scheduler,
    ):
        outcomes.append(outcome)
        if outcome.status == "failed":
            typer.echo(f"Error: {outcome.message}", err=True)
        else:
            skipped = " (unchanged since the last run)" if outcome.status == "unchanged" else ""
            typer.echo(f"{outcome.book.name}: {outcome.message}{skipped}")
    good = [outcome.book for outcome in outcomes if outcome.status != "failed"]
    if good:
        page = output / (Path(good[0].stem, "report.html") if len(outcomes) == 1 else "index.html")
        typer.echo(f"Open {page} in a browser. To correct it there: relsel review {page.parent}")
    if len(outcomes) > 1:
        typer.echo(f"{output / 'books.csv'} has a row for each book.")
        if len(good) < len(outcomes):
            raise InputError(f"{len(outcomes) - len(good)} of {len(outcomes)} books failed.")
    if not good:
        raise typer.Exit(1)


@app.command()
def review(
    folder: Annotated[Path, typer.Argument(help="What `relsel novel` wrote, or one book of it.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Correct a book's characters and relations in its report."""
    from ..novels.batch import prepare_review
    from ..novels.workbench.server import ReviewServer, browser_on

    with (
        ReviewServer(folder, prepare_review, port) as server,
        browser_on(server.url) if browser else nullcontext(),
        suppress(KeyboardInterrupt),
    ):
        typer.echo(f"Open {server.url}\nEach change is saved at once. Stop with Ctrl+C.")
        server.serve_forever()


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
    """Teach a copy of the German model your own labels."""
    from ..novels import correcting

    correcting.correct(labels, output, base=base or MODEL)
    typer.echo(f"Wrote {output}. Next: relsel novel BOOK --model {output} --output DIR")
