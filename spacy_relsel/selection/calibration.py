"""How far the corpus bears the reader out, label by label."""

import numpy as np

from ..models.proposals import Passage
from .claims import Claims, promise
from .data import Finding, TrainingSet, Witnesses
from .wording import choose_phrases

BUDGET_SHARE = 0.25
MIN_SAMPLE, MAX_SAMPLE = 9, 60  # of a label's likeliest rows, and as many pairs without it
MIN_NA = 100  # pairs of a label's types that are known to lack it, to compare its rows with
ENOUGH_ROWS = 10  # to show that a phrase means what its label does
LIKELIEST = 0.1  # the share of a label's rows from which the former are drawn
QUESTIONS_FOR_A_PASSAGE = 5  # about, while its phrase is chosen
FALSE_ALARMS = 0.3  # the bar is raised until the reader says yes to no more of the latter
LOWEST_BAR = -2.0  # for a phrase that says more than its label, and gets lukewarm answers
PURE = 0.6, 0.9  # the purities between which those are more and more taken for a yes
# The gap between the reader's log-odds on the two from which trust begins, and where it is full.
NO_TRUST, FULL_TRUST = 1.0, 8.0


def calibrate(
    data: TrainingSet, claims: Claims, witnesses: Witnesses, budget: int
) -> tuple[list[Finding], int]:
    """A finding for each label, and about how many of the budget's questions that took."""
    reader, findings, asked = witnesses.reader, [], 0
    if reader is None:
        return [Finding() for _ in data.labels], 0
    rows_of = np.bincount(data.label, minlength=len(data.labels))
    sizes = _sample_sizes(rows_of, budget)
    for label, (name, size) in enumerate(zip(data.labels, sizes, strict=True)):
        likeliest = _likeliest_rows(data, claims, label, size)
        stating = [data.passages[pair] for pair in claims.pair[likeliest]]
        others = [data.passages[pair] for pair in _plain_pairs(data, claims, label, size)]
        lacking = data.fits[:, label] & ~data.given[:, label]
        if (lacking & data.known).sum() < MIN_NA:
            others = []  # Unknown pairs may all state the label.
        if not stating:
            findings.append(Finding())
            continue
        phrases = witnesses.phrases.get(name)
        asked += len(stating + others) * (1 if phrases else QUESTIONS_FOR_A_PASSAGE)
        phrases = phrases or choose_phrases(name, data.lang, stating, others, reader)
        others = others or list(map(_names_alone, stating))
        yes, no = (reader.read(each, [phrases] * len(each)) for each in (stating, others))
        trust, bar = trust_and_bar(yes, no, claims.critics[likeliest].mean())
        trust *= min(rows_of[label] / ENOUGH_ROWS, 1)
        findings.append(Finding(phrases, round(float(trust), 2), round(bar, 2)))
    return findings, asked


def trust_and_bar(
    on_likeliest: np.ndarray, on_others: np.ndarray, purity: float
) -> tuple[float, float]:
    """`purity` is how sure the critics are of the likeliest rows.

    If they are sure, a reader that says no is at fault, and its median answer counts. If not,
    most of those rows may be wrong, and only its highest answers do.
    """
    high = np.quantile(on_likeliest, np.interp(purity, [0, 1], [0.9, 0.4]))
    low = np.median(on_others)
    halfway = np.clip((high + low) / 2, np.interp(purity, PURE, [0, LOWEST_BAR]), 0)
    bar = float(max(np.quantile(on_others, 1 - FALSE_ALARMS), halfway))
    trust = np.interp(high - low, [NO_TRUST, FULL_TRUST], [0, 1])
    return float(trust * (high > max(bar, 0))), bar


def _sample_sizes(rows_of: np.ndarray, budget: int) -> list[int]:
    """Larger labels get larger samples, and the smallest none if the budget doesn't reach."""
    price, shares = 2 * QUESTIONS_FOR_A_PASSAGE, rows_of**0.25 / (rows_of**0.25).sum()
    sizes = (BUDGET_SHARE * budget / price * shares).clip(MIN_SAMPLE, MAX_SAMPLE).astype(int)
    largest_first = np.argsort(-rows_of, kind="stable")
    sizes[largest_first[price * sizes[largest_first].cumsum() > budget]] = 0
    return sizes.tolist()


def _likeliest_rows(data: TrainingSet, claims: Claims, label: int, size: int) -> np.ndarray:
    rows = np.flatnonzero(claims.given & (claims.label == label))
    ranked = rows[promise(claims.critics[rows], claims.cue[rows]).argsort()[::-1]]
    likeliest = ranked[: max(size, int(LIKELIEST * len(rows)))]
    return data.rng.permutation(likeliest)[:size]


def _plain_pairs(data: TrainingSet, claims: Claims, label: int, size: int) -> np.ndarray:
    """Pairs of the label's types that lack it, less the quarter that most probably states it."""
    others = claims.pair[~claims.given & (claims.label == label)]  # the most promising first
    pairs = np.flatnonzero(data.fits[:, label] & ~data.given[:, label])
    return data.rng.permutation(np.setdiff1d(pairs, others[: len(pairs) // 4]))[:size]


def _names_alone(passage: Passage) -> Passage:
    """A text that names the pair and says nothing, in any language."""
    head, tail = passage.names
    text, second = f"{head}? {tail}?", len(head) + 2
    return Passage(text, 0, len(text), (0, len(head), "", ""), (second, len(text) - 1, "", ""))
