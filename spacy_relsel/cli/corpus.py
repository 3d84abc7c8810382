"""The commands for corpora: convert, distant and check."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..errors import InputError
from .common import (
    GPU,
    Corpus,
    Jobs,
    Lang,
    Reader,
    Scheduler,
    SpansKey,
    TextPer,
    Texts,
    print_table,
    unless_none,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..corpus.check import Report
    from ..corpus.distant import Tally

app = typer.Typer()

Format = Annotated[
    str | None,
    Option(help="spacy, opennre or doccano. By default: .spacy, .jsonl or .doccano.jsonl."),
]

EXAMPLES = 5  # shown for each kind of problem


@app.command()
def convert(
    corpus: Corpus,
    output: Annotated[Path, Argument(help="The file to write.")],
    format: Format = None,
    lang: Lang = "en",
    spans_key: SpansKey = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="List bad rows and go on, rather than stop.")
    ] = False,
) -> None:
    """Convert a corpus to .spacy, OpenNRE or doccano."""
    from ..corpus import read_corpus, write_corpus
    from ..corpus.language import load_language
    from ..files import check_not_input
    from ..relation import get_mentions, get_records, set_mentions

    check_not_input(output, corpus)
    counts: Counter[str] = Counter()

    def skip(error: Exception) -> None:
        counts["skipped"] += 1
        typer.echo(f"Skipped {error}", err=True)

    def docs() -> Iterator["Doc"]:
        for doc in read_corpus(
            corpus, load_language(lang), on_error=skip if skip_bad_rows else None
        ):
            if spans_key:
                set_mentions(doc, get_mentions(doc, spans_key))
            counts.update(texts=1, rows=len(get_records(doc)))
            yield doc

    write_corpus(docs(), output, format)
    skipped = f", and skipped {counts['skipped']:,} bad rows" if skip_bad_rows else ""
    typer.echo(
        f"Converted {counts['rows']:,} rows in {counts['texts']:,} texts to {output}{skipped}."
    )


@app.command()
def distant(
    texts: Texts,
    output: Annotated[Path, Option("--output", "-o", help="The corpus to write.")],
    facts: Annotated[
        Path | None, Argument(help="A CSV or xlsx table with the columns head, relation and tail.")
    ] = None,
    phrases: Annotated[
        Path | None, Option(help="Without facts: a table of relations and phrases for the reader.")
    ] = None,
    format: Format = None,
    lang: Lang = "en",
    ner: Annotated[
        str, Option(metavar="MODEL|none", help="A spaCy pipeline or transformer that finds names.")
    ] = "auto",
    reader: Reader = "auto",
    symmetric: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="A relation that holds both ways. Repeatable."),
    ] = None,
    text_per: TextPer = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    gpu_id: GPU = -1,
) -> None:
    """Label raw texts from a table of facts, or from phrases alone."""
    from ..devices import use_gpu
    from ..files import check_not_input

    use_gpu(gpu_id)
    check_not_input(output, *filter(None, [texts, facts, phrases]))
    options: dict[str, Any] = {"format": format, "lang": lang, "ner": unless_none(ner)}
    options |= {"text_per": text_per, "jobs": jobs, "scheduler": scheduler}
    if facts and not phrases:
        from ..corpus.distant import label_files

        tally = label_files(texts, facts, output, symmetric=symmetric or (), **options)
    elif phrases and not facts and unless_none(reader):
        from ..workflows.reading import label_by_reading

        tally = label_by_reading(texts, phrases, output, reader=reader, **options)
    else:
        raise InputError(
            "Name either a table of facts, or --phrases for a reader. If you have both, give "
            "--phrases to `relsel train`."
        )
    _print_tally(tally)
    typer.echo(
        f"Wrote {tally.rows.total():,} rows in {tally.sentences:,} sentences, "
        f"from {tally.texts:,} texts, to {output}."
    )


def _print_tally(tally: "Tally") -> None:
    from ..corpus.distant import MAX_NAMES
    from ..relation import NA

    def types(label: str) -> str:
        if label == NA:
            return "(no relation)"
        return ", ".join(sorted(map(" -> ".join, tally.argument_types.get(label, ()))))

    rows = [[label, f"{n:,}", types(label)] for label, n in tally.rows.most_common()]
    print_table(["Label", "Rows", "Types"], rows, left=["Types"])
    for label, reason in tally.why_not.items():
        typer.echo(f"{label} has no row: {reason}.")
    for kind in sorted(set(tally.lookalikes.values())):
        names = [name for name, its_kind in tally.lookalikes.items() if its_kind == kind]
        typer.echo(f"Also taken as {kind}: {shorten(', '.join(names), 300)}")
    if tally.symmetric:
        typer.echo(f"Taken to hold both ways: {', '.join(sorted(tally.symmetric))}")
    if tally.crowded:
        typer.echo(f"Left out {tally.crowded:,} sentences with over {MAX_NAMES} names.")


@app.command()
def check(
    corpus: Corpus,
    dev: Annotated[Path | None, Option(help="A dev set, to check against the corpus.")] = None,
    lang: Lang = "en",
    spans_key: SpansKey = None,
) -> None:
    """Report what a corpus holds, and what will hurt training."""
    from ..corpus.check import check_corpus
    from ..corpus.language import load_language

    nlp = load_language(lang)
    reports = [check_corpus(corpus, nlp, spans_key)]
    if dev is not None:
        reports.append(check_corpus(dev, nlp, spans_key, train=reports[0]))
    for report in reports:
        _print_contents(report)
        _print_problems(report)
    if not all(report.usable for report in reports):
        raise typer.Exit(1)


def _print_contents(report: "Report") -> None:
    from ..relation import NA

    pairs, sizes = report.labels.total(), list(report.bags.values())
    typer.echo(
        f"\n{report.path}\n{report.texts:,} texts ({report.complete:,} labelled completely), "
        f"{pairs:,} rows, NA share {report.labels[NA] / max(pairs, 1):.1%}"
    )
    if sizes:
        (head, tail, label), largest = report.bags.most_common(1)[0]
        typer.echo(
            f"{len(sizes):,} bags: median size {median(sizes):g}, "
            f"{sizes.count(1) / len(sizes):.0%} of one sentence, "
            f"largest {largest:,} ({head}, {label}, {tail})"
        )
    bags = Counter(label for _, _, label in report.bags)
    rows = [
        [name, f"{n:,}", f"{bags[name]:,}" if name != NA else ""]
        for name, n in report.labels.most_common()
    ]
    print_table(["Label", "Rows", "Bags"], rows)


def _print_problems(report: "Report") -> None:
    if not report.problems:
        typer.echo("No problems found.")
    for kind, cases in report.problems.items():
        typer.echo(f"Problem: {kind}" + (f": {len(cases):,}" if cases else ""))
        for case in cases[:EXAMPLES]:
            typer.echo(f"    {case}")
        if len(cases) > EXAMPLES:
            typer.echo(f"    and {len(cases) - EXAMPLES:,} more")
