"""The sentences to pick from, on disk, with their features worked out once."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import srsly
from scipy.sparse import csr_array
from spacy.util import minibatch
from tqdm import tqdm

from ..corpus.entries import dump_object
from ..errors import InputError
from ..files import write_lines
from ..models.learner import FORMAT
from ..models.maxent import MaxEnt
from ..models.templates import WIDTH
from ..pipeline.maxent_evidence import CueFinder
from ..saving import overwriting
from .model import Model
from .picking import Block
from .sentence import Sentence, name_of

MAX_SENTENCES = 2_000_000
BLOCK = 1000  # sentences whose features are in memory at once


class Scan(NamedTuple):
    """The MaxEnt's view of each sentence, from each pair's probability p of a relation."""

    certainty: np.ndarray  # the least max(p, 1 - p)
    related: np.ndarray  # the highest p


class Pool:
    """Sentences are known by their line's number. The cache may be deleted at any time."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "pool.jsonl"
        self.cache = folder / "cache" / f"{version('spacy-relsel')}-{FORMAT}"
        self.states = self.cache / "states"  # the reader's, for the sentences that it has read
        self._features = self.cache / "features"

    def write(self, sentences: Iterable[Sentence]) -> None:
        """Store the sentences, each once."""

        def lines() -> Iterator[str]:
            seen = set()
            for sentence in tqdm(sentences, "Reading", unit=" sentences", disable=None):
                if sentence.id not in seen:
                    seen.add(sentence.id)
                    yield dump_object(sentence._asdict())
                if len(seen) > MAX_SENTENCES:
                    raise InputError(f"A pool may hold at most {MAX_SENTENCES:,} sentences.")

        write_lines(self.path, lines(), internal=True)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[Sentence]:
        with self.path.open("rb") as file:
            yield from (Sentence(**srsly.json_loads(line)) for line in file)

    def __getitem__(self, number: int) -> Sentence:
        with self.path.open("rb") as file:
            file.seek(self._offsets[number])
            return Sentence(**srsly.json_loads(file.readline()))

    def prepare(self, model: Model) -> None:
        """Work out the features, unless this release has done so before."""
        if self._features.exists():
            return
        for other in set(self.cache.parent.glob("*")) - {self.cache}:
            if other.is_dir():
                shutil.rmtree(other)
            else:
                other.unlink()
        sentences = tqdm(self, "Preparing", len(self), unit=" sentences", disable=None)
        with overwriting(self._features) as draft, draft.open("wb") as file:
            for batch in minibatch(sentences, BLOCK):
                features, counts = model.block(batch)
                for array in features.indices, features.indptr, counts:
                    np.save(file, array.astype(np.int32))

    def scan(self, model: Model, detector: MaxEnt) -> Scan:
        self.prepare(model)
        doubt, related = [], []
        for block in self._blocks():
            chances = detector.predict_true(block.features)
            doubt.append(block.highest(np.minimum(chances, 1 - chances)))
            related.append(block.highest(chances))
        return Scan(1 - np.concatenate(doubt), np.concatenate(related))

    def cues(self, finder: CueFinder) -> np.ndarray:
        """`[sentences, labels]`: how near any of a sentence's words comes to the label's."""
        path = self.cache / f"cues-{name_of(repr(finder.own_words))}.npy"
        if not path.exists():
            sentences = tqdm(self, "Cues", len(self), unit=" sentences", disable=None, delay=2)
            batches = minibatch((sentence.words for sentence in sentences), BLOCK)
            found = (cues.max(axis=0).astype("f2") for each in batches for cues in finder(each))
            with overwriting(path) as draft:
                np.save(draft, np.array(list(found)))
        return np.load(path)

    def _blocks(self) -> Iterator[Block]:
        with self._features.open("rb") as file:
            for _ in range(0, len(self), BLOCK):
                indices, indptr, counts = (np.load(file) for _ in range(3))
                ones = np.ones(len(indices), np.float32)
                yield Block(csr_array((ones, indices, indptr), (len(indptr) - 1, WIDTH)), counts)

    @cached_property
    def _offsets(self) -> np.ndarray:
        with self.path.open("rb") as file:
            return np.cumsum([0, *map(len, file)])
