"""The evidence for a claim, in nats, from the critics, the reader and people's judgments."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..models import reader
from .inquiry import Inquiry

JUDGMENT_PRIOR = 2.0  # how firmly the weights hold against judgments


def weigh(inquiry: Inquiry, prior: np.ndarray) -> np.ndarray:
    """The prior and the reader's testimony. People's judgments reweigh them for the rows."""
    claims, verdicts = inquiry.claims, inquiry.data.verdicts
    testimony = reader.WEIGHT * inquiry.testimony
    evidence = prior + testimony
    if not np.isnan(verdicts).all():
        rows = slice(len(verdicts))
        parts = np.column_stack([prior[rows] / 2, testimony[rows] / 2, claims.distance[rows]])
        evidence[rows] += _correction(evidence[rows], parts, claims.label[rows], verdicts)
    return evidence


def _correction(
    evidence: np.ndarray, parts: np.ndarray, labels: np.ndarray, verdicts: np.ndarray
) -> np.ndarray:
    """What a logistic regression on the judged rows adds: to each part, to all, to each label."""
    judged, n_parts = ~np.isnan(verdicts), parts.shape[1]
    by_label = np.eye(labels.max() + 1)[labels[judged]]
    features = np.column_stack([parts[judged], np.ones(judged.sum()), by_label])
    offset, truth = evidence[judged], verdicts[judged]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + features @ weights
        value = (np.logaddexp(0, odds) - truth * odds).sum() + weights @ weights / JUDGMENT_PRIOR
        return value, features.T @ (expit(odds) - truth) + 2 * weights / JUDGMENT_PRIOR

    weights = minimize(loss, np.zeros(features.shape[1]), jac=True).x
    return parts @ weights[:n_parts] + weights[n_parts] + weights[n_parts + 1 :][labels]
