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
BATCH, RATE = 256, 5e-3
OWN_SCALE = 4.0  # A task's bias must be able to switch units off that many features drive.
TASK = "task"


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
    """Rows may belong to several tasks, by the feature `TASK`. Those share the hidden weights."""

    names: np.ndarray  # (features,)
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray  # (tasks, units)
    output: np.ndarray  # (tasks, units)
    output_bias: np.ndarray  # (tasks,)

    def __call__(self, features: Features) -> np.ndarray:
        """Each row's probability of yes."""
        task = _tasks(features)
        hidden = _table(features, self.names) @ self.hidden.astype(np.float32)
        units = np.maximum(hidden + self.hidden_bias[task], 0)
        return expit((units * self.output[task]).sum(axis=1) + self.output_bias[task])


class _Members(nn.Module):
    """Each task's weights are those of all, plus its own."""

    def __init__(self, features: int, tasks: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(features, MEMBERS * HIDDEN)
        self.output = nn.Parameter(0.1 * torch.randn(MEMBERS * HIDDEN))
        self.own_hidden = nn.Parameter(torch.zeros(tasks, MEMBERS * HIDDEN))
        self.own_output = nn.Parameter(torch.zeros(tasks, MEMBERS * HIDDEN))
        self.bias = nn.Parameter(torch.full((tasks, MEMBERS), -2.0))

    def forward(self, inputs: torch.Tensor, tasks: torch.Tensor) -> torch.Tensor:
        """(rows, features) and one-hot (rows, tasks) to (rows, members) logits."""
        units = (self.hidden(inputs) + OWN_SCALE * tasks @ self.own_hidden).relu()
        weighted = units * (self.output + tasks @ self.own_output)
        return weighted.view(-1, MEMBERS, HIDDEN).sum(dim=2) + tasks @ self.bias


def fit_classifier(
    examples: Sequence[Rows], *, steps: int, decay: float = 1.0, dropout: float = 0.1
) -> Classifier:
    """Each member learns on its own. Their mean logit is one wider network."""
    names = np.array([name for name in examples[0].features if name != TASK])
    table = np.concatenate([_table(rows.features, names) for rows in examples])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 0.05
    inputs = torch.from_numpy(np.ascontiguousarray((table - mean) / spread))
    numbers = torch.from_numpy(np.concatenate([_tasks(rows.features) for rows in examples]))
    tasks = nn.functional.one_hot(numbers).float()
    right = torch.from_numpy(np.concatenate([rows.right for rows in examples])).float()
    weights = torch.from_numpy(np.concatenate([rows.weights for rows in examples]))

    members = _Members(len(names), tasks.shape[1])
    optimizer = torch.optim.AdamW(members.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, steps, pct_start=0.1)
    for batch in torch.multinomial(weights, steps * BATCH, replacement=True).split(BATCH):
        kept = (torch.rand(BATCH, len(names)) > dropout) / (1 - dropout)
        logits = members(inputs[batch] * kept, tasks[batch])
        wanted = right[batch, None].expand_as(logits)
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, wanted).backward()
        optimizer.step()
        schedule.step()

    learnt = {name: tensor.numpy() for name, tensor in members.state_dict().items()}
    hidden = (learnt["hidden.weight"].T / spread[:, None]).astype(np.float16)  # for raw features
    return Classifier(
        names,
        hidden,
        learnt["hidden.bias"] + OWN_SCALE * learnt["own_hidden"] - mean @ hidden,
        (learnt["output"] + learnt["own_output"]) / MEMBERS,
        learnt["bias"].mean(axis=1),
    )


def _table(features: Features, names: np.ndarray) -> np.ndarray:
    return np.array([features[name] for name in names], np.float32).T


def _tasks(features: Features) -> np.ndarray:
    rows = len(next(iter(features.values())))
    return features.get(TASK, np.zeros(rows)).astype(np.int64)
