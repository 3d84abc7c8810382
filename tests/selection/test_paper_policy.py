from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from spacy_relsel.selection.paper import delayed_reward
from spacy_relsel.selection.paper_policy import Bags, Policy

SENTENCES = np.array([[1.0, -0.5], [0.2, 0.9], [-1.0, 0.3]])
CONTEXT = np.full((3, 1), 0.4)
LOG_LIKELIHOOD = np.log([0.9, 0.4, 0.05])
WEIGHTS = np.array([0.3, -0.2, 0.8, 0.5, -0.4, 0.1])


def expected_reward(weights):
    """Equation 3, summed over all the ways through the bag."""
    total = 0
    for actions in product([False, True], repeat=3):
        probability, chosen = 1, []
        for i, keep in enumerate(actions):
            mean = SENTENCES[chosen].mean(axis=0) if chosen else np.zeros(2)
            chance = expit(weights @ [*SENTENCES[i], *mean, *CONTEXT[i], 1])
            probability *= chance if keep else 1 - chance
            chosen += [i] * keep
        total += probability * LOG_LIKELIHOOD[chosen or [0, 1, 2]].mean()
    return total


def test_the_sampled_gradient_is_that_of_exact_enumeration():
    exact = [
        (expected_reward(WEIGHTS + step) - expected_reward(WEIGHTS - step)) / 2e-5
        for step in 1e-5 * np.eye(6)
    ]
    copies, policy = 200_000, Policy(WEIGHTS)
    bags = Bags(np.repeat(np.arange(copies), 3))
    sentences, context = np.tile(SENTENCES, (copies, 1)), np.tile(CONTEXT, (copies, 1))
    states, actions, _ = policy.walk(bags, sentences, context, np.random.default_rng(0))
    reward = delayed_reward(bags, actions, np.tile(LOG_LIKELIHOOD, copies))
    sampled = policy.gradient(states, actions, reward[bags.bag]) / copies
    assert np.abs(exact).max() > 0.2
    np.testing.assert_allclose(sampled, exact, atol=0.01)


def test_an_empty_selection_earns_the_mean_of_all_sentences():
    bags = Bags(np.array([0, 1, 0, 1]))
    reward = delayed_reward(bags, np.array([1, 0, 1, 0]), np.array([-1.0, -4, -2, -5]))
    assert reward == pytest.approx([-1.5, -3])


def test_the_state_holds_the_mean_of_the_bags_own_choices():
    sentences = np.array([[2.0], [8], [-1], [4], [6]])
    keep_positive = Policy(np.array([1.0, 0, 0]))
    walk = keep_positive.walk(Bags(np.array([0, 1, 0, 0, 0])), sentences, np.zeros((5, 0)))
    assert walk.actions.tolist() == [True, True, False, True, True]
    assert walk.states[:, 1].tolist() == [0, 0, 2, 2, 3]
