"""The CNN's input: tokens laid end to end, and pairs that point into them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MARGIN = 3  # tokens beyond a pair's window that the convolutions can see


class Pairs(NamedTuple):
    """`T` tokens, with a padding token around each sentence, and `P` pairs."""

    keys: np.ndarray  # [T, attributes] hashes of what the CNN knows about each token
    source: np.ndarray  # [T] the token's index in the docs, or -1 for padding and masks
    places: np.ndarray  # [P, 6] first and last token of the window, the head and the tail

    @staticmethod
    def join(parts: Sequence["Pairs"], doc_lengths: Sequence[int] | None = None) -> "Pairs":
        """Parts end to end. With their docs' lengths, `source` counts through all the docs."""
        keys, source, places = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        sizes = np.array([(len(part.keys), len(part.places)) for part in parts])
        places += np.repeat(sizes[:, 0].cumsum() - sizes[:, 0], sizes[:, 1])[:, None]
        if doc_lengths is not None:
            shift = np.repeat(np.cumsum(doc_lengths) - doc_lengths, sizes[:, 0])
            source = np.where(source < 0, -1, source + shift)
        return Pairs(keys, source, places)

    def select(self, rows: np.ndarray | slice) -> "Pairs":
        """Some of the pairs (at least one), with just the tokens that they can see."""
        places = self.places[rows]
        first = np.maximum(places[:, 0] - MARGIN, 0)
        end = np.minimum(places[:, 1] + MARGIN + 1, len(self.keys))
        offset, size = first.min(), end.max() - first.min()
        opened = np.bincount(first - offset, minlength=size + 1) - np.bincount(end - offset)
        seen = opened.cumsum()[:-1] > 0
        tokens = seen.nonzero()[0] + offset
        moved = seen.cumsum(dtype="i") - 1
        return Pairs(self.keys[tokens], self.source[tokens], moved[places - offset])
