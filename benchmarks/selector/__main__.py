"""Runs each experiment that has no stored result yet, and prints the tables of all that have."""

import logging
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import srsly
import typer

from spacy_relsel.jobs import load_once, run_jobs
from spacy_relsel.models.reader import QUESTIONS

from .bags import by_bags
from .data import CLEAN, DISTANT, FLIPPED, load
from .report import tables
from .rivals import rival
from .runs import reader_alone, trained, without_table

EVERYWHERE = *DISTANT, *CLEAN, FLIPPED
NYT = ("nyt",)

# Each method, with the corpora on which it runs.
METHODS: dict[str, tuple[Callable, tuple[str, ...]]] = {
    "default": (trained, EVERYWHERE),
    "no selector, word vectors": (partial(trained, overrides=rival("keep all")), EVERYWHERE),
    "no reader": (partial(trained, overrides={"reader": None}), EVERYWHERE),
    "no selector": (partial(trained, selector="none"), EVERYWHERE),
    "greedy": (partial(trained, selector="greedy", fast=True), DISTANT),
    "random": (partial(trained, selector="random", fast=True), DISTANT),
    "cleanlab": (partial(trained, overrides=rival("cleanlab")), (*DISTANT, FLIPPED)),
    "reader alone": (reader_alone, DISTANT),
    "no table": (without_table, NYT),
    "no policy": (partial(trained, overrides=rival("no policy")), NYT),
    "a third of the questions": (
        partial(trained, overrides={"selector.questions": QUESTIONS // 3}),
        NYT,
    ),
    "100 judgments": (partial(trained, judged=True), DISTANT),
    "MiniLM, no selector": (
        partial(trained, selector="none", encoder="sentence-transformers/all-MiniLM-L6-v2"),
        CLEAN[-1:],
    ),
    "paper: CNN": (
        partial(trained, recipe="paper", selector="none", overrides={"training.max_epochs": 6}),
        NYT,
    ),
    "paper: CNN+Max": (partial(by_bags, attention=False), NYT),
    "paper: CNN+ATT": (partial(by_bags, attention=True), NYT),
    "paper: CNN+RL": (partial(trained, recipe="paper"), NYT),
}


def run(data: Path, task: tuple[str, str, int, Path]) -> str:
    corpus, method, seed, path = task
    logging.disable(logging.WARNING)
    figures = METHODS[method][0](load_once(load, data, corpus), seed)
    srsly.write_json(path, {"corpus": corpus, "method": method, "figures": figures})
    return path.stem


def main(
    data: Path,
    seeds: int = 3,
    jobs: int = 1,
    only: str = "",
    results: Path = Path("metrics/selector"),
) -> None:
    """DATA holds nyt/, medical/ and semeval/. --only is a pattern for "corpus method seed"."""
    results.mkdir(parents=True, exist_ok=True)
    tasks = [
        (corpus, method, seed, results / f"{corpus} {method.replace(':', '')} {seed}.json")
        for corpus in EVERYWHERE
        for method, (_, corpora) in METHODS.items()
        for seed in range(seeds if corpus in corpora else 0)
    ]
    open_tasks = [task for task in tasks if re.search(only, task[3].stem) and not task[3].exists()]
    for done in run_jobs(partial(run, data), open_tasks, jobs):
        print(done, flush=True)
    print(*tables(srsly.read_json(path) for *_, path in tasks if path.exists()), sep="\n")


if __name__ == "__main__":
    typer.run(main)
