"""Which sentences to label next: by a word list at first, and then by uncertainty."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..models.maxent import MaxEnt
from .sentence import Sentence

SAME = 0.7  # sentences that share this part of their words are near-duplicates
PATIENCE = 40  # for each sentence wanted, how many may be passed over as near-duplicates
LONG = 60  # tokens


class Block(NamedTuple):
    """The features of some sentences' pairs."""

    features: csr_array
    counts: np.ndarray  # how many rows each sentence has


def certainties(detector: MaxEnt, block: Block) -> np.ndarray:
    """For each sentence, the least over its pairs of max(p, 1 - p); 1 without a pair."""
    related = detector.predict_true(block.features)
    least = np.ones(len(block.counts))
    has_pairs = block.counts > 0
    starts = (block.counts.cumsum() - block.counts)[has_pairs]
    least[has_pairs] = np.minimum.reduceat(np.maximum(related, 1 - related), starts)
    return least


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
        gaps = (2 * max(b[0] - a[1], 0) + (a[2] == b[2]) for a, b in pairwise(sentence.mentions))
        costs.append(min(gaps, default=0) + 2 * (len(lower) > LONG))
    cost = np.array(costs) + rng.random(len(costs))
    queues = [sorted(by_label[label], key=cost.__getitem__) for label in sorted(by_label)]
    queues.sort(key=lambda queue: cost[queue[0]])
    turns = (number for turn in zip_longest(*queues) for number in turn if number is not None)
    return list(dict.fromkeys(chain(turns, cost.argsort().tolist())))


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


class _WordSets:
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
        return bool((shared >= SAME * (np.array(self.sizes) + len(words) - shared)).any())
