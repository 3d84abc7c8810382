"""The features of a cast's people, and of its pairs.

They are shares of all that is known of a person, so one odd mention can't join two frequent names.
"""

import numpy as np
from scipy.sparse import csr_array, triu

from ..german.mentions import PLURAL
from .cast import Cast
from .classifier import Features
from .signs import APART, TOGETHER, Signs
from .tables import above, cells, scaled, shares

FREQUENT = 40  # So many of the people are compared with each other whatever their names.
ESTABLISHED = 6  # mentions, from which a word must occur twice among them to count
GENDERS = "m", "f", PLURAL
SIMILAR = 0.4  # the cosine from which two spellings are alike
RARE = 3  # mentions, below which no one is frequent
SURE_VOTES = 20  # for a gender: those of one title or one listed name

Pairs = tuple[np.ndarray, np.ndarray]  # the more frequent person of each pair, and the rarer


class Comparison:
    """The signs, added up for each person of a cast. The tables have a row for each."""

    def __init__(self, signs: Signs, cast: Cast) -> None:
        self.cast, known = cast, cast.known
        self.counts = np.array([len(person.mentions) for person in cast.people], np.float32)
        self.votes = np.array([[p.votes[gender] for gender in GENDERS] for p in cast.people])
        self.genders = self.votes / (self.votes.sum(axis=1, keepdims=True) + 10)
        self.followers = (signs.chains @ known).sum(axis=0)
        self.marks = {name: known.T @ mark for name, mark in signs.marks.items()}
        self.bags = {name: csr_array(known.T @ table) for name, table in signs.bags.items()}
        self.scenes = {name: csr_array(known.T @ table) for name, table in signs.scenes.items()}
        self.ties = {name: _off_diagonal(known.T @ tie @ known) for name, tie in signs.ties.items()}
        usual = above(scaled(self.bags.pop("letters"), 1 / self.counts), 0.1)
        letters = shares(usual).power(0.5)
        self.spelling = csr_array(letters @ letters.T)  # the cosine of their letter triples

    def people(self) -> Features:
        """Of each person alone."""
        counts, known = self.counts, self.cast.known.sum(axis=0)
        scenes, parts = (self.scenes[name] > 0 for name in ("1000 words", "8000 words"))
        return {
            **{name: mark / known for name, mark in self.marks.items()},
            **{f"gender {gender}": self.genders[:, k] for k, gender in enumerate(GENDERS)},
            "mentions": np.log(counts),
            "share of the most frequent": np.log(counts / counts.max()),
            "followers": np.log(self.followers / counts),
            "speaks": np.log1p(self.marks["inquit"]),
            "mentions a scene": np.log(counts / scenes.sum(axis=1)),
            "spread": parts.sum(axis=1) / parts.shape[1],
            "refers to others": self.ties["refers back"].sum(axis=1) / counts,
            "length of the text": np.full(len(counts), np.log(len(self.cast.story.text.words))),
        }

    def alike(self) -> Pairs:
        """Those with a word or a pet name in common or spelt alike, or a title and its bearer."""
        least = np.where(self.counts < ESTABLISHED, 1, 0.5)  # Once may be a badly cut mention.
        words = [above(scaled(self.bags[name], least), 0.9) for name in ("word", "pet name", "end")]
        names = [above(self.spelling, SIMILAR), *(bag @ bag.T for bag in words)]
        is_noun = self.marks["noun"] > self.marks["name"]
        close = sum(names, scaled(self.bags["title"], is_noun) @ self.bags["title"].T)
        sure = self.votes.max(axis=1) >= SURE_VOTES + 3 * np.median(self.votes, axis=1)
        return _of_one_gender(close, np.where(sure, self.cast.genders, ""))

    def unlike(self) -> Pairs:
        """The frequent with each other, and others where one keeps referring back to the other."""
        frequent = (np.arange(len(self.counts)) < FREQUENT) & (self.counts >= RARE)
        column = csr_array(frequent[:, None].astype(np.float32))
        close = column @ column.T + above(self.ties["refers back"], 0.7)
        return _of_one_gender(close, self.cast.genders)

    def pairs(self, pairs: Pairs) -> Features:
        return _PairFeatures(self, pairs).features

    def leftovers(self, pairs: Pairs, probabilities: np.ndarray) -> Features:
        """Of each person, with how near it came to joining another."""
        features, size = self.people(), len(self.counts)
        for name, side in zip(["nearly joined", "nearly joins"], pairs, strict=True):
            features[name] = np.zeros(size)
            np.maximum.at(features[name], side, probabilities)
        features["joins someone"] = np.minimum(np.bincount(pairs[1], probabilities, size), 2)
        for name in ("word", "title", "pet name"):
            has = (self.bags[name] > 0).astype(np.float32)
            shared = triu(self.bags[name] @ has.T, k=1)  # the more frequent people's mentions
            features[f"{name} of a more frequent one"] = np.log1p(shared.sum(axis=0))
        return features


