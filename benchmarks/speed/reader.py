"""The reader beside the same model in transformers' pipeline."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import transformers

from spacy_relsel import get_relations, pretrained, read_corpus
from spacy_relsel.models.proposals import Proposal
from spacy_relsel.models.reader import ENGLISH, MAX_TOKENS, Question, Reader, load_model, premise

from .timing import empty_cache, race, rate, show

QUESTIONS = {torch.bfloat16: 256, torch.float32: 64}
PEER_BATCH = 8  # None of 4, 16 and 32 is clearly quicker.


def compare(data: Path, scratch: Path) -> None:
    questions = list(islice(questions_about(data / "nyt" / "dev.jsonl"), max(QUESTIONS.values())))
    for dtype in {pretrained.quickest_dtype(), torch.float32}:
        with patch.object(pretrained, "quickest_dtype", return_value=dtype):
            compare_in(dtype, questions[: QUESTIONS[dtype]])


def compare_in(dtype: torch.dtype, questions: list[Question]) -> None:
    pipeline = transformers.pipeline(
        "text-classification", str(pretrained.fetch(ENGLISH)), dtype=dtype
    )
    pairs = [{"text": sentence, "text_pair": claim} for sentence, claim in questions]
    says_yes = {}

    def ours() -> None:
        with empty_cache():
            says_yes["ours"] = Reader(ENGLISH).ask(questions) > 0

    def peer() -> None:
        found = pipeline(pairs, batch_size=PEER_BATCH, truncation=True, max_length=MAX_TOKENS)
        says_yes["peer"] = np.array([each["label"] == "entailment" for each in found])

    load_model(ENGLISH)
    race(f"Questions a second in {dtype}", rate(len(questions), ours), rate(len(questions), peer))
    show("The same decision", f"{(says_yes['ours'] == says_yes['peer']).sum()} of {len(questions)}")


def questions_about(corpus: Path) -> Iterator[Question]:
    """One for each relation, with the last part of its label between the names."""
    for doc in read_corpus(corpus):
        for head, tail, label, *_ in get_relations(doc):
            (passage,) = Proposal(doc, [head, tail], [(0, 1)]).passages()
            yield premise(passage), f"{head} {label.split('/')[-1].replace('_', ' ')} {tail}."
