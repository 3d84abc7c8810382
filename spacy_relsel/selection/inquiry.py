"""The selector's questions to the reader: who gets how many, and what has been answered."""

from collections.abc import Sequence

import numpy as np

from ..models.reader import Reader
from .claims import Claims
from .data import Finding, TrainingSet
from .student import Student


class Inquiry:
    def __init__(
        self,
        data: TrainingSet,
        claims: Claims,
        findings: Sequence[Finding],
        reader: Reader | None,
        spent: int,
    ) -> None:
        self.data, self.claims, self.findings, self.reader = data, claims, findings, reader
        self.spent = spent  # questions
        by_label = np.array([(each.trust, each.bar, each.judged) for each in findings], dtype="f")
        self.trust, self.bar, judged = by_label[claims.label].T
        self.judged = judged > 0
        self.answers = np.full(len(claims.pair), np.nan)  # the reader's log-odds
        self._student = None
        if data.words is not None and self.trust.any():
            self._student = Student(data.tokens, data.words, claims)
        self._expected = self._student.expect(self.answers) if self._student else self.bar

    @property
    def answered(self) -> np.ndarray:
        return ~np.isnan(self.answers)

    @property
    def testimony(self) -> np.ndarray:
        """For each claim, the reader's log-odds above its bar, as far as it is trusted.

        They are the student's where the reader wasn't asked, and else the mean of the two, since
        the answers to like sentences even out the reader's whims.
        """
        heard = np.where(self.answered, (self.answers + self._expected) / 2, self._expected)
        return self.trust * (heard - self.bar)

    def choose(self, wish: np.ndarray, allowance: int) -> np.ndarray:
        """The open claims that people have judged, and those with the greatest wish.

        The labels share the allowance by the root of their sizes, so that rare ones get more.
        Within a label, rows and other pairs share it evenly, or the rows would get it all.
        """
        data, claims, findings = self.data, self.claims, self.findings
        is_open = (self.trust > 0) & ~self.answered & (self.judged | claims.given)
        shares = np.sqrt(np.bincount(data.label, minlength=len(findings)))
        shares *= [finding.trust for finding in findings]
        chosen = [np.flatnonzero(~np.isnan(data.verdicts) & is_open[: len(data.verdicts)])]
        for label in np.flatnonzero(shares).tolist():
            quota = allowance * shares[label] / shares.sum() / len(findings[label].phrases)
            own = np.flatnonzero(is_open & (claims.label == label))
            chosen.append(own[_by_turns(wish[own], claims.given[own])[: max(int(quota), 0)]])
        return np.unique(np.concatenate(chosen))

    def ask(self, chosen: np.ndarray) -> None:
        if self.reader is None or self._student is None or not len(chosen):
            return
        phrases = [self.findings[label].phrases for label in self.claims.label[chosen]]
        passages = [self.data.passages[pair] for pair in self.claims.pair[chosen]]
        self.answers[chosen] = self.reader.read(passages, phrases)
        self.spent += sum(map(len, phrases))
        self._expected = self._student.expect(self.answers)


def _by_turns(wish: np.ndarray, given: np.ndarray) -> np.ndarray:
    """An order in which rows and other pairs alternate, each from the greatest wish down."""
    turn = np.empty(len(wish))
    for group in given, ~given:
        turn[group] = (-wish[group]).argsort().argsort()
    return turn.argsort(kind="stable")