class _PairFeatures:
    def __init__(self, comparison: Comparison, pairs: Pairs) -> None:
        self.of, self.counts = comparison, comparison.counts
        first, second = self.first, self.second = pairs
        self.sizes = self.counts[np.array(pairs)]  # (2, pairs)
        self.agreement = (comparison.genders[first] * comparison.genders[second]).sum(axis=1)
        self.features = {"same gender": self.agreement, "spelling": cells(self.of.spelling, *pairs)}
        for name, x in comparison.people().items():
            self.features |= {f"first: {name}": x[first], f"second: {name}": x[second]}
        self._names()
        self._scenes()
        self._ties()

    def _names(self) -> None:
        """What their forms have in common, and whether both have a part that differs."""
        features, larger = self.features, {}
        for name, bag in self.of.bags.items():
            of_first, of_second = self._both_ways(bag @ (bag > 0).T)
            share = np.minimum(np.array([of_first, of_second]) / self.sizes, 1)
            features[f"first's share with the {name}"] = share[0]
            features[f"second's share with the {name}"] = share[1]
            larger[name] = share.max(axis=0)
            if name in ("given name", "surname", "member"):
                have = bag.sum(axis=1)
                others = np.minimum(have[self.first] - of_first, have[self.second] - of_second)
                features[f"other {name}"] = np.log1p(others)
            if name in ("word", "title"):
                features[f"times with the {name}"] = np.log1p(np.minimum(of_first, of_second))
                self._among_rivals(name, np.sqrt(of_first * of_second))
        fits = (features["other given name"] + features["other surname"] == 0) * self.agreement
        for name in ("word", "pet name", "title"):
            features[f"fits by the {name}"] = fits * larger[name] ** 0.3

    def _scenes(self) -> None:
        """Each one's share of the mentions in the other's scenes."""
        usual = self.sizes[0] / self.counts.sum()
        for name, scenes in self.of.scenes.items():
            second, first = self._both_ways(shares(scenes) @ shares(scenes.T, 1))
            self.features[f"first in the second's {name}"] = np.sqrt(first)
            self.features[f"second in the first's {name}"] = np.sqrt(second)
            self.features[f"above chance in {name}"] = np.log((first + 0.01) / (usual + 0.01))
            self._among_rivals(f"company in {name}", 10 * first * second)

    def _ties(self) -> None:
        """Two forms of one person often meet in a passage, yet are never told apart there."""
        features, passages = self.features, self.of.scenes["150 words"]
        meetings = cells(shares(passages.T, 1).T @ passages.T, self.first, self.second)
        apart = np.zeros(len(meetings))
        for name, table in self.of.ties.items():
            there, back = self._both_ways(table)
            features[f"first {name}"], features[f"second {name}"] = np.log1p([there, back])
            features[f"{name}, a mention"] = np.sqrt((there + back) / (self.sizes[1] + 2))
            features[f"{name}, a meeting"] = np.sqrt((there + back) / (meetings + 1))
            apart += (there + back) * (name in APART)
            if name in TOGETHER:
                self._among_rivals(name, there + back)
        features["apart, a meeting"] = np.log((apart + 0.5) / (meetings + 3))
        never_apart = np.exp(-8 * (apart + 0.3) / (meetings + 3))
        self._among_rivals("meeting but never apart", meetings * never_apart)

    def _among_rivals(self, name: str, evidence: np.ndarray) -> None:
        """A pair's share of all such evidence that either of the two has."""
        evidence, size = evidence * (self.agreement + 0.05), len(self.counts)
        total = np.bincount(self.first, evidence, size) + np.bincount(self.second, evidence, size)
        self.features[f"{name}, of the first's"] = evidence / (total[self.first] + 0.1)
        self.features[f"{name}, of the second's"] = evidence / (total[self.second] + 0.1)

    def _both_ways(self, table: csr_array) -> list[np.ndarray]:
        """A table's cells in the first's row, and in the second's."""
        there, back = (self.first, self.second), (self.second, self.first)
        return np.split(cells(table, *np.concatenate([there, back], axis=1)), 2)


def _of_one_gender(close: csr_array, genders: np.ndarray) -> Pairs:
    first, second = triu(close + close.T, k=1).nonzero()
    one, other = genders[first], genders[second]
    possible = (one == other) | (one == "") | (other == "")
    return first[possible], second[possible]


def _off_diagonal(table: csr_array) -> csr_array:
    return csr_array(triu(table, k=1) + triu(table.T, k=1).T)
