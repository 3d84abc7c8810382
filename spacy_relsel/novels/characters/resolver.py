"""From a story to each mention's character, with a probability."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...errors import check_format
from ...saving import overwriting
from .corrections import Corrections
from .evidence import known, person_choices
from .links import antecedent_choices, propagate, traits
from .names import Person
from .ranker import Choices, Ranker
from .story import Story

FORMAT = 1
WEIGHTS = Path(__file__).with_name("weights.npz")
_PARTS = ("antecedents", "people")


class Resolution(NamedTuple):
    people: csr_array  # (nodes, people): the probability that a node is a named character
    chains: csr_array  # (nodes, nodes): that it goes back to a node that brings in someone else
    links: csr_array  # (nodes, nodes): that it refers to an earlier node directly


@dataclass
class Resolver:
    vocabulary: dict[str, int]
    antecedents: Ranker
    people: Ranker

    def __call__(self, story: Story, corrections: Corrections | None = None) -> Resolution:
        nobody = csr_array((len(story.nodes), 0))
        if not story.mentions:
            return Resolution(nobody, nobody, nobody)
        encoded = encode(story, self.vocabulary)
        links, chains = link(story, encoded, self.antecedents, corrections)
        count, people = len(story.people), nobody
        if count:
            people = known(story) + _table(
                self.people, person_choices(story, encoded, links, chains)
            )
        return Resolution(people, chains[:, count:], links)

    def save(self, path: Path) -> None:
        weights = {
            f"{part}/{name}": tensor.numpy().astype(np.float16)
            for part in _PARTS
            for name, tensor in getattr(self, part).state_dict().items()
        }
        with overwriting(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, traits=list(self.vocabulary), **weights)

    @classmethod
    def load(cls, path: Path = WEIGHTS) -> "Resolver":
        with np.load(path) as stored:
            check_format(str(path), stored["format"].item(), FORMAT)
            vocabulary = {trait: i for i, trait in enumerate(stored["traits"].tolist())}
            states = (
                {key.split("/")[1]: stored[key] for key in stored if key.startswith(f"{part}/")}
                for part in _PARTS
            )
            return cls(vocabulary, *map(Ranker.from_arrays, states))


def encode(story: Story, vocabulary: dict[str, int]) -> np.ndarray:
    number = vocabulary.get
    return np.array([[number(trait, 0) for trait in row] for row in traits(story)], np.int32)


def link(
    story: Story, encoded: np.ndarray, ranker: Ranker, corrections: Corrections | None = None
) -> tuple[csr_array, csr_array]:
    """Links and chains. On the way, the story's people get their last merges and corrections."""
    links = _table(ranker, antecedent_choices(story, encoded))
    chains, people = propagate(story, links), story.people
    _merge_linked(story, links @ chains[:, : len(people)])
    if corrections:
        corrections.regroup(story)
    return links, chains if story.people == people else propagate(story, links)


def _table(ranker: Ranker, choices: Choices) -> csr_array:
    probabilities = ranker.predict(choices)
    kept = probabilities > 0.015
    cells = choices.rows[kept], choices.columns[kept]
    return csr_array((probabilities[kept], cells), (len(choices.nodes), len(choices.candidates)))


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
    mentions = sum(len(person.mentions) for person in people)
    for called, bearers in votes.items():
        if not called.forms or not called.mentions:
            continue
        possible = [(count, p) for count, p in bearers if p.mentions and _may_bear(p, called)]
        count, bearer = max(possible, key=lambda vote: vote[0], default=(0, called))
        calls = np.mean([mention.cue == "vocative" for mention in called.mentions])
        spoken = np.mean([mention.turn >= 0 for mention in called.mentions])
        rivals, everyone = (sum(count for count, _ in each) for each in (possible, bearers))
        chance = everyone * len(bearer.mentions) / mentions
        if (
            calls >= 0.3
            and spoken >= 0.75
            and count > max(0.7 + chance, 0.6 * rivals, 0.2 * everyone)
        ):
            bearer.absorb(called)
    story.set_people([person for person in people if person.mentions])


def _may_bear(person: Person, name: Person) -> bool:
    """Whether each lacks the part that the other has, but for a few badly cut mentions."""

    def has(someone: Person, part: str) -> bool:
        count = sum(count for form, count in someone.forms.items() if getattr(form, part))
        return count > 0.1 * someone.forms.total()

    doubled = any(has(person, part) and has(name, part) for part in ("given", "surname"))
    return not doubled and person.may_be(name)
