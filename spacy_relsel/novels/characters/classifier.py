"""A yes-or-no classifier for tables of named features: the mean of a few small networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import nn

Features = dict[str, np.ndarray]  # each column, by its name

MEMBERS, HIDDEN = 8, 24
BATCH = 256


class Rows(NamedTuple):
    """Training examples."""

    features: Features
    right: np.ndarray
    weights: np.ndarray

    def keep(self, rows: np.ndarray) -> "Rows":
        features = {name: column[rows] for name, column in self.features.items()}
        return Rows(features, self.right[rows], self.weights[rows])


@dataclass
class Classifier:
    names: np.ndarray  # (features,)
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray  # (units,)
    output: np.ndarray  # (units,)
    output_bias: np.ndarray  # ()

    def __call__(self, features: Features) -> np.ndarray:
        """Each row's probability of yes."""
        units = np.maximum(_table(features, self.names) @ self.hidden + self.hidden_bias, 0)
        return expit(units @ self.output + self.output_bias)


def fit_classifier(
    examples: Sequence[Rows], *, steps: int, decay: float = 1.0, dropout: float = 0.1, seed: int = 0
) -> Classifier:
    """Each member learns on its own. Their mean logit is one wider network."""
    torch.manual_seed(seed)
    names = np.array(list(examples[0].features))
    table = np.concatenate([_table(rows.features, names) for rows in examples])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.05
    inputs = torch.from_numpy((table - mean) / spread)
    right = torch.from_numpy(np.concatenate([rows.right for rows in examples])).float()
    weights = torch.from_numpy(np.concatenate([rows.weights for rows in examples]))

    hidden = nn.Linear(len(names), MEMBERS * HIDDEN)
    output = nn.Parameter(0.1 * torch.randn(MEMBERS, HIDDEN))
    bias = nn.Parameter(torch.full((MEMBERS,), -2.0))
    optimizer = torch.optim.AdamW(
        [*hidden.parameters(), output, bias], weight_decay=decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, steps, pct_start=0.1)
    for batch in torch.multinomial(weights, steps * BATCH, replacement=True).split(BATCH):
        units = hidden(nn.functional.dropout(inputs[batch], dropout)).relu()
        logits = (units.view(BATCH, MEMBERS, HIDDEN) * output).sum(dim=2) + bias
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, right[batch, None].expand_as(logits)
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()

    unscaled = hidden.weight.detach().numpy().T / spread[:, None]
    return Classifier(
        names,
        unscaled.astype(np.float16),
        hidden.bias.detach().numpy() - mean @ unscaled,
        output.detach().numpy().ravel() / MEMBERS,
        bias.detach().numpy().mean(),
    )


def _table(features: Features, names: np.ndarray) -> np.ndarray:
    return np.array([features[name] for name in names], np.float32).T
