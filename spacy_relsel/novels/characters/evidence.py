"""Step two: the whole book's evidence on which named character each node is."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from ..labels import LABELS, TAIL_GENDER, inverse
from .links import local_share, matrix
from .mentions import NOUN, PLURAL
from .ranker import Choices
from .story import Story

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
    return matrix(({n.anchor: 1} if n.anchor >= 0 else {} for n in story.nodes), len(story.people))


def person_choices(
    story: Story, encoded: np.ndarray, links: csr_array, chains: csr_array, current: csr_array
) -> Choices:
    """Pair each open node with the people that some evidence points to.

    `chains` is the result of `propagate`, and `current` the best (nodes, people) beliefs so far.
    """
    count, nodes = len(story.people), story.nodes
    anchor, start, gender = map(story.column, ["anchor", "start", "gender"])
    names, forward, unnamed = known(story), chains[:, :count], chains[:, count:]
    later = links.T @ names  # a name that follows and refers back
    later = later + links.T @ above(later, 0.05)
    owners = _owners(story)
    owner, sure = best(current)
    nouns = [(n.word, n.gender) if n.kind == NOUN or n.cue == "called" else None for n in nodes]
    titles: dict[str, dict[int, float]] = {}
    for index, person in enumerate(story.people):
        for title, times in person.titles.items():
            titles.setdefault(title, {})[index] = times
    shares = {t: {e: n / (sum(c.values()) + 0.5) for e, n in c.items()} for t, c in titles.items()}
    shares = {t: {e: p for e, p in c.items() if p > 0.05} for t, c in shares.items()}

    evidence = [
        current,
        forward,
        later,
        links @ current,
        links.T @ current,
        unnamed @ above(_shares(unnamed.T @ later, 0.3), 0.1),
        unnamed @ above(_shares(unnamed.T @ current, 1), 0.1),
        _pool(nouns, current),
        _pool([noun and (noun, n.start // SCENE) for noun, n in zip(nouns, nodes, strict=True)], current),
        _role_pool(story, owners, current, np.where(sure > 0.4, owner, -1)),
        matrix((shares.get(noun[0], {}) if noun else {} for noun in nouns), count),
    ]
    scenes = _groups([(n.start // SCENE,) for n in nodes])
    present = above(_shares(scenes.T @ names, 1), 0.03)
    is_noun = np.array([noun is not None for noun in nouns], dtype=np.float32)
    sought = above(sum(evidence[1:], evidence[0]), 0.04) + _neighbours(anchor, count)
    sought = sought + diags_array(is_noun) @ scenes @ present
    i, e = csr_array(sought).sorted_indices().nonzero()
    i, e = i[anchor[i] < 0], e[anchor[i] < 0]

    def of(beliefs: csr_array, rows: np.ndarray) -> np.ndarray:
        return beliefs[np.maximum(rows, 0), e] * (rows >= 0) if len(e) else np.zeros(0)

    speakers = np.array([story.index[turn.speaker] for turn in story.turns] + [-1])
    addressees = np.array([story.index[turn.addressee] for turn in story.turns] + [-1])
    turn = story.column("turn")[i]
    partner = np.full(len(nodes), -1)
    for head, tail, _ in story.arcs:
        partner[head], partner[tail] = tail, head
    people_gender = np.array([person.gender for person in story.people], dtype=str)[e]
    agreement = np.select([(gender[i] == "") | (people_gender == ""), gender[i] == people_gender, gender[i] == PLURAL], [0, 1, 2], 3)
    others = matrix((dict.fromkeys(others, 1) for others in story.distinct), len(nodes))
    excluded = np.minimum(of(others @ current, i), 1)
    found = [np.minimum(of(beliefs, i), 2) for beliefs in evidence]
    found += [local_share(e, start[i], anchor, start, reach) for reach in (20, 100, 500, 3000)]
    allowed = np.where(agreement < 2, 1, 0.05) * (1.02 - excluded)
    relative = [x * allowed / (np.bincount(i, x * allowed)[i] + 0.05) for x in found]
    context = [
        *(of(current, rows) for rows in (speakers[turn], addressees[turn], partner[i])),
        excluded,
        best(forward)[1][i],
        best(unnamed)[1][i],
    ]
    logs = [np.log(x + 0.01) / 3 + 1 for x in found]
    values = np.stack([*found, *logs, *relative, *context], axis=1, dtype=np.float32)

    surnames = [person.surnames for person in story.people]
    partner_person = np.where(partner >= 0, owner[partner], -1)[i]
    kin = np.zeros(len(i), int)
    for pair in np.flatnonzero(partner_person >= 0).tolist():
        kin[pair] = 1 + bool(surnames[e[pair]] & surnames[partner_person[pair]])
    shape = np.array([bool(p.givens) + 2 * bool(p.surnames) for p in story.people], dtype=int)
    married = np.array([bool(p.titles.keys() & {"Frau", "Herr"}) for p in story.people], dtype=int)
    role = np.array([_GENERATIONS.get(n.noun.label, 0) if n.noun else 0 for n in nodes], dtype=int)
    codes = [
        agreement,
        kin,
        shape[e] + 4 * (kin > 0),
        married[e] + 2 * role[i] + 8 * (kin == 2),
    ]
    blank = np.zeros((count, TRAITS), dtype=encoded.dtype)
    return Choices(encoded[:, :TRAITS].copy(), blank, i, e, np.stack(codes, axis=1).astype(np.uint8), values)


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


def _owners(story: Story) -> list[tuple[int, int, str]]:
    """Relations in both directions, and those implied by a bare "Mama" or "der Vater" in speech."""
    arcs = [arc for arc in story.arcs if arc.label in LABELS]
    tails = {arc.tail for arc in arcs}
    owners: list[tuple[int, int, str]] = list(arcs)
    for i, node in enumerate(story.nodes):
        kin = node.noun and node.noun.label in TAIL_GENDER and node.word not in ("Mann", "Frau", "Weib")
        if node.noun and kin and not node.noun.weak and node.turn >= 0 and i not in tails:
            turn = story.turns[node.turn]
            owners.append((story.index[turn.speaker], i, node.noun.label or ""))
            if node.cue == "vocative":
                owners.append((story.index[turn.speaker], story.index[turn.addressee], node.noun.label or ""))
    return owners + [(t, h, inverse(label, story.nodes[h].gender)) for h, t, label in owners]


def _role_pool(
    story: Story, owners: list[tuple[int, int, str]], current: csr_array, person: np.ndarray
) -> csr_array:
    """Who else is the same person's mother, say, wherever the book says so."""
    genders = [p.gender for p in story.people] + [""]
    keys = []
    for head, tail, label in owners:
        gender = TAIL_GENDER.get(label) or story.nodes[tail].gender or genders[person[tail]]
        parent = LABELS[label].parent if label in TAIL_GENDER else None
        general = parent if parent and parent != "hasFamilyRelation" else label
        keys.append((person[head], general, gender) if person[head] >= 0 else None)
    tails = matrix(({tail: 1} for _, tail, _ in owners), len(story.nodes))
    return csr_array(tails.T @ _pool(keys, tails @ current))


def _neighbours(anchor: np.ndarray, count: int) -> csr_array:
    """For each node, the people of the two known mentions before it and the one after."""
    places = np.flatnonzero(anchor >= 0)
    rows = np.arange(len(anchor))
    near = anchor[places].take(places.searchsorted(rows)[:, None] + [-2, -1, 0], mode="clip")
    return csr_array((np.ones(near.size), (rows.repeat(3), near.ravel())), (len(anchor), count))
