"""The two steps of coreference: linking nodes, and giving each to one of the cast."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .cast import Cast
from .evidence import person_choices
from .links import Links, follow
from .ranker import Ranker
from .story import Story
from .tables import scaled
from .traits import encode, read_traits


class Linked(NamedTuple):
    traits: np.ndarray  # (nodes, traits)
    links: csr_array  # (nodes, nodes): the probability that one refers to an earlier one


class Resolution(NamedTuple):
    beliefs: csr_array  # (nodes, people): the probability that a node is one of the cast
    chains: csr_array  # (nodes, nodes): that it goes back to a node, if one follows the links
    links: csr_array


def link(story: Story, vocabulary: dict[str, int], ranker: Ranker) -> Linked:
    names = Cast.of_forms(story, nouns=False)
    traits = encode(read_traits(names), vocabulary)
    return Linked(traits, ranker.predict(Links(names).choices(traits)))


def resolve(cast: Cast, linked: Linked, ranker: Ranker) -> Resolution:
    chains, beliefs = follow(cast, linked.links), cast.known
    if cast.people:
        ranked = ranker.predict(person_choices(cast, *linked, chains))
        beliefs = beliefs + scaled(ranked[cast.story.stands_for], cast.is_open)
    return Resolution(beliefs, chains, linked.links)
