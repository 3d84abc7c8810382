"""The default selector: a policy that learns from the reader's answers, and chooses the questions.

In each round it asks, learns from the answers, decides every claim, and lets the classifier
train for an epoch. What the classifier then thinks is part of the next round's state.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..errors import InputError
from ..threads import one_thread
from .claims import log_odds
from .data import Grounds, Selection, TrainingSet, Witnesses
from .diagnosis import diagnose
from .evidence import weigh
from .inquiry import Inquiry
from .policy import ASK, DROP, KEEP, Policy, rewards

ROUNDS, STEPS = (
    4,
    3,
)  # the questions of a round come in steps, after each of which the student learns
N_FEATURES = 8
QUESTIONS_FOR_A_ROW, QUESTIONS_FOR_A_LABEL = 3, 100  # at most, so that a small corpus is quick
EXPLORATION = 0.05  # the temperature at which questions are drawn
MAX_REWARD = 5.0  # nats
MIN_WEIGHT = 0.1  # of a doubtful pair, which the classifier must still meet to have an opinion


@dataclass(frozen=True, kw_only=True)
class DefaultSelector:
    questions: int  # for the English default reader; a slower one gets fewer

    def __post_init__(self) -> None:
        if self.questions < 0:
            raise InputError(f"The selector can't ask {self.questions} questions.")

    def __call__(self, data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
        budget = self.budget(data, witnesses)
        claims, prior_given, findings, spent = diagnose(data, witnesses, budget)
        inquiry = Inquiry(data, claims, findings, witnesses.reader, spent)
        policy, opinions = Policy(N_FEATURES, len(data.labels)), claims.critics
        # Each state as it was before the student and the classifier could learn the answer.
        unanswered = np.zeros((len(opinions), N_FEATURES), dtype="f")
        for round_number in range(ROUNDS):
            prior = prior_given(opinions)
            for step in range(STEPS if inquiry.trust.any() else 0):
                states = _states(inquiry, prior, opinions)
                allowance = (budget - inquiry.spent) // ((ROUNDS - round_number) * STEPS - step)
                chosen = inquiry.choose(self.wish_to_ask(inquiry, policy, states), allowance)
                unanswered[chosen] = states[chosen]
                inquiry.ask(chosen)

            states = _states(inquiry, prior, opinions)
            states[inquiry.answered] = unanswered[inquiry.answered]
            odds, line = self.decide(inquiry, weigh(inquiry, prior), policy, states)
            selection = _select(inquiry, odds)
            keep_rate = float(selection.keep.mean())
            data.log.append({**line, "keep_rate": keep_rate, "questions": inquiry.spent})
            yield selection._replace(
                findings=dict(zip(data.labels, findings, strict=True)),
                grounds=Grounds(claims.pair, claims.label, inquiry.answers.copy(), prior),
                provisional=round_number < ROUNDS - 1,
            )
            opinions = data.opinions[claims.pair, claims.label]

    def budget(self, data: TrainingSet, witnesses: Witnesses) -> int:
        if witnesses.reader is None:
            return 0
        enough = QUESTIONS_FOR_A_ROW * len(data.label) + QUESTIONS_FOR_A_LABEL * len(data.labels)
        return min(int(self.questions / witnesses.reader.size()), enough)

    def wish_to_ask(self, inquiry: Inquiry, policy: Policy, states: np.ndarray) -> np.ndarray:
        """What the policy expects to gain by asking, over deciding at once.

        With Gumbel noise, so that taking the highest samples them without replacement.
        """
        log_chances = policy.log_chances(states, inquiry.claims.label)
        gain = log_chances[:, ASK] - log_chances[:, [KEEP, DROP]].max(axis=1)
        return gain + inquiry.data.rng.gumbel(scale=EXPLORATION, size=len(gain))

    def decide(
        self, inquiry: Inquiry, evidence: np.ndarray, policy: Policy, states: np.ndarray
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Each claim's log-odds: its evidence if no answer can change that, else the policy's."""
        labels, settled = inquiry.claims.label, inquiry.answered | (inquiry.trust == 0)
        lessons = inquiry.answered | (settled & inquiry.claims.given)
        if not lessons.any():
            return evidence, {"reward": 0.0, "entropy": 0.0}
        earned = rewards(evidence[lessons].clip(-MAX_REWARD, MAX_REWARD))
        with one_thread():
            line = policy.reinforce(states[lessons], labels[lessons], earned)
            log_chances = policy.log_chances(states, labels)
        return np.where(settled, evidence, log_chances[:, KEEP] - log_chances[:, DROP]), line


def _states(inquiry: Inquiry, prior: np.ndarray, opinions: np.ndarray) -> np.ndarray:
    """`[claims, N_FEATURES]`, starting with the two by which a new `Policy` acts."""
    claims, expected = inquiry.claims, weigh(inquiry, prior).clip(-MAX_REWARD, MAX_REWARD)
    features = {
        "expected evidence": expected,
        "doubt": np.logaddexp(0, -np.abs(expected)),
        "bias": np.ones(len(prior)),
        "given": claims.given,
        "critics": log_odds(claims.critics) / 4,
        "classifier": log_odds(opinions) / 4,
        "cue": 3 * claims.cue,
        "distance": claims.distance,
    }
    return np.column_stack(list(features.values())).astype("f")


def _select(inquiry: Inquiry, odds: np.ndarray) -> Selection:
    """A pair is taught its claims' probabilities, sharpened.

    Its worst doubt lowers its weight, unless it is surer to have some label.
    """
    data, claims, judged = inquiry.data, inquiry.claims, inquiry.judged
    n_rows, belief = len(data.label), expit(odds)
    scores = np.where(judged, belief, 0.5 + belief / 2)[:n_rows]
    belief = np.where(judged, belief, claims.given)
    has_verdict = np.flatnonzero(~np.isnan(data.verdicts))
    scores[has_verdict] = belief[has_verdict] = data.verdicts[has_verdict]

    targets, weights = data.given.astype("f"), data.taught.astype("f")
    targets[claims.pair, claims.label] = belief**2 / (belief**2 + (1 - belief) ** 2)
    weights[claims.pair[judged & (inquiry.answered | (belief > 0.5))]] = 1
    sureness = np.ones_like(weights)
    np.minimum.at(sureness, claims.pair, np.abs(2 * belief - 1).clip(min=MIN_WEIGHT))
    np.maximum.at(sureness, claims.pair, 2 * belief - 1)
    return Selection(targets, weights * sureness, scores)
