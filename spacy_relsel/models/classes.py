"""The softmax's classes. Each is a set of labels, so that one pair can have several.

`members[class, label]` says which labels a class has. Class 0 has none: it is NA.
"""

import numpy as np
import torch
from scipy.special import logit, softmax
from torch import Tensor

CERTAIN = 1e-6  # how near a label's probability may come to 0 or 1


def label_probabilities(logits: Tensor, members: np.ndarray) -> np.ndarray:
    """`[P, labels]`: the probability of all the classes that have the label."""
    return logits.detach().softmax(dim=1).cpu().numpy() @ members


def class_distribution(labels: np.ndarray, members: np.ndarray) -> np.ndarray:
    """`[P, classes]` from `[P, labels]` probabilities, which are taken as independent."""
    log_odds = logit(labels.astype("f").clip(CERTAIN, 1 - CERTAIN))
    return softmax(log_odds @ members.T, axis=1)


def cross_entropy(
    logits: Tensor, labels: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> Tensor:
    """The weighted mean loss against each pair's `[P, labels]` probabilities."""
    targets = class_distribution(labels, members) * weights[:, None]
    return -(logits.log_softmax(dim=1) * torch.as_tensor(targets).to(logits)).sum(dim=1).mean()
