"""Time and peak memory through the commands that users call, beside the peers.

python benchmarks/speed.py NYT NOVELS [--only peers|commands|scale|books]
"""

import gzip
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import typer

HERE = Path(__file__).parent
RELSEL = sys.executable, "-m", "spacy_relsel"
PAPER_SIZE = 522_611
CNN_ALONE = "--reader", "none", "--fast"


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu:.1f} s of CPU), {self.megabytes:,.0f} MB"

    @property
    def figures(self) -> Any:
        return json.loads(self.printed.splitlines()[-1])


def run(*command: object) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(printed)
    cpu = usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024, printed)


def median(times: int, *command: object) -> Run:
    return sorted(run(*command) for _ in range(times))[times // 2]


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def peers(nyt: Path, novels: Path, scratch: Path) -> None:
    corpus, model = nyt / "train.jsonl.gz", scratch / "model"
    peer = run(opennre_python(), HERE / "opennre_peer.py", corpus)
    whole = run(*RELSEL, "train", *CNN_ALONE, corpus, "--dev", nyt / "dev.jsonl", "-o", model)
    ours = run(sys.executable, HERE / "throughput.py", model, corpus)
    epoch = statistics.median(map(float, re.findall(r"Epoch \d+ \(([\d.]+) s", whole.printed)))
    theirs = peer.figures
    rates = ours.figures | {"train": theirs["rows"] / epoch}
    show("Job", "Ours", "Peer", "Ratio")
    for job, memory in ("predict", ours), ("train", whole), ("single", ours):
        show(
            job,
            f"{rates[job]:,.0f}/s, {memory.megabytes:,.0f} MB",
            f"{theirs[job]:,.0f}/s, {peer.megabytes:,.0f} MB, length {theirs['length']}",
            f"{rates[job] / theirs[job]:.1f}",
        )
    three_epochs = 3 * theirs["rows"] / theirs["train"]
    show("default recipe", whole, f"{three_epochs:.0f} s", f"{three_epochs / whole.seconds:.1f}")

    book = novels / "effi-briest.txt"
    novel = sorted(run(*RELSEL, "novel", book, "-o", scratch / f"novel{i}") for i in range(3))[1]
    code = "import spacy, sys; spacy.load('de_core_news_md')(open(sys.argv[1]).read())"
    parser = run(sys.executable, "-c", code, book)
    show("novel", novel, parser, f"{parser.seconds / novel.seconds:.1f}")

    show("spacy.blank", *blank())
    show("--help", median(5, *RELSEL, "--help"), "", "")


def blank() -> list[str]:
    """With and without our entry points. Importing spaCy varies by more than they cost."""
    code = (
        "import time; start = time.perf_counter(); import spacy; imported = time.perf_counter()\n"
        "spacy.registry._entry_point_factories.entry_points = {}; spacy.blank('en')\n"
        "print([imported - start, time.perf_counter() - imported])"
    )
    runs = [run(sys.executable, "-c", code.format(ours)).figures for ours in [True, False] * 5]
    imports = statistics.median(each[0] for each in runs)
    ours, theirs = (imports + statistics.median(x[1] for x in runs[i::2]) for i in (0, 1))
    return [f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.2f}"]


def commands(nyt: Path, novels: Path, scratch: Path) -> None:
    show("Command", "Small", "Large")
    sizes = {}
    for rows in 2_000, 100_000:
        folder = scratch / str(rows)
        corpus = write(folder / "corpus.jsonl", islice(renamed(nyt), rows))
        texts, facts = texts_and_facts(corpus, folder, 0)
        model = folder / "model"
        sizes[rows] = {
            "convert to .spacy": run(*RELSEL, "convert", corpus, folder / "out.spacy"),
            "check": run(*RELSEL, "check", corpus),
            "distant": run(
                *RELSEL, "distant", "--ner", "none", texts, facts, "-o", folder / "distant.jsonl"
            ),
            "train": run(*RELSEL, "train", *CNN_ALONE, corpus, "-o", model),
            "clean": run(*RELSEL, "clean", "--reader", "none", corpus, "-o", folder / "clean"),
            "evaluate": run(*RELSEL, "evaluate", model, corpus),
            "predict": run(*RELSEL, "predict", model, texts, "-o", folder / "found.jsonl"),
        }
    for command in sizes[2_000]:
        show(command, *(size[command] for size in sizes.values()))


def scale(nyt: Path, novels: Path, scratch: Path) -> None:
    show("Job", "Size", "Measured")
    for sentences in PAPER_SIZE // 10, PAPER_SIZE:
        rows = islice(renamed(nyt, one_row_a_sentence=True), sentences)
        corpus = write(scratch / "corpus.jsonl", rows)
        show(
            "train",
            sentences,
            run(*RELSEL, "train", *CNN_ALONE, corpus, "-o", scratch / str(sentences)),
        )
    model = scratch / str(PAPER_SIZE // 10)
    for sentences in 15_000, 150_000:
        rows = islice(renamed(nyt, one_row_a_sentence=True), sentences)
        texts, facts = texts_and_facts(write(corpus, rows), scratch, 1_000_000)
        out = "-o", scratch / "out.jsonl"
        show(
            "distant, a million facts",
            sentences,
            run(*RELSEL, "distant", "--ner", "none", texts, facts, *out),
        )
        show("predict", sentences, run(*RELSEL, "predict", model, texts, *out))

    rows = list(islice(renamed(nyt, one_row_a_sentence=True), 20_000))
    for row in rows[::2]:
        row["h"]["id"], row["t"]["id"], row["relation"] = "a", "b", "big"
    show(
        "train, one bag",
        10_000,
        run(*RELSEL, "train", *CNN_ALONE, write(corpus, rows), "-o", scratch / "bag"),
    )
    names = [row["h"]["name"] for row in rows[1:401:2]]
    texts.write_text(" and ".join(name.replace(".", "") for name in names))
    show("predict, entities in a sentence", 200, run(*RELSEL, "predict", model, texts, *out))


def books(nyt: Path, novels: Path, scratch: Path) -> None:
    with tarfile.open(novels / "eltec-deu.tar.gz") as archive:
        archive.extractall(scratch, filter="data")
    folder = scratch / "eltec-deu"
    show(f"{len(list(folder.glob('*.xml')))} novels", "Measured")
    for jobs in 1, 2, 2:
        done = (scratch / str(jobs)).exists()
        timed = run(*RELSEL, "novel", folder, "-o", scratch / str(jobs), "--jobs", jobs)
        show("again, all skipped" if done else f"--jobs {jobs}", timed)


def renamed(nyt: Path, one_row_a_sentence: bool = False) -> Iterator[dict[str, Any]]:
    """The training rows over and over, with other names for the entities in each copy."""
    with gzip.open(nyt / "train.jsonl.gz", "rt") as file:
        sentences: dict[tuple[str, ...], list[str]] = {}
        for line in file:
            sentences.setdefault(tuple(json.loads(line)["token"]), []).append(line)
    rng = random.Random(0)
    for copy in count():
        for lines in sentences.values():
            rows = list(map(json.loads, [rng.choice(lines)] if one_row_a_sentence else lines))
            ends = {row[end]["pos"][1] - 1 for row in rows for end in "ht"}
            tokens = [f"{t}x{copy}" if i in ends else t for i, t in enumerate(rows[0]["token"])]
            for row in rows:
                for entity in row["h"], row["t"]:
                    entity["name"] = " ".join(tokens[slice(*entity["pos"])])
                    entity["id"] = entity["name"].lower()
                yield row | {"token": tokens, "id": f"{row['id']}-{copy}"}


def texts_and_facts(corpus: Path, folder: Path, size: int) -> tuple[Path, Path]:
    """The corpus's sentences, and its facts filled up to `size` with made-up ones."""
    texts, facts = {}, {}
    with corpus.open() as file:
        for row in map(json.loads, file):
            texts[" ".join(row["token"]) + "\n"] = None
            if row["relation"] != "NA":
                facts[f"{row['h']['name']}\t{row['relation']}\t{row['t']['name']}\n"] = None
    invented = (f"Person {i}\tr{i % 50}\tFirm {i % 200_000}\n" for i in range(size - len(facts)))
    (folder / "texts.txt").write_text("".join(texts))
    (folder / "facts.tsv").write_text("".join(["head\trelation\ttail\n", *facts, *invented]))
    return folder / "texts.txt", folder / "facts.tsv"


def write(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def opennre_python() -> Path:
    python = HERE / ".peers" / "bin" / "python"
    if not python.exists():
        run(sys.executable, "-m", "venv", python.parents[1])
        pins = "--constraint", HERE.parent / "constraints.txt"
        run(python, "-m", "pip", "install", *pins, "torch", "open-nre", "six")
    return python


def main(nyt: Path, novels: Path, only: str = "") -> None:
    for part in peers, commands, scale, books:
        if only in ("", part.__name__):
            with tempfile.TemporaryDirectory() as scratch:
                part(nyt, novels, Path(scratch))
            print()


if __name__ == "__main__":
    typer.run(main)
