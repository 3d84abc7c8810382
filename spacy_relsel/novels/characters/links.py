"""Step one: each node's possible antecedents, and who it is if one follows them back."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import csr_array

from .appositions import BRIDGES, bridge
from .mentions import ADDRESSEE, NAME, NOUN, PLURAL, PRON, SPEAKER
from .ranker import Choices
from .story import Story

Belief = dict[int, float]  # probabilities by entity: people first, then one for each node

# For each of the traits below. Those that tell single passages apart are dropped most often.
DROPOUT = [0.05, 0.05, 0.05, 0.15, 0.1, 0.3, 0.3, 0.1, 0.6, 0.5, 0.6, 0.5, 0.5]


def traits(story: Story) -> list[list[str]]:
    """Each node on its own."""
    text, words = story.text, story.text.words
    in_sentence: Counter[int] = Counter()
    in_clause: Counter[int] = Counter()
    ranks = {}
    for m in story.mentions:
        ranks[m] = (
            min(in_sentence[text.sentence[m.start]], 3),
            min(in_clause[text.clause[m.start]], 2),
        )
        in_sentence[text.sentence[m.start]] += not m.possessive
        in_clause[text.clause[m.start]] += not m.possessive
    tails = {arc.tail for arc in story.arcs}
    shapes = {word: _shape(word) for word in set(words)}
    rows = []
    for i, m in enumerate(story.nodes):
        before, after = words[m.left - 1 if m.span else m.start - 1], words[m.end + (not m.span)]
        if m.anchor >= 0:
            detail = f"often {min(len(story.people[m.anchor].mentions).bit_length(), 4)}"
        elif m.noun:
            detail = f"noun {m.noun.label} {m.noun.weak}"
        else:
            detail = f"length {(m.end - m.start).bit_length()}"
        rows.append([
            f"{m.kind} {m.person} {m.gender}", f"{m.kind} {m.turn >= 0} {m.cue}",
            f"{m.kind} possessive {m.possessive} tail {i in tails} twin {m.twin is not None}",
            f"word {m.word}", f"gender {m.gender}", detail, f"determiner {m.determiner}",
            f"rank {ranks.get(m)}",
            f"before {before.lower()}", f"before {shapes[before]}",
            f"after {after.lower()}", f"after {shapes[after]}",
            f"ending {words[m.end - 1][-2:] if m.kind == NOUN else m.anchor >= 0}",
        ])  # fmt: skip
    return rows


def _shape(word: str) -> str:
    return "Xx" if word[:1].isupper() else f"-{word[-2:]}" if word.isalpha() else "mark"


def antecedent_choices(story: Story, encoded: np.ndarray) -> Choices:
    """The candidates are the latest nodes of several sorts, so their number is bounded."""
    text, nodes = story.text, story.nodes
    kind, person, gender, word, turn, anchor, start, end, cue = map(
        story.column, ["kind", "person", "gender", "word", "turn", "anchor", "start", "end", "cue"]
    )
    reflexive = word == "sich"
    word, voice = _numbered(word), _numbered(np.where(person == "either", "you", person))
    sex = np.select([gender == "m", gender == "f", gender == PLURAL], [1, 2, 3])
    role = (kind == SPEAKER) | (kind == ADDRESSEE)
    told, third, nominal = turn < 0, person == "third", (kind == NAME) | (kind == NOUN)
    everyone, one = np.ones(len(nodes), bool), np.zeros(len(nodes), int)
    asks_role = role | (cue == "vocative")
    sources = [  # who looks, what for, within which group, how many
        (everyone, everyone, one, 6),
        (third, third & (sex > 0), sex * 2 + told, 5),
        (third & (~reflexive), nominal, sex, 4),
        (third | role, told & ~story.column("possessive"), one, 4),
        (asks_role, told & nominal, one, 3),
        (asks_role | (nominal & told), role, one, 4),
        (asks_role, role, one, 6),
        (~role & ~told, role, turn, 2),
        (~third & ~role, ~third, voice * 2 + told, 3),
        (kind == NOUN, everyone, word, 3),
        (nominal & (kind != NAME) | role, kind == NAME, one, 4),
        (third & (sex != 1), sex == 3, one, 2),
    ]
    keys = np.sort(np.concatenate([_latest(*source) for source in sources]))
    i, j = np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(nodes))
    # A name is known already. Asking what else it refers to is what links it to other chains.
    open_question = (anchor[i] < 0) | (anchor[i] != anchor[j])
    i, j = i[open_question], j[open_question]

    sentence, clause = np.array(text.sentence)[start], np.array(text.clause)[start]
    quotes = np.cumsum(kind == SPEAKER)
    gap = np.where(start[j] < start[i], start[i] - np.minimum(end[j], start[i]), 0)
    agreement = np.where((sex[i] > 0) & (sex[j] > 0), 1 + (sex[i] != sex[j]) + (sex[j] == 3) * 2, 0)
    joint = np.zeros(len(i), int)
    near = nominal[i] | nominal[j]
    near &= (abs(start[i] - start[j]) < 12) & ~role[i] & ~role[j] & (sentence[i] == sentence[j])
    for pair in np.flatnonzero(near).tolist():
        first, second = nodes[i[pair]], nodes[j[pair]]
        ahead = first.start < second.start
        between = bridge(text, first, second) if ahead else bridge(text, second, first)
        joint[pair] = 1 + BRIDGES.index(between) + 6 * ahead
    arcs = [max(h, t) * len(nodes) + min(h, t) for h, t, _ in story.arcs]
    own_inquit = [
        story.index[t.speaker] * len(nodes) + story.index[t.inquit] for t in story.turns if t.inquit
    ]
    keys = i * len(nodes) + j
    named = np.flatnonzero((anchor[j] >= 0) & ((kind[i] == NOUN) | (cue[i] == "called")))
    titled = np.zeros(len(i), bool)
    titled[named] = [
        nodes[a].word in story.people[b].titles
        for a, b in zip(i[named].tolist(), anchor[j[named]].tolist(), strict=True)
    ]
    codes = [
        _bucket(i - j, [2, 3, 4, 5, 6, 8, 11, 16, 24, 40, 80]),
        _bucket(gap, [1, 2, 3, 5, 8, 12, 20, 32, 50, 100, 200, 500]),
        _bucket(sentence[i] - sentence[j], [0, 1, 2, 3, 4, 6, 10, 20]),
        _bucket(clause[i] - clause[j], [0, 1, 2, 3, 4, 6, 10]),
        np.minimum(quotes[i] - quotes[j], 3) + 4 * told[i] + 8 * told[j],
        np.where(
            told[i] | told[j], 0, 1 + np.clip(turn[i] - turn[j], 0, 4) + 5 * (voice[i] == voice[j])
        ),
        agreement + 5 * (voice[i] == voice[j]),
        (word[i] == word[j]) * (1 + (kind[i] == NOUN) + 2 * (kind[i] == PRON)) + 4 * titled,
        joint,
        _among(keys, arcs) + 2 * _among(keys, own_inquit) + 4 * (start[j] > start[i]),
        _recency(i, (agreement < 2) & (told[i] == told[j]) & (voice[i] == voice[j])),
        _recency(i, (agreement < 2) & nominal[j]),
        _recency(i, (agreement < 2) & told[j] & _subjects(story)[j]),
    ]
    frequency = local_share(anchor[j], start[i], anchor, start, 1000)
    values = np.stack([frequency, np.log1p(gap) / 5], axis=1).astype(np.float32)
    return Choices(encoded, encoded, i, j, np.stack([c.astype(np.uint8) for c in codes], 1), values)


def _subjects(story: Story) -> np.ndarray:
    """Nodes that are likely the subject of their clause."""
    seen, subjects = set(), set()
    for m in story.mentions:
        nominative = m.word in ("er", "sie", "ich", "es") if m.kind == PRON else not m.possessive
        clause = story.text.clause[m.start]
        if nominative and not m.determiner.endswith(("m", "en", "es")) and clause not in seen:
            seen.add(clause)
            subjects.add(m)
    return np.array([node in subjects for node in story.nodes])


def local_share(
    people: np.ndarray, places: np.ndarray, anchor: np.ndarray, start: np.ndarray, reach: int
) -> np.ndarray:
    """Each person's share of the known mentions within `reach` words of the place beside it."""
    stride, known = start.max() + 2 * reach, anchor >= 0

    def count(keys: np.ndarray, centres: np.ndarray) -> np.ndarray:
        keys = np.sort(keys)
        return keys.searchsorted(centres + reach) - keys.searchsorted(centres - reach)

    own = count(anchor[known] * stride + start[known], people * stride + places)
    return own / (count(start[known], places) + 2)


