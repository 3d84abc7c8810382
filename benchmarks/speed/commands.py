"""Each command alone and beside two busy programs, and at ten times the size."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from spacy_relsel.models.reader import SMALL_ENGLISH

from .corpora import renamed, texts_and_facts, write
from .timing import RELSEL, Run, empty_cache, run, show

SMALL = 600  # rows
PAPER_SIZE = 522_611  # sentences
QUESTIONS = 1_000  # A fixed budget, so that the reader's time hides no growth elsewhere.
FACTS = 1_000_000


def relsel(*arguments: object, one_thread: bool = True) -> Run:
    with empty_cache():
        return run(*RELSEL, *arguments, one_thread=one_thread)


def commands(data: Path, folder: Path) -> dict[str, tuple]:
    """Their arguments, in an order in which each finds what it needs."""
    corpus = write(folder / "corpus.jsonl", islice(renamed(data / "nyt"), SMALL))
    texts, facts = texts_and_facts(corpus, folder, 0)
    model = folder / "model"
    reader = "--reader", SMALL_ENGLISH, "--set", "selector.questions=50"
    return {
        "convert": (corpus, folder / "converted.spacy"),
        "check": (corpus,),
        "distant": (texts, facts, "-o", folder / "distant.spacy"),
        "train": (corpus, *reader, "-o", model),
        "clean": (corpus, *reader, "-o", folder / "clean"),
        "evaluate": (model, corpus),
        "predict": (model, texts, "-o", folder / "found.jsonl"),
        "facts": (model, texts, "-o", folder / "found.csv"),
        "novel": (data / "novels" / "effi-briest.txt", "-o", folder / "novel"),
    }


def run_all(data: Path, folder: Path, *, one_thread: bool) -> dict[str, Run]:
    todo = commands(data, folder).items()
    return {name: relsel(name, *arguments, one_thread=one_thread) for name, arguments in todo}


def beside_busy_programs(data: Path, scratch: Path) -> None:
    """Threads that spin while they wait show in the CPU time, whatever else the machine does."""
    single = run_all(data, scratch / "single", one_thread=True)
    alone = run_all(data, scratch / "alone", one_thread=False)
    with busy_program(), busy_program():
        busy = run_all(data, scratch / "busy", one_thread=False)
    show("Command", "On one thread", "CPU time when busy, against that", "Wall, busy against alone")
    for name in single:
        cpu, wall = busy[name].cpu / single[name].cpu, busy[name].seconds / alone[name].seconds
        show(name, single[name], f"{cpu:.2f}", f"{wall:.1f}")


@contextmanager
def busy_program() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def train_at_scale(data: Path, scratch: Path) -> None:
    for sentences in PAPER_SIZE // 10, PAPER_SIZE:
        rows = islice(renamed(data / "nyt", one_row_a_sentence=True), sentences)
        corpus = write(scratch / "corpus.jsonl", rows)
        budget = f"--set=selector.questions={QUESTIONS}"
        show("train", sentences, relsel("train", corpus, budget, "-o", scratch / str(sentences)))


def read_at_scale(data: Path, scratch: Path) -> None:
    """Without the transformers, whose time is the same for each text."""
    model, output = scratch / "model", scratch / "output.jsonl"
    relsel("train", data / "nyt" / "train.jsonl.gz", "--reader=none", "--fast", "-o", model)
    for size in 15_000, 150_000:
        rows = islice(renamed(data / "nyt", one_row_a_sentence=True), size)
        texts, facts = texts_and_facts(write(scratch / "corpus.jsonl", rows), scratch, FACTS)
        show("distant", size, relsel("distant", "--ner=none", texts, facts, "-o", output))
        show("predict", size, relsel("predict", model, texts, "-o", output))
