"""A cast's people side by side: the signs added up for each, and the pairs that may be one.

All is counted in shares of what is known of a person, so one odd mention can't join two
frequent names.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, triu

from ..german.mentions import PLURAL
from .cast import Cast
from .classifier import TASK, Features
from .signs import SURELY_APART, Signs
from .tables import above, cosines, scaled, shares, without_self

FREQUENT = 40  # So many of the people are compared with each other whatever their names.
RARE = 3  # mentions, below which no one is frequent
ESTABLISHED = 6  # mentions, from which a word must occur twice among them to count
USUAL = 0.1  # the share of a person's mentions from which a part of a name counts as hers
SIMILAR = 0.4  # the cosine from which two spellings are alike
REFERS = 0.7  # times, from which one form keeps referring back to another
GENDERS = "m", "f", PLURAL
SURE_VOTES = 20  # for a gender: those of one title or one listed name

Pairs = tuple[np.ndarray, np.ndarray]  # the more frequent person of each pair, and the rarer


class Comparison:
    """Every array and table here has a row for each person of the cast."""

    def __init__(self, signs: Signs, cast: Cast) -> None:
        self.cast, self._signs = cast, signs
        known, own = cast.known, csr_array(cast.known.T)
        self.counts = np.array([len(person.mentions) for person in cast.people], np.float32)
        self.votes = np.array([[p.votes[gender] for gender in GENDERS] for p in cast.people])
        self.genders = self.votes / (self.votes.sum(axis=1, keepdims=True) + SURE_VOTES / 2)
        self.marks = {name: own @ mark for name, mark in signs.marks.items()}
        self.bags = {name: own @ table for name, table in signs.bags.items()}
        self.scenes = {name: own @ table for name, table in signs.scenes.items()}
        self.ties = {name: _off_diagonal(own @ tie @ known) for name, tie in signs.ties.items()}

        def share(table: csr_array) -> csr_array:
            return scaled(table, 1 / self.counts)

        self.spelling = cosines(above(share(self.bags.pop("letters")), USUAL).sqrt())
        pieces = above(share(own @ signs.pieces), USUAL).sign()
        # The share of one person's mentions whose name is a piece of the other's.
        self.piece_of = _off_diagonal(share(own @ signs.stems) @ pieces.T)

    def alike(self) -> Pairs:
        """Those whose names have a part in common or are spelt alike, or a title and its bearer."""
        close = above(self.spelling, SIMILAR) + above(self.piece_of, 3 * USUAL)
        needed = np.where(self.counts < ESTABLISHED, 1, 2)  # Once may be a badly cut mention.
        for part in "word", "pet name", "end":
            has = above(scaled(self.bags[part], 1 / needed), 0.9)
            close += has @ has.T
        is_noun = self.marks["noun"] > self.marks["name"]
        close += scaled(self.bags["title"], is_noun) @ self.bags["title"].T
        is_sure = self.votes.max(axis=1) >= SURE_VOTES + 3 * np.median(self.votes, axis=1)
        return self._possible(close, np.where(is_sure, self.cast.genders, ""))

    def unlike(self) -> Pairs:
        """The frequent with each other, and others where one keeps referring back to the other."""
        frequent = (np.arange(len(self.counts)) < FREQUENT) & (self.counts >= RARE)
        column = csr_array(frequent[:, None].astype(np.float32))
        close = column @ column.T + above(self.ties["refers back"], REFERS)
        return self._possible(close, self.cast.genders)

    def _possible(self, close: csr_array, genders: np.ndarray) -> Pairs:
        """No man is a woman. A vague noun joins no one, or it would join all who go by it."""
        first, second = triu(close + close.T, k=1).nonzero()
        one, other = genders[first], genders[second]
        is_vague = self.marks["vague"] > self.counts / 2
        possible = (one == other) | (one == "") | (other == "")
        possible &= ~is_vague[first] & ~is_vague[second]
        return first[possible], second[possible]

    @cached_property
    def people(self) -> Features:
        """The features of each person alone."""
        counts, known = self.counts, self.cast.known
        nodes, followers = known.sum(axis=0), (self._signs.chains @ known).sum(axis=0)
        scenes, parts = (self.scenes[name] > 0 for name in ("1000 words", "8000 words"))
        return {
            **{name: mark / nodes for name, mark in self.marks.items()},
            **{f"gender {gender}": self.genders[:, k] for k, gender in enumerate(GENDERS)},
            "mentions": np.log(counts),
            "share of the most frequent": np.log(counts / counts.max()),
            "followers": np.log(np.maximum(followers / counts, 1)),
            "speaks": np.log1p(self.marks["inquit"]),
            "mentions a scene": np.log(counts / scenes.sum(axis=1)),
            "spread": parts.sum(axis=1) / parts.shape[1],
            "refers to others": self.ties["refers back"].sum(axis=1) / counts,
            "length of the text": np.full(len(counts), np.log(len(self.cast.story.text.words))),
        }

    @cached_property
    def topics(self) -> np.ndarray:
        """(people, people): how alike the words of their sentences are, against the usual."""
        present = (self.cast.known.T @ self._signs.sentences).minimum(1)
        alike = without_self(cosines(csr_array(present @ self._signs.topics).sqrt()).toarray())
        usual = alike[:, :FREQUENT].mean(axis=1) + 0.01
        return np.log((alike + 0.01) * usual[:FREQUENT].mean() / np.outer(usual, usual))

    def leftovers(self, pairs: Pairs, probabilities: np.ndarray) -> Features:
        """The features of each person, with how near she came to joining another."""
        features, size = self.people | self._bearers(), len(self.counts)
        for name, side in zip(["nearly joined", "nearly joins"], pairs, strict=True):
            features[name] = np.zeros(size)
            np.maximum.at(features[name], side, probabilities)
        features["joins someone"] = np.minimum(np.bincount(pairs[1], probabilities, size), 2)
        for name in ("word", "title", "pet name"):
            shared = triu(self.bags[name] @ self.bags[name].sign().T, k=1)
            features[f"{name} of a more frequent one"] = np.log1p(shared.sum(axis=0))
        return features | {TASK: features["noun"] > 0.5}

    def _bearers(self) -> Features:
        """The signs that a form is only another word for someone with a name."""
        genders, counts = self.cast.genders, self.counts[:, None]
        is_named = self.marks["name"] > USUAL * self.counts
        may_bear = without_self(
            is_named & ((genders[:, None] == genders) | (genders[:, None] == ""))
        )
        features = {}
        for name in ("refers back", "leads to the name", "is elsewhere the name", "answers to"):
            tie = self.ties[name].toarray() * may_bear / (counts + 2)
            features[f"{name}, of any"] = np.sqrt(tie.sum(axis=1))
            features[f"{name}, of the likeliest"] = np.sqrt(tie.max(axis=1))

        apart = sum(self.ties[name].toarray() for name in SURELY_APART)
        apart = (apart + np.transpose(apart)) * may_bear
        features["apart from names"] = np.sqrt((apart / counts).sum(axis=1))
        for name in ("150 words", "1000 words"):
            scenes = self.scenes[name]
            beside = (shares(scenes, 1) @ scenes.sign().T).toarray() * may_bear
            never_apart = np.exp(-10 * apart / (beside * counts + 2))
            features[f"{name} with the likeliest"] = beside.max(axis=1)
            features[f"{name} with one never apart"] = (beside * never_apart).max(axis=1)

        titles = self.bags["title"]
        borne = ((titles.sign() @ titles.T).toarray() * may_bear).max(axis=1)
        features["title of the likeliest"] = np.log1p(borne)
        features["title of the likeliest, a mention"] = np.sqrt(borne / self.counts)
        return features


def _off_diagonal(table: csr_array) -> csr_array:
    table = csr_array(table)
    rows = np.arange(table.shape[0]).repeat(np.diff(table.indptr))
    table.data[table.indices == rows] = 0
    return table
