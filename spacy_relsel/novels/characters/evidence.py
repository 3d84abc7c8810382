"""The whole book's evidence on which of the cast each open node is."""

from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from ..german.given_names import pet_keys
from ..german.mentions import NAME, NOUN, PLURAL
from ..german.signs import STANDINGS, implied_arcs, title_label
from ..labels import LABELS, TAIL_GENDER, inverse, role_of
from ..network.roles import ROLE_OF, ROLES
from .cast import Cast
from .links import local_share, title_counts
from .ranker import Choices
from .story import Story
from .tables import above, bags, best, cells, from_pairs, scaled, shares
from .traits import COARSE

SCENE = 2500  # words
REACHES = 20, 100, 500, 3000  # words to either side, in which a person's names are counted
PAUSE = 100  # words of narration between two turns, over which their tie fades
_AGES = "married", "unmarried", "old", "master"
WORTH_ASKING = 0.04  # evidence from which a person is a candidate
UNKNOWN, AGREES, OF_A_GROUP, DISAGREES = range(4)  # a node's gender beside a person's


def person_choices(cast: Cast, traits: np.ndarray, links: csr_array, chains: csr_array) -> Choices:
    """Pair each open node `i` with each person `e` that some evidence points to."""
    story, forward = cast.story, chains @ cast.known
    unnamed = scaled(chains.T, cast.anchor < 0).T
    evidence = _evidence(cast, links, forward, unnamed)
    i, e = _candidates(cast, evidence)

    own, theirs = cast.node_genders[i], cast.grammatical_genders[e]
    cases = [(own == "") | (theirs == ""), own == theirs, own == PLURAL]
    agreement = np.select(cases, [UNKNOWN, AGREES, OF_A_GROUP], DISAGREES)
    someone_else = np.minimum(cells(story.distinct @ forward, i, e), 1)
    possible = np.where(agreement <= AGREES, 1, 0.05) * (1.02 - someone_else)

    found = {name: np.minimum(cells(table, i, e), 2) for name, table in evidence.items()}
    found |= {f"within {reach}": local_share(cast, e, i, reach) for reach in REACHES}
    numbers = {}
    for name, x in found.items():
        numbers[name] = x
        numbers[f"log {name}"] = np.log(x + 0.01) / 3 + 1
        numbers[f"share {name}"] = x * possible / (np.bincount(i, x * possible)[i] + 0.05)

    other_end = np.full(len(story.nodes), -1)
    for arc in story.arcs:
        other_end[arc.head], other_end[arc.tail] = arc.tail, arc.head
    turn = story.column("turn")[i]
    likeliest, sureness = best(forward)
    numbers |= {
        "is the speaker": cells(forward, story.speakers[turn], e),
        "is the addressee": cells(forward, story.addressees[turn], e),
        "is the other end": cells(forward, other_end[i], e),
        "is someone else": someone_else,
        "best named": sureness[i],
        "best unnamed": best(unnamed)[1][i],
    }
    numbers |= {name: values[e] for name, values in _standings(cast).items()}
    numbers["frequency"] = np.log(cast.known.sum(axis=0) / cast.known.sum())[e] / 5
    numbers["length of the text"] = np.full(len(i), np.log(len(story.nodes)) / 5 - 1.5)
    relative = np.where(other_end >= 0, likeliest[other_end], -1)[i]
    surnames = cast.known.T @ bags([node.name.surname] for node in story.nodes)
    namesakes = (relative >= 0).astype(int) + (cells(surnames @ surnames.T, relative, e) > 0)
    roles = {role: number for number, role in enumerate(ROLES, start=1)}
    role = np.array([roles.get(ROLE_OF.get(title_label(node)[0], ""), 0) for node in story.nodes])
    categories = {"agreement": agreement, "namesakes": namesakes, "role": role[i]}
    no_traits = np.zeros((len(cast.people), COARSE), traits.dtype)
    return Choices.of(traits[:, :COARSE].copy(), no_traits, i, e, categories, numbers)


