"""The default selector: the paper's policy, with a state and a reward that see the label."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ..errors import InputError
from .critics import out_of_fold
from .data import Selection, TrainingSet, group_mean
from .evidence import MIN_KEPT, Evidence
from .policy import Bags, Policy, summarise

REWARD = {"lift": 1.0, "share": 1.0, "closeness": 0.3, "label_closeness": 2.5, "classifier": 0.25}
STEP = 0.5
WRONG = 2.5  # a wrong label that stays does this much more harm than a right one that goes
VERDICTS = 100  # this many judgments count as much as all the rewards


@dataclass(frozen=True, kw_only=True)
class DefaultSelector:
    rounds: int  # how often the policy learns anew, with an epoch of the CNN in between
    episodes: int  # in each round
    folds: int
    critic_epochs: int
    refute_from: float  # a rejected label that the critics find this likely is taught as false
    price: float  # the evidence, in nats, that a sentence must bring to be worth keeping
    reward: dict[str, float]  # the weight of each kind of evidence

    def __post_init__(self) -> None:
        if self.folds < 2 or self.rounds < 1 or self.episodes < 1 or set(self.reward) - set(REWARD):
            raise InputError(
                f"The selector needs 2 folds, a round, an episode, and a reward of {list(REWARD)}."
            )

    def __call__(self, data: TrainingSet) -> Iterator[Selection]:
        if np.bincount(data.label).max() <= MIN_KEPT:
            yield Selection(np.nan_to_num(data.verdicts, nan=1.0))
            return
        probabilities = out_of_fold(data, folds=self.folds, epochs=self.critic_epochs)
        evidence, by_row = Evidence(data, probabilities), probabilities[data.pair]
        nats = evidence.nats | {"classifier": np.zeros(len(data.label))}
        bags, policy = Bags(data.bag), None
        for _ in range(self.rounds):
            gain = np.sum([weight * nats[kind] for kind, weight in self.reward.items()], axis=0)
            gain -= self.price
            sentences = np.column_stack(list(nats.values())).astype("f")
            bag_size = np.log(bags.sizes[data.bag])
            context = np.column_stack(
                [group_mean(nats["lift"], data.label), bag_size - bag_size.mean()]
            )
            policy = policy or Policy.undecided(sentences, context)
            for _ in range(self.episodes):
                self._episode(data, bags, policy, sentences, context, gain)

            odds = policy.walk(bags, sentences, context).states @ policy.weights
            score = expit(evidence.shelter(odds))
            score = np.where(np.isnan(data.verdicts), score, data.verdicts)
            yield Selection(score, by_row, refute=data.own(by_row) >= self.refute_from)
            likelihood = np.log(data.own(data.probabilities) + 1e-3)
            nats["classifier"] = likelihood - likelihood.mean()

    def _episode(
        self,
        data: TrainingSet,
        bags: Bags,
        policy: Policy,
        sentences: np.ndarray,
        context: np.ndarray,
        gain: np.ndarray,
    ) -> None:
        """One step of REINFORCE along the natural gradient.

        Keeping a sentence earns its `gain`, dropping it nothing, and either earns the entropy
        bonus `-log π(action)`. The baseline is what the policy earns there on average.
        """
        states, actions, chances = walk = policy.walk(bags, sentences, context, data.rng)
        advantage = (actions - chances) * (gain - logit(chances.clip(1e-6, 1 - 1e-6)))
        judged = ~np.isnan(data.verdicts)
        stakes, weight = np.where(data.verdicts == 0, WRONG, judged), VERDICTS / len(gain)
        gradient = policy.gradient(states, actions, weight * advantage)
        gradient += policy.gradient(states[judged], data.verdicts[judged], stakes[judged])
        fisher = (states.T * ((weight + stakes) * chances * (1 - chances))) @ states
        policy.weights += STEP * np.linalg.solve(fisher + 0.1 * np.eye(len(fisher)), gradient)
        data.log.append(summarise(walk, actions * gain))
