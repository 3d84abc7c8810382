"""The order of the pairs and the learning rate, for networks trained outside spaCy's loop."""

import numpy as np


def slowdown(step: int, steps: int) -> float:
    """The learning rate's factor: 1 for half of the steps, then falling to almost nothing."""
    return min(max(2 * (1 - step / steps), 0.01), 1.0)


def shuffled_batches(
    rows: np.ndarray, groups: np.ndarray, *, size: int, epochs: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Batches of about `size` rows, in which the rows of a group stand side by side."""
    n_batches = max(len(rows) // size, 1)
    orders = (rng.permutation(groups.max() + 1)[groups[rows]].argsort() for _ in range(epochs))
    return [batch for order in orders for batch in np.array_split(rows[order], n_batches)]
