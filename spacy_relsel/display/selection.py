"""The report of `relsel clean`: how noisy each label is, and every decision with its reason."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..corpus.judgments import row_key
from ..models.proposals import Passage
from ..pipeline.training_run import LabelSummary, TrainingRun
from ..relation import get_relations
from ..selection.data import Finding
from ..sentences import Sentences
from .page import write_page

CONTEXT = 40  # words shown before and after a pair
LEANS = 0.7  # log-odds from which a witness is said to take a side
TRUST = {0.75: ("high", "clearly"), 0.35: ("medium", "partly"), 0.0: ("low", "barely")}


class Claim(NamedTuple):
    """That a pair has a label, and what the selector made of it."""

    passage: Passage
    label: str
    score: float
    id: str = ""  # none if the corpus lacks the label
    key: str = ""  # by which a verdict finds the row again
    suggestion: str = ""  # the likelier label of a dropped row
    answer: float = np.nan  # the reader's log-odds, if it was asked
    prior: float = np.nan  # the critics' log-odds, if there are any
    verdict: float = np.nan  # a person's: 1 for right, 0 for wrong
    confirmed: bool = False  # a person labelled the pair in a round

    @property
    def decision(self) -> str:
        if not self.id:
            return "missing" if self.score > 0.5 else "rejected"
        if self.score >= 0.5:
            return "kept"
        return "relabelled" if self.suggestion else "dropped"

    @property
    def is_judged(self) -> bool:
        return self.confirmed or not np.isnan(self.verdict)


def write_report(path: Path, corpus: str, run: TrainingRun, docs: Sequence[Doc]) -> None:
    keys: dict[tuple[str, str], str] = {}
    for doc in docs:
        if rows := get_relations(doc):
            sentences = Sentences(doc)
            keys |= {(row.id, row.label): row_key(row, sentences) for row in rows}
    claims = [
        each._replace(key=keys.get((each.id, each.label)) or each.passage.key)
        for each in find_claims(run)
    ]
    data = report_data(claims, run.summary(), run.episodes)
    write_page("selection.html", path, corpus=corpus, data=data)


def find_claims(run: TrainingRun) -> Iterator[Claim]:
    """The corpus's positive rows, and then the labels that it lacks and that were proposed."""
    assert run.trainer is not None
    data, selection = run.trainer.data, run.trainer.selection
    grounds = selection.grounds
    is_missing = (selection.targets > 0.5) & ~data.given
    seen = {}
    if grounds is not None:
        is_shown = (is_missing | data.given)[grounds.pair, grounds.label]
        shown = zip(*(column[is_shown].tolist() for column in grounds), strict=True)
        seen = {(p, label): {"answer": a, "prior": prior} for p, label, a, prior in shown}

    def claim(pair: int, label: int, score: float, **more: Any) -> Claim:
        more |= seen.get((pair, label), {})
        return Claim(data.passages[pair], data.labels[label], float(score), **more)

    for row, (pair, _, ids) in enumerate(run.corpus.rows):
        likeliest = selection.targets[pair].argmax()
        is_relabelled = selection.scores[row] < 0.5 < selection.targets[pair, likeliest]
        for row_id in ids:
            yield claim(
                pair,
                data.label[row],
                selection.scores[row],
                id=row_id,
                suggestion=data.labels[likeliest] if is_relabelled else "",
                verdict=float(data.verdicts[row]),
                confirmed=bool(data.confirmed[pair]),
            )
    for pair, label in sorted({*map(tuple, np.argwhere(is_missing).tolist()), *data.proposed}):
        verdict = float(data.proposed.get((pair, label), np.nan))
        yield claim(pair, label, selection.targets[pair, label], verdict=verdict)


