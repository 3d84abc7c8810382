"""The pairs of all training examples. The pipe keeps them, since a selector needs them at once."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
from spacy.attrs import ENT_IOB, NORM, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..candidates import Candidates, Pair
from ..entities.references import identity
from ..entities.types import ArgumentTypes, TypePair, usual_name
from ..models.cnn.pairs import Pairs, ranges
from ..models.proposals import Passage, Proposal
from ..relation import get_records
from .gold import Gold

# Of the pairs about which the corpus says nothing, so many are taken in, and more for each label.
UNKNOWN_PAIRS, UNKNOWN_FOR_A_ROW = 20_000, 2
CHUNK = 512  # examples that are encoded at a time


@dataclass
class TrainingPairs:
    """Each example gets a number, is encoded once, and is known again by its content.

    An example's pairs stand together: first those whose labels are known, then the unknown ones.
    """

    align: Callable[[Example], Gold]
    encode: Callable[[Sequence[Proposal]], Pairs]
    candidates: Candidates
    argument_types: ArgumentTypes

    # For each pair, as `TrainingSet` explains:
    passages: list[Passage] = field(default_factory=list)
    entities: list[tuple[int, int]] = field(default_factory=list)
    types: list[int] = field(default_factory=list)  # see `type_numbers`
    mirror: list[int] = field(default_factory=list)
    known: list[bool] = field(default_factory=list)
    confirmed: list[bool] = field(default_factory=list)
    # For each label of a pair: the pair, the label, and the ids of the rows that give it.
    rows: list[tuple[int, str, list[str]]] = field(default_factory=list)
    type_numbers: dict[TypePair, int] = field(default_factory=dict)
    words: Counter[str] = field(default_factory=Counter)

    _numbers: dict[int, int] = field(default_factory=dict)  # by fingerprint
    _first_pairs: list[int] = field(default_factory=lambda: [0])  # of each example, and the end
    _tokens: list[Pairs] = field(default_factory=list)  # in chunks, until they are joined
    _unknown: int = 0  # how many unknown pairs were taken in

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def tokens(self) -> Pairs:
        """All pairs as a CNN reads them."""
        if len(self._tokens) > 1:
            self._tokens = [Pairs.join(self._tokens)]
        return self._tokens[0]

    def enter(self, examples: Iterable[Example]) -> list[int]:
        """Each example's number, after adding those that are new."""
        numbers = []
        for chunk in minibatch(examples, CHUNK):
            proposals = []
            for example in chunk:
                fingerprint = _fingerprint(example)
                if fingerprint not in self._numbers:
                    self._numbers[fingerprint] = len(self)
                    proposals.append(self._add(self.align(example)))
                numbers.append(self._numbers[fingerprint])
            if with_pairs := [proposal for proposal in proposals if proposal.pairs]:
                self._tokens.append(self.encode(with_pairs))
                self._count_words([proposal.doc for proposal in with_pairs])
        return numbers

    def size_of(self, number: int) -> int:
        """How many pairs an example has."""
        return self._first_pairs[number + 1] - self._first_pairs[number]

    def pairs_of(self, numbers: Sequence[int]) -> np.ndarray:
        firsts = np.array([self._first_pairs[number] for number in numbers], dtype=int)
        return ranges(firsts, firsts + np.array(list(map(self.size_of, numbers)), dtype=int))

    def labels_of(self, pairs: np.ndarray, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Which of the labels each pair has, as `[pairs, labels]`, and whether that is known."""
        given = np.zeros((len(pairs), len(labels)), dtype=bool)
        for i, pair in enumerate(pairs.tolist()):
            first, end = (bisect_left(self.rows, p, key=itemgetter(0)) for p in (pair, pair + 1))
            given[i, [labels.index(label) for _, label, _ in self.rows[first:end]]] = True
        return given, np.array([self.known[pair] for pair in pairs])

    def proposal_of(self, example: Example, number: int) -> Proposal:
        """An example's pairs, in the order in which they were entered."""
        gold, size = self.align(example), self.size_of(number)
        unknown = self._unknown_pairs(gold) if size > len(gold.pairs) else []
        return Proposal(gold.doc, gold.mentions, [*gold.pairs, *unknown])

    def _unknown_pairs(self, gold: Gold) -> list[Pair]:
        """Without the mirrors of labelled pairs, as a corpus may give its pairs in either order."""
        return [
            (head, tail)
            for head, tail in self.candidates(gold.doc, gold.mentions)
            if (head, tail) not in gold.pairs and not gold.pairs.get((tail, head))
        ]

    def _add(self, gold: Gold) -> Proposal:
        """Note all about an example's pairs but their tokens, which are encoded in chunks."""
        has_room = self._unknown < UNKNOWN_PAIRS + UNKNOWN_FOR_A_ROW * len(self.rows)
        unknown = self._unknown_pairs(gold) if has_room else []
        self._unknown += len(unknown)
        proposal = Proposal(gold.doc, gold.mentions, [*gold.pairs, *unknown])
        place = {pair: i for i, pair in enumerate(proposal.pairs, len(self.passages))}
        ids = [entity_key(identity(mention)) for mention in gold.mentions]
        names = [usual_name(mention.label_) for mention in gold.mentions]
        for head, tail in proposal.pairs:
            labels, types = gold.pairs.get((head, tail), {}), (names[head], names[tail])
            self.rows += [(place[head, tail], *row) for row in labels.items()]
            self.entities.append((ids[head], ids[tail]))
            self.types.append(self.type_numbers.setdefault(types, len(self.type_numbers)))
            self.mirror.append(place.get((tail, head), -1))
            self.known.append((head, tail) in gold.pairs)
            self.confirmed.append((head, tail) in gold.confirmed and self.known[-1])
            self.argument_types.observe(types, labels)
        self.passages += proposal.passages() if proposal.pairs else ()
        self._first_pairs.append(len(self.passages))
        return proposal

    def _count_words(self, docs: Sequence[Doc]) -> None:
        norms, counts = np.unique(
            np.concatenate([d.to_array(NORM) for d in docs]), return_counts=True
        )
        strings = docs[0].vocab.strings
        counted = zip(norms.tolist(), counts.tolist(), strict=True)
        self.words.update({strings[norm]: n for norm, n in counted if norm in strings})


def entity_key(name: str) -> int:
    """An entity's id or name as a number. Case, and underscores for spaces, don't count."""
    return get_string_id(name.casefold().replace("_", " "))


def _fingerprint(example: Example) -> int:
    """The same for an example's copies, which spaCy's loop makes in each epoch."""
    reference = example.reference
    return hash(
        (
            example.predicted.to_array(ORTH).tobytes(),
            reference.to_array(ENT_IOB).tobytes(),
            sum(map(len, reference.spans.values())),
            repr(get_records(reference)),
        )
    )
