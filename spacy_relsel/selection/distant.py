"""Distant labels, which are decided by who is named and not by what is said.

Their mistakes are systematic, so the critics learn them too, and it takes the reader to see them.
"""

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ..models.proposals import Passage
from ..relation import END, START
from .claims import Claims, log_odds
from .data import TrainingSet, number

SAME_LABELS = 0.97  # share of the entity pairs whose sentences must agree, if labels are distant
MIN_ROWS, MAX_PAIRS = 200, 20_000  # for comparing names with sentences
CLEARLY = 0.85  # the names' error, as a share of the sentences', from which they tell more

# The critics' opinion of a sentence counts for more than that of its label as a whole, which is
# low for any rare one, and never for as much as a clear answer of the reader.
SENTENCE, LABEL, MAX_PRIOR = 0.6, 0.15, 2.0
GIVEN, UNKNOWN, DENIED = 0.7, -0.7, -1.8  # log-odds, by what the corpus says of a claim


def cautious_prior(claims: Claims) -> np.ndarray:
    """Each claim's log-odds before the reader is asked."""
    standing = np.where(claims.given, GIVEN, np.where(claims.known, DENIED, UNKNOWN))
    opinion, rows = log_odds(claims.critics), np.bincount(claims.label, claims.given)
    by_label = np.bincount(claims.label, opinion * claims.given) / rows.clip(min=1)
    usual = by_label[claims.label]
    return (standing + SENTENCE * (opinion - usual) + LABEL * usual).clip(-MAX_PRIOR, MAX_PRIOR)


def labels_follow_names(data: TrainingSet) -> bool:
    """By the entities' ids where the corpus has them, and else by their words."""
    if data.has_ids:
        return _agreement_within_bags(data) >= SAME_LABELS
    return len(data.pair) >= MIN_ROWS and _names_tell_more(data)


def _agreement_within_bags(data: TrainingSet) -> float:
    """Of the entity pairs that have a label anywhere, the share that has one everywhere."""
    bag, labelled = number(data.entities[data.known]), data.given[data.known].any(axis=1)
    with_label = np.bincount(bag, labelled)
    return float(np.mean((with_label == np.bincount(bag))[with_label > 0]))


def _names_tell_more(data: TrainingSet) -> bool:
    """Whether the mentions' words predict the labels better than the sentences' other words."""
    pairs = data.rng.permutation(np.flatnonzero(data.taught))[:MAX_PAIRS]
    classes = np.where(data.given[pairs].any(axis=1), data.given[pairs].argmax(axis=1), -1)
    seen = np.arange(len(pairs)) < len(pairs) * 3 // 4
    unseen = ~seen & np.isin(classes, classes[seen])
    if len(set(classes[seen])) < 2:
        return False
    errors = []
    for features in zip(*(_names_and_context(data.passages[pair]) for pair in pairs), strict=True):
        table = FeatureHasher(2**14, input_type="string").transform(features)
        model = LogisticRegression(max_iter=300).fit(table[seen], classes[seen])
        predicted = model.predict_proba(table[unseen])
        errors.append(log_loss(classes[unseen], predicted, labels=model.classes_))
    names_error, context_error = errors
    return names_error < CLEARLY * context_error


def _names_and_context(passage: Passage) -> tuple[list[str], list[str]]:
    head, tail = (name.casefold() for name in passage.names)
    names = [f"head {word}" for word in head.split()] + [f"tail {word}" for word in tail.split()]
    first, second = sorted([passage.head, passage.tail])
    between, order = (
        passage.text[first[END] : second[START]].casefold().split(),
        first == passage.head,
    )
    return [*names, f"{head}|{tail}"], [f"{order} {word}" for word in ["", *between]]
