"""TransE (Bordes et al. 2013): entity vectors for which `head + relation ≈ tail`."""

from typing import cast

import numpy as np
import torch
import torch.nn.functional as F

BATCH = 1024


def train_transe(facts: np.ndarray, entities: np.ndarray, *, width: int, epochs: int) -> np.ndarray:
    """A vector for each of `entities`, learned from `[N, 3]` ids of head, relation and tail.

    An entity that has no fact gets the mean of the others.
    """
    known, ends = np.unique(facts[:, ::2], return_inverse=True)
    kinds, relations = np.unique(facts[:, 1], return_inverse=True)
    triples = torch.from_numpy(np.insert(ends.reshape(-1, 2), 1, relations, axis=1))
    points = torch.nn.Embedding(len(known), width, max_norm=1.0, sparse=True)
    steps = torch.nn.Embedding.from_pretrained(torch.zeros(len(kinds), width), freeze=False)
    optimizer = torch.optim.SGD([points.weight, steps.weight], lr=0.05)
    for _ in range(epochs):
        for true in triples[torch.randperm(len(triples))].split(BATCH):
            false = true.clone()
            corrupted = 2 * torch.randint(2, (len(true),))
            false[torch.arange(len(true)), corrupted] = torch.randint(len(known), (len(true),))
            both = torch.stack([true, false])
            heads, tails = points(both[..., ::2]).unbind(dim=2)
            distance = (heads + steps(both[..., 1]) - tails).norm(dim=-1)
            optimizer.zero_grad()
            F.relu(1 + distance[0] - distance[1]).sum().backward()
            uses = torch.bincount(true[:, 1], minlength=len(kinds))[:, None]
            cast(torch.Tensor, steps.weight.grad).div_(uses + 1)
            optimizer.step()
    vectors = F.normalize(points.weight.detach()).numpy()
    rows = known.searchsorted(entities).clip(max=len(known) - 1)
    return np.where((known[rows] == entities)[..., None], vectors[rows], vectors.mean(axis=0))
