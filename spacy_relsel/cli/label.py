"""The commands for labelling rounds."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option, echo

from .. import novels
from ..active import Picking
from ..errors import InputError
from .common import Corpus, Lang, Reader, SpansKey, unless_none

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from ..active.rounds import Answer, Rounds

app = typer.Typer(help="Label sentences in rounds, with doccano.", no_args_is_help=True)


def _find_list(option: typer.CallbackParam, path: Path | None) -> Path | None:
    """`novels` names the German list that ships in the package."""
    return novels.LISTS / f"{option.name}.csv" if path == Path("novels") else path


ROUNDS = Path("rounds")
Folder = Annotated[Path, Option("--rounds", help="The folder that keeps the rounds.")]
Size = Annotated[int, Option(min=1, max=5000, help="How many sentences a round has.")]
Url = Annotated[
    str | None,
    Option(envvar="DOCCANO_URL", help="A team's server. By default, that of `relsel label serve`."),
]
Annotator = Annotated[
    str, Option(help="A second person, who gets an account and a project of their own.")
]
Labels = Annotated[
    Path | None,
    Option(
        help="A list or table: label, parent, symmetric, name, meaning. Or `novels`.",
        callback=_find_list,
    ),
]
Words = Annotated[
    Path | None,
    Option(help="A list or table of hints: word, label. Or `novels`.", callback=_find_list),
]
Phrases = Annotated[Path | None, Option(help="A table of relations and phrases for the reader.")]
Pick = Annotated[
    Picking | None,
    Option(
        help="mixed: typical sentences, rare labels and disagreement. uncertainty: the paper's."
    ),
]
Seed = Annotated[int, Option(min=0, help="The random seed.")]


@app.command()
def serve(port: Annotated[int, Option(min=0, max=65535, help="0 is any free one.")] = 8000) -> None:
    """Run doccano on this computer alone, installing it on first use."""
    from ..active.server import home, serving

    with serving(port) as (login, process):
        echo(f"doccano is at {login.url}\nUser: {login.username}\nPassword: {login.password}")
        echo(f"It keeps its data in {home()}. Ctrl-C stops it.")
        process.wait()
    raise InputError(f"doccano has stopped. See {home() / 'server.log'}.")


@app.command()
def seed(
    pool: Annotated[Path, Argument(help="Texts, or a corpus with mentions.")],
    folder: Folder = ROUNDS,
    words: Words = None,
    labels: Labels = None,
    phrases: Phrases = None,
    reader: Reader = "auto",
    picking: Pick = None,
    model: Annotated[
        str | None,
        Option(help="A spaCy pipeline that finds mentions, or `novels`. English has a default."),
    ] = None,
    selection: Annotated[
        Path | None, Option(help="Judge POOL's distant labels, by this selection.jsonl.")
    ] = None,
    lang: Lang = "en",
    spans_key: SpansKey = None,
    size: Size = 20,
    seed: Seed = 0,
) -> None:
    """Start rounds on a pool of sentences, and pick the first."""
    from ..active import judgments, loop
    from ..corpus import read_corpus

    nlp = _load(lang, model)
    if selection:
        docs = read_corpus(pool, nlp)
        rounds = judgments.seed_judgments(folder, docs, nlp, selection, size, labels)
    else:
        rounds = loop.seed(
            folder,
            _read_pool(pool, nlp),
            nlp,
            labels=labels,
            words=words,
            phrases=phrases,
            lists=novels.LISTS if nlp.lang == "de" else None,
            reader=unless_none(reader),
            picking=picking,
            spans_key=spans_key,
            base=str(Path(model).resolve()) if model and Path(model).is_dir() else model,
            size=size,
            seed=seed,
        )
    echo(f"Picked {len(rounds.waiting)} of {len(rounds.pool):,} sentences. Next: relsel label push")


@app.command()
def push(
    folder: Folder = ROUNDS,
    size: Size = 25,
    picking: Pick = None,
    more: Annotated[
        bool, Option("--more", help="Pick a new round even if sentences are still waiting.")
    ] = False,
    url: Url = None,
    file: Annotated[Path | None, Option(help="Write a file for doccano's import instead.")] = None,
    annotator: Annotator = "",
    selection: Annotated[
        Path | None, Option(help="In judgment rounds: a newer selection.jsonl to pick by.")
    ] = None,
) -> None:
    """Send the waiting sentences, or else retrain and send new ones."""
    from ..active import doccano, exchange, judgments, loop
    from ..active.rounds import Rounds

    with Rounds.locked(folder, annotator) as rounds:
        if selection and not rounds.is_judging:
            raise InputError(f"{folder}: has no judgment rounds. Start some: seed --selection.")
        if file is None:
            server = doccano.Server(doccano.find_login(url))
            project = exchange.open_project(rounds, server, create=True)
            if news := exchange.receive(rounds, project):
                _report_pull(rounds, news)
            if annotator:
                exchange.admit(rounds, project, echo)
        if not annotator and (more or not rounds.waiting):
            if rounds.is_judging:
                judgments.next_judgments(rounds, size, selection)
            else:
                loop.next_round(rounds, size, picking)
        if not rounds.waiting:
            echo("Nothing is left to label.")
        elif file:
            echo(f"Wrote {exchange.write_file(rounds, file)} sentences to {file}.")
            echo(f"For the project, {folder} has {exchange.GUIDELINE} and {exchange.TYPES}.")
        elif sent := exchange.send(rounds, project):
            echo(f"Round {len(rounds.rounds)}: sent {sent} sentences to {project.link()}")
            echo("There Enter confirms a sentence and brings the next: leave the arrow keys alone.")
            echo("The book in the toolbar opens the guideline, which says how to draw.")
        else:
            echo(f"{len(rounds.waiting)} sentences are still waiting at {project.link()}")
            echo("Confirm or delete them, or add a round with --more.")


@app.command()
def pull(
    folder: Folder = ROUNDS,
    output: Annotated[
        Path | None, Option(help="By default corpus.spacy or judgments.jsonl, among the rounds.")
    ] = None,
    url: Url = None,
    file: Annotated[Path | None, Option(help="Read a file that doccano exported instead.")] = None,
    confirmed: Annotated[
        bool, Option("--confirmed", help="The file holds approved documents only.")
    ] = False,
    annotator: Annotator = "",
) -> None:
    """Fetch all that is confirmed, as a corpus or as judgments."""
    from ..active import doccano, exchange
    from ..active.rounds import Rounds
    from ..files import check_not_input

    with Rounds.locked(folder, annotator) as rounds:
        if output:
            check_not_input(output, *rounds.files(), *filter(None, [file]))
        if file:
            news = exchange.read_file(rounds, file, confirmed=confirmed)
        else:
            server = doccano.Server(doccano.find_login(url))
            news = exchange.receive(rounds, exchange.open_project(rounds, server, create=False))
        _report_pull(rounds, news, output)


@app.command()
def status(
    folder: Folder = ROUNDS,
    stop_below: Annotated[
        float, Option(min=0.5, max=1, help="The paper's 0.6 for novels, 0.7 for summaries.")
    ] = 0.6,
) -> None:
    """Show the rounds, and say whether to stop. All is as of the last pull."""
    from ..active.rounds import Rounds
    from ..active.status import get_status
    from ..display.curve import plot_curves

    rounds = Rounds(folder)
    found = get_status(rounds)
    echo("Round  Picked  Confirmed  Relations  A sentence  Least certainty")
    for number, (picked, confirmed, relations, certainty) in enumerate(found.rounds, 1):
        rate = f"{relations / confirmed:.2f}" if confirmed else "-"
        least = "-" if certainty is None else f"{certainty:.2f}"
        echo(f"{number:5}{picked:8}{confirmed:11}{relations:11}{rate:>12}{least:>17}")
    echo()
    for label, count in found.labels.items():
        if count:
            echo(f"{count:5}  {label}")
    echo(f"{list(found.labels.values()).count(0)} of {len(found.labels)} labels have no example.")
    echo(f"{len(rounds.waiting):,} sentences are waiting, and {found.left:,} are left in the pool.")
    if found.curve:
        plot_curves({"cross-validated": found.curve}, "Binary F1", folder / "curve.png")
        echo(f"Cross-validated binary F1: {found.curve[-1].f1:.2f}. See {folder / 'curve.png'}")
    if not rounds.is_judging:
        echo(found.advice(stop_below))


@app.command()
def export(
    output: Annotated[Path, Option(help="The folder for the pipeline.")], folder: Folder = ROUNDS
) -> None:
    """Save the rounds' model as a spaCy pipeline. It is as of the last pull."""
    from ..active.export import export_model
    from ..active.rounds import Rounds

    rounds = Rounds(folder)
    export_model(rounds, _load(rounds.settings["lang"], rounds.settings.get("base")), output)
    echo(f"Saved the pipeline to {output}. It has learned {len(rounds.confirmed):,} sentences.")


