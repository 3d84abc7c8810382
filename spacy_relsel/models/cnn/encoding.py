"""From docs and their candidate pairs to the CNN's arrays, a whole batch at a time."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from spacy.attrs import IS_SPACE, NORM, SHAPE, SUFFIX
from spacy.strings import get_string_id

from ...sentences import sentence_starts
from ..proposals import Proposal
from .pairs import MASK_SOURCE, PADDING_SOURCE, Pairs, ranges

PADDING, MASK = 1, 2  # keys; 0 is "no entity"
_SALT = np.arange(4, dtype="i") << 8  # so that a word and a suffix that are spelt alike differ

TREEBANK_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"}
_BRACKETS = {get_string_id(name): get_string_id(mark) for name, mark in TREEBANK_BRACKETS.items()}


def encode(
    proposals: Sequence[Proposal],
    *,
    mask_entities: bool,
    type_of: Callable[[str], str],
    context: int,
) -> Pairs:
    """Key each token by norm, entity type, shape and suffix, and leave out white space.

    With `mask_entities`, each mention shrinks to one token that shows only its type. A pair's
    window reaches `context` tokens beyond its mentions, but not beyond their sentences.
    """
    docs = [proposal.doc for proposal in proposals]
    table = np.concatenate([doc.to_array([NORM, IS_SPACE, SHAPE, SUFFIX]) for doc in docs])
    opens = np.concatenate([sentence_starts(doc) for doc in docs])
    first, last, types, pairs = _mentions_and_pairs(proposals, type_of)

    for escape, bracket in _BRACKETS.items():
        table[table[:, 0] == escape, 0] = bracket
    shown = table[:, 1] == 0
    keys, source = table.astype("i"), np.arange(len(table), dtype="i")
    inside = ranges(first, last + 1)
    keys[:, 1] = 0
    keys[inside, 1] = np.repeat(types, last + 1 - first)
    if mask_entities:
        keys[inside, 0], keys[inside, 2:] = MASK, 0
        source[inside], shown[inside] = MASK_SOURCE, False
        after = (last + 1).clip(max=len(shown) - 1)
        shown[after] |= (source[after] == MASK_SOURCE) & (after > last)  # past a nested one
    shown[first] = True
    keys ^= _SALT

    moved = (shown.astype("i") + opens).cumsum(dtype="i") - 1
    size = moved[-1] + 2
    all_keys = np.full((size, 4), PADDING, dtype="i")
    all_source = np.full(size, PADDING_SOURCE, dtype="i")
    all_keys[moved[shown]], all_source[moved[shown]] = keys[shown], source[shown]
    pads = np.append(moved[opens] - shown[opens], size - 1)

    ends = np.stack([moved[first], moved[last]], axis=1)[pairs].reshape(-1, 4)
    left, right = np.minimum(ends[:, 0], ends[:, 2]), np.maximum(ends[:, 1], ends[:, 3])
    left = np.maximum(left - context, pads[pads.searchsorted(left) - 1] + 1)
    right = np.minimum(right + context, pads[pads.searchsorted(right)] - 1)
    return Pairs(all_keys, all_source, np.column_stack([left, right, ends]).astype("i"))


def masked(pairs: Pairs) -> Pairs:
    """The same pairs, with only the type to be seen of each mention's tokens."""
    inside, keys = pairs.in_mentions(), pairs.keys.copy()
    keys[inside, 0], keys[inside, 2:] = MASK, _SALT[2:]
    return pairs._replace(keys=keys)


def scrambled(pairs: Pairs) -> Pairs:
    """The same mentions, with words between them that mean nothing.

    Half of the other words stay, or a mere full stop would pass for the sign of a relation.
    """
    chosen = pairs.between_mentions() | (np.random.random(len(pairs.keys)) < 0.5)
    words = chosen & ~pairs.in_mentions() & (pairs.source != PADDING_SOURCE)
    keys = pairs.keys.copy()
    keys[words, 0], keys[words, 3] = np.random.randint(2**31 - 1, size=(2, words.sum()))
    return pairs._replace(keys=keys)


def word_keys(words: Sequence[str]) -> np.ndarray:
    """The keys under which `encode` knows these norms."""
    return np.array(list(map(get_string_id, words)), dtype="uint64").astype("i")


def _mentions_and_pairs(
    proposals: Sequence[Proposal], type_of: Callable[[str], str]
) -> tuple[np.ndarray, ...]:
    """First tokens, last tokens, type keys, and `[P, 2]` pairs, counted through all the docs."""
    spans = [span for proposal in proposals for span in proposal.mentions]
    sizes = np.array([(len(doc), len(mentions), len(pairs)) for doc, mentions, pairs in proposals])
    tokens_before, mentions_before, _ = (sizes.cumsum(axis=0) - sizes).T
    shift = np.repeat(tokens_before, sizes[:, 1])
    first = np.array([span.start for span in spans]) + shift
    last = np.array([span.end for span in spans]) + shift - 1
    names = [span.label_ for span in spans]
    type_keys = {name: get_string_id(type_of(name)) or MASK for name in set(names)}
    types = np.array([type_keys[name] for name in names], dtype="uint64")
    flat = chain.from_iterable(chain.from_iterable(proposal.pairs for proposal in proposals))
    pairs = np.fromiter(flat, dtype="i").reshape(-1, 2)
    return first, last, types.astype("i"), pairs + np.repeat(mentions_before, sizes[:, 2])[:, None]
