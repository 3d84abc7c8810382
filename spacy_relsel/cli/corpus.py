"""The commands for corpora: convert, distant and check."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..corpus.check import Report

app = typer.Typer()

Corpus = Annotated[Path, Argument(help="A corpus in any supported format, gzipped or not.")]
Format = Annotated[
    str | None,
    Option(help="spacy, opennre or doccano. By default: .spacy, .jsonl or .doccano.jsonl."),
]
Lang = Annotated[str, Option(help="The language's code, which decides the tokenizer.")]
SpansKey = Annotated[str | None, Option(help="The span group that holds a .spacy file's entities.")]
Jobs = Annotated[int, Option(min=1, help="How many processes to use.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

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
    texts: Annotated[Path, Argument(help="Plain text, JSON lines, a table, or a folder of them.")],
    facts: Annotated[Path, Argument(help="A table with the columns head, relation and tail.")],
    output: Annotated[Path, Option("--output", "-o", help="The corpus to write.")],
    format: Format = None,
    lang: Lang = "en",
    ner: Annotated[
        str | None, Option(metavar="MODEL", help="Find entities with this spaCy pipeline.")
    ] = None,
    symmetric: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="A relation that holds both ways. Repeatable."),
    ] = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Label raw texts from a table of facts."""
    from ..corpus.distant import MAX_NAMES, label_files
    from ..files import check_not_input

    check_not_input(output, texts, facts)
    tally = label_files(
        texts,
        facts,
        output,
        format=format,
        lang=lang,
        ner=ner,
        symmetric=symmetric or (),
        jobs=jobs,
        scheduler=scheduler,
    )
    print_table(["Label", "Rows"], [[label, f"{n:,}"] for label, n in tally.rows.most_common()])
    if tally.symmetric:
        typer.echo(f"Taken to hold both ways: {', '.join(sorted(tally.symmetric))}")
    if tally.crowded:
        typer.echo(f"Left out {tally.crowded:,} sentences with over {MAX_NAMES} names.")
    typer.echo(
        f"Wrote {tally.rows.total():,} rows in {tally.sentences:,} sentences, "
        f"from {tally.texts:,} texts, to {output}."
    )


@app.command()
def check(
    corpus: Corpus,
    dev: Annotated[Path | None, Option(help="A dev set, to check against the corpus.")] = None,
    lang: Lang = "en",
    spans_key: SpansKey = None,
) -> None:
    """Report what a corpus holds, and what will hurt training."""
    from ..candidates import SentencePairs
    from ..corpus.check import check_corpus
    from ..corpus.language import load_language

    nlp = load_language(lang)
    reports = [check_corpus(corpus, nlp, SentencePairs(), spans_key)]
    if dev is not None:
        reports.append(check_corpus(dev, nlp, SentencePairs(), spans_key, train=reports[0]))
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
    print_table(
        ["Label", "Rows", "Bags"],
        [
            [name, f"{n:,}", f"{bags[name]:,}" if name != NA else ""]
            for name, n in report.labels.most_common()
        ],
    )


def _print_problems(report: "Report") -> None:
    if not report.problems:
        typer.echo("No problems found.")
    for kind, cases in report.problems.items():
        typer.echo(f"Problem: {kind}" + (f": {len(cases):,}" if cases else ""))
        for case in cases[:EXAMPLES]:
            typer.echo(f"    {case}")
        if len(cases) > EXAMPLES:
            typer.echo(f"    and {len(cases) - EXAMPLES:,} more")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    from wasabi import table

    if rows:
        aligns: list = ["l"] + ["r"] * (len(header) - 1)
        typer.echo(table(rows, header=header, divider=True, aligns=aligns, max_col=80))