@app.command()
def agreement(first: Corpus, second: Corpus, labels: Labels = None, lang: Lang = "en") -> None:
    """Compare two people's labels on shared sentences. The first counts as right."""
    from ..active.agreement import measure_agreement
    from ..active.rounds import SETTINGS, Rounds
    from ..active.scheme import Scheme
    from ..corpus import read_corpus
    from ..corpus.language import load_language

    nlp, symmetric = load_language(lang), Scheme().with_files(labels).symmetric
    if labels is None and (first.parent / SETTINGS).is_file():
        symmetric = Rounds(first.parent).symmetric
    found = measure_agreement(read_corpus(first, nlp), read_corpus(second, nlp), symmetric)
    echo(f"{found.texts:,} texts in common\n            Precision     Recall         F1      Kappa")
    for name, scores in ("Unlabelled", found.unlabelled), ("Labelled", found.labelled):
        echo(f"{name:10}" + "".join(f"{'-':>11}" if s is None else f"{s:11.3f}" for s in scores))


@app.command()
def simulate(
    pool: Corpus,
    test: Annotated[Path, Option(help="The corpus to score on.")],
    output: Annotated[Path, Option(help="The JSON file for the curves.")],
    seed: Seed = 0,
    size: Size = 25,
    sentences: Annotated[int, Option(min=1, help="Stop after this many.")] = 1000,
    words: Words = None,
    labels: Labels = None,
    phrases: Phrases = None,
    reader: Reader = "auto",
    plot: Annotated[Path | None, Option(help="Also draw them, as .png, .svg or .pdf.")] = None,
    lang: Lang = "en",
    spans_key: SpansKey = None,
) -> None:
    """Replay rounds on a labelled pool. It compares the pickings, with and without the reader."""
    from tempfile import TemporaryDirectory

    from ..active.scheme import Scheme
    from ..active.simulate import Simulation, labelled_sentences
    from ..active.wording import Wording
    from ..corpus import read_corpus
    from ..display.curve import plot_curves
    from ..files import check_not_input, write_lines

    check_not_input(output, pool, test)
    nlp, scheme = _load(lang, None), Scheme().with_files(labels, words, phrases)
    parts = (labelled_sentences(read_corpus(part, nlp), spans_key) for part in (pool, test))
    with TemporaryDirectory() as folder:
        simulation = Simulation(next(parts), next(parts), scheme, lang, Path(folder))
        wording = Wording.of(simulation.scheme, lang, unless_none(reader))
        curves = simulation.curves(wording, size, sentences, seed)
    points = {name: [point._asdict() for point in curve] for name, curve in curves.items()}
    write_lines(output, [json.dumps(points, indent=1)])
    if plot:
        plot_curves(curves, "Labelled macro-F1", plot)
    goal = curves.pop("random")[-1]
    echo(f"Random picking: macro-F1 {goal.macro_f1:.3f} after {goal.sentences:,} sentences.")
    for name, curve in curves.items():
        reached = (point for point in curve if point.macro_f1 >= goal.macro_f1)
        point = next(reached, max(curve, key=lambda point: point.macro_f1))
        echo(f"{name.capitalize()}: {point.macro_f1:.3f} after {point.sentences:,} sentences.")


