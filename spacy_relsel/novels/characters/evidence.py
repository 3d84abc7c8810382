"""Step two: the whole book's evidence on which named character each node is."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from ..labels import TAIL_GENDER
from .links import local_share, matrix
from .mentions import NOUN, PLURAL
from .ranker import Choices
from .roles import role_arcs, role_of
from .story import Story

Noun = tuple[str, str] | None  # a node's noun and its gender

SCENE = 2500  # words
TRAITS = 3  # only a node's first, coarsest traits: with more, the ranker learns passages by heart
_GENERATIONS: dict[str | None, int] = {
    **dict.fromkeys(["hasMother", "hasFather", "hasMaster"], 1),
    **dict.fromkeys(["hasWife", "hasHusband"], 2),
    **dict.fromkeys(["hasChild", "hasSon", "hasDaughter", "hasBrother", "hasSister"], 3),
}


def best(beliefs: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest column (-1 for an empty row) and its probability."""
    cells = beliefs.tocoo()
    order = np.argsort(cells.data, kind="stable")
    columns, values = np.full(beliefs.shape[0], -1), np.zeros(beliefs.shape[0])
    columns[cells.row[order]], values[cells.row[order]] = cells.col[order], cells.data[order]
    return columns, values


def above(beliefs: csr_array, floor: float) -> csr_array:
    return csr_array(beliefs.multiply(beliefs > floor))


def known(story: Story) -> csr_array:
    """(nodes, people), with a 1 for each name and each "ich" of the narrator."""
    anchor = story.column("anchor")
    rows = np.flatnonzero(anchor >= 0)
    return csr_array((np.ones(len(rows)), (rows, anchor[rows])), (len(anchor), len(story.people)))


