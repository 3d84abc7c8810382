"""Who is whose mother or brother, by all that the book says about it, sure or not."""

from collections import defaultdict

from scipy.sparse import csr_array

from ..labels import LABELS, TAIL_GENDER, inverse, lineage
from .names import Person
from .story import Arc, Story

Role = tuple[int, str, str]  # whose, which relation, and the holder's gender
_HOUSEHOLD = ("hasParent", "hasChild", "hasSpouse")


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


def find_holders(story: Story, people: csr_array) -> dict[Role, tuple[int, float]]:
    """The person whom the evidence singles out for a role, with its share of that evidence."""
    support = _support(story, people)
    holders = {}
    for (owner, role, gender), votes in support.items():
        holder, *rivals = sorted(votes, key=lambda person: -votes[person])
        weight, second = votes[holder], votes[rivals[0]] if rivals else 0
        share = weight / (sum(votes.values()) + (0.5 if role in ("hasParent", "hasSpouse") else 1))
        own_gender = story.people[owner].gender
        back = support.get((holder, role_of(inverse(role, own_gender)), own_gender), {})
        if weight > max(3, 1.4 * second):  # It is enough if the holder has no other such relative.
            share = max(share, 0.8 * back.get(owner, 0) / (sum(back.values()) + 0.5))
        if share > 0.55:
            holders[owner, role, gender] = holder, share
    for (owner, role, _), (holder, share) in list(holders.items()):
        if role in ("hasSpouse", "hasChild"):
            back = role_of(inverse(role))
            holders.setdefault((holder, back, story.people[owner].gender), (owner, share))
    return holders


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
                    prior = _surname_prior(story.people[owner], story.people[holder], role)
                    support[owner, role, gender][holder] += prior * (p * q) ** 1.5
    return support


def _surname_prior(first: Person, second: Person, role: str) -> float:
    if role not in _HOUSEHOLD or not first.surnames or not second.surnames:
        return 1
    return 2 if first.surnames & second.surnames else 0.5
