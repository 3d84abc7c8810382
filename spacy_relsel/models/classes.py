"""The softmax's classes. Each is a set of labels, so that one pair can have several.

`members[class, label]` says which labels a class has. Class 0 has none: it is NA.
The products are torch's, because numpy's would set its own threads spinning: see `threads`.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

CERTAIN = 1e-6  # how near a label's probability may come to 0 or 1


def label_probabilities(logits: Tensor, members: np.ndarray) -> np.ndarray:
    """`[P, labels]`: the probability of all the classes that have the label."""
    return torch.mm(logits.detach().softmax(dim=1).cpu(), torch.from_numpy(members)).numpy()


def class_distribution(labels: np.ndarray, members: np.ndarray) -> Tensor:
    """`[P, classes]` from `[P, labels]` probabilities, which are taken as independent."""
    chances = labels.astype("f").clip(CERTAIN, 1 - CERTAIN)
    log_odds = torch.from_numpy(np.log(chances / (1 - chances)))
    return torch.mm(log_odds, torch.from_numpy(members).T).softmax(dim=1)


def cross_entropy(
    logits: Tensor, labels: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> Tensor:
    """The weighted mean loss against each pair's `[P, labels]` probabilities."""
    targets = class_distribution(labels, members) * torch.from_numpy(weights.astype("f"))[:, None]
    return F.cross_entropy(logits, targets.to(logits))
