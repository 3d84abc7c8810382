"""CNNs that are trained on arrays alone, outside spaCy's loop."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from thinc.api import Adam
from torch import Tensor

from .classes import label_probabilities
from .cnn import CNN, Weights
from .pairs import Pairs

LEARN_RATE = 0.003
DROPOUT = 0.3


def fit(weights: Weights, batches: Sequence[np.ndarray], loss: Callable[..., Tensor]) -> Weights:
    """Minimise `loss(batch)` with Adam, a step a batch."""
    parameters = [weight.requires_grad_() for weight in weights.values()]
    optimizer = Adam(grad_clip=0.0, use_averages=False)
    for step, batch in enumerate(batches):
        optimizer.learn_rate = LEARN_RATE * slowdown(step, len(batches))
        gradients = torch.autograd.grad(loss(batch), parameters)
        for (name, weight), gradient in zip(weights.items(), gradients, strict=True):
            optimizer((0, name), weight.detach().numpy(), gradient.contiguous().numpy())
    return {name: weight.detach() for name, weight in weights.items()}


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


def predict(
    cnn: CNN, weights: Weights, pairs: Pairs, rows: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """Each label's probability for some of the pairs."""
    logits = (cnn.classify(weights, cnn.represent(weights, part)) for part in pairs.chunks(rows))
    return np.concatenate([label_probabilities(part, members) for part in logits])
