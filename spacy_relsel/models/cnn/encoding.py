"""From docs and their candidate pairs to the CNN's arrays, a whole batch at a time."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from spacy.attrs import IS_SPACE, NORM, SHAPE, SUFFIX
from spacy.strings import get_string_id

from ...sentences import sentence_starts
from ..proposals import Proposal
from .compiling import compiled
from .pairs import (
    FIRST,
    HEAD,
    HEAD_END,
    LAST,
    MASK_SOURCE,
    NORM_KEY,
    PADDING_SOURCE,
    SHAPE_KEY,
    SUFFIX_KEY,
    TAIL,
    TAIL_END,
    TYPE_KEY,
    Pairs,
)

NO_ENTITY, PADDING, MASK = range(3)  # keys
_SALT = np.arange(4, dtype="i") << 8  # so that a word and a suffix that are spelt alike differ

TREEBANK_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"}
_BRACKETS = np.array([list(map(get_string_id, each)) for each in TREEBANK_BRACKETS.items()], "u8")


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
    tokens = np.concatenate([doc.to_array([NORM, SHAPE, SUFFIX, IS_SPACE]) for doc in docs])
    opens = np.concatenate([sentence_starts(doc) for doc in docs])
    mentions, pairs = _mentions_and_pairs(proposals, type_of)
    return Pairs(*_lay_out(tokens, opens, mentions, pairs, mask_entities, context)).select(
        slice(None)
    )


def masked(pairs: Pairs) -> Pairs:
    """The same pairs, with only the type to be seen of each mention's tokens."""
    inside, keys = pairs.in_mentions(), pairs.keys.copy()
    keys[inside, NORM_KEY], keys[inside, SHAPE_KEY:] = MASK, _SALT[SHAPE_KEY:]
    return pairs._replace(keys=keys)


def scrambled(pairs: Pairs) -> Pairs:
    """The same mentions, with words between them that mean nothing.

    Half of the other words stay, or a mere full stop would pass for the sign of a relation.
    """
    chosen = pairs.between_mentions() | (np.random.random(len(pairs.keys)) < 0.5)
    words = chosen & ~pairs.in_mentions() & (pairs.source != PADDING_SOURCE)
    keys = pairs.keys.copy()
    nonsense = np.random.randint(2**31 - 1, size=(2, words.sum()))
    keys[words, NORM_KEY], keys[words, SUFFIX_KEY] = nonsense
    return pairs._replace(keys=keys)


def word_keys(words: Sequence[str]) -> np.ndarray:
    """The keys under which `encode` knows these norms."""
    return np.array(list(map(get_string_id, words)), dtype="uint64").astype("i")


def _mentions_and_pairs(
    proposals: Sequence[Proposal], type_of: Callable[[str], str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each mention's start, end and type key, and each pair's mentions, through all the docs."""
    mentions: list[tuple[int, int, int]] = []
    pairs: list[int] = []
    tokens_before = 0
    for doc, spans, own_pairs in proposals:
        mentions_before = len(mentions)
        pairs += [mentions_before + mention for pair in own_pairs for mention in pair]
        for span in spans:
            start, end = tokens_before + span.start, tokens_before + span.end
            mentions.append((start, end, _type_key(type_of(span.label_))))
        tokens_before += len(doc)
    return np.array(mentions, dtype="i").reshape(-1, 3), np.array(pairs, dtype="i").reshape(-1, 2)


@lru_cache(maxsize=1024)
def _type_key(entity_type: str) -> int:
    return int(word_keys([entity_type])[0]) if entity_type else MASK


@compiled
def _lay_out(
    tokens: np.ndarray,
    opens: np.ndarray,
    mentions: np.ndarray,
    pairs: np.ndarray,
    mask_entities: bool,
    context: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Pairs`. `opens` is true for each token that starts a sentence."""
    keys, source, shown = _key_tokens(tokens, mentions, mask_entities)
    keys, source, new_index = _pad_sentences(keys, source, shown, opens)
    return keys, source, _place_pairs(pairs, mentions, new_index, source, context)


@compiled
def _key_tokens(
    tokens: np.ndarray, mentions: np.ndarray, mask_entities: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's keys and source, and whether the CNN is shown it."""
    keys = np.empty((len(tokens), len(_SALT)), dtype=np.int32)
    source = np.empty(len(tokens), dtype=np.int32)
    shown = np.empty(len(tokens), dtype=np.bool_)
    for token, (norm, shape, suffix, is_space) in enumerate(tokens):
        for escape, bracket in _BRACKETS:
            norm = bracket if norm == escape else norm
        _set_keys(keys[token], norm, NO_ENTITY, shape, suffix)
        source[token], shown[token] = token, not is_space
    for start, end, type_key in mentions:
        for token in range(start, end):
            if mask_entities:
                _set_keys(keys[token], MASK, type_key, 0, 0)
                source[token], shown[token] = MASK_SOURCE, False
            else:
                keys[token, TYPE_KEY] = type_key ^ _SALT[TYPE_KEY]
    for start, end, _ in mentions:
        shown[start] = True
        if end < len(tokens) and source[end] == MASK_SOURCE:
            shown[end] = True  # the rest of a mention in which this one is nested
    return keys, source, shown


@compiled
def _set_keys(keys: np.ndarray, norm: int, type_key: int, shape: int, suffix: int) -> None:
    keys[NORM_KEY], keys[TYPE_KEY] = norm, type_key
    keys[SHAPE_KEY], keys[SUFFIX_KEY] = shape, suffix
    for column in range(len(keys)):
        keys[column] ^= _SALT[column]


@compiled
def _pad_sentences(
    keys: np.ndarray, source: np.ndarray, shown: np.ndarray, opens: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The keys and sources of the shown tokens, with padding around each sentence.

    The third array has each token's new index. A hidden token has that of the one before it.
    """
    new_index = np.empty(len(keys), dtype=np.int32)
    last = -1
    for token in range(len(keys)):
        last += int(opens[token]) + int(shown[token])
        new_index[token] = last
    new_keys = np.full((last + 2, keys.shape[1]), PADDING, dtype=np.int32)
    new_source = np.full(last + 2, PADDING_SOURCE, dtype=np.int32)
    for token, index in enumerate(new_index):
        if shown[token]:
            new_source[index] = source[token]
            for column in range(keys.shape[1]):
                new_keys[index, column] = keys[token, column]
    return new_keys, new_source, new_index


@compiled
def _place_pairs(
    pairs: np.ndarray, mentions: np.ndarray, new_index: np.ndarray, source: np.ndarray, context: int
) -> np.ndarray:
    """`Pairs.places`."""
    places = np.empty((len(pairs), 6), dtype=np.int32)
    for pair, (head, tail) in enumerate(pairs):
        place = places[pair]
        for first, last, mention in (HEAD, HEAD_END, head), (TAIL, TAIL_END, tail):
            start, end, _ = mentions[mention]
            place[first], place[last] = new_index[start], new_index[end - 1]
        place[FIRST] = min(place[HEAD], place[TAIL])
        place[LAST] = max(place[HEAD_END], place[TAIL_END])
        for _ in range(context):
            place[FIRST] -= source[place[FIRST] - 1] != PADDING_SOURCE
            place[LAST] += source[place[LAST] + 1] != PADDING_SOURCE
    return places
