"""The whole book's evidence on which of the cast each open node is."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import csr_array

from ..german.given_names import pet_keys
from ..german.mentions import NAME, NOUN, PLURAL
from ..german.signs import STANDINGS, implied_arcs, title_label
from ..labels import LABELS, TAIL_GENDER, inverse, role_of
from ..network.roles import ROLE_OF, ROLES
from .cast import Cast
from .dialogue import Dialogue
from .links import local_share, title_counts
from .ranker import Choices
from .tables import above, bags, best, cells, from_pairs, scaled, shares
from .traits import COARSE

SCENE = 2500  # words
REACHES = 20, 100, 500, 3000  # words to either side, in which a person's names are counted
WORTH_ASKING = 0.04  # evidence from which a person is a candidate
PRESENT = 0.03  # the share of a scene's known mentions from which a person is in it
KNOWN_OWNER = 0.2  # the probability from which "ihre" in "ihre Mutter" counts as someone's
UNRESOLVED = 0.2  # what a mention whose person is unknown counts against every person
FAINT = 0.05  # the share below which a person is left out of a table
UNKNOWN, AGREES, OF_A_GROUP, DISAGREES = range(4)  # a node's gender beside a person's
_AGES = "married", "unmarried", "old", "master"

Numbers = dict[str, np.ndarray]  # by name, a value for each pair of a node and a candidate


def person_choices(cast: Cast, traits: np.ndarray, links: csr_array, chains: csr_array) -> Choices:
    """Pair each open node with each person that some evidence points to."""
    reasons = _Reasons(cast, links, chains)
    tables = reasons.tables()
    pairs = _Candidates(reasons, *_worth_asking(cast, tables))
    numbers = pairs.strengths(tables) | pairs.neighbours() | pairs.standings()
    own, no_traits = traits[:, :COARSE].copy(), np.zeros((len(cast.people), COARSE), traits.dtype)
    return Choices.of(own, no_traits, pairs.nodes, pairs.people, pairs.categories(), numbers)


class _Reasons:
    """Tables of (nodes, people), each a reason to think that a node is a person."""

    def __init__(self, cast: Cast, links: csr_array, chains: csr_array) -> None:
        self.cast, self.story, self.links = cast, cast.story, links
        self.forward = chains @ cast.known  # who each node is if one follows its antecedents
        self.firm = self.forward.power(2)  # the same, with less weight on what is doubtful
        self.unnamed = scaled(chains.T, cast.anchor < 0).T  # the chains that end at no one known

    def tables(self) -> dict[str, csr_array]:
        dialogue = Dialogue(self.story, self.forward).evidence()
        return self._links() | self._nouns() | dialogue | self._names()

    def _links(self) -> dict[str, csr_array]:
        links, unnamed = self.links, self.unnamed
        later = links.T @ self.cast.known
        later += links.T @ above(later, FAINT)

        def in_its_chain(table: csr_array, prior: float) -> csr_array:
            return unnamed @ above(shares(unnamed.T @ table, prior), 2 * FAINT)

        return {
            "its antecedents": self.forward,
            "a name that refers back to it": later,
            "what refers back to it": links.T @ self.forward,
            "a name that refers to its chain": in_its_chain(later, 0.3),
            "the rest of its chain": in_its_chain(self.forward, 1),
        }

    def _nouns(self) -> dict[str, csr_array]:
        """One woman's "ihr Bruder" isn't another's, so only a scene pools nouns with an owner."""
        owned = {arc.tail for arc in self.story.arcs}
        in_book, in_scene = [], []
        for i, node in enumerate(self.story.nodes):
            noun = (node.word, node.gender) if node.kind == NOUN or node.cue == "called" else None
            in_book.append(None if i in owned else noun)
            in_scene.append(noun and (noun, node.start // SCENE))
        return {
            "the same noun in the book": _pool(in_book, self.firm),
            "the same noun in the scene": _pool(in_scene, self.firm),
            "the same person's relative": self._same_relative(),
        }

    def _same_relative(self) -> csr_array:
        """Who else is the same person's mother, say, wherever the book says so."""
        story, genders = self.story, self.cast.node_genders
        implied = implied_arcs(story.turns, {story.nodes[arc.tail] for arc in story.arcs})
        arcs = [arc[:3] for arc in story.arcs]
        arcs += [(story.index[head], story.index[tail], label) for head, tail, label in implied]
        arcs += [(b, a, inverse(label, genders[a])) for a, b, label in arcs if label in LABELS]

        person, sureness = best(self.firm)
        their_genders = np.append(self.cast.genders, "")[person]
        relatives = []
        for head, tail, label in arcs:
            gender = TAIL_GENDER.get(label) or genders[tail] or their_genders[tail]
            is_known = sureness[head] > KNOWN_OWNER
            relatives.append((person[head], role_of(label), gender) if is_known else None)
        places = [(k, tail) for k, (_, tail, _) in enumerate(arcs)]
        tails = from_pairs(places, (len(arcs), len(story.nodes)))
        return csr_array(tails.T @ _pool(relatives, tails @ self.firm))

    def _names(self) -> dict[str, csr_array]:
        parts = bags(
            [*node.name[:2], *pet_keys(node.name.given)] if node.kind == NAME else ()
            for node in self.story.nodes
        )
        namesakes = parts @ (parts.T @ self.cast.known)
        return {
            "a title": above(shares(title_counts(self.cast), 0.5), FAINT),
            "a part of its name": above(shares(namesakes, 0.5), FAINT),
        }


class _Candidates:
    """The features of pairs, each of one of `nodes` and the one of `people` beside it."""

    def __init__(self, reasons: _Reasons, nodes: np.ndarray, people: np.ndarray) -> None:
        self.reasons, self.cast, self.story = reasons, reasons.cast, reasons.story
        self.nodes, self.people = nodes, people
        own, theirs = self.cast.node_genders[nodes], self.cast.grammatical_genders[people]
        cases = [(own == "") | (theirs == ""), own == theirs, own == PLURAL]
        self.agreement = np.select(cases, [UNKNOWN, AGREES, OF_A_GROUP], DISAGREES)
        told_apart = self.story.distinct @ reasons.forward
        self.someone_else = np.minimum(cells(told_apart, nodes, people), 1)
        other_end = np.full(len(self.story.nodes), -1)  # of a node's relation
        for arc in self.story.arcs:
            other_end[arc.head], other_end[arc.tail] = arc.tail, arc.head
        self.other_end = other_end[nodes]
        self.likeliest, self.sureness = best(reasons.forward)

    def strengths(self, tables: dict[str, csr_array]) -> Numbers:
        """Each reason as it is, on a log scale, and as a share among the node's candidates."""
        nodes, people = self.nodes, self.people
        found = {name: np.minimum(cells(table, nodes, people), 2) for name, table in tables.items()}
        found |= {f"within {r}": local_share(self.cast, people, nodes, r) for r in REACHES}
        possible = np.where(self.agreement <= AGREES, 1, FAINT) * (1.02 - self.someone_else)
        numbers = {}
        for name, x in found.items():
            numbers[name] = x
            numbers[f"log {name}"] = np.log(x + 0.01) / 3 + 1
            total = np.bincount(nodes, x * possible)[nodes]
            numbers[f"share {name}"] = x * possible / (total + FAINT)
        return numbers

    def neighbours(self) -> Numbers:
        """Whether the candidate is someone else nearby, and how sure the node's links are."""
        story, forward = self.story, self.reasons.forward
        turn = story.column("turn")[self.nodes]
        return {
            "is the speaker": cells(forward, story.speakers[turn], self.people),
            "is the addressee": cells(forward, story.addressees[turn], self.people),
            "is the other end": cells(forward, self.other_end, self.people),
            "is someone else": self.someone_else,
            "best named": self.sureness[self.nodes],
            "best unnamed": best(self.reasons.unnamed)[1][self.nodes],
        }

    def standings(self) -> Numbers:
        """How much the candidate is a Frau, a Fräulein or only a given name, and how frequent."""
        nodes, known = self.story.nodes, self.cast.known
        nouns = [node.titles or (node.word,) for node in nodes]
        marks = {name: [not STANDINGS[name].isdisjoint(own) for own in nouns] for name in _AGES}
        marks["given name"] = [bool(node.name.given) for node in nodes]
        marks["surname"] = [bool(node.name.surname) for node in nodes]
        marks["noun"] = [node.kind == NOUN for node in nodes]
        sizes = known.sum(axis=0)
        own = {name: np.sqrt(known.T @ np.array(x) / (sizes + 2)) for name, x in marks.items()}
        own["frequency"] = np.log(sizes / sizes.sum()) / 5
        own["length of the text"] = np.full(len(sizes), np.log(len(nodes)) / 5 - 1.5)
        return {name: values[self.people] for name, values in own.items()}

    def categories(self) -> Numbers:
        nodes = self.story.nodes
        relative = np.where(self.other_end >= 0, self.likeliest[self.other_end], -1)
        surnames = self.cast.known.T @ bags([node.name.surname] for node in nodes)
        is_namesake = cells(surnames @ surnames.T, relative, self.people) > 0
        numbers = {role: number for number, role in enumerate(ROLES, start=1)}
        roles = [numbers.get(ROLE_OF.get(title_label(node)[0], ""), 0) for node in nodes]
        return {
            "agreement": self.agreement,
            "namesakes": (relative >= 0).astype(int) + is_namesake,
            "role": np.array(roles)[self.nodes],
        }


def _worth_asking(cast: Cast, tables: dict[str, csr_array]) -> tuple[np.ndarray, np.ndarray]:
    """Those with evidence, the nearest known people, and for a noun all who are in the scene."""
    story, scenes = cast.story, cast.story.stretches(SCENE)
    nodes, anchored = np.arange(len(story.nodes)), np.flatnonzero(cast.anchor >= 0)
    steps = np.array([-2, -1, 0])  # two known mentions before, and one after
    nearest = cast.anchor[anchored.take(anchored.searchsorted(nodes)[:, None] + steps, mode="clip")]
    pairs = np.stack([nodes.repeat(len(steps)), nearest.ravel()], axis=1)
    sought = from_pairs(pairs, cast.known.shape) + above(sum(tables.values()), WORTH_ASKING)

    present = scenes @ above(shares(scenes.T @ cast.known, 1), PRESENT)
    sought += scaled(present, (story.column("kind") == NOUN) | (story.column("cue") == "called"))
    return scaled(sought, cast.is_open & (story.stands_for == nodes)).sorted_indices().nonzero()


def _pool(keys: Sequence[Hashable], beliefs: csr_array) -> csr_array:
    """For each row, each person's share in the other rows with its key."""
    fellows = bags([key] for key in keys)
    totals = csr_array(fellows.T @ beliefs)
    weight = (1 - UNRESOLVED) * totals.sum(axis=1) + UNRESOLVED * fellows.sum(axis=0)
    totals = csr_array(totals.multiply(shares(totals, 0.01) > FAINT))
    others = above(fellows @ totals - beliefs, 0.01)
    rest = fellows @ weight - (1 - UNRESOLVED) * beliefs.sum(axis=1)
    return scaled(others, 1 / (np.maximum(rest, 0) + 0.5))
