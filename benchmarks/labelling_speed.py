"""Time and memory of a round on a large pool.

    python benchmarks/labelling_speed.py droc-train.jsonl corpora/droc-train.jsonl FOLDER

The pool is DROC's sentences, repeated with a fifth of their other words redrawn. The rounds are
answered from DROC's labels. Each is a process of its own, timed without its imports.
"""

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

from spacy_relsel.active import loop
from spacy_relsel.active.rounds import Answer, Rounds
from spacy_relsel.active.sentence import Sentence, split
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.standoff import KEY
from spacy_relsel.novels.labels import LABELS

ROUND = """
import sys, time, pathlib, sklearn.linear_model
from spacy_relsel.active import loop, rounds
wall, cpu = time.perf_counter(), time.process_time()
loop.next_round(rounds.Rounds(pathlib.Path(sys.argv[1])), int(sys.argv[2]))
print(f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)", end="")
"""


def main(droc: Path, standoff: Path, folder: Path, pool: int = 200_000, size: int = 200) -> None:
    nlp = spacy.blank("de")
    docs = read_droc(droc, nlp.vocab, standoff)
    originals = [sentence for doc in docs for sentence in split(doc, KEY, with_rows=True)]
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
        labels = folder.with_suffix(".labels.txt")
        labels.write_text("\n".join(LABELS))
        start = time.process_time()
        loop.seed(folder, variants(), nlp, labels=labels, size=size)
        print(f"Seeding took {time.process_time() - start:.0f} s of CPU.")
    for _ in range(5):
        rounds = Rounds(folder)
        truth = [s._replace(rows=originals[int(s.words[-1])].rows) for s in rounds.waiting]
        rounds.add_answers([Answer(s.id, "file", s.to_marks(nlp.vocab)) for s in truth])
        print(f"{len(rounds.confirmed)} labelled of {len(rounds.pool):,}: ", end="", flush=True)
        subprocess.run([sys.executable, "-c", ROUND, folder, str(size)], check=True)
        print(f", at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    typer.run(main)
