"""A user's job, through the command line: `python benchmarks/new_facts.py GIDS OUTPUT`.

GIDS holds texts.txt, facts.csv, new.txt, and score.py, which scores the facts found in new.txt.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import spacy
import typer

from spacy_relsel.corpus.tables import write_table
from spacy_relsel.models.phrases import guess_phrases

# The default NER marks no degrees, so only a table can teach those.
TYPES = {"born_in": ["PER", "LOC"], "died_in": ["PER", "LOC"], "studied_at": ["PER", "ORG"]}
PHRASES = {label: guess_phrases(label, "en")[0] for label in TYPES}


def relsel(*arguments: str | Path) -> None:
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "spacy_relsel", *arguments], check=True)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    peak = after.ru_maxrss / 1024
    print(f"{arguments[0]}: {seconds:.0f} s, {cpu:.0f} s of CPU, so far {peak:.0f} MB", flush=True)


def with_table(gids: Path, folder: Path, seed: int) -> None:
    relsel("distant", gids / "texts.txt", gids / "facts.csv", "-o", folder / "corpus.spacy")
    relsel("train", folder / "corpus.spacy", "-o", folder / "model", "--seed", str(seed))


def without_table(gids: Path, folder: Path, seed: int) -> None:
    write_table(folder / "phrases.csv", ["relation", "phrase"], PHRASES.items())
    phrases = "--phrases", folder / "phrases.csv"
    relsel("distant", gids / "texts.txt", *phrases, "-o", folder / "corpus.spacy")
    options = *phrases, "--fast", "--seed", str(seed)
    relsel("train", folder / "corpus.spacy", "-o", folder / "model", *options)


def reader_alone(gids: Path, folder: Path, seed: int) -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_finder")
    label_types = {label: [types] for label, types in TYPES.items()}
    nlp.add_pipe("relation_reader", config={"phrases": PHRASES, "label_types": label_types})
    nlp.to_disk(folder / "model")


ROUTES = {"table": with_table, "phrases": without_table, "reader": reader_alone}


def main(gids: Path, output: Path, route: str = "table", seed: int = 0) -> None:
    """--route is table, phrases or reader. To time it, set RELSEL_CACHE to an empty folder."""
    output.mkdir(parents=True, exist_ok=True)
    ROUTES[route](gids, output, seed)
    relsel("facts", output / "model", gids / "new.txt", "-o", output / "found.csv")
    subprocess.run([sys.executable, gids / "score.py", output / "found.csv"], check=True)


if __name__ == "__main__":
    typer.run(main)