def explain(claim: Claim, finding: Finding) -> str:
    """Why the selector decided so. The page puts the names into the reader's phrase."""
    holds = claim.score >= 0.5
    if not np.isnan(claim.verdict):
        return f"A person judged it {'right' if claim.verdict else 'wrong'}."
    if claim.confirmed:
        return f"A person labelled this pair{'' if holds else ' otherwise'} in a round."
    if not finding.judged:
        return "The label was left alone, so all its rows are kept."
    if np.isnan(claim.prior):
        fits = "fits" if holds else "doesn't fit"
        return f"The policy finds that it {fits} the other sentences with this label."

    critics = _side(claim.prior)
    said = {
        1: "The wording is like that of sentences with this label.",
        0: "The wording alone leaves it open.",
        -1: "The wording is unlike that of sentences with this label.",
    }[critics]
    sides = {critics}
    if not np.isnan(claim.answer):
        reader = _side(claim.answer - finding.bar)
        verb = {1: "finds", 0: "is unsure about", -1: "doesn't find"}[reader]
        said = f"The reader {verb} “{finding.phrases[0]}” in the sentence. {said}"
        if reader * critics < 0:
            winner = "reader" if (reader > 0) == holds else "wording"
            return f"{said} The {winner} weighs more."
        sides.add(reader)
    if (1 if holds else -1) in sides:
        return said
    if np.isnan(claim.answer) and finding.trust:
        agrees = "agrees" if holds else "disagrees"
        return f"{said} The reader wasn't asked, but mostly {agrees} on sentences like this."
    return f"{said} On balance it is more likely {'right' if holds else 'wrong'}."


def describe_trust(finding: Finding) -> tuple[str, str]:
    """How far the decisions on a label can be trusted: in a word, and why."""
    if not finding.judged:
        return "left alone", "It looks clean, or nothing tells its wrong rows from the right ones."
    if not finding.trust:
        return "wording only", "Without the reader, it finds stray labels and misses subtle ones."
    level, how = next(words for least, words in TRUST.items() if finding.trust >= least)
    return level, f"The reader {how} tells this label's sentences from others."


def report_data(
    claims: Sequence[Claim],
    summaries: Sequence[LabelSummary],
    episodes: Sequence[Mapping[str, float]],
) -> dict[str, Any]:
    """The page's data, with each text and reason once. The most surely wrong rows come first."""
    findings = {each.label: each.finding for each in summaries}
    texts: dict[str, int] = {}
    reasons: dict[str, int] = {}
    rows = []
    for claim in sorted(claims, key=_place_in_list):
        passage, finding = claim.passage, findings[claim.label]
        start, end = passage.window(CONTEXT)
        is_unchecked = claim.decision == "kept" and not (finding.judged or claim.is_judged)
        rows.append(
            [
                claim.id,
                claim.key,
                claim.label,
                "unchecked" if is_unchecked else claim.decision,
                round(claim.score, 2),
                claim.suggestion,
                claim.score >= 0.5 if claim.is_judged else None,
                int(claim.confirmed and np.isnan(claim.verdict)),
                reasons.setdefault(explain(claim, finding), len(reasons)),
                texts.setdefault(passage.text[start:end], len(texts)),
                [edge - start for edge in (*passage.head[:2], *passage.tail[:2])],
            ]
        )
    counts = Counter((claim.label, claim.decision) for claim in claims)
    labels = [
        {
            "name": label,
            "judged": finding.judged,
            "trust": describe_trust(finding),
            "phrases": list(finding.phrases),
            **{kind: counts[label, kind] for kind in ("kept", "dropped", "relabelled", "missing")},
        }
        for label, finding in findings.items()
    ]
    return {
        "labels": labels,
        "rows": rows,
        "texts": list(texts),
        "reasons": list(reasons),
        "episodes": list(episodes),
    }


def _place_in_list(claim: Claim) -> tuple[bool, float]:
    """Missing labels have no score of their own, so the reader's surest come first."""
    if claim.id:
        return False, claim.score
    return True, 0.0 if np.isnan(claim.answer) else -claim.answer


def _side(log_odds: float) -> int:
    return int(np.sign(log_odds)) if abs(log_odds) >= LEANS else 0
