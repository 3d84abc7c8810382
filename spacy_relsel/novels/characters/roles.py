"""Who is whose mother or brother, by all that the book says about it, sure or not."""

from collections import defaultdict

from scipy.sparse import csr_array

from ..labels import LABELS, TAIL_GENDER, inverse, lineage
from .names import UNMARRIED, Person
from .story import Arc, Story

Role = tuple[int, str, str]  # whose, which relation, and the holder's gender
_ONLY_ONE = ("hasParent", "hasSpouse")
_HOUSEHOLD = (*_ONLY_ONE, "hasChild")


def role_of(label: str) -> str:
    """The label without its gender: hasParent for hasMother."""
    above = lineage(label)
    return above[1] if label in TAIL_GENDER and len(above) > 2 else label


def role_arcs(story: Story) -> list[Arc]:
    """Relations, those that a bare "Mama" or "der Vater" in speech implies, and their inverses."""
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
        self.support = _support(story, people)
        self.holders: dict[Role, tuple[int, float]] = {}
        for (owner, role, gender), votes in self.support.items():
            holder, *rivals = sorted(votes, key=lambda person: -votes[person])
            weight, second = votes[holder], votes[rivals[0]] if rivals else 0
            share = weight / (sum(votes.values()) + (0.5 if role in _ONLY_ONE else 1))
            if weight > max(3, 1.4 * second):  # It is enough if the holder has no other such tie.
                back = self.support.get((holder, *_reverse(story, owner, role)), {})
                share = max(share, 0.8 * back.get(owner, 0) / (sum(back.values()) + 0.5))
            if share > 0.55:
                self.holders[owner, role, gender] = holder, share
        for (owner, role, _), (holder, share) in list(self.holders.items()):
            if role in ("hasSpouse", "hasChild"):
                self.holders.setdefault((holder, *_reverse(story, owner, role)), (owner, share))

    def speak_against(self, role: Role, person: int) -> bool:
        """Whether most of the evidence gives a role that only one can hold to others."""
        votes = self.support.get(role, {})
        return role[1] in _ONLY_ONE and votes.get(person, 0) < 0.4 * sum(votes.values()) - 0.5


def _reverse(story: Story, owner: int, role: str) -> tuple[str, str]:
    gender = story.people[owner].gender
    return role_of(inverse(role, gender)), gender


def _support(story: Story, people: csr_array) -> dict[Role, dict[int, float]]:
    genders = [person.gender for person in story.people]
    arcs = role_arcs(story)
    heads, tails = (people[[arc[end] for arc in arcs]].tolil() for end in (0, 1))
    support: dict[Role, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for k, (_, _, label) in enumerate(arcs):
        for owner, p in zip(heads.rows[k], heads.data[k], strict=True):
            for holder, q in zip(tails.rows[k], tails.data[k], strict=True):
                role, gender = role_of(label), genders[holder]
                if owner != holder and p * q > 0.05 and TAIL_GENDER.get(label, gender) == gender:
                    # Doubtful links favour whoever is mentioned most, so sure ones count for more.
                    prior = _prior(story.people[owner], story.people[holder], role)
                    support[owner, role, gender][holder] += prior * (p * q) ** 1.5
    return support


def _prior(owner: Person, holder: Person, role: str) -> float:
    """A household shares its surname, and a Fräulein is seldom a mother."""
    if role not in _HOUSEHOLD:
        return 1
    parent = {"hasParent": holder, "hasChild": owner}.get(role)
    single = parent and sum(parent.titles[t] for t in UNMARRIED) > 1 + 2 * parent.titles["Frau"]
    if owner.surnames & holder.surnames:
        return 0.7 if single else 2
    return (0.5 if owner.surnames and holder.surnames else 1) * (0.4 if single else 1)
