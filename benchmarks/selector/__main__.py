"""Runs each experiment that has no stored result yet, then writes docs/experiments.md."""

import logging
import re
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import srsly
import typer

from benchmarks.selector import bags, runs
from benchmarks.selector.data import Data
from benchmarks.selector.report import write_report
from spacy_relsel.jobs import load_once, run_jobs
from spacy_relsel.selection.default import REWARD

nyt = partial(partial, runs.on_nyt)
semeval = partial(partial, runs.on_semeval)


def without(evidence: str) -> Callable:
    return nyt(**{"selector.reward": {**REWARD, evidence: 0.0}})


EXPERIMENTS: dict[str, Callable] = {
    "default": nyt(),
    "no selector": nyt(selector="none"),
    "greedy": nyt(selector="greedy"),
    "greedy, rejects as false": nyt(selector="greedy", **{"selector.refute": True}),
    "random": nyt(selector="random"),
    "cleanlab": runs.with_cleanlab,
    "100 judgments": nyt(verdicts=100),
    "300 judgments": nyt(verdicts=300),
    "keep all": partial(runs.constant, keep=True),
    "drop all": partial(runs.constant, keep=False),
    "SemEval": semeval(flipped=False, selector="rl"),
    "SemEval, no selector": semeval(flipped=False, selector="none"),
    "flipped": semeval(flipped=True, selector="rl"),
    "flipped, no selector": semeval(flipped=True, selector="none"),
    "SemEval, no selector, word vectors": semeval(
        flipped=False, selector="none", vectors="en_core_web_md"
    ),
    "CNN": nyt(recipe="paper", selector="none", **{"training.max_epochs": 6}),
    "CNN+Max": partial(bags.on_dev, method="CNN+Max"),
    "CNN+ATT": partial(bags.on_dev, method="CNN+ATT"),
    "CNN+RL": nyt(recipe="paper"),
}
ABLATIONS: dict[str, Callable] = {
    "no lift": without("lift"),
    "no share": without("share"),
    "no closeness": without("closeness"),
    "no label closeness": without("label_closeness"),
    "no feedback from the classifier": without("classifier"),
    "half the price": nyt(**{"selector.price": 0.55}),
    "rejects skipped, not false": nyt(**{"selector.refute_from": 2.0}),
    "reward thresholded, no policy": runs.without_policy,
    "names not masked": nyt(mask_entities=False),
    "no bag damping": nyt(bag_damping=0.0),
    "no word dropout": nyt(**{"model.word_dropout": 0.0}),
    "whole sentence": nyt(**{"model.context": 100}),
    "one pooling, no hidden layer": nyt(**{"model.piecewise": False, "model.hidden": 0}),
}
ONCE: dict[str, Callable] = {
    "CNN+RL, one sample and no baseline": nyt(recipe="paper", **{"selector.samples": 1}),
    "held out": bags.held_out,
}


def run(folders: tuple[Path, Path], task: tuple[str, int, Path]) -> str:
    name, seed, path = task
    logging.disable(logging.WARNING)
    figures = (EXPERIMENTS | ABLATIONS | ONCE)[name](load_once(Data, *folders), seed)
    srsly.write_json(path, {"name": name, "figures": figures})
    return f"{name}, seed {seed}"


def main(
    nyt: Path,
    semeval: Path,
    seeds: int = 3,
    jobs: int = 1,
    only: str = "",
    results: Path = Path("metrics/selector"),
    docs: Path = Path("docs"),
) -> None:
    """NYT and SEMEVAL are the folders of the data. --only is a pattern for experiments' names."""
    results.mkdir(parents=True, exist_ok=True)
    wanted = [
        *product(EXPERIMENTS, range(seeds)),
        *product(ABLATIONS, range(2)),
        *product(ONCE, [0]),
    ]
    tasks = [(name, seed, results / f"{name} {seed}.json") for name, seed in wanted]
    open_tasks = [task for task in tasks if re.search(only, task[0]) and not task[2].exists()]
    for done in run_jobs(partial(run, (nyt, semeval)), open_tasks, jobs):
        print(done, flush=True)
    if all(path.exists() for *_, path in tasks):
        write_report([srsly.read_json(path) for *_, path in tasks], list(ABLATIONS), docs)


if __name__ == "__main__":
    typer.run(main)
