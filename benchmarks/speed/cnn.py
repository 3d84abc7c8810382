"""Our CNN beside OpenNRE's, which `pip install open-nre six` provides."""

import logging
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import opennre
import spacy
import srsly
import torch

from spacy_relsel import read_corpus
from spacy_relsel.pipeline.training import train

from .timing import ROUNDS, race, rate, show_race

SELECTING = 4  # epochs that are left out, as they hold the selector's work
DOCS = 3_000  # for `nlp.pipe`
SINGLES = 1_000  # sentences with two entities
PEER_ROWS, PEER_BATCH = 1_280, 160  # It pads every row alike, so any share gives the same rate.
PEER_WORDS = 30_000


class OpenNRE:
    """Its CNN in the default shape, long enough to cut no sentence off."""

    def __init__(self, rows: list[dict]) -> None:
        words = Counter(word for row in rows for word in row["token"]).most_common(PEER_WORDS)
        labels = {label: i for i, label in enumerate(sorted({row["relation"] for row in rows}))}
        encoder = opennre.encoder.CNNEncoder(
            {word: i for i, (word, _) in enumerate(words)},
            max_length=max(len(row["token"]) for row in rows),
            dropout=0.5,
        )
        self.model = opennre.model.SoftmaxNN(encoder, len(labels), labels)
        self.optimizer = torch.optim.SGD(self.model.parameters(), 0.1)
        self.rows = rows[:: len(rows) // PEER_ROWS][:PEER_ROWS]
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(f"{row!r}\n" for row in self.rows)
            file.flush()
            self.loader = opennre.framework.SentenceRELoader(
                file.name, labels, encoder.tokenize, PEER_BATCH, shuffle=True, num_workers=0
            )

    def train(self) -> None:
        self.model.train()
        for label, *inputs in self.loader:
            self.optimizer.zero_grad()
            torch.nn.functional.cross_entropy(self.model(*inputs), label).backward()
            self.optimizer.step()

    @torch.inference_mode()
    def predict(self) -> None:
        self.model.eval()
        for _, *inputs in self.loader:
            self.model(*inputs).argmax(dim=1).tolist()

    @torch.inference_mode()
    def infer(self) -> None:
        for row in self.rows:
            self.model.infer(row)


class EpochRace(logging.Handler):
    """Times each epoch from the report of the one before, and then gives the peer its turn."""

    def __init__(self, rows: int, peer: OpenNRE) -> None:
        super().__init__()
        self.rows, self.peer = rows, rate(PEER_ROWS, peer.train)
        self.rates: list[tuple[float, float]] = []
        self.epochs, self.start = 0, 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Epoch"):
            self.epochs += 1
            if self.epochs > SELECTING:
                self.rates.append((self.rows / (time.process_time() - self.start), self.peer()))
            self.start = time.process_time()


def compare(data: Path, scratch: Path) -> None:
    corpus = data / "nyt" / "train.jsonl.gz"
    rows = list(srsly.read_gzip_jsonl(corpus))
    peer = OpenNRE(rows)
    epochs = EpochRace(len(rows), peer)
    del rows
    logging.getLogger("spacy_relsel").addHandler(epochs)
    overrides = {"selector.questions": 0, "training.max_epochs": SELECTING + ROUNDS}
    train(corpus, scratch / "model", fast=True, overrides=overrides)
    show_race("Rows a second in an epoch", epochs.rates)
    compare_prediction(corpus, scratch / "model", peer)


def compare_prediction(corpus: Path, model: Path, peer: OpenNRE) -> None:
    nlp = spacy.load(model, enable="relation_selector")
    docs = list(islice(read_corpus(corpus, nlp), DOCS))
    pairs = sum(len(nlp.get_pipe("relation_selector").propose(doc).pairs) for doc in docs)
    singles = list(islice((doc for doc in read_corpus(corpus, nlp) if len(doc.ents) == 2), SINGLES))
    nlp(singles[0])  # loads the compiled loops

    ours = rate(pairs, lambda: [len(doc._.relations) for doc in nlp.pipe(docs)])
    race("Pairs a second in `nlp.pipe`", ours, rate(PEER_ROWS, peer.predict))
    ours = rate(len(singles), lambda: [len(nlp(doc)._.relations) for doc in singles])
    race("Single sentences a second", ours, rate(PEER_ROWS, peer.infer))
