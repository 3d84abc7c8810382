"""The commands for models: train, evaluate and clean."""

import json
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ..errors import InputError
from .common import GPU, Corpus, Lang, Model, Reader, Scheduler, print_table, unless_none

if TYPE_CHECKING:
    from ..pipeline.training_run import LabelSummary

app = typer.Typer()


class Recipe(str, Enum):
    default = "default"
    paper = "paper"


class Selector(str, Enum):
    rl = "rl"
    none = "none"
    greedy = "greedy"
    random = "random"


Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
RecipeOption = Annotated[Recipe, Option(help="Ours, or Feng et al.'s as published.")]
Judgments = Annotated[
    list[Path] | None, Option(help="Verdicts on some rows, such as suspects.csv. Repeatable.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same model.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting of the config. Repeatable."),
]
Phrases = Annotated[Path | None, Option(help="A table of relations and phrases for the reader.")]
Cores = Annotated[
    int | None, Option(min=1, help="How many cores the reader uses. By default, all.")
]


@app.command()
def train(
    corpus: Corpus,
    output: Folder,
    dev: Annotated[Path | None, Option(help="Right labels, to choose epoch and threshold.")] = None,
    recipe: RecipeOption = Recipe.default,
    selector: Annotated[Selector, Option(help="How wrong labels are thrown out.")] = Selector.rl,
    reader: Reader = "auto",
    phrases: Phrases = None,
    fast: Annotated[
        bool, Option("--fast", help="Save only what is as fast as the CNN and needs no download.")
    ] = False,
    encoder: Annotated[
        str | None, Option(metavar="MODEL", help="A pretrained transformer in the CNN's place.")
    ] = None,
    judgments: Judgments = None,
    seed: Seed = 0,
    lang: Lang = "en",
    base: Annotated[
        str | None,
        Option(metavar="MODEL", help="Add to this pipeline, such as an NER, or train it further."),
    ] = None,
    vectors: Annotated[
        str | None, Option(metavar="MODEL", help="Use this spaCy pipeline's word vectors.")
    ] = None,
    triples: Annotated[Path | None, Option(help="Facts for the paper recipe's TransE.")] = None,
    settings: Settings = None,
    jobs: Cores = None,
    scheduler: Scheduler = None,
    gpu_id: GPU = -1,
) -> None:
    """Train a relation extractor on labels that may be wrong."""
    from ..devices import use_gpu
    from ..pipeline import training
    from ..pipeline.assembly import selector_of

    use_gpu(gpu_id)
    files = {"judgments": judgments, "phrases": phrases, "vectors": vectors, "triples": triples}
    overrides = _overrides(settings, seed, lang, reader, **files)
    nlp = training.train(
        corpus,
        output,
        dev=dev,
        recipe=recipe.value,
        selector=selector.value,
        base=base,
        encoder=encoder,
        fast=fast,
        overrides=overrides,
        jobs=jobs,
        scheduler=scheduler,
    )
    summaries = selector_of(nlp).run.summary()
    _print_labels(summaries)
    if dev is not None:
        _print_scores(nlp.meta["performance"])
    typer.echo(f"Saved the pipeline to {output}.")
    if not phrases and any(each.finding.phrases for each in summaries):
        typer.echo(
            f"To improve the phrases, edit {output / training.PHRASES} and pass it as --phrases."
        )


@app.command()
def evaluate(
    model: Model,
    corpus: Corpus,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the scores as JSON.")
    ] = None,
    from_text: Annotated[
        bool, Option("--from-text", help="Let the pipeline find the entities itself.")
    ] = False,
    gpu_id: GPU = -1,
) -> None:
    """Score a pipeline on a labelled corpus, overall and by label."""
    from ..corpus.language import load_language
    from ..devices import use_gpu
    from ..files import check_json_name, check_not_input, write_lines
    from ..workflows import evaluation

    if output is not None:
        check_not_input(output, corpus)
        check_json_name(output)
    use_gpu(gpu_id)
    scores = evaluation.evaluate(load_language("", model), corpus, given_entities=not from_text)
    _print_scores(scores)
    if output is not None:
        write_lines(output, [json.dumps(scores, indent=2, ensure_ascii=False)])


@app.command()
def clean(
    corpus: Corpus,
    output: Folder,
    judgments: Judgments = None,
    recipe: RecipeOption = Recipe.default,
    reader: Reader = "auto",
    phrases: Phrases = None,
    seed: Seed = 0,
    lang: Lang = "en",
    settings: Settings = None,
) -> None:
    """Write a corpus without its wrong labels, for any model."""
    from ..workflows.cleaning import MISSING, clean_corpus

    overrides = _overrides(settings, seed, lang, reader, judgments=judgments, phrases=phrases)
    kept, rows, missing, summaries = clean_corpus(
        corpus, output, recipe=recipe.value, overrides=overrides
    )
    _print_labels(summaries)
    if missing:
        typer.echo(f"{output / MISSING} has {missing:,} pairs that seem to lack a label.")
    typer.echo(f"Kept {kept:,} of {rows:,} positive rows. Open {output / 'report.html'}.")


def _overrides(
    settings: list[str] | None, seed: int, lang: str, reader: str, **paths: Any
) -> dict[str, Any]:
    overrides: dict[str, Any] = {"system.seed": seed, "nlp.lang": lang}
    if reader != "auto":
        overrides["reader"] = unless_none(reader)
    for name, path in paths.items():
        if path:
            overrides[f"paths.{name}"] = [*map(str, path)] if isinstance(path, list) else str(path)
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as threshold=0.5, not {setting}.")
        try:
            overrides[key] = json.loads(value)
        except ValueError:
            overrides[key] = value
    return overrides


def _print_labels(summaries: Sequence["LabelSummary"]) -> None:
    """What the selector did with each label, and how the reader was asked."""
    header = ["Label", "Rows", "Kept", "Added"]
    rows = [[s.label, f"{s.rows:,}", f"{s.kept:,}", f"{s.added:,}"] for s in summaries]
    if any(each.finding.phrases for each in summaries):
        header += ["Trust", "The reader's phrase"]
        for row, each in zip(rows, summaries, strict=True):
            row += [f"{each.finding.trust:.0%}", " / ".join(each.finding.phrases)]
    print_table(header, rows, left=["The reader's phrase"])
    if unjudged := [each.label for each in summaries if not each.finding.judged]:
        typer.echo(
            f"Kept whole, as they look clean or nothing tells their wrong rows from the right "
            f"ones: {', '.join(unjudged)}."
        )


def _print_scores(scores: dict[str, Any]) -> None:
    def percent(*values: float) -> list[str]:
        return [f"{100 * value:.1f}" for value in values]

    rows = [
        [label, *percent(each["p"], each["r"], each["f"]), f"{each['gold']:,}"]
        for label, each in scores["rel_per_type"].items()
    ]
    rows.append(["All (micro)", *percent(*(scores[f"rel_micro_{x}"] for x in "prf")), ""])
    rows.append(["All (macro)", "", "", *percent(scores["rel_macro_f"]), ""])
    print_table(["Label", "Precision", "Recall", "F1", "Gold"], rows)
