"""Time and memory of a round, each in a process of its own, with its imports.

    python benchmarks/labelling_speed.py CORPUS FOLDER [--standoff LABELS] [--float32] [--pool N]

CORPUS is a labelled English one or, with --standoff, DROC. Its labels answer the rounds. The pool
is its sentences, repeated with a fifth of their other words redrawn. --float32 computes as a
processor without bfloat16 does.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.tokens import Doc

from spacy_relsel import novels, read_corpus
from spacy_relsel.active import loop
from spacy_relsel.active.rounds import Answer, Rounds
from spacy_relsel.active.sentence import Sentence
from spacy_relsel.active.simulate import labelled_sentences
from spacy_relsel.cli.common import unless_none
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.standoff import KEY
from spacy_relsel.relation import NA

ROUND = """
import sys, pathlib, torch
from spacy_relsel import pretrained
from spacy_relsel.active import loop, rounds
if sys.argv[3] == "True":
    pretrained.quickest_dtype = lambda: torch.float32
loop.next_round(rounds.Rounds(pathlib.Path(sys.argv[1])), int(sys.argv[2]))
"""


def main(
    corpus: Path,
    folder: Path,
    standoff: Path | None = None,
    reader: str = "auto",
    float32: bool = False,
    pool: int = 200_000,
    size: int = 25,
    rounds: int = 3,
) -> None:
    nlp = spacy.blank("de" if standoff else "en")
    if standoff:
        gold = labelled_sentences(read_droc(corpus, nlp.vocab, standoff), KEY)
    else:
        gold = labelled_sentences(read_corpus(corpus, nlp))
    originals = [each.sentence for each in gold]
    words = [word for sentence in originals for word in sentence.words]
    rng = np.random.default_rng(0)

    def variant(number: int, sentence: Sentence) -> Doc:
        fixed = {i for start, end, _ in sentence.mentions for i in range(start, end)}
        drawn = rng.integers(5 * len(words), size=len(sentence.words))
        varied = [
            words[drawn[i]] if drawn[i] < len(words) and i not in fixed else word
            for i, word in enumerate(sentence.words)
        ]
        varied += map(str, divmod(number, len(originals)))  # which copy of which sentence
        spaces = [*sentence.spaces[:-1], True, True, False]
        return sentence._replace(words=varied, spaces=spaces).to_doc(nlp.vocab)

    def variants() -> Iterator[Doc]:
        return (variant(*each) for each in enumerate(islice(cycle(originals), pool)))

    if not folder.exists():
        labels = novels.LISTS / "labels.csv" if standoff else folder.with_suffix(".labels.txt")
        if not standoff:
            labels.write_text("\n".join(sorted({x for each in gold for x in each.labels})))
        start = time.process_time()
        loop.seed(folder, variants(), nlp, labels=labels, reader=unless_none(reader), size=size)
        print(f"Seeding took {time.process_time() - start:.0f} s of CPU.")
    for _ in range(rounds):
        state, before = Rounds(folder), resource.getrusage(resource.RUSAGE_CHILDREN)
        truth = [
            s._replace(rows=[row for row in originals[int(s.words[-1])].rows if row[2] != NA])
            for s in state.waiting
        ]
        state.add_answers([Answer(s.id, "file", s.to_marks(nlp.vocab)) for s in truth])
        start = time.perf_counter()
        command = [sys.executable, "-c", ROUND, folder, str(size), str(float32)]
        subprocess.run(
            command, check=True, env=os.environ | {"RELSEL_CACHE": str(folder / "cache")}
        )
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{len(state.confirmed)} labelled of {len(state.pool):,}: "
            f"{time.perf_counter() - start:.1f} s, {sum(used[:2]) - sum(before[:2]):.1f} s of CPU, "
            f"at most {used.ru_maxrss / 1e6:.2f} GB"
        )


if __name__ == "__main__":
    typer.run(main)
