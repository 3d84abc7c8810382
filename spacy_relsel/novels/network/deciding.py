"""Deciding which relations hold: each pair on its evidence, and then in view of the others."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..characters.cast import Cast
from ..characters.classifier import Classifier, Features
from ..characters.weights import Weights
from ..labels import lineage
from . import LIKELY
from .clues import STATED, Clue, ends
from .family import Fact, contradict, fact, infer
from .features import Evidence
from .roles import DECIDED, INVERSE, PLAIN_LABEL, coarse

WORTH_KEEPING = 0.1  # the probability from which a fact is kept, and others are inferred from it
OTHER_WAYS = 0.3  # what a clue counts for the choice of a label, if it is no statement
FAMILY_ROUNDS = 2  # The second reaches a grandmother through a father who was inferred.

Premises = tuple[Fact, ...]
Support = dict[Fact, list[float]]  # how sure each of a fact's clues is


class Verdict(NamedTuple):
    probability: float
    premises: Premises = ()  # only if it is inferred


def gather(cast: Cast, clues: list[Clue], beliefs: csr_array) -> tuple[Support, Support]:
    """The facts that statements support, and those that clues of any kind do."""
    heads, tails = (table.tolil() for table in ends(cast, clues, beliefs))
    stated, hinted = defaultdict(list), defaultdict(list)
    for k, clue in enumerate(clues):
        for a, p in zip(heads.rows[k], heads.data[k], strict=True):
            for b, q in zip(tails.rows[k], tails.data[k], strict=True):
                if a != b and (sureness := clue.weight * p * q) > 0.02:
                    found = fact(cast.names[a], clue.label, cast.names[b])
                    if clue.way == STATED:
                        stated[found].append(sureness)
                    hinted[found].append(sureness * (1 if clue.way == STATED else OTHER_WAYS))
    return stated, hinted


def statement_features(cast: Cast, stated: Support) -> Features:
    """For each stated fact, what holds whatever its label is."""
    totals: dict[object, float] = defaultdict(float)
    mentions = dict(zip(cast.names, cast.known.sum(axis=0), strict=True))
    keys = [
        (frozenset([head, tail]), (head, kind), (kind, tail), head, tail)
        for head, kind, tail in stated
    ]
    for own, sureness in zip(keys, stated.values(), strict=True):
        for key in own:
            totals[key] += sum(sureness)
    weight = np.array([sum(sureness) for sureness in stated.values()])
    features = {
        "weight": np.log(weight + 0.05),
        "best": np.array([max(sureness) for sureness in stated.values()]),
        "sure": np.log1p([sum(p**4 for p in sureness) for sureness in stated.values()]),
        "rarer end": np.log([min(mentions[f.head], mentions[f.tail]) for f in stated]),
        "commoner end": np.log([max(mentions[f.head], mentions[f.tail]) for f in stated]),
    }
    for k, name in enumerate(["pair", "head's kind", "tail's kind", "head", "tail"]):
        features[f"share of the {name}"] = weight / (
            np.array([totals[own[k]] for own in keys]) + 0.3
        )
    return features


class Roles:
    """The main characters' roles as probabilities (roles, heads, tails), and those as facts."""

    def __init__(self, cast: Cast, size: int, hinted: Support) -> None:
        self.names, self.genders = cast.names[:size], cast.genders[:size]
        self.shape = len(DECIDED), size, size
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.gender_of = dict(zip(cast.names, cast.genders.tolist(), strict=True))
        self.votes: dict[tuple[int, int, int], dict[Fact, float]] = defaultdict(dict)
        for known, sureness in hinted.items():
            if place := self.place(known):
                self.votes[place][known] = sum(sureness)

    def place(self, known: Fact) -> tuple[int, int, int] | None:
        """A fact's cell, if it has a role and is about main characters."""
        head, role, tail = coarse(*known) or ("", "", "")
        if role and head in self.numbers and tail in self.numbers:
            return DECIDED.index(role), self.numbers[head], self.numbers[tail]
        return None

    def places(self, known: Fact) -> list[tuple[int, int, int]]:
        """A fact's cell, and for a mutual role its mirror image too."""
        if not (place := self.place(known)):
            return []
        r, a, b = place
        return [place, (r, b, a)] if INVERSE[DECIDED[r]] == DECIDED[r] else [place]

    def table(self, rows: np.ndarray) -> np.ndarray:
        """A classifier's rows as a table. A mutual role gets the mean of both ways."""
        table = rows.reshape(self.shape) * (1 - np.eye(self.shape[1]))
        mutual = np.array([INVERSE[role] == role for role in DECIDED])[:, None, None]
        return np.where(mutual, (table + table.transpose(0, 2, 1)) / 2, table)

    def facts(
        self, table: np.ndarray, inferred: Mapping[Fact, tuple] | None = None
    ) -> dict[Fact, float]:
        """Each likely enough cell under its finest label: by its clues, or else as inferred."""
        votes = defaultdict(dict, {place: dict(own) for place, own in self.votes.items()})
        for known, (p, _) in (inferred or {}).items():
            if place := self.place(known):
                votes[place][known] = votes[place].get(known, 0) + 2 * p
        facts = {}
        for r, a, b in np.argwhere(table >= WORTH_KEEPING).tolist():
            plain = fact(self.names[a], PLAIN_LABEL[DECIDED[r]], self.names[b])
            if self.place(plain) == (r, a, b):
                finer = {f: n for f, n in votes[r, a, b].items() if f != plain and n >= 0.3}
                if len(lineage(plain.kind)) > 1:  # The plain label is a fine one too.
                    finer[plain] = votes[r, a, b].get(plain, 0) + 0.3
                facts[max(finer, key=finer.__getitem__, default=plain)] = float(table[r, a, b])
        return facts

    def in_context(self, own: np.ndarray, others: np.ndarray) -> tuple[Features, dict]:
        """Features of each cell: its `own` probability, and what the `others` make likely."""
        inferred = infer(self.facts(others), self.gender_of)
        follows = np.zeros(self.shape)
        for known, (p, _) in inferred.items():
            for place in self.places(known):
                follows[place] = max(follows[place], p)
        same_gender = (self.genders[:, None] == self.genders) & ~np.eye(
            len(self.genders), dtype=bool
        )
        features = {
            "own": np.log(own + 1e-3) - np.log(1 - own + 1e-3),
            "likely": own,
            "follows": follows,
            "follows at all": np.sqrt(follows),
            "the head's rival": (own[:, :, :, None] * same_gender).max(axis=2),
            "the tail's rival": (own[:, :, None, :] * same_gender[:, :, None]).max(axis=1),
            "same gender": same_gender,
        }
        for r, role in enumerate(DECIDED):
            features[f"is {role}"] = (np.array(DECIDED) == role)[:, None, None]
            features[role], features[f"{role} follows"] = own[r], follows[r]
            features[f"head has a {role}"] = own[r].max(axis=1)[:, None]
            features[f"tail has a {role}"] = own[r].max(axis=1)
            if INVERSE[role] != role:
                features[INVERSE[role]], features[f"{INVERSE[role]} follows"] = (
                    own[r].T,
                    follows[r].T,
                )
                features[f"head is a {role}"] = own[r].max(axis=0)[:, None]
                features[f"tail is a {role}"] = own[r].max(axis=0)
        return {
            name: np.broadcast_to(x, self.shape).ravel() for name, x in features.items()
        }, inferred

    def decide(self, own: np.ndarray, families: Classifier) -> dict[Fact, Verdict]:
        table = own
        for _ in range(FAMILY_ROUNDS):
            features, inferred = self.in_context(own, table)
            table = self.table(families(features))
        verdicts = {}
        for known, p in self.facts(table, inferred).items():
            follows, premises = inferred.get(known, (0, ()))
            alone = own[self.place(known)]
            verdicts[known] = Verdict(p, premises if alone < LIKELY and follows > alone else ())
        return verdicts


