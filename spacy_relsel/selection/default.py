"""The default selector: a policy that learns from the reader's answers, and chooses the questions.

In each round it asks, learns from the answers, decides every claim, and lets the classifier
train for an epoch. What the classifier then thinks is part of the next round's state.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..errors import InputError
from ..threads import one_thread
from .claims import Claims, log_odds
from .data import Finding, Grounds, Selection, TrainingSet, Witnesses
from .diagnosis import diagnose
from .evidence import weigh
from .policy import ASK, DROP, KEEP, Policy, rewards

ROUNDS = 4
CALIBRATION_SHARE = 0.25  # of the questions
QUESTIONS_FOR_A_ROW, QUESTIONS_FOR_A_LABEL = 3, 100  # at most, so that a small corpus is quick
EXPLORATION = 0.25  # the temperature at which questions are drawn
MAX_REWARD = 5.0  # nats
MIN_WEIGHT = 0.1  # of a doubtful pair, which the classifier must still meet to have an opinion


@dataclass(frozen=True, kw_only=True)
class DefaultSelector:
    questions: int  # for the English default reader; a slower one gets fewer

    def __post_init__(self) -> None:
        if self.questions < 0:
            raise InputError(f"The selector can't ask {self.questions} questions.")

    def __call__(self, data: TrainingSet, witnesses: Witnesses) -> Iterator[Selection]:
        reader, budget = witnesses.reader, self.budget(data, witnesses)
        claims, prior_given, findings, spent = diagnose(
            data, witnesses, int(CALIBRATION_SHARE * budget)
        )
        trusted, judged = np.array([(f.trust > 0, f.judged) for f in findings])[claims.label].T
        prior = prior_given(claims.critics)
        answers = np.full(len(prior), np.nan)
        states = _states(data, claims, prior, claims.critics)
        states_when_asked = states.copy()  # before the classifier could learn the answer
        policy = Policy(states.shape[1], len(data.labels))
        for round_number in range(ROUNDS):
            open_claims = trusted & np.isnan(answers) & (judged | claims.given)
            allowance = (budget - spent) // (ROUNDS - round_number)
            asked = self.choose(data, claims, findings, open_claims, allowance, policy, states)
            if reader is not None:
                phrases = [findings[label].phrases for label in claims.label[asked]]
                passages = [data.passages[pair] for pair in claims.pair[asked]]
                answers[asked] = reader.read(passages, phrases)
                spent += sum(map(len, phrases))
            states_when_asked[asked] = states[asked]

            evidence = weigh(claims, prior, answers, findings, data.verdicts)
            settled = ~np.isnan(answers) | ~trusted
            odds, line = self.decide(claims, evidence, settled, policy, states_when_asked, states)
            selection = _select(data, claims, odds, judged, ~np.isnan(answers))
            data.log.append({**line, "keep_rate": float(selection.keep.mean()), "questions": spent})
            yield selection._replace(
                findings=dict(zip(data.labels, findings, strict=True)),
                grounds=Grounds(claims.pair, claims.label, answers.copy(), prior),
                provisional=round_number < ROUNDS - 1,
            )
            opinions = data.opinions[claims.pair, claims.label]
            prior = prior_given(opinions)
            states = _states(data, claims, prior, opinions)

    def budget(self, data: TrainingSet, witnesses: Witnesses) -> int:
        if witnesses.reader is None:
            return 0
        enough = QUESTIONS_FOR_A_ROW * len(data.label) + QUESTIONS_FOR_A_LABEL * len(data.labels)
        return min(int(self.questions / witnesses.reader.cost()), enough)

    def choose(
        self,
        data: TrainingSet,
        claims: Claims,
        findings: Sequence[Finding],
        open_claims: np.ndarray,
        allowance: int,
        policy: Policy,
        states: np.ndarray,
    ) -> np.ndarray:
        """The judged rows, and those that the policy most wants to ask about.

        The labels share the allowance by the root of their sizes, so that rare ones get more.
        """
        wish = self.wish_to_ask(data, claims.label, policy, states)
        shares = np.sqrt(np.bincount(data.label, minlength=len(findings)))
        shares *= [finding.trust for finding in findings]
        asked = [np.flatnonzero(~np.isnan(data.verdicts) & open_claims[: len(data.verdicts)])]
        for label in np.flatnonzero(shares).tolist():
            own = np.flatnonzero(open_claims & (claims.label == label))
            quota = allowance * shares[label] / shares.sum() / len(findings[label].phrases)
            asked.append(own[wish[own].argsort()[::-1][: max(int(quota), 0)]])
        return np.unique(np.concatenate(asked))

    def wish_to_ask(
        self, data: TrainingSet, labels: np.ndarray, policy: Policy, states: np.ndarray
    ) -> np.ndarray:
        """With Gumbel noise, so that taking the highest samples them without replacement."""
        noise = data.rng.gumbel(scale=EXPLORATION, size=len(labels))
        return policy.log_chances(states, labels)[:, ASK] + noise

    def decide(
        self,
        claims: Claims,
        evidence: np.ndarray,
        settled: np.ndarray,
        policy: Policy,
        states_when_asked: np.ndarray,
        states: np.ndarray,
    ) -> tuple[np.ndarray, dict[str, float]]:
        """Each claim's log-odds: its evidence if that is settled, and else the policy's."""
        if not settled.any():
            return evidence, {"reward": 0.0, "entropy": 0.0}
        earned = rewards(evidence[settled].clip(-MAX_REWARD, MAX_REWARD))
        with one_thread():
            line = policy.reinforce(states_when_asked[settled], claims.label[settled], earned)
            log_chances = policy.log_chances(states, claims.label)
        return np.where(settled, evidence, log_chances[:, KEEP] - log_chances[:, DROP]), line


def _states(
    data: TrainingSet, claims: Claims, prior: np.ndarray, opinion: np.ndarray
) -> np.ndarray:
    features = {
        "prior": prior,
        "bias": np.ones(len(prior)),
        "given": claims.given,
        "critics": log_odds(claims.critics) / 2,
        "classifier": log_odds(opinion) / 2,
        "cue": 3 * claims.cue,
        "gap": np.log1p(data.tokens.gaps()[claims.pair]) - 2,
    }
    return np.column_stack(list(features.values())).astype("f")


def _select(
    data: TrainingSet, claims: Claims, odds: np.ndarray, judged: np.ndarray, answered: np.ndarray
) -> Selection:
    """A pair is taught its claims' probabilities, sharpened. Its worst doubt lowers its weight."""
    n_rows, belief = len(data.label), expit(odds)
    scores = np.where(judged, belief, 0.5 + belief / 2)[:n_rows]
    belief = np.where(judged, belief, claims.given)
    has_verdict = np.flatnonzero(~np.isnan(data.verdicts))
    scores[has_verdict] = belief[has_verdict] = data.verdicts[has_verdict]

    targets, weights = data.given.astype("f"), data.taught.astype("f")
    targets[claims.pair, claims.label] = belief**2 / (belief**2 + (1 - belief) ** 2)
    weights[claims.pair[judged & answered]] = 1
    np.minimum.at(weights, claims.pair, np.abs(2 * belief - 1).clip(min=MIN_WEIGHT))
    return Selection(targets, weights, scores)
