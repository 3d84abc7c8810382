"""Rounds replayed on a labelled pool, with its labels standing in for the person."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc

from ..errors import InputError
from ..relation import get_mentions, is_complete, set_mentions
from .curve import Labelled, Point
from .model import Model, fresh_config
from .picking import certainties, pick, seed_order
from .scheme import Scheme
from .sentence import split


class Simulation:
    """Mentions are the docs' entities or, given `spans_key`, that span group."""

    def __init__(
        self,
        pool: Iterable[Doc],
        test: Iterable[Doc],
        scheme: Scheme,
        lang: str = "en",
        spans_key: str | None = None,
    ) -> None:
        model = Model(lang, fresh_config(scheme))
        self.pipe, self.words = model.pipe, scheme.words
        found = [
            (sentence, is_complete(doc))
            for doc in pool
            for sentence in split(doc, spans_key, with_rows=True)
            if sentence.rows or is_complete(doc)
        ]
        if not found:
            raise InputError("The pool has no labelled sentence with two mentions.")
        self.sentences = [sentence for sentence, _ in found]
        docs = (sentence.to_doc(model.nlp.vocab, complete=whole) for sentence, whole in found)
        self.pool = Labelled.of(docs, self.pipe)
        self.test = Labelled.of((_as_entities(doc, spans_key) for doc in test), self.pipe)
        if self.pool.relations.all() or not self.pool.relations.any():
            raise InputError("The pool needs pairs with a relation and pairs known to have none.")
        if not self.test.relations.any():
            raise InputError("The test corpus has no relation to find.")

    def run(self, size: int = 25, limit: int = 1000, seed: int = 0) -> dict[str, list[Point]]:
        """Both ways of picking, from the same first round, up to `limit` sentences."""
        rng = np.random.default_rng(seed)
        start = seed_order(self.sentences, self.words, rng)
        shuffled = rng.permutation(len(self.sentences))
        limit = min(limit, len(self.sentences))
        return {
            "uncertainty": self._replay(start, None, size, limit),
            "random": self._replay(start, shuffled, size, limit),
        }

    def _replay(
        self, start: list[int], shuffled: np.ndarray | None, size: int, limit: int
    ) -> list[Point]:
        taken: list[int] = []
        order: Iterable[int] = start
        curve = []
        while len(taken) < limit:
            taken += pick(order, self.sentences.__getitem__, min(size, limit - len(taken)), taken)
            rows = self.pool.rows(taken)
            detector = self.pool.fit(rows, self.pipe)
            f1 = self.test.f1(self.test.find(detector, self.pipe))
            curve.append(Point(len(taken), int(self.pool.relations[rows].sum()), f1))
            if shuffled is not None:
                order = shuffled
            elif len(detector.classes) == 2:
                order = certainties(detector, self.pool.block).argsort(kind="stable")
        return curve


def _as_entities(doc: Doc, spans_key: str | None) -> Doc:
    if spans_key:
        set_mentions(doc, get_mentions(doc, spans_key))
    return doc
