"""The corpora of the experiments, and people's judgments of their training rows."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.tokens import Doc

from spacy_relsel import read_corpus
from spacy_relsel.relation import NA, Record, get_records, set_records

DISTANT = "nyt", "medical"
CLEAN = "semeval-300", "semeval-1000", "semeval-8000"
FLIPPED = "semeval-flipped"
FLIPS = 0.3


class Corpus(NamedTuple):
    name: str
    train: Sequence[Doc]
    test: Path
    dev: Path | None  # the distant corpora choose epoch and threshold on their test set
    judgments: dict[str, bool]


def load(folder: Path, name: str) -> Corpus:
    """`folder` holds nyt/, medical/ and semeval/."""
    if name in DISTANT:
        home = folder / name
        verdicts = srsly.read_jsonl(home / "judgments.jsonl")
        judgments = {v["id"]: v["correct"] for v in verdicts if v.get("judged_by") != "arnor"}
        train = list(read_corpus(next(home.glob("train.jsonl*"))))
        return Corpus(name, train, home / "dev.jsonl", home / "dev.jsonl", judgments)
    docs = list(read_corpus(folder / "semeval" / "TRAIN_FILE.TXT"))
    size = name.removeprefix("semeval-")
    train = (
        flipped(docs)
        if name == FLIPPED
        else random.Random(0).sample(docs, min(int(size), len(docs)))
    )
    return Corpus(name, train, folder / "semeval" / "TEST_FILE_FULL.TXT", None, {})


def flipped(docs: Sequence[Doc]) -> list[Doc]:
    """Some of the sentences get one of the 18 other directed labels at random."""
    labels = sorted({row[2] for doc in docs for row in get_records(doc)} - {NA})
    rng = random.Random(0)

    def flip(rows: Sequence[Record]) -> Sequence[Record]:
        if rng.random() >= FLIPS:
            return rows
        e1, e2, _, _, row_id = rows[0]
        choices = [(e1, e2, NA), *((*p, x) for x in labels for p in [(e1, e2), (e2, e1)])]
        head, tail, label = rng.choice([each for each in choices if each != rows[0][:3]])
        return [(head, tail, label, 1.0, row_id), (tail, head, NA, 1.0, rows[1][4])]

    return rewritten(docs, flip)


def rewritten(docs: Sequence[Doc], change: Callable[..., Sequence[Record]]) -> list[Doc]:
    copies = [doc.copy() for doc in docs]
    for doc in copies:
        set_records(doc, change(get_records(doc)), complete=False)
    return copies
