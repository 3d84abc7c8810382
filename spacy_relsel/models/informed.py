"""A MaxEnt that starts from what the reader knows, and learns from people how far that holds.

    p(label | pair) ∝ exp(features · U[label] + states · V[label] + signs[label] · w[label] + b)

No relation is a class like the labels, but has no signs. `U` and `V` start at zero. `w` starts
at `FIRST_WEIGHTS`, so that a label without an example is found by its name. Examples move `w` for
all labels at once, and then for each label alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import csr_array
from scipy.special import softmax

from ..threads import one_thread
from .maxent import narrowed

# What speaks for a label in a pair, with its weight before anyone has labelled anything.
FIRST_WEIGHTS = {
    "always": -2.0,
    "distance": -0.7,  # the logarithm of the words between the mentions
    "cue in head": 0.0,  # how near a word comes to one of the label's own, from 0 to 1
    "cue in tail": 2.0,
    "cue nearby": 2.0,
    "asked": 0.0,
    "answer": 3.0,  # the reader's log-odds, in `ANSWER_UNIT`s
}
ANSWER_UNIT = 4.0

# How far each kind of weight is expected to stray from where it starts.
FEATURE_SPREAD, STATE_SPREAD = 0.2, 8.0
COMMON_SPREAD, OWN_SPREAD = 0.7, 0.7  # of `w`
NONE_SPREAD = 1.5  # a factor for the class of no relation, which learns from all labels
STEPS = 40
RARE = 3  # a feature that fewer pairs have counts only if one of them has a relation


class Evidence(NamedTuple):
    """What is known of some pairs, a row each."""

    features: csr_array  # the MaxEnt's
    states: np.ndarray  # [pairs, width]: the reader's, for head, tail and the words between
    signs: np.ndarray  # [pairs, labels, signs], in the order of `FIRST_WEIGHTS`

    def rows(self, rows: np.ndarray) -> "Evidence":
        return Evidence(self.features[rows], self.states[rows], self.signs[rows])

    def with_answers(self, answers: np.ndarray) -> "Evidence":
        """`answers` are `[pairs, labels]`, NaN where the reader wasn't asked."""
        signs = self.signs.copy()
        signs[..., -2], signs[..., -1] = ~np.isnan(answers), np.nan_to_num(answers) / ANSWER_UNIT
        return self._replace(signs=signs)


@dataclass(frozen=True)
class InformedMaxEnt:
    """Class 0 is no relation, and the labels follow."""

    columns: np.ndarray  # [features]
    feature_weights: np.ndarray  # [features, classes]
    state_weights: np.ndarray  # [width, classes]
    sign_weights: np.ndarray  # [labels, signs]
    bias: np.ndarray  # [classes]

    @classmethod
    def untaught(cls, labels: int) -> "InformedMaxEnt":
        first = np.tile(np.array([*FIRST_WEIGHTS.values()], "f"), (labels, 1))
        nothing = np.zeros((0, labels + 1), "f")
        return cls(np.zeros(0, np.int32), nothing, nothing, first, np.zeros(labels + 1, "f"))

    @classmethod
    def fit(cls, evidence: Evidence, targets: np.ndarray, counts: np.ndarray) -> "InformedMaxEnt":
        """`targets` are `[pairs, classes]`, and each pair stands for `counts` pairs."""
        features, states, signs = evidence
        _, labels, n_signs = signs.shape
        columns, seen = np.unique(features.indices, return_counts=True)
        columns = np.union1d(columns[seen >= RARE], features[targets[:, 0] == 0].indices)
        narrow = narrowed(features, columns)
        indices, firsts = (torch.tensor(a).long() for a in (narrow.indices, narrow.indptr[:-1]))
        centre, spread = states.mean(axis=0), states.std(axis=0)
        scale = len(centre) ** -0.5 / (spread + 0.1 * spread.mean() + 1e-6)
        standard, sign_values = torch.tensor((states - centre) * scale), torch.tensor(signs)
        wanted = torch.tensor(_balanced(targets * counts[:, None]), dtype=torch.float32)
        by_class = torch.tensor([NONE_SPREAD] + [1.0] * labels)
        first = torch.tensor([*FIRST_WEIGHTS.values()])

        shapes = [(len(columns), labels + 1), (len(centre), labels + 1), n_signs, (labels, n_signs)]
        strays = [torch.zeros(shape, requires_grad=True) for shape in shapes]  # in spreads

        def weights() -> tuple[torch.Tensor, ...]:
            of_features, of_states, common, own = strays
            return (
                of_features * (FEATURE_SPREAD * by_class),
                of_states * (STATE_SPREAD * by_class),
                first + COMMON_SPREAD * common + OWN_SPREAD * own,
            )

        def loss() -> torch.Tensor:
            u, v, w = weights()
            scores = F.embedding_bag(indices, u, firsts, mode="sum") + standard @ v
            scores = scores + F.pad((sign_values * w).sum(dim=2), (1, 0))
            penalty = sum(each.square().sum() for each in strays) / 2
            total = penalty - (wanted * scores.log_softmax(dim=1)).sum()
            optimiser.zero_grad()
            total.backward()
            return total.detach()

        optimiser = torch.optim.LBFGS(
            strays, max_iter=STEPS, history_size=6, line_search_fn="strong_wolfe"
        )
        with one_thread():
            optimiser.step(loss)
        u, v, w = (each.detach().numpy() for each in weights())
        v = (v * scale[:, None]).astype("f")
        return cls(columns, u, v, w, -centre @ v)

    def predict(self, evidence: Evidence) -> np.ndarray:
        """`[pairs, labels]` probabilities. What a row lacks to 1 is that of no relation."""
        features, states, signs = evidence
        scores = narrowed(features, self.columns) @ self.feature_weights + self.bias
        if len(self.state_weights):
            scores += states @ self.state_weights
        scores[:, 1:] += np.einsum("pls,ls->pl", signs, self.sign_weights)
        return softmax(scores, axis=1)[:, 1:]


def _balanced(weights: np.ndarray) -> np.ndarray:
    """The same total, but each class has a share by the square root of its own."""
    damped = weights / np.sqrt(weights.sum(axis=0).clip(1))
    return damped * weights.sum() / damped.sum()
