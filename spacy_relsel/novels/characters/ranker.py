"""A small network that picks, for each node, one of its candidates or none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn

from ...threads import map_on_cores
from .tables import above

CODES = 16  # a pair's categorical features take values below this
WIDTH = 64
BATCH = 200  # nodes
NEGLIGIBLE = 0.015


class Choices(NamedTuple):
    """Pairs of a node (`rows`, ascending) and a candidate (`columns`), with their features."""

    nodes: np.ndarray  # (nodes, traits) indices into the vocabulary
    candidates: np.ndarray  # (candidates, traits), likewise
    rows: np.ndarray  # (pairs,)
    columns: np.ndarray  # (pairs,)
    codes: np.ndarray  # (pairs, categorical features)
    values: np.ndarray  # (pairs, numeric features)

    @classmethod
    def of(
        cls,
        nodes: np.ndarray,
        candidates: np.ndarray,
        rows: np.ndarray,
        columns: np.ndarray,
        categories: dict[str, np.ndarray],
        numbers: dict[str, np.ndarray],
    ) -> "Choices":
        codes = np.stack(list(categories.values()), axis=1).astype(np.uint8)
        values = np.stack(list(numbers.values()), axis=1).astype(np.float32)
        return cls(nodes, candidates, rows, columns, codes, values)

    def keep(self, pairs: np.ndarray | slice) -> "Choices":
        return Choices(self.nodes, self.candidates, *(array[pairs] for array in self[2:]))

    def batches(self, size: int) -> Iterator[slice]:
        """Ranges of pairs that each hold all the pairs of up to `size` nodes."""
        firsts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        bounds = [*firsts[::size].tolist(), len(self.rows)]
        return map(slice, bounds, bounds[1:])


class Ranker(nn.Module):
    def __init__(self, vocabulary: int, codes: int, values: int) -> None:
        super().__init__()
        self.dropout = torch.zeros(1)  # for each trait, while training
        self.node = nn.EmbeddingBag(vocabulary, WIDTH, mode="sum", padding_idx=0)
        self.candidate = nn.EmbeddingBag(vocabulary, WIDTH, mode="sum", padding_idx=0)
        self.codes = nn.EmbeddingBag(codes * CODES, WIDTH, mode="sum")
        self.values = nn.Linear(values, WIDTH)
        self.pair = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, 32), nn.ReLU(), nn.Linear(32, 1))
        self.none = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, 1))
        for table in (self.node, self.candidate, self.codes):
            nn.init.normal_(table.weight, std=0.05)

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Ranker":
        vocabulary, codes = len(arrays["node.weight"]), len(arrays["codes.weight"]) // CODES
        with torch.random.fork_rng([]):  # Loading shouldn't disturb a caller's seeded run.
            ranker = cls(vocabulary, codes, arrays["values.weight"].shape[1])
        ranker.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return ranker

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.half().numpy() for name, tensor in self.state_dict().items()}

    def forward(self, choices: Choices) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Each pair's probability, each node's probability of none, and each pair's node."""
        rows, row = map(torch.from_numpy, np.unique(choices.rows, return_inverse=True))
        columns, column = map(torch.from_numpy, np.unique(choices.columns, return_inverse=True))
        node = self.node(self._traits(choices.nodes, rows))
        candidate = self.candidate(self._traits(choices.candidates, columns))
        codes = torch.from_numpy(choices.codes) + CODES * torch.arange(choices.codes.shape[1])
        hidden = self.codes(codes) + self.values(torch.from_numpy(choices.values))
        hidden = hidden + node.index_select(0, row) + candidate.index_select(0, column)
        pair, none = (
            s.squeeze(1).clamp(-30, 30).exp() for s in (self.pair(hidden), self.none(node))
        )
        total = none.index_add(0, row, pair)
        return pair / total[row], none / total, row

    def loss(self, choices: Choices, right: np.ndarray) -> torch.Tensor:
        """Of each node's right candidates together, or of none if it has none."""
        pair, none, row = self(choices)
        found = torch.zeros_like(none).index_add(0, row, pair * torch.from_numpy(right))
        return -torch.where(found > 0, found, none).log().sum() / BATCH

    def _traits(self, table: np.ndarray, index: torch.Tensor) -> torch.Tensor:
        traits = torch.from_numpy(table)[index]
        return traits * (torch.rand(traits.shape) > self.dropout) if self.training else traits

    def predict(self, choices: Choices) -> csr_array:
        """(nodes, candidates) probabilities, without the negligible ones."""
        self.eval()
        rank = torch.inference_mode()(lambda batch: self(choices.keep(batch))[0].numpy())
        parts = map_on_cores(rank, list(choices.batches(256)))
        probabilities = np.concatenate([np.zeros(0, np.float32), *parts])
        shape = len(choices.nodes), len(choices.candidates)
        return above(csr_array((probabilities, (choices.rows, choices.columns)), shape), NEGLIGIBLE)


def fit_ranker(
    examples: Sequence[tuple[Choices, np.ndarray]],
    *,
    vocabulary: int,
    dropout: Sequence[float],
    epochs: int,
) -> Ranker:
    first = examples[0][0]
    ranker = Ranker(vocabulary, first.codes.shape[1], first.values.shape[1])
    ranker.dropout = torch.tensor(dropout)
    batches = [
        (choices.keep(batch), right[batch])
        for choices, right in examples
        for batch in choices.batches(BATCH)
    ]
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 6e-3, epochs * len(batches), pct_start=0.1
    )
    for _ in range(epochs):
        for index in torch.randperm(len(batches)).tolist():
            optimizer.zero_grad()
            ranker.loss(*batches[index]).backward()
            optimizer.step()
            schedule.step()
    return ranker
