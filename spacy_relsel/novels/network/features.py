"""The whole book's evidence on each ordered pair of the main characters.

Every table here is (people, people), with the head in the row and the tail in the column.
"""

import numpy as np
from scipy.sparse import csr_array

from ..characters.cast import Cast
from ..characters.classifier import TASK, Features
from ..characters.tables import bags, without_self
from ..german.mentions import NAME, NOUN
from ..german.signs import STANDINGS, rank_stems, title_label
from .clues import STATED, WAYS, Clue, bystanders, ends
from .company import Company, Tables
from .roles import DECIDED, INVERSE, ROLE_OF, ROLES

MAIN = 30  # So many of the most often named are compared, each with each.
BYSTANDERS = 2, 12  # known mentions to either side of a clue
_OWN_MARKS = "noun", "narrator", "given name", "surname", "title", "inquit", "in speech", "senior"


class PairEvidence:
    def __init__(self, cast: Cast, beliefs: csr_array, clues: list[Clue]) -> None:
        self.cast, self.story, self.clues = cast, cast.story, clues
        self.size = min(MAIN, len(cast.people))
        self.beliefs, self.known = beliefs[:, : self.size], cast.known[:, : self.size]
        self.genders = cast.genders[: self.size]
        self.heads, self.tails = (self._main(table) for table in ends(cast, clues, beliefs))

    def features(self) -> Features:
        """A row for each of the `DECIDED` roles, each head and each tail, in that order."""
        by_role, company = self._by_role(), Company(self.story, self.beliefs)
        features = {}
        for name in by_role[DECIDED[0]]:
            features[name] = np.stack([by_role[role][name] for role in DECIDED])
            back = [by_role[INVERSE[role]][name].T for role in DECIDED]
            features[f"{name}, the other way"] = np.stack(back)

        pairs = company.speech() | company.scenes() | company.words() | self._names()
        for role, tables in by_role.items():  # One role's evidence speaks against the others.
            for name in ("stated", "called", "stated, of the head's"):
                pairs[f"{role} {name}"] = tables[name]
        for name, table in (pairs | self._by_label()).items():
            features[name], features[f"{name}, the other way"] = table, table.T
        for name, values in (self._people() | company.habits()).items():
            features[f"head: {name}"], features[f"tail: {name}"] = values[:, None], values
        features[TASK] = np.arange(len(DECIDED))[:, None, None]
        shape = len(DECIDED), self.size, self.size
        return {
            name: np.broadcast_to(x, shape).astype(np.float32).ravel()
            for name, x in features.items()
        }

    def _by_role(self) -> dict[str, Tables]:
        """How much speaks for a pair, and what share that is of all that either end has."""
        weights = np.array([clue.weight for clue in self.clues])[:, None]
        roles = np.array([ROLE_OF.get(clue.label, "") for clue in self.clues], str)
        said = np.array([clue.gender for clue in self.clues], str)[:, None]
        may_mean = (said == "") | (said == self.genders)
        readings, by_role = self._readings(), {}
        for role in ROLES:
            own, tables = roles == role, {}
            for name, (heads, tails) in readings.items():
                owners = (heads[own] * weights[own]).T
                found = without_self(owners @ tails[own])
                tables[name] = np.log1p(3 * found)
                tables[f"{name}, of the head's"] = found / (owners @ may_mean[own] + 0.5)
                tables[f"{name}, of the tail's"] = found / (found.sum(axis=0) + 0.5)
                if name == STATED:
                    single = owners[:, :, None] * tails[own]
                    tables["best statement"] = single.max(axis=1, initial=0)
                    tables["times the head has one"] = np.log1p(owners @ may_mean[own])
                elif "bystanders" in name:
                    usual = (heads.T @ tails + 0.2) / (heads.T @ may_mean + 2)
                    expected = owners @ may_mean[own] * usual
                    tables[f"{name}, above chance"] = np.log((found + 0.5) / (expected + 0.5))
            by_role[role] = tables
        return by_role

    def _readings(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Ways to say who each clue's head and tail are, as (clues, people)."""
        ways = np.array([clue.way for clue in self.clues], str)[:, None]
        readings = {way: (self.heads * (ways == way), self.tails) for way in WAYS}
        readings["surely stated"] = self.heads**4 * (ways == STATED), self.tails**4
        for reach in BYSTANDERS:
            near = self._main(bystanders(self.cast, self.clues, reach)) * (1 - self.heads)
            near /= near.sum(axis=1, keepdims=True) + 0.1
            readings[f"among {reach} bystanders"] = self.heads, near
        return readings

    def _by_label(self) -> Tables:
        chosen = {
            "loves": [clue.label == "loves" for clue in self.clues],
            "betrothed": [clue.label == "hasFiance" for clue in self.clues],
            "another relation": [c.way == STATED and c.label not in ROLE_OF for c in self.clues],
        }
        return {
            name: np.log1p(3 * (self.heads.T * own) @ self.tails) for name, own in chosen.items()
        }

    def _names(self) -> Tables:
        nodes, known = self.story.nodes, self.known
        surnames = (known.T @ bags([node.name.surname] for node in nodes)).toarray()
        shared = surnames @ (surnames > 0).T / (surnames.sum(axis=1, keepdims=True) + 0.1)
        has_one = surnames.any(axis=1)
        ranks = (known.T @ bags(map(rank_stems, nodes))).toarray()
        return {
            "shares the surname": shared,
            "has another surname": has_one[:, None] & has_one & (shared == 0),
            "shares a rank": np.sqrt(ranks @ (ranks > 0).T / known.sum(axis=0)[:, None]),
            "same gender": (self.genders[:, None] == self.genders) & (self.genders != ""),
        }

    def _people(self) -> Tables:
        """Of each alone: the forms of the name, and the nouns and titles that stand for them."""
        nodes, beliefs, known = self.story.nodes, self.beliefs, self.known
        mentions, marks = beliefs.sum(axis=0), self.story.marks
        people = {name: known.T @ marks[name] / known.sum(axis=0) for name in _OWN_MARKS}
        nouns = [node.titles or (node.word,) for node in nodes]
        called = {name: [not own.isdisjoint(n) for n in nouns] for name, own in STANDINGS.items()}
        roles = ["" if weak else ROLE_OF.get(label) for label, weak in map(title_label, nodes)]
        called |= {role: [own == role for own in roles] for role in ROLES}
        named = beliefs.T @ np.isin(self.story.column("kind"), [NAME, NOUN]) + 5
        for name, mark in called.items():
            people[f"called {name}"] = np.sqrt(beliefs.T @ np.array(mark) / named)
        return people | {
            "man": self.genders == "m",
            "woman": self.genders == "f",
            "mentions": np.log(mentions),
            "share of the most frequent": np.log(mentions / mentions.max()),
            "length of the text": np.full(self.size, np.log(len(self.story.text.words))),
        }

    def _main(self, table: csr_array) -> np.ndarray:
        return table[:, : self.size].toarray()
