"""How strongly each sentence speaks for its label: the default selector's reward."""

import numpy as np

from .data import TrainingSet, group_mean, number

MIN_KEPT = 20  # rows of each label, because the critics can't learn a rare one
MIN_SHARE = 0.2


def weigh(data: TrainingSet, probabilities: np.ndarray) -> dict[str, np.ndarray]:
    """Kinds of evidence for each row, in nats, from out-of-fold `[P, labels]` probabilities."""
    rivals = probabilities[data.pair] + 1e-4
    likelihood = data.own(rivals)
    closeness = -np.log1p(data.pairs.gaps()[data.pair])
    closeness -= closeness.mean()
    return {
        # The sentence makes the label likelier than it is in sentences that don't state it.
        "lift": np.log(likelihood / chance_rate(data, probabilities)),
        # It points to this label rather than to another.
        "share": np.log(likelihood / rivals.sum(axis=1)),
        # Stated relations have their arguments closer together than chance meetings do.
        "closeness": closeness,
        "label_closeness": group_mean(closeness, data.label),
    }


def chance_rate(data: TrainingSet, probabilities: np.ndarray) -> np.ndarray:
    """`[R]`: how often the row's label falls on pairs of its types that give no sign of it.

    Those are the half that the critics find least likely. On clean data hardly any of them has
    the label, so every row's lift is high and next to nothing is dropped.
    """
    types = number(data.pairs.keys[data.pairs.places[:, 2::2], 1])
    of_type = np.bincount(types)
    rate = np.empty(len(data.label))
    for label in np.unique(data.label):
        labelled = data.labels[:, label]
        prior = ((np.bincount(types, labelled) + 0.01) / (of_type + 1))[types]
        order = (probabilities[:, label] / prior).argsort()
        unlikely = order[: prior[order].cumsum().searchsorted(prior.sum() / 2) + 1]
        expected = prior[unlikely].sum()
        rows = data.label == label
        rate[rows] = prior[data.pair[rows]] * (labelled[unlikely].sum() + 0.1) / expected
    return rate


def shelter(values: np.ndarray, label: np.ndarray) -> np.ndarray:
    """What to add to each row's value, so that the best rows of every label are above zero."""
    raised = np.zeros(len(values))
    for rows in (np.flatnonzero(label == each) for each in np.unique(label)):
        kept = min(max(MIN_KEPT, int(MIN_SHARE * len(rows))), len(rows))
        raised[rows] = max(0.01 - np.sort(values[rows])[-kept], 0)
    return raised
