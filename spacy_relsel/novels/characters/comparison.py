"""The features of a cast's people, and of its pairs.

They are shares of all that is known of a person, so one odd mention can't join two frequent names.
"""

import numpy as np
from scipy.sparse import csr_array, triu

from ..german.mentions import PLURAL
from .cast import Cast
from .classifier import Features
from .signs import APART, Signs
from .tables import above, cells, scaled, shares

FREQUENT = 40  # So many of the people are compared with each other whatever their names.
RARE = 3  # mentions, below which no one is frequent
SURE_VOTES = 20  # for a gender: those of one title or one listed name

Pairs = tuple[np.ndarray, np.ndarray]  # the more frequent person of each pair, and the rarer


class Comparison:
    """The signs, added up for each person of a cast and each pair."""

    def __init__(self, signs: Signs, cast: Cast) -> None:
        self.cast, known = cast, cast.known
        self.counts = np.array([len(person.mentions) for person in cast.people], np.float32)
        self.bags = {name: csr_array(known.T @ table) for name, table in signs.bags.items()}
        self.scenes = {words: csr_array(known.T @ table) for words, table in signs.scenes.items()}
        self.ties = {
            name: _off_diagonal(known.T @ table @ known) for name, table in signs.ties.items()
        }
        self.marks = {name: known.T @ mark for name, mark in signs.marks.items()}
        self.followers = (signs.chains @ known).sum(axis=0)

    def people(self) -> Features:
        """Of each person alone."""
        counts, people = self.counts, self.cast.people
        features = {name: mark / self.cast.known.sum(axis=0) for name, mark in self.marks.items()}
        votes = {g: np.array([p.votes[g] for p in people]) for g in ("m", "f", PLURAL)}
        features |= {
            f"gender {g}": v / (np.sum(list(votes.values()), axis=0) + 10) for g, v in votes.items()
        }
        return features | {
            "mentions": np.log(counts),
            "share of the most frequent": np.log(counts / counts.max()),
            "followers": np.log(self.followers / counts),
            "speaks": np.log1p(self.marks["inquit"]),
            "mentions a scene": np.log(counts / (self.scenes["1000 words"] > 0).sum(axis=1)),
            "spread": (self.scenes["8000 words"] > 0).sum(axis=1)
            / self.scenes["8000 words"].shape[1],
            "refers to others": self.ties["refers back"].sum(axis=1) / counts,
            "length of the text": np.full(len(people), np.log(len(self.cast.story.text.words))),
        }

    def alike(self) -> Pairs:
        """Those who have a word, a pet name or an ending in common, or a noun and its bearer."""
        names = [self.bags[name] @ self.bags[name].T for name in ("word", "pet name", "end")]
        is_noun = self.marks["noun"] > self.marks["name"]
        close = sum(names, scaled(self.bags["title"], is_noun) @ self.bags["title"].T)
        votes = np.array([[p.votes[gender] for gender in "mfp"] for p in self.cast.people])
        sure = votes.max(axis=1) >= SURE_VOTES + 3 * np.median(votes, axis=1)
        return _of_one_gender(close, np.where(sure, self.cast.genders, ""))

    def unlike(self) -> Pairs:
        """The frequent with each other, and others where one keeps referring back to the other."""
        frequent = (np.arange(len(self.counts)) < FREQUENT) & (self.counts >= RARE)
        column = csr_array(frequent[:, None].astype(np.float32))
        close = column @ column.T + above(self.ties["refers back"], 0.7)
        return _of_one_gender(close, self.cast.genders)

    def pairs(self, pairs: Pairs) -> Features:
        first, second = pairs
        alone, counts = self.people(), self.counts
        features = {f"first: {name}": x[first] for name, x in alone.items()}
        features |= {f"second: {name}": x[second] for name, x in alone.items()}
        genders = np.stack([alone[f"gender {gender}"] for gender in "mfp"])
        agreement = (genders[:, first] * genders[:, second]).sum(axis=0)
        features["same gender"] = agreement

        def among_rivals(name: str, x: np.ndarray) -> None:
            """How far this pair has it to itself, as seen from either side."""
            x = x * (agreement + 0.05)
            total = np.bincount(first, x, len(counts)) + np.bincount(second, x, len(counts))
            features[f"{name}, of the first's"] = x / (total[first] + 0.1)
            features[f"{name}, of the second's"] = x / (total[second] + 0.1)

        for name, bag in self.bags.items():
            shared = csr_array(
                bag @ (bag > 0).T
            )  # the row's mentions with something of the column's
            of_first, of_second = cells(shared, first, second), cells(shared, second, first)
            features[f"first's share with the {name}"] = np.minimum(of_first / counts[first], 1)
            features[f"second's share with the {name}"] = np.minimum(of_second / counts[second], 1)
            if name in ("given name", "surname", "member"):
                have = bag.sum(axis=1)
                features[f"other {name}"] = np.log1p(
                    np.minimum(have[first] - of_first, have[second] - of_second)
                )
            if name in ("word", "title"):
                features[f"times with the {name}"] = np.log1p(np.minimum(of_first, of_second))
                among_rivals(name, np.sqrt(of_first * of_second))
        fits = (features["other given name"] + features["other surname"] == 0) * agreement
        for name in ("word", "pet name", "title"):
            features[f"fits by the {name}"] = (
                fits
                * np.maximum(
                    features[f"first's share with the {name}"],
                    features[f"second's share with the {name}"],
                )
                ** 0.3
            )
        for words, scenes in self.scenes.items():
            local = shares(scenes) @ shares(scenes.T, 1)  # the column's share of the row's scenes
            seen = cells(local, second, first)
            features[f"first in the second's {words}"] = np.sqrt(seen)
            features[f"second in the first's {words}"] = np.sqrt(cells(local, first, second))
            among_rivals(
                f"company in {words}",
                cells(local, second, first) * cells(local, first, second) * 10,
            )
            features[f"above chance in {words}"] = np.log(
                (seen + 0.01) / (counts[first] / counts.sum() + 0.01)
            )
        meetings = cells(
            shares(self.scenes["150 words"].T, 1).T @ self.scenes["150 words"].T, first, second
        )
        for name, table in self.ties.items():
            there, back = cells(table, first, second), cells(table, second, first)
            features[f"first {name}"], features[f"second {name}"] = np.log1p(there), np.log1p(back)
            features[f"{name}, a mention"] = np.sqrt((there + back) / (counts[second] + 2))
            features[f"{name}, a meeting"] = np.sqrt((there + back) / (meetings + 1))
            if name in ("refers back", "answers to", "leads to the name", "is elsewhere the name"):
                among_rivals(name, there + back)
        apart = sum(cells(self.ties[name] + self.ties[name].T, first, second) for name in APART)
        features["apart, a meeting"] = np.log((apart + 0.5) / (meetings + 3))
        among_rivals(
            "meeting but never apart", meetings * np.exp(-8 * (apart + 0.3) / (meetings + 3))
        )
        return features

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


def _of_one_gender(close: csr_array, genders: np.ndarray) -> Pairs:
    first, second = triu(close + close.T, k=1).nonzero()
    possible = (
        (genders[first] == genders[second]) | (genders[first] == "") | (genders[second] == "")
    )
    return first[possible], second[possible]


def _off_diagonal(table: csr_array) -> csr_array:
    return csr_array(triu(table, k=1) + triu(table.T, k=1).T)
