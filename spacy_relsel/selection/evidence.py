"""How strongly each sentence speaks for its label: the default selector's reward."""

import numpy as np
from scipy.special import expit

from .data import TrainingSet, group_mean, number

CLEAN, NOISY = 0.06, 0.1  # up to the first, apparent noise is right labels that are hard to see
MIN_KEPT, MIN_SHARE = 20, 0.05  # of every label's rows


class Evidence:
    """What the critics' `[P, labels]` probabilities say about each row, and about each label.

    Everything rests on a label's *noise*: how often it falls on pairs that give no sign of it,
    relative to all pairs of their entity types. Those pairs are the half that the critics find
    least likely. On clean data hardly any of them has the label, so next to nothing is dropped.
    """

    def __init__(self, data: TrainingSet, probabilities: np.ndarray) -> None:
        types = number(data.pairs.keys[data.pairs.places[:, 2::2], 1])
        of_type = np.bincount(types)
        chance = np.empty(len(data.label))
        self._rows, counts = [], []  # for each label
        for label in np.unique(data.label):
            labelled, rows = data.labels[:, label], np.flatnonzero(data.label == label)
            prior = ((np.bincount(types, labelled) + 0.01) / (of_type + 1))[types]
            order = (probabilities[:, label] / prior).argsort()
            unlikely = order[: prior[order].cumsum().searchsorted(prior.sum() / 2) + 1]
            found, expected = labelled[unlikely].sum(), prior[unlikely].sum()
            chance[rows] = prior[data.pair[rows]] * (found + 0.1) / expected
            self._rows.append(rows)
            counts.append((found, expected))
        sizes = np.array(list(map(len, self._rows)))
        quotas = np.minimum(sizes * droppable(*np.array(counts).T), sizes - MIN_KEPT)
        self._quotas = quotas.clip(min=0).astype(int)

        rivals = probabilities[data.pair] + 1e-4
        likelihood = data.own(rivals)
        share = np.log(likelihood / rivals.sum(axis=1))
        closeness = -np.log1p(data.pairs.gaps()[data.pair])
        closeness -= closeness.mean()
        self.nats = {
            # The sentence makes the label likelier than it is by chance.
            "lift": np.log(likelihood / chance),
            # It points to this label rather than to another.
            "share": (share - share.mean()) / max(share.std(), 1),
            # Stated relations have their arguments closer together than chance meetings do.
            "closeness": closeness,
            "label_closeness": group_mean(closeness, data.label),
        }

    def shelter(self, odds: np.ndarray) -> np.ndarray:
        """Raise log-odds of keeping to just above 0 where a label would lose too many rows."""
        raised = odds.copy()
        for rows, quota in zip(self._rows, self._quotas, strict=True):
            safe = rows[odds[rows].argsort()[quota:]]
            raised[safe] = np.maximum(odds[safe], 0.1 * expit(odds[safe]))
        return raised


def droppable(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The share of each label that may go, from its count among the unlikely pairs.

    That is thrice its noise, if the label or the whole corpus is surely noisy. It is nothing if
    the critics haven't surely learned the label, which is how a rare one survives.
    """
    error = np.sqrt(found)
    overall = (found.sum() - np.sqrt(found.sum())) / expected.sum()
    noisy = np.interp(np.maximum((found - 2 * error) / expected, overall), [CLEAN, NOISY], [0, 1])
    learned = found + 2 * error <= expected
    return (3 * (found - error) / expected * noisy * learned).clip(0, 1 - MIN_SHARE)
