"""The default selector's policy, which drops a claim, keeps it, or pays to ask the reader.

Dropping a given label and keeping another one on the same pair is a relabelling.
"""

import numpy as np
import torch
from torch import Tensor

DROP, KEEP, ASK = range(3)

PRICE = 0.1  # of a question, in nats
SAMPLES = 8  # actions drawn for each claim in an episode; their mean reward is the baseline
EPISODES, LEARN_RATE = 120, 0.08
BATCH = 4096  # claims in an episode
LABEL_PRIOR = 3.0  # the cost, in nats, of a unit by which a label's weights leave the shared ones


def rewards(evidence: np.ndarray) -> np.ndarray:
    """`[claims, actions]`, given the log-odds of each claim once the reader has answered.

    Keeping earns the evidence and dropping nothing. Asking earns the better of the two.
    """
    return np.column_stack([0 * evidence, evidence, evidence.clip(min=0) - PRICE])


class Policy:
    """A softmax over the actions, linear in the state, with weights for all labels and for each.

    Every action also earns the entropy bonus `-log π`. So the best policy's log-odds of keeping
    against dropping are the evidence that it expects, and can be used as a score.
    """

    def __init__(self, n_features: int, n_labels: int) -> None:
        """At first, it takes the state's first feature for the evidence, and the second for what
        an answer may be worth."""
        self.shared = torch.zeros(n_features, 3)
        self.shared[0, KEEP], self.shared[0, ASK], self.shared[1, ASK] = 1.0, 0.5, 1.0
        self.by_label = torch.zeros(n_labels, n_features, 3)

    def log_chances(self, states: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """`[claims, actions]`."""
        parts = zip(
            torch.tensor(states).split(BATCH), torch.tensor(labels).split(BATCH), strict=True
        )
        with torch.no_grad():
            return torch.cat([self._log_chances(*part) for part in parts]).numpy()

    def reinforce(
        self, states: np.ndarray, labels: np.ndarray, rewards: np.ndarray
    ) -> dict[str, float]:
        """Learn from claims whose rewards are known, by REINFORCE. Returns a line for the log."""
        state, label, reward = torch.tensor(states), torch.tensor(labels), torch.tensor(rewards)
        weights = [self.shared.requires_grad_(), self.by_label.requires_grad_()]
        optimizer = torch.optim.Adam(weights)
        for episode in range(EPISODES):
            claims = torch.randperm(len(state))[:BATCH]
            log_chances = self._log_chances(state[claims], label[claims])
            actions = log_chances.exp().multinomial(SAMPLES, replacement=True)
            log_chance, earned = log_chances.gather(1, actions), reward[claims].gather(1, actions)
            value = earned - log_chance.detach()
            advantage = value - value.mean(dim=1, keepdim=True)
            penalty = LABEL_PRIOR * self.by_label.square().sum() / len(state)
            optimizer.zero_grad()
            (penalty - (advantage * log_chance).mean()).backward()
            optimizer.param_groups[0]["lr"] = LEARN_RATE * (1 - episode / EPISODES)
            optimizer.step()
        return {"reward": earned.mean().item(), "entropy": -log_chance.mean().item()}

    def _log_chances(self, states: Tensor, labels: Tensor) -> Tensor:
        weights = self.shared + self.by_label.index_select(0, labels)
        return (states[:, :, None] * weights).sum(dim=1).log_softmax(dim=1)