def person_choices(
    story: Story, encoded: np.ndarray, links: csr_array, chains: csr_array
) -> Choices:
    """Pair each open node with the people that some evidence points to."""
    count, nodes = len(story.people), story.nodes
    anchor, start, gender = map(story.column, ["anchor", "start", "gender"])
    forward = chains[:, :count]
    nouns = [(n.word, n.gender) if n.kind == NOUN or n.cue == "called" else None for n in nodes]
    evidence = _evidence(story, links, chains, nouns)
    scenes = _groups([(node.start // SCENE,) for node in nodes])
    present = scenes @ above(_shares(scenes.T @ known(story), 1), 0.03)
    sought = above(sum(evidence[1:], evidence[0]), 0.04) + _neighbours(anchor, count)
    sought += diags_array([float(noun is not None) for noun in nouns]) @ present
    i, e = csr_array(sought).sorted_indices().nonzero()
    i, e = i[anchor[i] < 0], e[anchor[i] < 0]

    def of(beliefs: csr_array, rows: np.ndarray) -> np.ndarray:
        return (
            beliefs.sorted_indices()[np.maximum(rows, 0), e] * (rows >= 0)
            if len(e)
            else np.zeros(0)
        )

    their_gender = np.array([person.gender for person in story.people])[e]
    cases = [
        (gender[i] == "") | (their_gender == ""),
        gender[i] == their_gender,
        gender[i] == PLURAL,
    ]
    agreement = np.select(cases, [0, 1, 2], 3)
    others = matrix((dict.fromkeys(others, 1) for others in story.distinct), len(nodes))
    excluded = np.minimum(of(others @ forward, i), 1)
    allowed = np.where(agreement < 2, 1, 0.05) * (1.02 - excluded)
    found = [np.minimum(of(beliefs, i), 2) for beliefs in evidence]
    found += [local_share(e, start[i], anchor, start, reach) for reach in (20, 100, 500, 3000)]

    speakers = np.array([story.index[turn.speaker] for turn in story.turns] + [-1])
    addressees = np.array([story.index[turn.addressee] for turn in story.turns] + [-1])
    turn = story.column("turn")[i]
    partner = np.full(len(nodes), -1)
    for head, tail, _ in story.arcs:
        partner[head], partner[tail] = tail, head
    likeliest, sure = best(forward)
    values = [
        *found,
        *(np.log(x + 0.01) / 3 + 1 for x in found),
        *(x * allowed / (np.bincount(i, x * allowed)[i] + 0.05) for x in found),
        *(of(forward, rows) for rows in (speakers[turn], addressees[turn], partner[i])),
        excluded,
        sure[i],
        best(chains[:, count:])[1][i],
    ]
    codes = [agreement, *_family_codes(story, i, e, np.where(partner >= 0, likeliest[partner], -1))]
    return Choices(
        encoded[:, :TRAITS].copy(),
        np.zeros((count, TRAITS), dtype=encoded.dtype),
        i,
        e,
        np.stack(codes, axis=1).astype(np.uint8),
        np.stack(values, axis=1, dtype=np.float32),
    )


def _evidence(
    story: Story, links: csr_array, chains: csr_array, nouns: list[Noun]
) -> list[csr_array]:
    """Tables of (nodes, people), each a reason to think that a node is a person."""
    count = len(story.people)
    forward, unnamed = chains[:, :count], chains[:, count:]
    later = links.T @ known(story)  # a name that follows and refers back
    later += links.T @ above(later, 0.05)
    firm = csr_array(forward.multiply(forward))
    # "Ihr Bruder" is one man for Anna and another for Lotte, so only a scene pools such nouns.
    tails = {arc.tail for arc in story.arcs}
    absolute = [None if i in tails else noun for i, noun in enumerate(nouns)]
    local = [noun and (noun, n.start // SCENE) for noun, n in zip(nouns, story.nodes, strict=True)]
    return [
        forward,
        later,
        links.T @ forward,
        unnamed @ above(_shares(unnamed.T @ later, 0.3), 0.1),
        unnamed @ above(_shares(unnamed.T @ forward, 1), 0.1),
        _pool(absolute, firm),
        _pool(local, firm),
        _role_pool(story, firm),
        _title_shares(story, nouns),
    ]


def _title_shares(story: Story, nouns: list[Noun]) -> csr_array:
    """Who bears a node's noun as a title: "der Major" and "Major Roth"."""
    numbers: dict[str, int] = {}
    rows = [
        {numbers.setdefault(t, len(numbers)): n for t, n in p.titles.items()} for p in story.people
    ]
    wanted = ({numbers[noun[0]]: 1} if noun and noun[0] in numbers else {} for noun in nouns)
    return matrix(wanted, len(numbers)) @ above(_shares(matrix(rows, len(numbers)).T, 0.5), 0.05)


def _family_codes(
    story: Story, i: np.ndarray, e: np.ndarray, relative: np.ndarray
) -> list[np.ndarray]:
    """How a person's name fits a relation: a wife is "Frau" and has her husband's surname."""
    surnames = [person.surnames for person in story.people]
    kin = np.zeros(len(i), int)
    for pair in np.flatnonzero(relative[i] >= 0).tolist():
        kin[pair] = 1 + bool(surnames[e[pair]] & surnames[relative[i[pair]]])
    shape = np.array([bool(p.givens) + 2 * bool(p.surnames) for p in story.people])
    grown = np.array([bool(p.titles.keys() & {"Frau", "Herr"}) for p in story.people])
    role = np.array([_GENERATIONS.get(n.noun.label, 0) if n.noun else 0 for n in story.nodes])
    return [kin, shape[e] + 4 * (kin > 0), grown[e] + 2 * role[i] + 8 * (kin == 2)]


def _shares(counts: csr_array, prior: float) -> csr_array:
    return csr_array(diags_array(1 / (counts.sum(axis=1) + prior)) @ counts)


def _groups(keys: Sequence[Hashable]) -> csr_array:
    """(keys, distinct keys), with an empty row for None."""
    numbers: dict[Hashable, int] = {}
    rows = [{numbers.setdefault(key, len(numbers)): 1.0} if key else {} for key in keys]
    return matrix(rows, len(numbers))


def _pool(keys: Sequence[Hashable], beliefs: csr_array) -> csr_array:
    """For each row, each person's share in the other rows with its key."""
    groups = _groups(keys)
    totals = csr_array(groups.T @ beliefs)
    # Most of a key's rows may be unresolved, and they count a little against every person.
    weight = 0.8 * totals.sum(axis=1) + 0.2 * groups.sum(axis=0)
    totals = csr_array(totals.multiply(_shares(totals, 0.01) > 0.05))
    others = above(groups @ totals - beliefs, 0.01)
    rest = groups @ weight - 0.8 * beliefs.sum(axis=1)
    return csr_array(diags_array(1 / (np.maximum(rest, 0) + 0.5)) @ others)


def _role_pool(story: Story, beliefs: csr_array) -> csr_array:
    """Who else is the same person's mother, say, wherever the book says so."""
    person, sure = best(beliefs)
    genders = [p.gender for p in story.people] + [""]
    arcs, keys = role_arcs(story), []
    for head, tail, label in arcs:
        gender = TAIL_GENDER.get(label) or story.nodes[tail].gender or genders[person[tail]]
        keys.append((person[head], role_of(label), gender) if sure[head] > 0.2 else None)
    tails = matrix(({arc.tail: 1} for arc in arcs), len(story.nodes))
    return csr_array(tails.T @ _pool(keys, tails @ beliefs))


def _neighbours(anchor: np.ndarray, count: int) -> csr_array:
    """For each node, the people of the two known mentions before it and the one after."""
    places = np.flatnonzero(anchor >= 0)
    rows = np.arange(len(anchor))
    near = anchor[places][
        np.clip(places.searchsorted(rows)[:, None] + [-2, -1, 0], 0, len(places) - 1)
    ]
    return csr_array((np.ones(near.size), (rows.repeat(3), near.ravel())), (len(anchor), count))
