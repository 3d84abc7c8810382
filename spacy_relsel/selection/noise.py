"""What the corpus itself shows of its wrong and missing labels.

A label falls on a sentence that states it at one rate, its *ceiling*, and on one that doesn't at
another, its *floor*. The critics' probability lies between the two, so that Bayes' rule gives the
odds that a given label is right, and that an absent one is missing.
"""

from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ..models.proposals import Passage
from .claims import Claims, log_odds
from .data import TrainingSet, number

# Without stray labels, the critics learn the corpus's mistakes too. So they count for less, and
# never for more than a clear answer of the reader. Their opinion of a sentence counts for more than
# that of its label as a whole, which is low for any rare one.
SENTENCE, LABEL, MAX_PRIOR = 0.6, 0.15, 2.0
GIVEN, UNKNOWN, DENIED = 0.7, -0.7, -1.8  # log-odds, by what the corpus says of a claim

MIN_CEILING, MAX_CEILING = 0.5, 0.98
MARGIN = 3  # times the floor, up to which the critics' probability is their own scatter
DOUBT = 0.02  # the critics are never surer than this that a sentence states a label, or doesn't
# A corpus has stray labels if at least this share of its rows lies on the floor, and if it isn't
# the critics' weakness: either they are nearly always right where they are sure, or the floor
# is flat rather than rising with their probability.
MIN_STRAY, SURE, FLAT = 0.1, 0.95, 0.6
SAME_LABELS = 0.97  # share of the entity pairs whose sentences must agree, if labels are distant
MIN_ROWS, MAX_PAIRS = 200, 20_000  # for comparing names with sentences


class Noise(NamedTuple):
    floor: np.ndarray  # [labels]
    ceiling: np.ndarray  # [labels]
    has_stray_labels: bool

    @staticmethod
    def measure(data: TrainingSet, critics: np.ndarray) -> "Noise":
        floor, ceiling = np.zeros((2, len(data.labels)))
        is_na = ~data.given.any(axis=1)
        lowest = second = sure = sure_and_given = 0
        for label in range(len(data.labels)):
            pairs = np.flatnonzero(data.taught & (data.fits[:, label] | data.given[:, label]))
            ranked = pairs[critics[pairs, label].argsort()]
            given = data.given[ranked, label]
            top, against_na = given[len(given) - given.sum() // 4 :], given[given | is_na[ranked]]
            first_quarter, second_quarter, *_ = np.array_split(against_na, 4)
            on_floor = first_quarter.sum() + second_quarter.sum()
            floor[label] = (on_floor + 0.5) / (len(against_na) / 2 + 1)
            ceiling[label] = (top.sum() + 1) / (len(top) + 2)
            lowest, second = lowest + first_quarter.sum(), second + second_quarter.sum()
            sure, sure_and_given = sure + len(top), sure_and_given + top.sum()
        is_high = 2 * _at_least(lowest + second) > MIN_STRAY * len(data.label)
        is_real = sure_and_given >= SURE * sure > 0 or _at_least(lowest) > FLAT * second
        ceiling = ceiling.clip(MIN_CEILING, MAX_CEILING)
        return Noise(np.minimum(floor, ceiling / MARGIN / 2), ceiling, bool(is_high and is_real))

    def prior(self, claims: Claims) -> np.ndarray:
        """Each claim's log-odds before the reader is asked."""
        if not self.has_stray_labels:
            standing = np.where(claims.given, GIVEN, np.where(claims.known, DENIED, UNKNOWN))
            opinion, rows = log_odds(claims.critics), np.bincount(claims.label, claims.given)
            usual = (np.bincount(claims.label, opinion * claims.given) / rows.clip(min=1))[
                claims.label
            ]
            critics = SENTENCE * (opinion - usual) + LABEL * usual
            return (critics + standing).clip(-MAX_PRIOR, MAX_PRIOR)
        floor, ceiling = self.floor[claims.label], self.ceiling[claims.label]
        stated = ((claims.critics - MARGIN * floor) / (ceiling - MARGIN * floor)).clip(
            DOUBT, 1 - DOUBT
        )
        lift = np.where(claims.given, ceiling / floor, (1 - ceiling) / (1 - floor))
        return log_odds(stated) + np.log(lift) * claims.known


def labels_follow_names(data: TrainingSet) -> bool:
    """Whether the labels look distant: decided by who is named, and not by what is said."""
    passages = [data.passages[pair] for pair in data.pair]
    if np.mean([bool(passage.head[3] and passage.tail[3]) for passage in passages]) > 0.5:
        return _agreement_within_bags(data) >= SAME_LABELS
    return len(passages) >= MIN_ROWS and _names_tell_more(data)


def _at_least(count: int) -> float:
    """A lower bound for the rate behind a count."""
    return count - 2 * np.sqrt(count)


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
    return errors[0] < errors[1]


def _names_and_context(passage: Passage) -> tuple[list[str], list[str]]:
    head, tail = (name.casefold() for name in passage.names)
    names = [f"head {word}" for word in head.split()] + [f"tail {word}" for word in tail.split()]
    first, second = sorted([passage.head, passage.tail])
    between, order = passage.text[first[1] : second[0]].casefold().split(), first == passage.head
    return [*names, f"{head}|{tail}"], [f"{order} {word}" for word in ["", *between]]
