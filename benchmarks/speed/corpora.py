"""Corpora of any size, from the NYT rows."""

import gzip
import json
import random
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any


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