def _evidence(
    cast: Cast, links: csr_array, forward: csr_array, unnamed: csr_array
) -> dict[str, csr_array]:
    """Tables of (nodes, people), each a reason to think that a node is a person."""
    story = cast.story
    later = links.T @ cast.known
    later += links.T @ above(later, 0.05)
    firm = forward.power(2)
    # "Ihr Bruder" is one man for Anna and another for Lotte, so only a scene pools such nouns.
    tails = {arc.tail for arc in story.arcs}
    nouns = [
        (n.word, n.gender) if n.kind == NOUN or n.cue == "called" else None for n in story.nodes
    ]
    unowned = [None if i in tails else noun for i, noun in enumerate(nouns)]
    local = [noun and (noun, n.start // SCENE) for noun, n in zip(nouns, story.nodes, strict=True)]
    names = bags(
        [*n.name[:2], *pet_keys(n.name.given)] if n.kind == NAME else () for n in story.nodes
    )
    return {
        "its antecedents": forward,
        "a name that refers back to it": later,
        "what refers back to it": links.T @ forward,
        "a name that refers to its chain": unnamed @ above(shares(unnamed.T @ later, 0.3), 0.1),
        "the rest of its chain": unnamed @ above(shares(unnamed.T @ forward, 1), 0.1),
        "the same noun in the book": _pool(unowned, firm),
        "the same noun in the scene": _pool(local, firm),
        "the same person's relative": _same_relative(cast, firm),
        **{
            name: scaled(forward[nodes], weight)
            for name, (nodes, weight) in _dialogue(story).items()
        },
        "a title": above(shares(title_counts(cast), 0.5), 0.05),
        "a part of its name": above(shares(names @ (names.T @ cast.known), 0.5), 0.02),
    }


def _dialogue(story: Story) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each speaker and addressee, a role in a nearby turn, and how closely the two follow."""
    roles, start = np.stack([story.speakers[:-1], story.addressees[:-1]]), story.column("start")
    pauses = np.cumsum(start[roles[0]] - np.append(0, story.column("end")[roles[0]])[:-1])
    turns, found = np.arange(roles.shape[1]), {}
    for step, swapped in product([-1, 1], [True, False]):
        for distance in (1,) if swapped else (1, 2):
            other = (turns + step * distance).clip(0, max(len(turns) - 1, 0))
            nodes, weight = np.zeros(len(start), int), np.zeros(len(start))
            nodes[roles] = (roles[::-1] if swapped else roles)[:, other]
            weight[roles] = np.exp(-abs(pauses[other] - pauses) / PAUSE) * (other != turns)
            found[f"{'other' if swapped else 'same'} role in turn {step * distance:+}"] = (
                nodes,
                weight,
            )
    return found


def _standings(cast: Cast) -> dict[str, np.ndarray]:
    """How much each person is a Frau, a Fräulein, a child or only a given name."""
    nodes, sizes = cast.story.nodes, cast.known.sum(axis=0) + 2
    nouns = [node.titles or (node.word,) for node in nodes]
    marks = {name: [not STANDINGS[name].isdisjoint(own) for own in nouns] for name in _AGES}
    marks["given name"] = [bool(node.name.given) for node in nodes]
    marks["surname"] = [bool(node.name.surname) for node in nodes]
    marks["noun"] = [node.kind == NOUN for node in nodes]
    return {name: np.sqrt(cast.known.T @ np.array(mark) / sizes) for name, mark in marks.items()}


def _candidates(cast: Cast, evidence: dict[str, csr_array]) -> tuple[np.ndarray, np.ndarray]:
    """Those with evidence, the nearest known people, and for a noun all who are in the scene."""
    story, scenes = cast.story, cast.story.stretches(SCENE)
    kind = story.column("kind")
    present = scenes @ above(shares(scenes.T @ cast.known, 1), 0.03)
    nodes, anchored = np.arange(len(kind)), np.flatnonzero(cast.anchor >= 0)
    around = anchored.searchsorted(nodes)[:, None] + np.arange(-2, 1)
    nearest = cast.anchor[anchored.take(around, mode="clip")]
    sought = from_pairs(np.stack([nodes.repeat(3), nearest.ravel()], axis=1), cast.known.shape)
    sought += above(sum(evidence.values()), WORTH_ASKING)
    sought += scaled(present, (kind == NOUN) | (story.column("cue") == "called"))
    is_open = cast.anchor < 0
    is_open[[story.index[mention] for mention in story.excluded]] = False
    return scaled(sought, is_open).sorted_indices().nonzero()


def _pool(keys: Sequence[Hashable], beliefs: csr_array) -> csr_array:
    """For each row, each person's share in the other rows with its key."""
    fellows = bags([key] for key in keys)
    totals = csr_array(fellows.T @ beliefs)
    # Most of a key's rows may be unresolved, and they count a little against every person.
    weight = 0.8 * totals.sum(axis=1) + 0.2 * fellows.sum(axis=0)
    totals = csr_array(totals.multiply(shares(totals, 0.01) > 0.05))
    others = above(fellows @ totals - beliefs, 0.01)
    rest = fellows @ weight - 0.8 * beliefs.sum(axis=1)
    return scaled(others, 1 / (np.maximum(rest, 0) + 0.5))


def _same_relative(cast: Cast, beliefs: csr_array) -> csr_array:
    """Who else is the same person's mother, say, wherever the book says so."""
    story, genders = cast.story, cast.node_genders
    arcs = [arc[:3] for arc in story.arcs] + [
        (story.index[head], story.index[tail], label)
        for head, tail, label in implied_arcs(
            story.turns, {story.nodes[a.tail] for a in story.arcs}
        )
    ]
    arcs += [
        (tail, head, inverse(label, genders[head])) for head, tail, label in arcs if label in LABELS
    ]
    person, sureness = best(beliefs)
    their_genders = np.append(cast.genders, "")[person]
    keys = [
        (
            person[head],
            role_of(label),
            TAIL_GENDER.get(label) or genders[tail] or their_genders[tail],
        )
        if sureness[head] > 0.2
        else None
        for head, tail, label in arcs
    ]
    tails = from_pairs([(k, arc[1]) for k, arc in enumerate(arcs)], (len(arcs), len(story.nodes)))
    return csr_array(tails.T @ _pool(keys, tails @ beliefs))
