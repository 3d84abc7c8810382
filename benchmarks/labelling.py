"""How much labelling the reader and the picking save: labelled macro-F1, over five seeds.

    python benchmarks/labelling.py DATA [--corpus semeval|medical|nyt|droc] [--cache FOLDER]

DATA has semeval/, medical/dev.jsonl, nyt/dev.jsonl and novels/droc-{train,dev}.jsonl. The goal is
what random picking without the reader gets from 1,000 sentences, or the whole pool. All else gets
a tenth as many. The reader knows the labels by their names, and on any processor it is asked as
few questions as on one without bfloat16.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import mean, stdev

import numpy as np
import spacy
import torch
import typer

from spacy_relsel import novels, pretrained, read_corpus
from spacy_relsel.active import Picking
from spacy_relsel.active.choosing import QUESTIONS
from spacy_relsel.active.scheme import Scheme
from spacy_relsel.active.simulate import WAYS, Gold, Simulation, labelled_sentences
from spacy_relsel.active.wording import Wording
from spacy_relsel.models.reader import BFLOAT16_SPEED
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.standoff import KEY

CORPORA = ["semeval", "medical", "nyt", "droc"]
GOAL = 1000  # sentences
SEMEVAL_TEST = 1000  # sentences
FIRST_ROUND, LATER_ROUNDS = 20, 25  # sentences, as by default
SMALLEST_ROUND = 10
THRESHOLDS = 0.1, 0.15, 0.2, 0.3, 0.4, 0.5  # of which the tuned goal takes the best


@cache
def read(data: Path, corpus: str) -> list[list[Gold]]:
    """A pool and a test part, or one part to be split."""
    if corpus == "droc":
        vocab, labels = spacy.blank("de").vocab, Path(__file__).parents[1] / "corpora"
        train = read_droc(data / "novels/droc-train.jsonl", vocab, labels / "droc-train.jsonl")
        dev = read_droc(data / "novels/droc-dev.jsonl", vocab)
        return [labelled_sentences(docs, KEY) for docs in (train, dev)]
    if corpus == "semeval":
        files = data / "semeval/TRAIN_FILE.TXT", data / "semeval/TEST_FILE_FULL.TXT"
        train, test = (labelled_sentences(read_corpus(file)) for file in files)
        return [train, test[:SEMEVAL_TEST]]
    return [labelled_sentences(read_corpus(data / corpus / "dev.jsonl"))]


def simulation_of(data: Path, corpus: str, seed: int, folder: Path, words: bool) -> Simulation:
    pool, *others = read(data, corpus)
    if others:
        (test,) = others
    else:
        shuffled = [pool[i] for i in np.random.default_rng(seed).permutation(len(pool))]
        pool, test = shuffled[: 2 * len(pool) // 3], shuffled[2 * len(pool) // 3 :]
    scheme, lang = Scheme(), "de" if corpus == "droc" else "en"
    if corpus == "droc":
        word_list = novels.LISTS / "words.csv" if words else None
        scheme = scheme.with_files(novels.LISTS / "labels.csv", word_list)
    speed = BFLOAT16_SPEED if pretrained.quickest_dtype() == torch.bfloat16 else 1
    return Simulation(pool, test, scheme, lang, folder, QUESTIONS // speed)


def measure(simulation: Simulation, seed: int, ways: list[str]) -> Iterator[tuple[str, float]]:
    goal = min(GOAL, len(simulation.gold))
    ((labelled, model),) = simulation.replay(Picking.random, None, [goal], seed)
    yield f"random, {goal}", simulation.score(labelled, model).macro_f1
    for model.maxent.threshold in THRESHOLDS:
        name = f"random, {goal}, threshold {model.maxent.threshold}"
        yield name, simulation.score(labelled, model).macro_f1

    tenth = goal // 10
    stops = [*range(FIRST_ROUND, tenth - SMALLEST_ROUND, LATER_ROUNDS), tenth]
    for way in ways:
        picking, has_reader = WAYS[way]
        reader = pretrained.AUTO if has_reader else None
        wording = Wording.of(simulation.scheme, simulation.lang, reader)
        *_, last = simulation.replay(picking, wording, stops, seed)
        yield f"{way}, {tenth}", simulation.score(*last).macro_f1


def main(
    data: Path,
    corpus: list[str] = CORPORA,
    seeds: int = 5,
    cache: Path | None = None,
    words: bool = False,
) -> None:
    """--cache keeps the reader's states. --words gives DROC its word list, and no reader."""
    ways = [way for way, (_, has_reader) in WAYS.items() if not (words and has_reader)]
    with tempfile.TemporaryDirectory() as scratch:
        for name in corpus:
            scores = defaultdict(list)
            for seed in range(seeds):
                simulation = simulation_of(data, name, seed, Path(scratch, f"{name}{seed}"), words)
                simulation.pool.states = cache or Path(scratch, "states")
                for way, score in measure(simulation, seed, ways):
                    scores[way].append(100 * score)
                print(name, seed, *(f"{each[-1]:.1f}" for each in scores.values()), flush=True)
            for way, each in scores.items():
                print(f"{name:9}{way:34}{mean(each):5.1f} ± {stdev(each):.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
