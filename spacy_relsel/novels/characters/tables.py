"""Sparse tables of counts and probabilities, most of them with a row for each node."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array


def from_rows(rows: Iterable[Mapping[int, float]], width: int) -> csr_array:
    bounds, columns, values = [0], list[int](), list[float]()
    for row in rows:
        columns += row
        values += row.values()
        bounds.append(len(columns))
    return csr_array((values, columns, bounds), shape=(len(bounds) - 1, width), dtype=np.float32)


def from_pairs(pairs: Sequence[tuple[int, int]] | np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) is listed."""
    rows, columns = np.array(pairs, int).reshape(-1, 2).T
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def bags(rows: Iterable[Iterable[Hashable]]) -> csr_array:
    """A column for each distinct item, with a 1 in the rows that have it. Empty items have none."""
    kinds: dict[tuple, int] = {}  # Most rows are like others, and each kind is worked out once.
    kind_of_row = np.array([kinds.setdefault(tuple(row), len(kinds)) for row in rows], int)
    numbers: dict[Hashable, int] = {}
    numbered = [{numbers.setdefault(x, len(numbers)): 1.0 for x in row if x} for row in kinds]
    return from_rows(numbered, max(len(numbers), 1))[kind_of_row]


def shared_bags(
    first: Iterable[Iterable[Hashable]], second: Iterable[Iterable[Hashable]]
) -> tuple[csr_array, csr_array]:
    """Two tables of `bags`, as long as each other and with the same columns."""
    both = bags([*first, *second])
    return both[: both.shape[0] // 2], both[both.shape[0] // 2 :]


def cosines(table: csr_array) -> csr_array:
    """(rows, rows)."""
    units = scaled(table, 1 / np.sqrt(table.power(2).sum(axis=1) + 1e-6))
    return csr_array(units @ units.T)


def groups(numbers: np.ndarray) -> csr_array:
    """A 1 in each row, in the column that its number gives."""
    pairs = np.stack([np.arange(len(numbers)), numbers], axis=1)
    return from_pairs(pairs, (len(numbers), numbers.max(initial=0) + 1))


def scaled(table: csr_array, factors: np.ndarray) -> csr_array:
    """Each row times its factor."""
    return csr_array(diags_array(np.asarray(factors, np.float32)) @ table)


def shares(counts: csr_array, prior: float = 1e-6) -> csr_array:
    """Each row over its sum. The prior keeps the shares of a row with few counts low."""
    return scaled(counts, 1 / (counts.sum(axis=1) + prior))


def above(table: csr_array, floor: float) -> csr_array:
    kept = csr_array(table, copy=True)
    kept.data[kept.data <= floor] = 0
    kept.eliminate_zeros()
    return kept


def cells(table: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values at these places, and 0 where the row is -1."""
    if not len(rows) or not table.nnz:
        return np.zeros(len(rows), np.float32)
    return csr_array(table).sorted_indices()[np.maximum(rows, 0), columns] * (rows >= 0)


def best(table: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest column (-1 for an empty row) and its value."""
    listed = table.tocoo()
    order = np.argsort(listed.data, kind="stable")
    columns, values = np.full(table.shape[0], -1), np.zeros(table.shape[0])
    columns[listed.row[order]], values[listed.row[order]] = listed.col[order], listed.data[order]
    return columns, values


def without_self(table: np.ndarray) -> np.ndarray:
    """A dense (people, people) table with zeros on its diagonal."""
    return table * (1 - np.eye(len(table)))
