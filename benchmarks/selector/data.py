"""The corpora of the experiments, and people's judgments of the training rows."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc

from spacy_relsel import read_corpus
from spacy_relsel.relation import NA, Record, get_records, set_records


@dataclass
class Data:
    nyt_folder: Path
    semeval_folder: Path

    @cached_property
    def nyt(self) -> list[list[Doc]]:
        return [[*read_corpus(self.nyt_folder / name)] for name in ("train.jsonl.gz", "dev.jsonl")]

    @cached_property
    def judgments(self) -> dict[str, dict[str, Any]]:
        return {row["id"]: row for row in srsly.read_jsonl(self.nyt_folder / "judgments.jsonl")}

    @cached_property
    def semeval(self) -> Sequence[Doc]:
        return list(read_corpus(self.semeval_folder / "TRAIN_FILE.TXT"))

    @cached_property
    def flipped(self) -> Sequence[Doc]:
        """30% of the training sentences get one of the 18 other directed labels at random."""
        docs = self.semeval
        labels = sorted({row[2] for doc in docs for row in get_records(doc)} - {NA})
        rng = random.Random(0)

        def flip(rows: Sequence[Record]) -> Sequence[Record]:
            if rng.random() >= 0.3:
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
