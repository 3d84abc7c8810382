"""Boolean features for pairs of mentions, hashed for a whole batch at once.

An *atom* is one fact about every pair, such as `tail.word` or `distance`, held as an array of
numbers. A template conjoins atoms, and each combination of their values is a feature.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

BITS = 23
WIDTH = 1 << BITS
MAX_BETWEEN = 12  # the words between mentions that are further apart say little about them
MAX_CLIMB = 4  # dependency arcs from either mention up to their common ancestor

Atoms = dict[str, np.ndarray]

# `near` and `distance` include the order. `kind` is a word's group in the lexicon or, failing
# that, the type of the mention that it is in, or the word itself.
ALL_PAIRS = """
    distance; mentions_between punctuation_between order; head.type tail.type distance;
    head.kind tail.kind near; head.kind tail.kind mentions_between order;
    head.word; tail.word; head.class; tail.class; head.stem; tail.stem; head.suffix; tail.suffix;
    head.word near; tail.word near; head.stem near; tail.stem near;
    head.kind near; tail.kind near; head.word tail.word; same_word order;
    head.before head.kind order; head.after head.kind order;
    tail.before tail.kind order; tail.after tail.kind order
"""
CLOSE_PAIRS = """
    head.word distance; tail.word distance; head.class order; tail.class order;
    head.word tail.kind near; tail.word head.kind order;
    head.stem tail.kind order; tail.stem head.kind order;
    head.suffix tail.kind near; tail.suffix head.kind near;
    head.shape tail.shape near; head.stem tail.shape near; tail.stem head.shape near;
    head.first order; tail.first order;
    head.before2 head.before order; tail.before2 tail.before order;
    head.before near; tail.before near; head.after near; tail.after near;
    head.kind tail.kind between1 near; head.kind tail.kind between_last near
"""
ADJACENT_PAIRS = """
    between1 between2 between3 order; between1 between2 between3 head.kind tail.kind order;
    shape1 shape2 shape3 head.stem order; shape1 shape2 shape3 head.kind tail.kind order
"""
WORDS_BETWEEN = """
    between.word order; between.class order; between.stem mentions_between; between.kind near
"""
WORDS_AFTER = "after.stem mentions_between; after.class order"
PATH = "up1 up2 up3 up4 down1 down2 down3 down4"
PATHS = f"{PATH}; {PATH} top.word; {PATH} head.kind tail.kind; top.word; up1 down1 path_length"
RULES = "rule; order any_rule"


class PairColumns(NamedTuple):
    """A batch of docs, end to end. Each sentence is followed by two tokens of padding."""

    tokens: Mapping[str, np.ndarray]  # word, stem, suffix, shape, class, kind, dep: string hashes
    is_punctuation: np.ndarray
    sentence_end: np.ndarray  # for each token, where its sentence's padding starts
    parent: np.ndarray  # each token's syntactic head; itself for a root or without a parse
    starts: np.ndarray  # for each mention, in text order
    ends: np.ndarray
    types: np.ndarray
    heads: np.ndarray  # for each pair, as indices into the mentions
    tails: np.ndarray
    rule_hits: np.ndarray  # (hits, 2): a pair and the hash of the name of a rule that matches it


def build_features(pairs: PairColumns) -> csr_array:
    """(pairs, WIDTH), true where a pair has a feature."""
    found = [(rows, columns) for _, rows, columns, _ in _apply_templates(pairs)]
    rows, columns = (np.concatenate(part).astype(np.int32) for part in zip(*found, strict=True))
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(pairs.heads), WIDTH))


def name_features(pairs: PairColumns, row: int, spell: Callable[[int], str]) -> dict[int, str]:
    """One pair's columns, with names like `tail.word=mother & order=1`."""
    return {
        int(columns[i]): " & ".join(f"{name}={spell(int(atoms[name][i]))}" for name in template)
        for template, rows, columns, atoms in _apply_templates(pairs)
        for i in np.flatnonzero(rows == row)
    }


def _apply_templates(
    pairs: PairColumns,
) -> Iterator[tuple[list[str], np.ndarray, np.ndarray, Atoms]]:
    for templates, rows, atoms in _groups(pairs):
        for template in (text.split() for text in templates.split(";")):
            hashes = np.full(len(rows), crc32(" ".join(template).encode()), np.uint64)
            for name in template:
                hashes ^= atoms[name].astype(np.uint64, copy=False)
                hashes *= np.uint64(0x9E3779B97F4A7C15)
                hashes ^= hashes >> np.uint64(29)
            yield template, rows, (hashes >> np.uint64(64 - BITS)).astype(np.int32), atoms


