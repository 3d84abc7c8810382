"""The evidence on who speaks a turn, and who is spoken to.

Each table is (nodes, people), and has rows only for speakers and addressees.
"""

import numpy as np
from scipy.sparse import csr_array

from .story import Story
from .tables import above, from_pairs, scaled, shares

PAUSE = 100  # words of narration between two turns, over which their tie fades
CONVERSATION = 8  # turns to either side, among which those who take part are counted
FAINT = 0.03  # the share below which a person is left out of a table


class Dialogue:
    """`beliefs` is (nodes, people): who each node is, as far as that is known yet."""

    def __init__(self, story: Story, beliefs: csr_array) -> None:
        self.story, self.beliefs, self.size = story, beliefs, len(story.turns)
        self.roles = story.speakers[:-1], story.addressees[:-1]
        self.people = [beliefs[nodes] for nodes in self.roles]  # each (turns, people)
        self.starts, self.ends = (story.column(end)[self.roles[0]] for end in ("start", "end"))
        self.narrated = np.cumsum(self.starts - np.append(0, self.ends)[:-1])  # words before each

    def evidence(self) -> dict[str, csr_array]:
        by_turn = self._neighbours() | self._subjects() | self._partners() | self._words()
        speakers, addressees = (self._placing(nodes) for nodes in self.roles)
        return {
            name: above(speakers @ for_speaker + addressees @ for_addressee, FAINT)
            for name, (for_speaker, for_addressee) in by_turn.items()
        }

    def _neighbours(self) -> dict[str, list[csr_array]]:
        """The roles of the turns around it. Two people in a dialogue take turns."""
        found = {}
        for step in (-2, -1, 1, 2):
            near = self._shift(step)
            found[f"same role in turn {step:+}"] = [near @ own for own in self.people]
            found[f"other role in turn {step:+}"] = [near @ own for own in self.people[::-1]]
        steps = [step for step in range(-CONVERSATION, CONVERSATION + 1) if step]
        around = sum(map(self._shift, steps))
        found["speaks in the conversation"] = [shares(around @ self.people[0], 0.5)] * 2
        found["is addressed in the conversation"] = [shares(around @ self.people[1], 0.5)] * 2
        return found

    def _shift(self, step: int) -> csr_array:
        """(turns, turns): each with the one so many further on, the less the longer the pause."""
        turns = np.arange(max(-step, 0), self.size - max(step, 0))
        closeness = np.exp(-abs(self.narrated[turns + step] - self.narrated[turns]) / PAUSE)
        return csr_array((closeness, (turns, turns + step)), (self.size, self.size), np.float32)

    def _subjects(self) -> dict[str, list[csr_array]]:
        """The narration's nearest subjects, as in: Effi lachte. »Komm!«"""
        story, paragraph = self.story, np.array(self.story.text.paragraph)
        start = story.column("start")
        is_told = (story.column("turn") < 0) & (story.column("cue") != "inquit")
        subjects = np.flatnonzero(story.column("subject") & is_told)
        subjects = np.append(subjects[np.argsort(start[subjects])], 0)  # There may be none.
        following = start[subjects[:-1]].searchsorted(self.starts)
        found = {}
        for side, step in {"before": -1, "last but one": -2, "after": 0}.items():
            exists = (following + step >= 0) & (following + step < len(subjects) - 1)
            nodes = subjects.take(following + step, mode="clip")
            apart = abs(paragraph[start[nodes]] - paragraph[self.starts])
            # Without paragraphs, all subjects would seem to share the turn's.
            apart = apart if paragraph[-1] > 1 else np.ones_like(apart)
            closeness = exists * np.exp(-abs(start[nodes] - self.starts) / PAUSE)
            for where, fits in {"in its paragraph": apart == 0, "in another": apart > 0}.items():
                table = scaled(self.beliefs[nodes], closeness * fits)
                found[f"the subject {side}, {where}"] = [table] * 2
        return found

    def _partners(self) -> dict[str, list[csr_array]]:
        """Who talks with the one in the other role elsewhere, and who does so with du or Sie."""
        speakers, addressees = self.people
        du, sie = self.story.manners["says du"], self.story.manners["says Sie"]

        def partners(turns: np.ndarray) -> list[csr_array]:
            own, other = (scaled(people.power(2), turns) for people in self.people)
            talks = own.T @ other
            talks = csr_array(talks + talks.T)
            return [scaled(people, turns) @ shares(talks, 2) for people in (addressees, speakers)]

        by_manner = zip(partners(du), partners(sie), strict=True)
        return {
            "the other's partner": partners(np.ones(self.size)),
            "the other's partner in this manner": [one + other for one, other in by_manner],
        }

    def _words(self) -> dict[str, list[csr_array]]:
        """Who says the turn's words elsewhere, or has them said to her, and likewise its calls."""
        story, text = self.story, self.story.text
        places = [
            (turn, text.types[i])
            for turn, (start, end) in enumerate(zip(self.starts, self.ends, strict=True))
            for i in range(start, end)
            if text.quote_at[i] >= 0
        ]
        calls = [
            (number, text.types[call.end - 1])
            for number, turn in enumerate(story.turns)
            for call in turn.vocatives
        ]
        shape = self.size, text.types.max() + 1
        found = {}
        for name, pairs in {"words": places, "calls": calls}.items():
            has = from_pairs(pairs, shape).sign()
            found[f"the same {name}"] = [_sharing(has, own.power(2)) for own in self.people]
        return found

    def _placing(self, nodes: np.ndarray) -> csr_array:
        """(nodes, turns), which puts a turn's row at its node."""
        pairs = np.stack([nodes, np.arange(self.size)], axis=1)
        return from_pairs(pairs, (len(self.story.nodes), self.size))


def _sharing(has: csr_array, people: csr_array) -> csr_array:
    """(turns, people): each one's share of the other turns with its words, rare ones foremost."""
    weights = 1 / (has.T @ people.sum(axis=1) + 2)
    weighted = scaled(has.T, weights).T
    others = weighted @ (has.T @ people) - scaled(people, weighted.sum(axis=1))
    return shares(above(others, 1e-3), 0.3)
