"""From a story to each mention's character, with a probability."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array

from ...errors import check_format
from ...files import replacing
from .corrections import Corrections
from .evidence import best, known, person_choices
from .links import antecedent_choices, propagate, traits
from .mentions import NOUN
from .names import Person
from .ranker import CODES, Choices, Ranker
from .story import Story

FORMAT = 1
WEIGHTS = Path(__file__).with_name("weights.npz")


class Resolution(NamedTuple):
    people: csr_array  # (nodes, people): the probability that a node is a named character
    chains: csr_array  # (nodes, nodes): that it goes back to a node that brings in someone else
    links: csr_array  # (nodes, nodes): that it refers to an earlier node directly


@dataclass
class Resolver:
    """One ranker for antecedents, and one for each round of weighing the book's evidence."""

    vocabulary: dict[str, int]
    rankers: Sequence[Ranker]

    def __call__(self, story: Story, corrections: Corrections | None = None) -> Resolution:
        if not story.mentions:
            return Resolution(*[csr_array((len(story.nodes), 0))] * 3)
        state = State(story, self.encode(story))
        state.link(self.rankers[0], corrections)
        for ranker in self.rankers[1:] if story.people else ():
            state.weigh(ranker, state.choices())
        return state.resolution()

    def encode(self, story: Story) -> np.ndarray:
        number = self.vocabulary.get
        return np.array([[number(trait, 0) for trait in row] for row in traits(story)], np.int32)

    def save(self, path: Path) -> None:
        weights = {
            f"{index}/{name}": tensor.numpy().astype(np.float16)
            for index, ranker in enumerate(self.rankers)
            for name, tensor in ranker.state_dict().items()
        }
        with replacing(path) as draft, draft.open("wb") as file:
            header = {"format": FORMAT, "rankers": len(self.rankers), "traits": [*self.vocabulary]}
            np.savez_compressed(file, **header, **weights)

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> "Resolver":
        with np.load(path) as stored:
            check_format(str(path), stored["format"].item(), FORMAT)
            vocabulary = {trait: i for i, trait in enumerate(stored["traits"].tolist())}
            rankers = []
            for i in range(stored["rankers"]):
                codes, values = len(stored[f"{i}/codes.weight"]), stored[f"{i}/values.weight"].shape[1]
                with torch.random.fork_rng([]):
                    ranker = Ranker(len(vocabulary), codes // CODES, values)
                ranker.load_state_dict({k: torch.tensor(stored[f"{i}/{k}"]) for k in ranker.state_dict()})
                rankers.append(ranker)
        return cls(vocabulary, rankers)


class State:
    """A story on its way through the rankers. Training stops between the steps."""

    def __init__(self, story: Story, encoded: np.ndarray) -> None:
        self.story, self.encoded = story, encoded
        self.current: csr_array | None = None

    def link(self, ranker: Ranker, corrections: Corrections | None = None) -> None:
        story = self.story
        choices = antecedent_choices(story, self.encoded)
        self.links = _table(choices, ranker.predict(choices), len(story.nodes))
        self.chains = propagate(story, self.links, {})
        people = list(story.people)
        _merge_linked(story, self.links @ self.chains[:, : len(people)])
        if corrections:
            corrections.regroup(story)
        if story.people != people or corrections:
            self.chains = propagate(story, self.links, {})

    def choices(self) -> Choices:
        """The people that each node might be. Nouns that a round has settled now pass that on."""
        story, current = self.story, self.current
        if current is None:
            current = self.chains[:, : len(story.people)]
        else:
            person, p = (array.tolist() for array in best(current))
            settled = {
                i: {person[i]: p[i], len(story.people) + i: 1 - p[i]}
                for i, node in enumerate(story.nodes)
                if p[i] > 0.4 and (node.kind == NOUN or node.cue == "called")
            }
            self.chains = propagate(story, self.links, settled)
        return person_choices(story, self.encoded, self.links, self.chains, current)

    def weigh(self, ranker: Ranker, choices: Choices) -> None:
        found = _table(choices, ranker.predict(choices), len(self.story.people))
        self.current = known(self.story) + found

    def resolution(self) -> Resolution:
        count = len(self.story.people)
        people = self.chains[:, :count] if self.current is None else self.current
        return Resolution(people, self.chains[:, count:], self.links)


def _table(choices: Choices, probabilities: np.ndarray, width: int) -> csr_array:
    kept = probabilities > 0.015
    cells = choices.rows[kept], choices.columns[kept]
    return csr_array((probabilities[kept], cells), (len(choices.nodes), width))


def _merge_linked(story: Story, incoming: csr_array) -> None:
    """Find the bearer of a name that only speakers use, by whom it keeps referring back to.

    That joins a given name to the surname that the narrator prefers, and names the narrator.
    """
    people = story.people
    weight = np.array([1 if node.cue == "vocative" else 0.3 for node in story.nodes])
    counts = csr_array(known(story).multiply(weight[:, None]).T @ incoming).tocoo()
    votes = defaultdict(list)
    for count, a, b in zip(counts.data.tolist(), counts.row, counts.col, strict=True):
        if a != b:
            votes[people[a]].append((count, people[b]))
    for called, bearers in votes.items():
        spoken = sum(mention.turn >= 0 for mention in called.mentions)
        if not called.forms or spoken < 0.75 * len(called.mentions):
            continue
        possible = [(count, p) for count, p in bearers if p.mentions and _may_bear(p, called)]
        count, bearer = max(possible, key=lambda vote: vote[0], default=(0, called))
        LOG.append((count, sum(c for c, _ in bearers), sum(c for c, _ in possible), called.spellings[:3], len(called.mentions), bearer.spellings[:3], called.others[bearer]))
        if count > 0.5 + 0.3 * sum(count for count, _ in bearers):
            bearer.absorb(called)
    story.set_people([person for person in people if person.mentions])


LOG = []


def _may_bear(person: Person, name: Person) -> bool:
    both_given, both_surnames = person.givens and name.givens, person.surnames and name.surnames
    return not both_given and not both_surnames and person.may_be(name)
