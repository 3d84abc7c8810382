"""The evidence for a claim, in nats, from the critics, the reader and people's judgments."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from .claims import Claims
from .data import Finding

JUDGMENT_PRIOR = 2.0  # how firmly the weights hold against judgments


def weigh(
    claims: Claims,
    prior: np.ndarray,
    answers: np.ndarray,
    findings: Sequence[Finding],
    verdicts: np.ndarray,
) -> np.ndarray:
    """The sum of the prior and of the reader's answer, as far as the reader is trusted.

    `answers` is NaN where the reader wasn't asked, and `verdicts` is for the corpus's rows.
    """
    trust, bar = np.array([(each.trust, each.bar) for each in findings])[claims.label].T
    parts = np.column_stack([prior, np.nan_to_num(trust * (answers - bar))])
    evidence = parts.sum(axis=1)
    if not np.isnan(verdicts).all():
        rows = slice(len(verdicts))
        evidence[rows] += _correction(parts[rows], claims.label[rows], verdicts)
    return evidence


def _correction(parts: np.ndarray, labels: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
    """What a logistic regression on the judged rows adds: to each part, to all, to each label."""
    judged, n_parts = ~np.isnan(verdicts), parts.shape[1]
    by_label = np.eye(labels.max() + 1)[labels[judged]]
    features = np.column_stack([parts[judged] / 2, np.ones(judged.sum()), by_label])
    evidence, truth = parts[judged].sum(axis=1), verdicts[judged]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = evidence + features @ weights
        value = (np.logaddexp(0, odds) - truth * odds).sum() + weights @ weights / JUDGMENT_PRIOR
        return value, features.T @ (expit(odds) - truth) + 2 * weights / JUDGMENT_PRIOR

    weights = minimize(loss, np.zeros(features.shape[1]), jac=True).x
    return parts / 2 @ weights[:n_parts] + weights[n_parts] + weights[n_parts + 1 :][labels]
