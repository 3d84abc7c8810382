"""How much labelling uncertainty saves: `relsel label simulate` on DROC, over five seeds.

    python benchmarks/labelling.py droc-dev.jsonl [--standoff LABELS] [--lexicon]

Each seed draws the fragments for the pool until it has 1,000 sentences; the others are the test.
With --lexicon, the word list is every form of the German lexicon's relational nouns in the text.
"""

import json
import tempfile
from pathlib import Path
from statistics import mean, stdev

import numpy as np
import spacy
import typer

from spacy_relsel.active.sentence import split
from spacy_relsel.cli import label
from spacy_relsel.corpus import write_corpus
from spacy_relsel.corpus.tables import write_table
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.standoff import KEY
from spacy_relsel.novels.german.lexicon import lookup
from spacy_relsel.relation import get_relations

POOL = 1000


def main(
    droc: Path,
    standoff: Path | None = None,
    lexicon: bool = False,
    seeds: int = 5,
    plot: Path | None = None,
) -> None:
    docs = read_droc(droc, spacy.blank("de").vocab, standoff)
    sizes = np.array([len(list(split(doc, KEY, with_rows=True))) for doc in docs])
    forms = sorted({token.text for doc in docs for token in doc if token.is_title})
    hints = [(form, noun.label) for form in forms if (noun := lookup(form)) and noun.label]
    runs = []
    for seed in range(seeds):
        order = np.random.default_rng(seed).permutation(len(docs))
        cut = sizes[order].cumsum().searchsorted(POOL) + 1
        parts = [docs[i] for i in order[:cut]], [docs[i] for i in order[cut:]]
        with tempfile.TemporaryDirectory() as folder:
            pool, test, output = (Path(folder, n) for n in ("pool.spacy", "test.spacy", "out.json"))
            write_table(Path(folder, "words.csv"), ["word", "label"], hints)
            words = Path(folder, "words.csv") if lexicon else None
            write_corpus(parts[0], pool)
            write_corpus(parts[1], test)
            label.simulate(
                pool, test, output, seed, words=words, plot=plot, lang="de", spans_key=KEY
            )
            curves = json.loads(output.read_text())
        in_pool, in_test = (sum(len(get_relations(doc)) for doc in part) for part in parts)
        print(f"Seed {seed}: {in_pool} relations in the pool, {in_test} in the test")
        runs.append((curves, in_pool))

    def show(name: str, values: list[float]) -> None:
        print(f"{name:58}{mean(values):8.3f} ± {stdev(values):.3f}")

    for way in "uncertainty", "random":
        for count in 100, 250, POOL:
            points = [p for curves, _ in runs for p in curves[way] if p["sentences"] == count]
            show(f"{way}, {count} sentences: F1", [p["f1"] for p in points])
            show("  relations a sentence", [p["relations"] / count for p in points])
    for share in 0.5, 0.75, 0.9:
        points = [
            next(p for p in curves["uncertainty"] if p["relations"] >= share * total)
            for curves, total in runs
        ]
        rates = [p["relations"] / p["sentences"] for p in points]
        show(f"relations a sentence until {share:.0%} of the pool's are found", rates)
    goal = mean(curves["random"][-1]["f1"] for curves, _ in runs)
    rounds = zip(*(curves["uncertainty"] for curves, _ in runs), strict=True)
    reached = (each[0]["sentences"] for each in rounds if mean(p["f1"] for p in each) >= goal)
    print(f"The mean curve reaches random picking's final F1 at: {next(reached, 'never')}")


if __name__ == "__main__":
    typer.run(main)
