"""From docs to the evidence of an `InformedMaxEnt`: the reader's states, and cues."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..models.answers import key_of
from ..models.informed import FIRST_WEIGHTS
from ..models.word_states import Words, WordStates
from ..sentences import Sentences
from .base import Proposal

NEARBY = 3  # words before and after a pair in which a cue counts
UNLIKE = 0.3  # the cosine up to which a word is no cue at all


class Excerpt(NamedTuple):
    """A sentence, and those pairs of a batch that lie in it."""

    words: Words
    rows: np.ndarray  # [pairs], in the batch
    places: np.ndarray  # [pairs, 4]: the head's first and end word, and the tail's

    @property
    def key(self) -> str:
        return key_of(*self.words).hex()

    @property
    def outer(self) -> np.ndarray:
        """`[pairs, 2]`: from the first mention's start to the second's end."""
        return np.stack([self.places.min(axis=1), self.places.max(axis=1)], axis=1)

    @property
    def between(self) -> np.ndarray:
        """`[pairs, 2]`: the words between the mentions, which are none if those overlap."""
        start, end = self.places[:, 1::2].min(axis=1), self.places[:, ::2].max(axis=1)
        return np.stack([start, end.clip(start)], axis=1)


def excerpts(proposals: Sequence[Proposal]) -> Iterator[Excerpt]:
    row = 0
    for doc, mentions, pairs in proposals:
        sentences = Sentences(doc)
        around = [(s.start, s.end) for s in (sentences.around(each, each) for each in mentions)]
        edges = [(mention.start, mention.end) for mention in mentions]
        by_sentence = defaultdict(list)
        for head, tail in pairs:
            start, end = (
                min(around[head][0], around[tail][0]),
                max(around[head][1], around[tail][1]),
            )
            by_sentence[start, end].append((row, *edges[head], *edges[tail]))
            row += 1
        for (start, end), listed in by_sentence.items():
            table = np.array(listed)
            words = [token.text for token in doc[start:end]]
            yield Excerpt(words, table[:, 0], table[:, 1:] - start)


def pair_states(excerpt: Excerpt, word_states: np.ndarray) -> np.ndarray:
    """The mean states of head, tail and the words between; of both mentions if there are none."""
    sums = np.pad(word_states.astype("f").cumsum(axis=0), ((1, 0), (0, 0)))
    between = excerpt.between
    middle = np.where(np.diff(between) > 0, between, excerpt.outer)
    ranges = np.stack([excerpt.places[:, :2], excerpt.places[:, 2:], middle], axis=1)
    means = (sums[ranges[..., 1]] - sums[ranges[..., 0]]) / np.diff(ranges).astype("f")
    return means.reshape(len(ranges), -1)


def pair_signs(excerpt: Excerpt, cues: np.ndarray) -> np.ndarray:
    """`[pairs, labels, signs]`, before the reader is asked. `cues` are `[words, labels]`."""
    signs = np.zeros((len(excerpt.rows), cues.shape[1], len(FIRST_WEIGHTS)), "f")
    signs[..., 0], signs[..., 1] = 1, np.log1p(np.diff(excerpt.between))
    for row, (head, head_end, tail, tail_end) in enumerate(excerpt.places.tolist()):
        others = cues.copy()
        others[head:head_end] = others[tail:tail_end] = 0
        nearby = others[max(min(head, tail) - NEARBY, 0) : max(head_end, tail_end) + NEARBY]
        for sign, words in enumerate([cues[head:head_end], cues[tail:tail_end], nearby], 2):
            signs[row, :, sign] = words.max(axis=0)
    return signs


class CueFinder:
    """How near words come to the labels' own, from 0 to 1, by the reader's embeddings."""

    def __init__(self, own_words: Mapping[str, Words], embed: WordStates) -> None:
        self.own_words, self.embed = own_words, embed

    def __call__(self, sentences: Sequence[Words]) -> list[np.ndarray]:
        """For each sentence, `[words, labels]`."""
        number = {w: i for i, w in enumerate({word: 0 for words in sentences for word in words})}
        vectors = self.embed.alone(list(number))
        cosines = np.stack([(vectors @ own.T).max(axis=1) for own in self._own_vectors], axis=1)
        cues = ((cosines - UNLIKE) / (1 - UNLIKE)).clip(0, 1)
        return [cues[[number[word] for word in words]] for words in sentences]

    @cached_property
    def _own_vectors(self) -> list[np.ndarray]:
        """In both letter cases, since a name doesn't show how its word is written."""
        return [
            self.embed.alone([form for word in words for form in (word.lower(), word.title())])
            for words in self.own_words.values()
        ]
