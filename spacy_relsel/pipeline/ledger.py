"""The training examples as arrays. The pipe keeps them, since batches know nothing of bags."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import minibatch

from ..models.pairs import Pairs, ranges
from ..relation import get_records
from .base import Proposal
from .gold import Gold


class Batch(NamedTuple):
    pairs: Pairs  # `source` counts through the batch's docs
    pair: np.ndarray  # each pair's place in the ledger
    rows: np.ndarray  # the ledger's rows that label these pairs
    row_pair: np.ndarray  # each of those rows' pair in the batch


class Column:
    """An array that grows in amortised constant time."""

    def __init__(self, dtype: str, *shape: int) -> None:
        self._buffer, self._size = np.empty((0, *shape), dtype), 0

    def extend(self, values: np.ndarray | Sequence) -> None:
        end = self._size + len(values)
        if end > len(self._buffer):
            old, self._buffer = self.values, np.empty_like(self._buffer, shape=self._shape(2 * end))
            self._buffer[: self._size] = old
        self._buffer[self._size : end] = np.reshape(values, self._shape(len(values)))
        self._size = end

    @property
    def values(self) -> np.ndarray:
        return self._buffer[: self._size]

    def __len__(self) -> int:
        return self._size

    def _shape(self, length: int) -> tuple[int, ...]:
        return length, *self._buffer.shape[1:]


class Ledger:
    """Each example is encoded once, and known again by its content."""

    def __init__(
        self,
        align: Callable[[Example], Gold],
        encode: Callable[[Sequence[Proposal]], Pairs],
        label_index: Callable[[str], int],
    ) -> None:
        self._align, self._encode, self._label_index = align, encode, label_index
        self._known: dict[int, int] = {}
        self._docs = Column("i", 3)  # first pair, end pair, tokens of earlier docs in its chunk
        self.keys, self._source, self._places = Column("i", 4), Column("i"), Column("i", 6)
        self.entities = Column("uint64", 2)
        self.pair, self.label = Column("i"), Column("i")
        self.ids: list[list[str]] = []  # for each row; a corpus may repeat a row under other ids

    def __len__(self) -> int:
        return len(self._docs)

    @property
    def pairs(self) -> Pairs:
        return Pairs(self.keys.values, self._source.values, self._places.values)

    def enter(self, examples: Iterable[Example]) -> list[int]:
        """Each example's number, after adding those that are new."""
        numbers = []
        for chunk in minibatch(examples, 512):
            keys = list(map(_fingerprint, chunk))
            new = {key: eg for key, eg in zip(keys, chunk, strict=True) if key not in self._known}
            self._known.update({key: len(self) + i for i, key in enumerate(new)})
            if new:
                self._add(list(map(self._align, new.values())))
            numbers += [self._known[key] for key in keys]
        return numbers

    def batch(self, numbers: Sequence[int], lengths: Sequence[int]) -> Batch | None:
        """The pairs of some docs, which have these lengths, or None if there is no pair."""
        distinct, first_place = np.unique(numbers, return_index=True)
        first, end, before = self._docs.values[distinct].T
        pair = ranges(first, end)
        if not len(pair):
            return None
        pairs = self.pairs.select(pair)
        doc = np.zeros(len(pairs.source), dtype="i")  # of each token: a window never spans two
        np.maximum.at(doc, pairs.places[:, 0] - 1, np.repeat(np.arange(len(first)), end - first))
        shift = (np.cumsum(lengths) - lengths)[first_place] - before
        source = pairs.source + (pairs.source >= 0) * shift[np.maximum.accumulate(doc)]
        rows = ranges(*self.pair.values.searchsorted(np.stack([first, end])))
        return Batch(
            pairs._replace(source=source), pair, rows, pair.searchsorted(self.pair.values[rows])
        )

    def _add(self, golds: Sequence[Gold]) -> None:
        n_pairs, n_tokens = len(self._places), 0
        docs, entities, rows = [], [], []
        for doc, mentions, pairs in golds:
            docs.append((n_pairs, n_pairs + len(pairs), n_tokens))
            n_tokens += len(doc) if pairs else 0
            ids = list(map(_entity, mentions))
            for (head, tail), labels in pairs.items():
                entities.append((ids[head], ids[tail]))
                for label, row_ids in labels.items():
                    rows.append((n_pairs, self._label_index(label)))
                    self.ids.append(row_ids)
                n_pairs += 1
        self._docs.extend(docs)
        if entities:
            proposals = [Proposal(doc, spans, list(pairs)) for doc, spans, pairs in golds if pairs]
            keys, source, places = self._encode(proposals).select(slice(None))
            self._places.extend(places + len(self.keys))
            self.keys.extend(keys)
            self._source.extend(source)
            self.entities.extend(np.array(entities, dtype="uint64"))
            self.pair.extend([pair for pair, _ in rows])
            self.label.extend([label for _, label in rows])


def entity_key(name: str) -> int:
    """An entity's id or name as a number. Case, and underscores for spaces, don't count."""
    return get_string_id(name.casefold().replace("_", " "))


def _entity(span: Span) -> int:
    return entity_key(span.kb_id_ or span.id_ or span.text)


def _fingerprint(example: Example) -> int:
    reference = example.reference
    return hash(
        (
            example.predicted.to_array(ORTH).tobytes(),
            reference.to_array(ENT_IOB).tobytes(),
            sum(map(len, reference.spans.values())),
            repr(get_records(reference)),
        )
    )
