"""What the default selector finds out before its first round: the noise, and whom to trust."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..models.cnn.encoding import masked
from .calibration import calibrate
from .claims import Claims
from .data import Finding, TrainingSet, Witnesses
from .distant import cautious_prior, labels_follow_names
from .noise import Noise

MIN_ROWS, MIN_CEILING = 20, 0.6  # from which the critics know a label
MIN_TRUST = 0.25  # from which the reader knows one
BENEFIT_OF_DOUBT = 0.7  # log-odds, for a row that the critics alone judge
SURE_CEILINGS = 0.85, 0.95  # between which it ends, as the critics are seldom wrong
MIN_JUDGED_WRONG = 0.1  # share of the judgments from which a corpus counts as noisy


class Diagnosis(NamedTuple):
    claims: Claims
    # Each claim's log-odds before the reader is asked, given the classifier's probability.
    prior: Callable[[np.ndarray], np.ndarray]
    findings: list[Finding]  # [labels]
    questions: int  # that it took


def diagnose(data: TrainingSet, witnesses: Witnesses, budget: int) -> Diagnosis:
    is_distant = labels_follow_names(data)
    # Critics that saw the names would just repeat distant labels.
    as_shown = replace(data, tokens=masked(data.tokens)) if is_distant else data
    critics = witnesses.critics(as_shown)
    claims = Claims.gather(data, critics, witnesses.phrases)
    noise = Noise.measure(data, critics)
    findings, asked = calibrate(data, claims, witnesses, budget)

    # A label's rows are judged if the corpus shows noise, and a witness knows the label.
    is_noisy = is_distant or noise.has_stray_labels or _is_judged_noisy(data)
    trusted = np.array([finding.trust >= MIN_TRUST for finding in findings])
    judged = is_noisy & (trusted | _known_to_critics(data, noise))
    findings = [f._replace(judged=bool(j)) for f, j in zip(findings, judged, strict=True)]

    if noise.has_stray_labels and not is_distant:
        return Diagnosis(
            claims, lambda opinions: _stray_prior(claims, noise, opinions), findings, asked
        )
    prior = cautious_prior(claims)
    # Without the reader, no label is added, and only the plainest mistakes are dropped.
    benefit = np.interp(noise.ceiling, SURE_CEILINGS, [BENEFIT_OF_DOUBT, 0])[claims.label]
    alone = np.where(claims.given, prior + benefit, prior.clip(max=0))
    prior = np.where(trusted[claims.label], prior, alone)
    return Diagnosis(claims, lambda _: prior, findings, asked)


def _stray_prior(claims: Claims, noise: Noise, opinions: np.ndarray) -> np.ndarray:
    """The classifier has learned from cleaner labels than the critics, so it has half the say."""
    return noise.prior(claims, (claims.critics + opinions) / 2)


def _is_judged_noisy(data: TrainingSet) -> bool:
    verdicts = data.verdicts[~np.isnan(data.verdicts)]
    return bool((verdicts == 0).sum() > MIN_JUDGED_WRONG * len(verdicts) + 1)


def _known_to_critics(data: TrainingSet, noise: Noise) -> np.ndarray:
    """`[labels]`. They can find stray labels and, between linked names, some distant ones."""
    has_rows = np.bincount(data.label, minlength=len(data.labels)) > MIN_ROWS
    is_learned = data.has_ids & (noise.ceiling > MIN_CEILING)
    return has_rows & (noise.has_stray_labels | is_learned)
