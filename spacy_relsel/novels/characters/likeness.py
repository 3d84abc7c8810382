"""The features that say whether two people of a cast are one: by names, scenes and ties.

A small constant under a fraction or in a logarithm keeps what is seldom seen from looking sure.
"""

import numpy as np
from scipy.sparse import csr_array

from .classifier import Features
from .comparison import FREQUENT, Comparison, Pairs
from .signs import APART, SURELY_APART, TOGETHER
from .tables import cells, shares

PARTED = "parted"  # the feature that marks a pair which training has made of one person
_KINDS = "role", "standing"  # the parts of a form that different people have in common


class Likeness:
    """Every array here has a value for each pair. The first of a pair is the more frequent."""

    def __init__(self, comparison: Comparison, pairs: Pairs) -> None:
        self.of, self.counts = comparison, comparison.counts
        self.first, self.second = pairs
        self.sizes = self.counts[np.array(pairs)]  # (2, pairs)
        genders = comparison.genders
        self.agreement = (genders[self.first] * genders[self.second]).sum(axis=1)

    def features(self, parted: bool = False) -> Features:
        """Of people who were `parted` in training, the names would give too much away."""
        features = {"same gender": self.agreement, PARTED: np.full(len(self.first), parted)}
        for name, x in self.of.people.items():
            features |= {f"first: {name}": x[self.first], f"second: {name}": x[self.second]}
        for part in _KINDS:
            features |= self._shares(part)
        conflicts = self._conflicts()
        fits = (conflicts["other given name"] + conflicts["other surname"] == 0) * self.agreement
        names = {name: x * (not parted) for name, x in self._names(fits).items()}
        return features | conflicts | names | self._scenes() | self._ties()

    def _names(self, fits: np.ndarray) -> Features:
        """What their forms have in common. A pair `fits` if nothing in them speaks against it."""
        features = {"spelling": cells(self.of.spelling, self.first, self.second)}
        for part in (part for part in self.of.bags if part not in _KINDS):
            features |= (own := self._shares(part))
            if part in ("word", "plain name", "pet name", "title"):
                features[f"fits by the {part}"] = fits * np.maximum(*own.values()) ** 0.3
        for part in ("word", "title"):
            of_first, of_second = self._sharing(part)
            features[f"times with the {part}"] = np.log1p(np.minimum(of_first, of_second))
            features |= self._among_rivals(part, np.sqrt(of_first * of_second))
        pieces = self._both_ways(self.of.piece_of)
        features["first is a piece"], features["second is a piece"] = pieces
        return features | {"fits by a piece": pieces.max(axis=0) * self.agreement}

    def _conflicts(self) -> Features:
        """Whether both have a given name, say, that the other lacks."""
        features = {}
        for part in ("given name", "surname", "member"):
            have = self.of.bags[part].sum(axis=1)[np.array([self.first, self.second])]
            features[f"other {part}"] = np.log1p((have - self._sharing(part)).min(axis=0))
        return features

    def _sharing(self, part: str) -> np.ndarray:
        """(2, pairs): how many mentions of each have a part that the other has too."""
        bag = self.of.bags[part]
        return self._both_ways(bag @ bag.sign().T)

    def _shares(self, part: str) -> Features:
        first, second = np.minimum(self._sharing(part) / self.sizes, 1)
        return {f"first's share with the {part}": first, f"second's share with the {part}": second}

    def _scenes(self) -> Features:
        """Two forms of one person stand in the same scenes, among the same people and words."""
        usual = self.sizes[0] / self.counts.sum()
        features = {"the same topics": self.of.topics[self.first, self.second]}
        for name, scenes in self.of.scenes.items():
            own = shares(scenes)
            company = own @ shares(scenes.T, 1)  # each one's share of the other's scenes
            second, first = self._both_ways(company)
            covered = self._both_ways(own @ scenes.sign().T)
            features |= {
                f"first in the second's {name}": np.sqrt(first),
                f"second in the first's {name}": np.sqrt(second),
                f"above chance in {name}": np.log((first + 0.01) / (usual + 0.01)),
                f"first's {name} with the second": covered[0],
                f"second's {name} with the first": covered[1],
                f"the same others in {name}": self._same_others(company),
            }
            features |= self._among_rivals(f"company in {name}", 10 * first * second)
        return features

    def _same_others(self, company: csr_array) -> np.ndarray:
        """The cosine of the two's company among the frequent people, apart from each other."""
        among = np.sqrt(company[:, :FREQUENT].toarray())
        people = np.arange(among.shape[1])
        others = (people != self.first[:, None]) & (people != self.second[:, None])
        one, other = among[self.first] * others, among[self.second] * others
        lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
        return (one * other).sum(axis=1) / (lengths + 1e-3)

    def _ties(self) -> Features:
        """Two forms of one person often meet in a passage, yet are never told apart there."""
        passages, features, times = self.of.scenes["150 words"], {}, {}
        meetings = cells(shares(passages.T, 1).T @ passages.T, self.first, self.second)
        for name, table in self.of.ties.items():
            both_ways = self._both_ways(table)
            times[name] = both_ways.sum(axis=0)
            features[f"first {name}"], features[f"second {name}"] = np.log1p(both_ways)
            features[f"{name}, a mention"] = np.sqrt(times[name] / (self.sizes[1] + 2))
            features[f"{name}, a meeting"] = np.sqrt(times[name] / (meetings + 1))
        for name in TOGETHER:
            features |= self._among_rivals(name, times[name])

        apart, surely_apart = (sum(map(times.__getitem__, ties)) for ties in (APART, SURELY_APART))
        never_apart = np.exp(-8 * (apart + 0.3) / (meetings + 3))
        features |= self._among_rivals("meeting but never apart", meetings * never_apart)
        return features | {
            "meetings": np.log1p(meetings),
            "apart, a meeting": np.log((apart + 0.5) / (meetings + 3)),
            "surely apart": np.log1p(surely_apart),
            "surely apart, a meeting": np.log((surely_apart + 0.3) / (meetings + 3)),
        }

    def _among_rivals(self, name: str, evidence: np.ndarray) -> Features:
        """A pair's share of all such evidence that either of the two has."""
        evidence, size = evidence * (self.agreement + 0.05), len(self.counts)
        total = np.bincount(self.first, evidence, size) + np.bincount(self.second, evidence, size)
        return {
            f"{name}, of the first's": evidence / (total[self.first] + 0.1),
            f"{name}, of the second's": evidence / (total[self.second] + 0.1),
        }

    def _both_ways(self, table: csr_array) -> np.ndarray:
        """(2, pairs): a table's cells in the first's row, and in the second's."""
        rows, columns = np.append(self.first, self.second), np.append(self.second, self.first)
        return cells(table, rows, columns).reshape(2, -1)
