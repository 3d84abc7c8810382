"""What people show in company: how they speak, how often they meet, and amid which words."""

import numpy as np
from scipy.sparse import csr_array

from ..characters.story import Story
from ..characters.tables import groups, scaled, without_self

SCENES = 60, 600  # words

Tables = dict[str, np.ndarray]


class Company:
    """`beliefs` is (nodes, people). The tables are (people, people)."""

    def __init__(self, story: Story, beliefs: csr_array) -> None:
        self.story, self.beliefs = story, beliefs
        self.firm = beliefs.power(2)  # Doubtful links favour whoever is mentioned most.
        self.fields = story.fields

    def speech(self) -> Tables:
        story = self.story
        speakers = self.beliefs[story.speakers[:-1]].toarray()
        addressees = self.beliefs[story.addressees[:-1]].toarray()
        counts = {
            name: without_self((speakers.T * turns) @ addressees)
            for name, turns in story.manners.items()
        }
        turns, du, sie = counts.pop("speaks to"), counts["says du"], counts["says Sie"]
        return {name: count / (turns + 3) for name, count in counts.items()} | {
            "speaks to": np.log1p(turns),
            "share of the head's speeches": _row_shares(turns, 3),
            "du or Sie": (du - sie) / (du + sie + 1.5),
        }

    def scenes(self) -> Tables:
        story, tables = self.story, {}
        units = {f"{words} words": story.stretches(words) for words in SCENES}
        for name, unit in {"a clause": groups(story.clause), **units}.items():
            present = self._present(unit)
            met = without_self((present.T @ present).toarray())
            tables[f"meet in {name}"] = np.log1p(met)
            tables[f"share of the head's {name}"] = met / (present.sum(axis=0)[:, None] + 2)
            tables[f"closest in {name}"] = met / (met.max(axis=1, keepdims=True) + 1)
        firsts, seconds = (self.beliefs[nodes] for nodes in story.couples.T)
        both = without_self((firsts.T @ seconds + seconds.T @ firsts).toarray())
        return tables | {"named together": np.log1p(both), "share of that": _row_shares(both, 1)}

    def words(self) -> Tables:
        """Amid which words two meet in a sentence, and what one does to the other in a clause."""
        story, tables = self.story, {}
        present, clauses = self._present(groups(story.sentence)), groups(story.clause)
        acting = self._present(scaled(clauses, story.column("subject")))
        concerned = self._present(scaled(clauses, ~story.column("subject")))
        met = (present.T @ present).toarray()
        for name, places in self.fields.items():
            amid = _meetings(present, present, np.take(story.text.sentence, places))
            tables[f"amid {name}"] = np.log1p(amid)
            tables[f"rate of {name}"] = np.sqrt(amid / (met + 10))
            tables[f"share of the head's {name}"] = _row_shares(amid, 1)
            acts = _meetings(acting, concerned, np.take(story.text.clause, places))
            tables[f"acts with {name}"] = np.log1p(2 * acts)
        return tables

    def habits(self) -> Tables:
        """For each person alone, the share of their clauses with a word of each field."""
        present, clause = self._present(groups(self.story.clause)), np.array(self.story.text.clause)
        units, total = np.arange(present.shape[0]), present.sum(axis=0) + 20
        return {
            name: np.sqrt(present.T @ np.isin(units, clause[places]) / total * 10)
            for name, places in self.fields.items()
        }

    def _present(self, units: csr_array) -> csr_array:
        """(units, people), from (nodes, units)."""
        return csr_array(units.T @ self.firm).minimum(1)


def _meetings(first: csr_array, second: csr_array, units: np.ndarray) -> np.ndarray:
    units = np.unique(units[units < first.shape[0]])
    return without_self(first[units].toarray().T @ second[units].toarray())


def _row_shares(table: np.ndarray, prior: float) -> np.ndarray:
    return table / (table.sum(axis=1, keepdims=True) + prior)
