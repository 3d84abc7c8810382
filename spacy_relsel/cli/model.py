"""The commands for models: train, evaluate, predict and clean."""

import json
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..errors import InputError
from .corpus import Corpus, Jobs, Lang, Scheduler, print_table

app = typer.Typer()


class Recipe(str, Enum):
    default = "default"
    paper = "paper"


class Selector(str, Enum):
    rl = "rl"
    none = "none"
    greedy = "greedy"
    random = "random"


Model = Annotated[str, Argument(help="A trained pipeline: its folder, or its installed name.")]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
RecipeOption = Annotated[Recipe, Option(help="Ours, or Feng et al.'s as published.")]
Judgments = Annotated[Path | None, Option(help="Verdicts on some rows: id and correct.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same model.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting of the config. Repeatable."),
]
GPU = Annotated[int, Option("--gpu-id", help="The GPU to use, or -1 for the CPU.")]


@app.command()
def train(
    corpus: Corpus,
    output: Folder,
    dev: Annotated[Path | None, Option(help="Right labels, to choose epoch and threshold.")] = None,
    recipe: RecipeOption = Recipe.default,
    selector: Annotated[Selector, Option(help="How wrong labels are thrown out.")] = Selector.rl,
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
    gpu_id: GPU = -1,
) -> None:
    """Train a relation extractor on labels that may be wrong."""
    from ..pipeline import training

    _use_gpu(gpu_id)
    if judgments and (recipe, selector) != (Recipe.default, Selector.rl):
        raise InputError("--judgments needs the default recipe and selector.")
    if triples and recipe != Recipe.paper:
        raise InputError("--triples needs --recipe paper.")
    overrides = _overrides(
        settings, seed, lang, judgments=judgments, vectors=vectors, triples=triples
    )
    nlp = training.train(
        corpus,
        output,
        dev=dev,
        recipe=recipe.value,
        selector=selector.value,
        base=base,
        overrides=overrides,
    )
    if dev is not None:
        _print_scores(nlp.meta["performance"])
    typer.echo(f"Saved the pipeline to {output}.")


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
    from ..files import check_not_input, write_lines
    from ..pipeline import evaluation

    if output is not None:
        check_not_input(output, corpus)
    _use_gpu(gpu_id)
    scores = evaluation.evaluate(load_language("", model), corpus, given_entities=not from_text)
    _print_scores(scores)
    if output is not None:
        write_lines(output, [json.dumps(scores, indent=2, ensure_ascii=False)])


@app.command()
def predict(
    model: Model,
    texts: Annotated[Path, Argument(metavar="INPUT", help="Raw texts, or a corpus with entities.")],
    output: Annotated[
        Path, Option("--output", "-o", help=".jsonl, .csv, .xlsx, .spacy or .doccano.jsonl")
    ],
    show: Annotated[int, Option(min=0, help="Also print this many of the surest relations.")] = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Extract relations."""
    from ..files import check_not_input
    from ..pipeline.prediction import predict_file

    check_not_input(output, texts)
    found, surest = predict_file(model, texts, output, show=show, jobs=jobs, scheduler=scheduler)
    typer.echo(f"Wrote {found:,} relations to {output}.")
    for score, head, label, tail, sentence in surest:
        typer.echo(f"{head} --{label}--> {tail} ({score:.2f})\n    {sentence}")


@app.command()
def clean(
    corpus: Corpus,
    output: Folder,
    judgments: Judgments = None,
    recipe: RecipeOption = Recipe.default,
    seed: Seed = 0,
    lang: Lang = "en",
    settings: Settings = None,
) -> None:
    """Write a corpus again without its wrong labels, for use with any model."""
    from ..display.cleaning import clean_corpus

    overrides = _overrides(settings, seed, lang, judgments=judgments)
    kept, rows = clean_corpus(corpus, output, recipe=recipe.value, overrides=overrides)
    typer.echo(f"Kept {kept:,} of {rows:,} positive rows. Open {output / 'report.html'}.")


def _overrides(settings: list[str] | None, seed: int, lang: str, **paths: Any) -> dict[str, Any]:
    overrides = {"system.seed": seed, "nlp.lang": lang}
    overrides |= {f"paths.{name}": str(path) for name, path in paths.items() if path}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as threshold=0.5, not {setting}.")
        try:
            overrides[key] = json.loads(value)
        except ValueError:
            overrides[key] = value
    return overrides


def _use_gpu(gpu_id: int) -> None:
    import spacy

    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise InputError(f"--gpu-id {gpu_id}: {error}") from None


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