def _among(ascending: np.ndarray, wanted: list[int]) -> np.ndarray:
    """`np.isin` without sorting again."""
    found = np.zeros(len(ascending) + 1, bool)
    places = ascending.searchsorted(wanted)
    found[places[np.append(ascending, -1)[places] == wanted]] = True
    return found[:-1]


def _numbered(strings: np.ndarray) -> np.ndarray:
    return np.unique(strings, return_inverse=True)[1]


def _bucket(numbers: np.ndarray, bounds: list[int]) -> np.ndarray:
    return np.searchsorted(bounds, numbers, side="right").astype(np.uint8)


def _latest(asks: np.ndarray, fits: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """For each node that asks, the `count` before it that fit and share its group, as i * n + j."""
    n = len(asks)
    keys = group * n + np.arange(n)
    pool = np.concatenate([[-2 * n], np.sort(keys[fits])])
    i = np.flatnonzero(asks)[:, None]
    found = pool[np.maximum(pool.searchsorted(keys[i]) - np.arange(1, count + 1), 0)]
    return (i * n + found % n)[found // n == group[i]]


def _recency(rows: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """1 for each node's latest candidate that fits, 2 for the one before, and 0 for misfits."""
    so_far = np.cumsum(fits)
    last = np.cumsum(np.bincount(rows))[rows] - 1
    return fits * np.minimum(so_far[last] - so_far + 1, 5)


def propagate(story: Story, links: csr_array) -> csr_array:
    """Who each node is, (nodes, people + nodes): a mix of its antecedents, or someone new.

    Entities of another gender, and those of nodes known to be someone else, lose weight.
    """
    count = len(story.people)
    genders = [person.gender for person in story.people] + [node.gender for node in story.nodes]
    beliefs = [{node.anchor: 1.0} if node.anchor >= 0 else {} for node in story.nodes]
    bounds, columns, weights = links.indptr.tolist(), links.indices.tolist(), links.data.tolist()
    for i, node in enumerate(story.nodes):
        if node.anchor >= 0:
            continue
        belief: Belief = {}
        new = 1.0
        for k in range(bounds[i], bounds[i + 1]):
            new -= weights[k]
            for entity, p in beliefs[columns[k]].items():
                belief[entity] = belief.get(entity, 0) + p * weights[k]
        if node.gender in ("m", "f"):
            other = "f" if node.gender == "m" else "m"
            belief = {e: p * 0.1 if genders[e] == other else p for e, p in belief.items()}
        for j in story.distinct[i]:
            for entity, p in beliefs[j].items():
                if entity in belief:
                    belief[entity] *= 1 - 0.9 * p
        belief[count + i] = max(new - 0.1, 0.001)  # links too weak to keep leave a rest
        floor = 0.03 * sum(belief.values())
        total = sum(p for p in belief.values() if p > floor)
        beliefs[i] = {entity: p / total for entity, p in belief.items() if p > floor}
    return matrix(beliefs, count + len(beliefs))


def matrix(rows: Iterable[Mapping[int, float]], width: int) -> csr_array:
    bounds, columns, values = [0], list[int](), list[float]()
    for row in rows:
        columns += row
        values += row.values()
        bounds.append(len(columns))
    return csr_array((values, columns, bounds), shape=(len(bounds) - 1, width), dtype=np.float32)
