"""The instance selector of Feng et al. (2018): Algorithms 1 and 2."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..models.transe import train_transe
from .data import Selection, TrainingSet, Witnesses
from .paper_policy import Bags, Policy, summarise


@dataclass(frozen=True, kw_only=True)
class PaperSelector:
    pretraining_epochs: int  # of the CNN, on all rows
    episodes: int  # L
    pretraining_rate: float  # α while the CNN is fixed
    joint_rate: float  # α afterwards
    tau: float  # how far the target networks follow in each episode
    samples: int  # trajectories a bag; with several, their mean reward is a baseline
    entity_width: int

    def __call__(self, data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
        """Algorithm 1. At each `yield`, spaCy trains the CNN for an epoch."""
        bags, entities = Bags(data.bag), self._embed_entities(data)
        everything = data.skipping(np.ones(len(data.label)))._replace(provisional=True)
        for _ in range(self.pretraining_epochs):
            yield everything

        target_cnn = data.classifier_weights()
        yield everything._replace(watch=target_cnn, frozen=True)
        policy = Policy.undecided(data.vectors, entities)
        policy.weights += data.rng.normal(scale=0.01, size=len(policy.weights))
        for joint, rate in (False, self.pretraining_rate), (True, self.joint_rate):
            # Algorithm 2: first with the CNN fixed, then jointly.
            target_policy = Policy(policy.weights.copy())
            for _ in range(self.episodes):
                self._episode(data, bags, entities, policy, target_policy, rate)
                if joint:
                    score = policy.walk(bags, data.vectors, entities).chances
                    yield data.skipping(score)._replace(watch=target_cnn)
                    for name, weight in data.classifier_weights().items():
                        target_cnn[name].lerp_(weight, self.tau)
                target_policy.weights += self.tau * (policy.weights - target_policy.weights)

    def _episode(
        self,
        data: TrainingSet,
        bags: Bags,
        entities: np.ndarray,
        policy: Policy,
        target_policy: Policy,
        rate: float,
    ) -> None:
        """Sample actions with the target policy, then update the policy bag by bag."""
        log_likelihood = np.log(data.opinions[data.pair, data.label] + 1e-9)
        walks = [
            target_policy.walk(bags, data.vectors, entities, data.rng) for _ in range(self.samples)
        ]
        rewards = np.array([delayed_reward(bags, walk.actions, log_likelihood) for walk in walks])
        values = rewards - rewards.mean(axis=0) if self.samples > 1 else rewards
        for bag in data.rng.permutation(len(bags)):
            rows = bags.rows(bag)
            for walk, value in zip(walks, values[:, bag], strict=True):
                if value:
                    step = policy.gradient(walk.states[rows], walk.actions[rows], value)
                    policy.weights += rate * step
        data.log.append(summarise(walks[0], rewards))

    def _embed_entities(self, data: TrainingSet) -> np.ndarray:
        """`[R, 2 * entity_width]`, from the knowledge graph or else the corpus's own facts."""
        ends = data.entities[data.pair]
        own = np.unique(np.insert(ends, 1, data.label, axis=1), axis=0)
        facts = own if data.facts is None else data.facts
        return train_transe(facts, ends, width=self.entity_width, epochs=50).reshape(len(ends), -1)


def delayed_reward(bags: Bags, actions: np.ndarray, log_likelihood: np.ndarray) -> np.ndarray:
    """Equation 2: the mean `log p` of a bag's chosen sentences or, with none, of all sentences."""
    chosen = np.bincount(bags.bag, actions)
    total = np.bincount(bags.bag, actions * log_likelihood)
    return np.where(chosen > 0, total / chosen.clip(min=1), log_likelihood.mean())
