"""Orders in which to label sentences, and taking a round from one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse, vstack
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import scale

from ..models.maxent import MaxEnt
from .sentence import Sentence

SAME = 0.7  # sentences that share this part of their words are near-duplicates
PATIENCE = 40  # for each sentence wanted, how many may be passed over as near-duplicates
LONG = 60  # tokens
LIKELY = 0.3  # a sentence's chance of a relation
FEW = 3  # examples of a label
LUCK = 0.7  # the least factor on a lead's promise


class Block(NamedTuple):
    """The features of some sentences' pairs."""

    features: csr_array
    counts: np.ndarray  # how many rows each sentence has

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each sentence, the highest of its rows' values; 0 without a row."""
        highest, has_rows = np.zeros(len(self.counts)), self.counts > 0
        starts = (self.counts.cumsum() - self.counts)[has_rows]
        highest[has_rows] = np.maximum.reduceat(values, starts)
        return highest


class Outlook(NamedTuple):
    """What labelling a sentence may bring."""

    vector: np.ndarray | csr_array  # one row, for its likeliest pair: states or features
    chances: np.ndarray  # [labels]: that it has each
    dissent: np.ndarray  # [labels]: between the MaxEnt with the reader and that without

    @classmethod
    def of(
        cls, vectors: np.ndarray | csr_array, chances: np.ndarray, dissent: np.ndarray
    ) -> "Outlook":
        """From a row for each of its pairs."""
        likeliest = [chances.sum(axis=1).argmax()]
        return cls(vectors[likeliest], chances.max(axis=0), dissent.max(axis=0))


def certainties(detector: MaxEnt, block: Block) -> np.ndarray:
    """For each sentence, the least over its pairs of max(p, 1 - p); 1 without a pair."""
    related = detector.predict_true(block.features)
    return 1 - block.highest(np.minimum(related, 1 - related))


def drawn_by_lot(related: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order, in which sentences come later if they hardly have a relation.

    All likely ones have the same chance: a preference for the likeliest would yield easy ones.
    """
    return (rng.exponential(size=len(related)) / related.clip(1e-9, LIKELY)).argsort()


def leads(
    cues: np.ndarray, related: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """For the labels with few examples, sentences with a cue to them. The rarest go first.

    `cues` are `[sentences, labels]`. Luck has a part, so that a false lead isn't followed for ever.
    """
    found = []
    for label in np.flatnonzero(counts < FEW):
        promise = cues[:, label] * related * rng.uniform(LUCK, 1, len(related))
        for nth_example in range(counts[label] + 1, FEW + 1):
            best = int(promise.argmax())
            found.append((promise[best] / nth_example, best))
            promise[best] = 0
    return [number for urgency, number in sorted(found, reverse=True) if urgency]


def most_telling(shortlist: Mapping[int, Outlook], counts: np.ndarray) -> Iterator[int]:
    """The sentences' numbers, by the sum of two merits that each reach 1.

    A sentence is *typical* as far as it resembles others that no earlier pick resembles. It is
    *news* as far as there is dissent on a label with few examples. `counts` are those, by label.
    """
    numbers, outlooks = list(shortlist), list(shortlist.values())
    likeness = _likeness([outlook.vector for outlook in outlooks])
    dissent = np.array([outlook.dissent for outlook in outlooks])
    covered, left = np.zeros(len(outlooks)), np.ones(len(outlooks), bool)
    while left.any():
        typical = (likeness - covered).clip(0).sum(axis=1)
        news = (dissent / (1 + counts)).max(axis=1, initial=0)
        best = int(np.where(left, typical / (typical.max() or 1) + news, -1).argmax())
        yield numbers[best]
        left[best] = False
        covered, counts = np.maximum(covered, likeness[best]), counts + outlooks[best].chances


def by_turns(*orders: Iterable[int]) -> Iterator[int]:
    """One from each order in turn, and none twice."""
    seen = set()
    for number in chain.from_iterable(zip_longest(*orders)):
        if number is not None and number not in seen:
            seen.add(number)
            yield number


def seed_order(
    sentences: Iterable[Sentence], words: Mapping[str, str], rng: np.random.Generator
) -> list[int]:
    """The sentences' numbers, for when there is no model to ask.

    Those with a listed word come first, the labels taking turns. Mentions that stand close
    together and differ in type are the likeliest to be related, so their sentences go before
    the others, and short sentences before long ones.
    """
    phrases = [phrase for phrase in words if " " in phrase]
    by_label: dict[str, list[int]] = defaultdict(list)
    costs = []
    for number, sentence in enumerate(sentences):
        lower = [word.lower() for word in sentence.words]
        line = f" {' '.join(lower)} "
        hints = [*filter(words.__contains__, lower), *(p for p in phrases if f" {p} " in line)]
        for label in {words[hint] or hint for hint in hints}:
            by_label[label].append(number)
        costs.append(_unlikeliness(sentence))
    cost = np.array(costs) + rng.random(len(costs))
    queues = [sorted(by_label[label], key=cost.__getitem__) for label in sorted(by_label)]
    queues.sort(key=lambda queue: cost[queue[0]])
    return list(dict.fromkeys(chain(by_turns(*queues), cost.argsort().tolist())))


def pick(
    order: Iterable[int], load: Callable[[int], Sentence], size: int, taken: Sequence[int]
) -> list[int]:
    """The first `size` in the order that aren't taken. Near-duplicates only fill up the rest."""
    seen = _WordSets(map(load, taken))
    used = set(taken)
    fresh: Iterator[int] = (int(number) for number in order if number not in used)
    picked: list[int] = []
    passed = []
    for number in islice(fresh, PATIENCE * size):
        sentence = load(number)
        if seen.has_like(sentence):
            passed.append(number)
            continue
        seen.add(sentence)
        picked.append(number)
        if len(picked) == size:
            break
    return (picked + passed)[:size]


def _unlikeliness(sentence: Sentence) -> int:
    """Two for each word between the closest mentions, one if their types agree, two if long."""
    gaps = (
        2 * max(start - end, 0) + (kind == next_kind)
        for (_, end, kind), (start, _, next_kind) in pairwise(sentence.mentions)
    )
    return min(gaps, default=0) + 2 * (len(sentence.words) > LONG)


def _likeness(vectors: Sequence[np.ndarray | csr_array]) -> np.ndarray:
    """Their cosines. The reader's states are standardised first, as a few dimensions are huge."""
    table = vstack(vectors) if issparse(vectors[0]) else scale(np.vstack(vectors).astype(float))
    return cosine_similarity(table)


class _WordSets:
    """Sentences as sets of words, to find one whose Jaccard index with another reaches `SAME`."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.holders: dict[str, list[int]] = defaultdict(list)
        self.sizes: list[int] = []
        for sentence in sentences:
            self.add(sentence)

    def add(self, sentence: Sentence) -> None:
        words = set(map(str.lower, sentence.words))
        for word in words:
            self.holders[word].append(len(self.sizes))
        self.sizes.append(len(words))

    def has_like(self, sentence: Sentence) -> bool:
        words = set(map(str.lower, sentence.words))
        holders = np.fromiter(chain.from_iterable(self.holders.get(w, ()) for w in words), int)
        shared = np.bincount(holders, minlength=len(self.sizes))
        in_either = np.array(self.sizes) + len(words) - shared
        return bool((shared >= SAME * in_either).any())