def _load(lang: str, model: str | None) -> "Language":
    from ..corpus.language import load_language

    return novels.load() if model == "novels" else load_language(lang, model)


def _read_pool(pool: Path, nlp: "Language") -> Iterator["Doc"]:
    """Docs with mentions, from books, a corpus or texts."""
    from ..active.export import add_default_finder
    from ..active.loop import find_mentions
    from ..corpus import is_corpus, read_corpus, read_texts
    from ..files import kind_of
    from ..novels.books import find_books, read_book

    if "character_mentions" in nlp.pipe_names and kind_of(pool) not in (".spacy", ".jsonl"):
        nlp.max_length = novels.MAX_LENGTH
        return find_mentions(nlp, (read_book(book).text for book in find_books([pool])))
    if is_corpus(pool):
        return read_corpus(pool, nlp)
    add_default_finder(nlp)
    return find_mentions(nlp, (text for _, text in read_texts(pool)))


def _report_pull(rounds: "Rounds", news: list["Answer"], output: Path | None = None) -> None:
    from ..active.exchange import write_result

    echo(
        f"{len(rounds.confirmed):,} sentences are confirmed, and {len(rounds.waiting):,} waiting. "
        f"{len(news):,} answers are new or changed."
    )
    if written := write_result(rounds, output):
        echo(f"Wrote {written}.")
