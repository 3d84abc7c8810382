"""The logistic policy, which walks through each bag and keeps or drops one sentence at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit


class Bags:
    """Rows grouped into bags. All bags are walked side by side, one step for each sentence."""

    def __init__(self, bag: np.ndarray) -> None:
        self.bag = bag
        self.sizes = np.bincount(bag)
        self.order = bag.argsort(kind="stable")  # the rows, bag by bag
        self.starts = self.sizes.cumsum() - self.sizes
        place = np.arange(len(bag)) - self.starts[bag[self.order]]
        by_place = self.order[place.argsort(kind="stable")]
        self.steps = np.split(by_place, np.bincount(place).cumsum()[:-1])

    def __len__(self) -> int:
        return len(self.sizes)

    def rows(self, bag: int) -> np.ndarray:
        return self.order[self.starts[bag] : self.starts[bag] + self.sizes[bag]]


class Trajectory(NamedTuple):
    states: np.ndarray  # [R, features]
    actions: np.ndarray  # [R] True keeps the sentence
    chances: np.ndarray  # [R] the probability of keeping


@dataclass
class Policy:
    """Equation 1: `P(keep) = sigmoid(weights · state)`."""

    weights: np.ndarray

    def walk(
        self,
        bags: Bags,
        sentences: np.ndarray,
        context: np.ndarray,
        rng: np.random.Generator | None = None,
    ) -> Trajectory:
        """Sample an action for each row or, without `rng`, take the likelier one.

        A state is `[sentence; mean of the bag's sentences chosen so far; context; 1]`.
        """
        n_rows, width = sentences.shape
        states = np.hstack([sentences, sentences, context, np.ones((n_rows, 1))], dtype="f")
        draws = np.full(n_rows, 0.5) if rng is None else np.asarray(rng.random(n_rows))
        chances = np.empty(n_rows)
        chosen_sum, chosen = np.zeros((len(bags), width), dtype="f"), np.zeros(len(bags), "f")
        for rows in bags.steps:
            bag = bags.bag[rows]
            states[rows, width : 2 * width] = chosen_sum[bag] / chosen[bag, None].clip(min=1)
            chances[rows] = expit(states[rows] @ self.weights)
            kept = rows[chances[rows] >= draws[rows]]
            chosen_sum[bags.bag[kept]] += sentences[kept]
            chosen[bags.bag[kept]] += 1
        return Trajectory(states, chances >= draws, chances)

    def gradient(self, states: np.ndarray, actions: np.ndarray, values: np.ndarray) -> np.ndarray:
        """REINFORCE, equation 4: the sum of `value * ∇ log π(state, action)`."""
        return (values * (actions - expit(states @ self.weights))).astype("f") @ states

    @staticmethod
    def undecided(sentences: np.ndarray, context: np.ndarray) -> "Policy":
        return Policy(np.zeros(2 * sentences.shape[1] + context.shape[1] + 1, dtype="f"))


def summarise(trajectory: Trajectory, reward: np.ndarray) -> dict[str, float]:
    """An episode's line in the log."""
    p = trajectory.chances.clip(1e-9, 1 - 1e-9)
    return {
        "reward": float(reward.mean()),
        "keep_rate": float(trajectory.actions.mean()),
        "entropy": float(-(p * np.log(p) + (1 - p) * np.log1p(-p)).mean()),
    }
