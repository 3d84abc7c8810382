"""The softmax's classes. Each is a set of labels, so that one pair can have several.

`members[class, label]` says which labels a class has. Class 0 has none: it is NA.
"""

import numpy as np
import torch
from torch import Tensor

YES, NO, UNSURE = 1, 0, -1  # what the targets, `[P, labels]`, say of a label


def label_probabilities(logits: Tensor, members: np.ndarray) -> np.ndarray:
    """`[P, labels]`: the probability of all the classes that have the label."""
    return (logits.detach().softmax(dim=1).cpu() @ torch.from_numpy(members)).numpy()


def cross_entropy(
    logits: Tensor, targets: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> Tensor:
    """The weighted mean of `-log p`, `p` being that of all the classes that fit the targets."""
    wanted = torch.from_numpy(np.hstack([targets == YES, targets == NO])).float()
    misfits = wanted @ torch.from_numpy(np.vstack([1 - members.T, members.T]))
    unfit = (misfits > misfits.min(dim=1, keepdim=True).values).to(logits.device)
    losses = logits.logsumexp(dim=1) - logits.masked_fill(unfit, -1e4).logsumexp(dim=1)
    return (losses * torch.as_tensor(weights, dtype=losses.dtype, device=losses.device)).mean()