def _groups(pairs: PairColumns) -> Iterator[tuple[str, np.ndarray, Atoms]]:
    """Templates, the pairs that they apply to (a pair may repeat), and those pairs' atoms."""
    first, second = np.minimum(pairs.heads, pairs.tails), np.maximum(pairs.heads, pairs.tails)
    start = pairs.ends[first]
    gap = pairs.starts[second] - start
    atoms = _pair_atoms(pairs, start, gap)

    def group(templates: str, rows: np.ndarray, more: Atoms) -> tuple[str, np.ndarray, Atoms]:
        names = set(templates.replace(";", " ").split()) - set(more)
        return templates, rows, {name: atoms[name][rows] for name in names} | more

    def each_word(
        templates: str, prefix: str, begin: np.ndarray, counts: np.ndarray
    ) -> tuple[str, np.ndarray, Atoms]:
        rows, offsets = np.nonzero(np.arange(MAX_BETWEEN) < counts[:, None])
        places = begin[rows] + offsets
        words = {f"{prefix}.{name}": column[places] for name, column in pairs.tokens.items()}
        return group(templates, rows, words)

    yield ALL_PAIRS, np.arange(len(gap)), atoms
    yield group(CLOSE_PAIRS, np.flatnonzero(gap <= 5), {})
    yield group(ADJACENT_PAIRS, np.flatnonzero(gap <= 3), {})
    yield each_word(WORDS_BETWEEN, "between", start, gap * (gap <= MAX_BETWEEN))
    end = pairs.ends[second]
    following = np.minimum(pairs.sentence_end[end - 1] - end, 3)
    yield each_word(WORDS_AFTER, "after", end, following * (gap <= 3))
    if pairs.tokens["dep"].any():
        yield group(PATHS, *_path_atoms(pairs))
    rows, names = pairs.rule_hits.T
    yield group(RULES, rows.astype(np.intp), {"rule": names, "any_rule": np.ones_like(names)})


def _pair_atoms(pairs: PairColumns, start: np.ndarray, gap: np.ndarray) -> Atoms:
    """`gap` tokens stand between each pair's mentions, from `start` on."""
    tokens, kind = pairs.tokens, pairs.tokens["kind"]
    order = (pairs.heads > pairs.tails).astype(np.int64)
    punctuation = pairs.is_punctuation.cumsum()
    atoms = {
        "order": order,
        "near": 100 * order + _round_down(gap, [0, 1, 3, 6]),
        "distance": 100 * order + _round_down(gap, [0, 1, 2, 3, 4, 6, 10, 20]),
        "mentions_between": np.minimum(abs(pairs.heads - pairs.tails) - 1, 3),
        "punctuation_between": (punctuation[start + gap - 1] - punctuation[start - 1]).clip(0, 2),
        "between_last": kind[start + gap - 1] * (gap > 0),
    }
    for i in range(3):
        atoms[f"between{i + 1}"] = kind.take(start + i, mode="clip") * (gap > i)
        atoms[f"shape{i + 1}"] = tokens["shape"].take(start + i, mode="clip") * (gap > i)
    for role, index in ("head", pairs.heads), ("tail", pairs.tails):
        first, last = pairs.starts[index], pairs.ends[index] - 1
        atoms |= {f"{role}.{name}": column[last] for name, column in tokens.items()}
        atoms[f"{role}.type"] = pairs.types[index]
        atoms[f"{role}.first"] = tokens["word"][first]
        atoms[f"{role}.before"] = kind[first - 1]
        atoms[f"{role}.before2"] = kind[first - 2]
        atoms[f"{role}.after"] = kind[last + 1]
    atoms["same_word"] = atoms["head.word"] == atoms["tail.word"]
    return atoms


def _round_down(gap: np.ndarray, steps: list[int]) -> np.ndarray:
    """The last step that is not above the gap; 99 for mentions that overlap."""
    return np.array([99, *steps])[np.digitize(gap, steps)]


def _path_atoms(pairs: PairColumns) -> tuple[np.ndarray, Atoms]:
    """The pairs that a short dependency path links, and the arcs up from head and down to tail."""
    parent, dep = pairs.parent, pairs.tokens["dep"]
    root = pairs.ends - 1
    for _ in range(MAX_CLIMB):
        inside = (pairs.starts <= parent[root]) & (parent[root] < pairs.ends)
        root = np.where(inside, parent[root], root)
    chain = [root]
    for _ in range(MAX_CLIMB):
        chain.append(parent[chain[-1]])
    chains = np.stack(chain, axis=1)
    meet = chains[pairs.heads, :, None] == chains[pairs.tails, None, :]
    rows = np.flatnonzero(meet.any(axis=(1, 2)) & (dep[root[pairs.heads]] != 0))
    ups, downs = np.divmod(meet[rows].reshape(-1, len(chain) ** 2).argmax(axis=1), len(chain))
    heads, tails = pairs.heads[rows], pairs.tails[rows]
    atoms = {"top.word": pairs.tokens["word"][chains[heads, ups]], "path_length": ups + downs}
    for i in range(MAX_CLIMB):
        atoms[f"up{i + 1}"] = dep[chains[heads, i]] * (ups > i)
        atoms[f"down{i + 1}"] = dep[chains[tails, i]] * (downs > i)
    return rows, atoms
