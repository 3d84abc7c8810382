"""The network that tags mentions: a BiLSTM over features that are computed once a word type."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn

from ..german.lexicon import lookup
from ..german.spelling import normalize
from .vectors import SCALE, WIDTH, WordVectors

KINDS = "NAME", "NOUN", "PRON"
OUTSIDE, INSIDE = 0, len(KINDS) + 1  # the tags between these start a mention of each kind
BUCKETS = 1 << 14
NEIGHBOUR_WIDTH = 24
HIDDEN = 96


class Encoded(NamedTuple):
    """A text as rows of a table of word types."""

    tokens: torch.Tensor  # (tokens,)
    features: torch.Tensor  # (types, 6) hashes: the word first, then its ending, shape, ...
    vectors: torch.Tensor  # (types, WIDTH)
    usage: torch.Tensor  # (types, 2 * NEIGHBOUR_WIDTH + 1)


def encode(words: Sequence[str], vectors: WordVectors) -> Encoded:
    """`usage` is the mean vector of a word's neighbours in this text, to either side.

    It tells an unknown name from an unknown town, wherever one of its places gives it away.
    """
    types = {word: i for i, word in enumerate(dict.fromkeys(words))}
    tokens = np.array([types[word] for word in words])
    normal = [normalize(word) for word in types]
    rows, sources = zip(*map(vectors.find, normal), strict=True)
    table = vectors.table[list(rows)] * (np.array(rows)[:, None] >= 0) / np.float32(SCALE)
    features = np.array([_features(*pair) for pair in zip(normal, sources, strict=True)])

    ones = np.ones(len(tokens) - 1, np.float32)
    follows = csr_array((ones, (tokens[1:], tokens[:-1])), shape=(len(types), len(types)))
    counts = np.bincount(tokens)[:, None].astype(np.float32)
    short = table[:, :NEIGHBOUR_WIDTH]
    usage = np.hstack([follows @ short, follows.T @ short, counts - 1]) / (counts + 1)
    usage *= np.array([[word[0].isupper()] for word in normal])
    return Encoded(*map(torch.from_numpy, (tokens, features, table, usage)))


def _features(word: str, source: str) -> list[int]:
    lower, capital = word.lower(), word[0].isupper()
    noun = lookup(word) if capital else None
    features = (
        lower if source == "known" else "",
        f"{capital} {lower[-2:]}",
        f"{capital} {lower[-4:]}",
        f"{capital} {source} {word.isalpha()} {word.isupper()}",
        f"{noun.gender} {noun.group} {noun.compound} {noun.label is None}" if noun else "",
        noun.lemma if noun else "",
    )
    return [crc32(f"{i} {text}".encode()) % BUCKETS for i, text in enumerate(features)]


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.EmbeddingBag(BUCKETS, HIDDEN, mode="sum")
        self.project = nn.Linear(WIDTH + 2 * NEIGHBOUR_WIDTH + 1, HIDDEN)
        self.lstm = nn.LSTM(HIDDEN, HIDDEN, bidirectional=True, batch_first=True)
        self.hidden = nn.Linear(3 * HIDDEN, HIDDEN)
        self.upper = nn.LSTM(HIDDEN, HIDDEN // 2, bidirectional=True, batch_first=True)
        self.output = nn.Linear(HIDDEN, INSIDE + 1)
        self.dropout = nn.Dropout(0.25)
        nn.init.normal_(self.embed.weight, std=0.02)

    def embed_types(
        self, features: torch.Tensor, vectors: torch.Tensor, usage: torch.Tensor
    ) -> torch.Tensor:
        return self.embed(features) + self.project(torch.cat([vectors, usage], dim=-1))

    def forward(self, embedded: torch.Tensor) -> torch.Tensor:
        """(windows, tokens, HIDDEN) to (windows, tokens, tags) logits."""
        embedded = self.dropout(embedded)
        context = self.dropout(self.lstm(embedded)[0])
        hidden = self.hidden(torch.cat([context, embedded], dim=-1)).relu()
        return self.output(hidden + self.upper(hidden)[0])