class Judge:
    """A book's evidence, weighed. The main characters' roles are decided whether they are stated
    or not. Other labels, and other people's roles, need a statement."""

    def __init__(self, cast: Cast, beliefs: csr_array, clues: list[Clue], weights: Weights) -> None:
        stated, hinted = gather(cast, clues, beliefs)
        evidence = Evidence(cast, beliefs, clues)
        self.roles, self.families = Roles(cast, evidence.size, hinted), weights.families
        self.alone = self.roles.table(weights.pairs(evidence.features()))
        probabilities = weights.statements(statement_features(cast, stated)).tolist()
        self.others = {
            known: p
            for known, p in zip(stated, probabilities, strict=True)
            if p >= WORTH_KEEPING and not self.roles.place(known)
        }

    def decide(self, claimed: Mapping[Fact, float]) -> dict[Fact, Verdict]:
        """`claimed` facts come from elsewhere, each with its probability."""
        own = self.alone.copy()
        for known, p in claimed.items():
            for place in self.roles.places(known):
                own[place] = 1 - (1 - own[place]) * (1 - p)
        verdicts = self.roles.decide(own, self.families)
        verdicts |= {known: Verdict(p) for known, p in self.others.items()}
        for known, p in claimed.items():
            if not self.roles.place(known):
                verdicts[known] = Verdict(1 - (1 - self.others.get(known, 0)) * (1 - p))
        return make_consistent(verdicts, self.roles.gender_of)


def make_consistent(
    verdicts: dict[Fact, Verdict], genders: Mapping[str, str]
) -> dict[Fact, Verdict]:
    """The likeliest first. A fact at odds with one that stands holds only if that one doesn't."""
    standing: dict[str, list[Fact]] = defaultdict(list)  # by each of its people
    settled: dict[Fact, Verdict] = {}
    for known in sorted(verdicts, key=lambda known: (-verdicts[known].probability, known)):
        rivals = [other for other in standing[known.head] if contradict(known, other, genders)]
        room = min((1 - settled[rival].probability for rival in rivals), default=1)
        settled[known] = verdicts[known]._replace(
            probability=min(verdicts[known].probability, room)
        )
        if settled[known].probability >= LIKELY:
            standing[known.head].append(known)
            standing[known.tail].append(known)
    return settled
