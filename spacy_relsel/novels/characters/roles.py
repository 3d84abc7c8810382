"""Who is whose mother or brother, by all that the book says about it, sure or not."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from ..labels import LABELS, MAIN_TYPES, TAIL_GENDER, inverse, lineage, main_type
from .mentions import PLURAL
from .names import UNMARRIED, Person
from .story import Arc, Story

Role = tuple[int, str, str]  # whose, which relation, and the holder's gender
NOBODY = -1  # stands among the candidates for someone whom the book never names
_ONLY_ONE = ("hasParent", "hasSpouse")
_HOUSEHOLD = (*_ONLY_ONE, "hasChild")


def role_of(label: str) -> str:
    """The label without its gender: hasParent for hasMother."""
    above = lineage(label)
    return above[1] if label in TAIL_GENDER and len(above) > 2 else label


def role_arcs(story: Story) -> list[Arc]:
    """Relations, those that a bare "Mama" or "der Vater" in speech implies, then their inverses."""
    arcs = [arc for arc in story.arcs if arc.label in LABELS]
    tails = {arc.tail for arc in arcs}
    for i, node in enumerate(story.nodes):
        if node.noun and node.turn >= 0 and i not in tails and not node.noun.weak:
            label, turn = node.noun.label or "", story.turns[node.turn]
            if label in TAIL_GENDER and role_of(label) != "hasSpouse":
                meant = story.index[turn.addressee] if node.cue == "vocative" else i
                arcs.append(Arc(story.index[turn.speaker], meant, label))
    return arcs + [Arc(t, h, inverse(label, story.nodes[h].gender)) for h, t, label in arcs]


class Roles:
    """The evidence on each role, and for some the person whom it singles out, with its share."""

    def __init__(self, story: Story, people: csr_array) -> None:
        self.story, self.support = story, _support(story, people)
        _discount_other_ties(self.support)
        self.holders = self._single_out()
        for (child, role, _), (parent, _) in self.holders.items():
            other = "m" if story.people[parent].gender == "f" else "f"
            spouse, _ = self.holders.get((parent, "hasSpouse", other), (None, 0))
            if (
                role == "hasParent"
                and spouse is not None
                and spouse in self.support.get((child, role, other), {})
            ):
                self.support[child, role, other][spouse] *= 2.5  # the mother's husband
        self.holders = self._single_out()

    def holder(self, owner: int, role: str, gender: str) -> tuple[int, float] | None:
        """For "ihr Kind", which has no gender, one gender must have most of the evidence."""
        weights = {g: sum(self.support.get((owner, role, g), {}).values()) for g in "mf"}
        likely = (g for g in "mf" if weights[g] > 0.65 * sum(weights.values()))
        return self.holders.get((owner, role, gender or next(likely, "")))

    def speak_against(self, role: Role, person: int) -> bool:
        """Whether most of the evidence gives a role that only one can hold to others."""
        votes = self.support.get(role, {})
        return role[1] in _ONLY_ONE and votes.get(person, 0) < 0.4 * sum(votes.values()) - 0.5

    def _single_out(self) -> dict[Role, tuple[int, float]]:
        holders = {}
        for (owner, role, gender), votes in self.support.items():
            holder, *rivals = sorted(votes, key=lambda person: -votes[person])
            weight, second = votes[holder], votes[rivals[0]] if rivals else 0
            share = weight / (sum(votes.values()) + (0.5 if role in _ONLY_ONE else 1))
            if weight > max(1.2, 1.4 * second + 0.3):  # Or the holder has no other such tie.
                back = self.support.get((holder, *_reverse(self.story, owner, role)), {})
                share = max(share, 0.9 * back.get(owner, 0) / (sum(back.values()) + 0.5))
            if share > 0.55 and holder != NOBODY:
                holders[owner, role, gender] = holder, share
        for (owner, role, _), (holder, share) in list(holders.items()):
            if role in ("hasSpouse", "hasChild"):
                holders.setdefault((holder, *_reverse(self.story, owner, role)), (owner, share))
        return holders


def _discount_other_ties(support: dict[Role, dict[int, float]]) -> None:
    """Someone who is much better attested as the husband or the maid is hardly the father."""
    strongest: dict[tuple[int, int], float] = defaultdict(float)
    for (owner, role, _), votes in support.items():
        if main_type(role) != "hasLoveRelation" and role not in MAIN_TYPES:
            for holder, weight in votes.items():
                strongest[owner, holder] = max(strongest[owner, holder], weight)
    for (owner, role, _), votes in support.items():
        if role in (*_HOUSEHOLD, "hasSibling"):
            for holder, weight in votes.items():
                if holder != NOBODY:
                    votes[holder] *= weight / strongest[owner, holder]


def _reverse(story: Story, owner: int, role: str) -> tuple[str, str]:
    gender = story.people[owner].gender
    return role_of(inverse(role, gender)), gender


def _support(story: Story, people: csr_array) -> dict[Role, dict[int, float]]:
    genders = [person.gender for person in story.people]
    arcs, youth = role_arcs(story), _youth(story, people)
    heads, tails = (people[[arc[end] for arc in arcs]].tolil() for end in (0, 1))
    sides: dict[tuple[Role, int], list[float]] = defaultdict(lambda: [0.0, 0.0])
    support: dict[Role, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for k, (_, _, label) in enumerate(arcs):
        role, inverted = role_of(label), 2 * k >= len(arcs)
        for owner, p in zip(heads.rows[k], heads.data[k], strict=True):
            if label in TAIL_GENDER and not inverted and p > 0.3:
                support[owner, role, TAIL_GENDER[label]][NOBODY] += 0.08 * p
            for holder, q in zip(tails.rows[k], tails.data[k], strict=True):
                gender = genders[holder]
                if owner != holder and p * q > 0.05 and TAIL_GENDER.get(label, gender) == gender:
                    # Doubtful links favour whoever is mentioned most, so sure ones count for more.
                    sides[(owner, role, gender), holder][inverted] += (p * q) ** 1.5
    for ((owner, role, gender), holder), weights in sides.items():
        prior = _prior(story.people[owner], story.people[holder], role)
        prior *= {"hasChild": youth[holder], "hasParent": youth[owner]}.get(role, 1)
        # If he is often "her father" but she is never "his daughter", one mistake may be repeating.
        limit = 2 + 8 * min(weights) if role in _HOUSEHOLD else sum(weights)
        support[owner, role, gender][holder] = prior * min(sum(weights), limit)
    return support


def _youth(story: Story, people: csr_array) -> list[float]:
    """From 1 up to 3 for one who is often called "das Kind" or "die Kleine"."""
    young = [node.word in ("Kind", "Kleine") and node.gender != PLURAL for node in story.nodes]
    shares = (people.T @ np.array(young)) / (people.sum(axis=0) + 10)
    return np.minimum(1 + 30 * shares, 3).tolist()


def _prior(owner: Person, holder: Person, role: str) -> float:
    """A household shares its surname, and a Fräulein is seldom a mother."""
    if role not in _HOUSEHOLD:
        return 1
    parent = {"hasParent": holder, "hasChild": owner}.get(role)
    single = parent and sum(parent.titles[t] for t in UNMARRIED) > 1 + 2 * parent.titles["Frau"]
    if owner.surnames & holder.surnames:
        return 0.7 if single else 2
    return (0.5 if owner.surnames and holder.surnames else 1) * (0.4 if single else 1)
