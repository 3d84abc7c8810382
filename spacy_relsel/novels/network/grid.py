"""The main characters' roles as a grid of probabilities (roles, heads, tails), and as facts."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from ..characters.cast import Cast
from ..characters.classifier import TASK, Features
from ..labels import MAIN_TYPES
from .family import Fact, fact
from .features import MAIN
from .roles import DECIDED, INVERSE, PLAIN_LABEL, coarse
from .support import Support

WORTH_KEEPING = 0.1  # the probability from which a fact is kept, and others are inferred from it
FINER = 0.3  # the support that a finer label needs, beyond that of the role's plain one
_MUTUAL = np.array([INVERSE[role] == role for role in DECIDED])

Cell = tuple[int, int, int]


class Grid:
    """`support` has, for each cell, the facts that clues give it, each with their weight."""

    def __init__(self, cast: Cast, hinted: Support) -> None:
        self.names, self.genders = cast.names[:MAIN], cast.genders[:MAIN]
        self.size = len(self.names)
        self.shape = len(DECIDED), self.size, self.size
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self.support = self._by_cell({known: sum(own) for known, own in hinted.items()})

    def cells(self, known: Fact) -> list[Cell]:
        """A fact's cell, with its mirror image if it is mutual. Other facts have none."""
        head, role, tail = coarse(*known) or ("", "", "")
        if not role or head not in self._numbers or tail not in self._numbers:
            return []
        r, a, b = DECIDED.index(role), self._numbers[head], self._numbers[tail]
        return [(r, a, b), (r, b, a)] if _MUTUAL[r] else [(r, a, b)]

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        """From a classifier's rows. A mutual role gets the mean of both ways."""
        grid = rows.reshape(self.shape) * (1 - np.eye(self.size))
        return np.where(_MUTUAL[:, None, None], (grid + grid.transpose(0, 2, 1)) / 2, grid)

    def of_facts(self, facts: Mapping[Fact, float]) -> np.ndarray:
        grid = np.zeros(self.shape)
        for cell, own in self._by_cell(facts).items():
            grid[cell] = max(own.values())
        return grid

    def facts(self, grid: np.ndarray, hints: Mapping[Fact, float]) -> dict[Fact, float]:
        """Each likely enough cell, under the finest label that its support and `hints` bear."""
        hinted, facts = self._by_cell(hints), {}
        for r, a, b in np.argwhere(grid >= WORTH_KEEPING).tolist():
            plain = fact(self.names[a], PLAIN_LABEL[DECIDED[r]], self.names[b])
            votes = Counter(self.support.get((r, a, b)))
            votes.update(hinted.get((r, a, b)))
            lead = FINER + (0 if plain.kind in MAIN_TYPES else votes[plain])
            finer = [known for known in votes if known != plain and votes[known] >= lead]
            facts[max(finer, key=votes.__getitem__, default=plain)] = float(grid[r, a, b])
        return facts

    def in_context(self, own: np.ndarray, follows: np.ndarray) -> Features:
        """Of each cell: its `own` probability, the pair's other roles, its rivals, what follows."""
        others = ~np.eye(self.size, dtype=bool)
        same_gender = (self.genders[:, None] == self.genders) & others
        features = {
            TASK: np.arange(len(DECIDED))[:, None, None],
            "own": np.log(own + 1e-3) - np.log(1 - own + 1e-3),
            "likely": own,
            "follows": follows,
            "follows at all": np.sqrt(follows),
            "same gender": same_gender,
        }
        rivals = {
            "head": (own[:, :, :, None] * same_gender).max(axis=2),  # such as her other mother
            "tail": (own[:, :, None, :] * same_gender[:, :, None]).max(axis=1),
        }
        for end, rival in rivals.items():
            features[f"the {end}'s rival"] = rival
            features[f"the {end}'s rival leads"] = (rival - own).clip(min=0)
        for r, role in enumerate(DECIDED):
            has, holds = own[r].max(axis=1), own[r].max(axis=0)
            features |= {role: own[r], f"{role} follows": follows[r]}
            features |= {f"head has a {role}": has[:, None], f"tail has a {role}": has}
            if not _MUTUAL[r]:
                features |= {INVERSE[role]: own[r].T, f"{INVERSE[role]} follows": follows[r].T}
                features |= {f"head is a {role}": holds[:, None], f"tail is a {role}": holds}
        return {name: np.broadcast_to(x, self.shape).ravel() for name, x in features.items()}

    def _by_cell(self, facts: Mapping[Fact, float]) -> dict[Cell, dict[Fact, float]]:
        found: dict[Cell, dict[Fact, float]] = defaultdict(dict)
        for known, weight in facts.items():
            for cell in self.cells(known):
                found[cell][known] = weight
        return found
