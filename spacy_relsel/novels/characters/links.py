"""Each node's possible antecedents, and who it is if one follows them back."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..german.appositions import BRIDGES, bridge
from ..german.mentions import ADDRESSEE, NAME, NOUN, PLURAL, PRON, SPEAKER
from .cast import Cast
from .ranker import Choices
from .tables import cells, from_pairs, from_rows, shared_bags

BRIDGE_REACH = 12  # words between two phrases that an apposition or a copula may join
FREQUENCY_REACH = 1000  # words
OTHER_GENDER = 0.1  # what is left of an entity's probability if its gender is the opposite
TOLD_APART = 0.9  # what it loses if a node that is someone else surely has it
UNKEPT_LINKS = 0.1  # what the links that were too weak to keep add up to
NEGLIGIBLE = 0.03
UNKNOWN, MAN, WOMAN, GROUP = range(4)  # a node's gender
_OPPOSITE = {"m": "f", "f": "m"}


class Source(NamedTuple):
    """Each node that `asks` gets the last `most` nodes that `fit`, within its own `group`."""

    asks: np.ndarray
    fit: np.ndarray
    most: int
    group: np.ndarray | int = 0


class Links:
    """The pairs of a node `i` and an earlier node `j` that it may refer to."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.story = cast, cast.story
        kind, person = self.story.column("kind"), self.story.column("person")
        self.told = self.story.column("turn") < 0  # in the narration, not in a speech
        self.role = (kind == SPEAKER) | (kind == ADDRESSEE)
        self.nominal = (kind == NAME) | (kind == NOUN)
        self.voice = _numbered(np.where(person == "either", "you", person))
        self.word = _numbered(self.story.column("word"))
        gender = cast.node_genders
        self.sex = np.select([gender == "m", gender == "f", gender == PLURAL], [MAN, WOMAN, GROUP])

        found = np.unique(np.concatenate([_latest(source) for source in self._sources()]))
        i, j = np.divmod(found, len(kind))
        # A name is known already. What else it refers to is what ties it to other forms.
        unsettled = (cast.anchor[i] < 0) | (cast.anchor[i] != cast.anchor[j])
        self.i, self.j = i[unsettled], j[unsettled]

    def _sources(self) -> list[Source]:
        column, told, role, nominal = self.story.column, self.told, self.role, self.nominal
        sex, kind, third = self.sex, column("kind"), column("person") == "third"
        anyone = np.ones(len(kind), bool)
        in_dialogue = role | (column("cue") == "vocative")
        return [
            Source(anyone, anyone, 6),
            # "er" and "der Graf" seek those of their gender, whom the narration names, and groups.
            Source(third, third & (sex != UNKNOWN), 5, group=_both(sex, told)),
            Source(third & (column("word") != "sich"), nominal, 4, group=sex),
            Source(third | role, told & ~column("possessive"), 4),
            Source(third & (sex != MAN), sex == GROUP, 2),
            # Those in a dialogue seek whom the narration names, and each other, and it seeks them.
            Source(in_dialogue, told & nominal, 3),
            Source(in_dialogue, role, 6),
            Source(nominal & told, role, 4),
            # What is spoken seeks its own speaker and addressee, and "ich" an earlier "ich".
            Source(~role & ~told, role, 2, group=column("turn")),
            Source(~role & ~third, ~third, 3, group=_both(self.voice, told)),
            # A noun seeks itself, and names.
            Source(kind == NOUN, anyone, 3, group=self.word),
            Source((kind == NOUN) | role, kind == NAME, 4),
        ]

    def choices(self, traits: np.ndarray) -> Choices:
        story, i, j, told, sex = self.story, self.i, self.j, self.told, self.sex
        kind, turn, start, end = map(story.column, ["kind", "turn", "start", "end"])
        gap = np.where(start[j] < start[i], start[i] - np.minimum(end[j], start[i]), 0)
        turns_begun = np.cumsum(kind == SPEAKER)
        same_voice, same_word = self.voice[i] == self.voice[j], self.word[i] == self.word[j]
        both_known = (sex[i] != UNKNOWN) & (sex[j] != UNKNOWN)
        may_agree = ~both_known | (sex[i] == sex[j])
        turns_apart = 1 + np.clip(turn[i] - turn[j], 0, 4) + 5 * same_voice
        categories = {
            "nodes apart": _bucket(i - j, [2, 3, 4, 5, 6, 8, 11, 16, 24, 40, 80]),
            "words apart": _bucket(gap, [1, 2, 3, 5, 8, 12, 20, 32, 50, 100, 200, 500]),
            "sentences apart": _bucket(
                story.sentence[i] - story.sentence[j], [0, 1, 2, 3, 4, 6, 10, 20]
            ),
            "clauses apart": _bucket(story.clause[i] - story.clause[j], [0, 1, 2, 3, 4, 6, 10]),
            "turns between": np.minimum(turns_begun[i] - turns_begun[j], 3)
            + 4 * _flags(told[i], told[j]),
            "turns apart": np.where(told[i] | told[j], 0, turns_apart),
            "agreement": _flags(both_known, may_agree, sex[j] == GROUP, same_voice),
            "word": _flags(same_word, same_word & (kind[i] == PRON), self._titles()),
            "bridge": self._bridges(),
            "tie": _flags(self._stated(), self._own_cue(), start[j] > start[i]),
            "rank": _recency(i, may_agree & same_voice & (told[i] == told[j])),
            "rank among nouns": _recency(i, may_agree & self.nominal[j]),
            "rank among subjects": _recency(i, may_agree & told[j] & story.column("subject")[j]),
        }
        numbers = {
            "frequency": local_share(self.cast, self.cast.anchor[j], i, FREQUENCY_REACH),
            "distance": np.log1p(gap) / 5,
        }
        return Choices.of(traits, traits, i, j, categories, numbers)

    def _bridges(self) -> np.ndarray:
        """What joins two phrases that stand close together, and in which order."""
        story, i, j = self.story, self.i, self.j
        start = story.column("start")
        close = (abs(start[i] - start[j]) < BRIDGE_REACH) & (story.sentence[i] == story.sentence[j])
        close &= (self.nominal[i] | self.nominal[j]) & ~self.role[i] & ~self.role[j]
        codes = np.zeros(len(i), int)
        for pair in np.flatnonzero(close).tolist():
            node, other = story.nodes[i[pair]], story.nodes[j[pair]]
            ahead = node.start < other.start
            joint = bridge(story.text, *((node, other) if ahead else (other, node)))
            codes[pair] = 1 + BRIDGES.index(joint) + len(BRIDGES) * ahead
        return codes

    def _titles(self) -> np.ndarray:
        """Whether `i` is a noun that the person `j` bears as a title."""
        people = self.cast.anchor[self.j]
        return cells(title_counts(self.cast).T, people, self.i) > 0

    def _stated(self) -> np.ndarray:
        return self._among([(max(arc[:2]), min(arc[:2])) for arc in self.story.arcs])

    def _own_cue(self) -> np.ndarray:
        index, turns = self.story.index, self.story.turns
        return self._among([(index[t.speaker], index[t.inquit]) for t in turns if t.inquit])

    def _among(self, pairs: list[tuple[int, int]]) -> np.ndarray:
        size = len(self.story.nodes)
        return cells(from_pairs(pairs, (size, size)), self.i, self.j) > 0


def title_counts(cast: Cast) -> csr_array:
    """(nodes, people): how often a person bears a node's noun as a title."""
    nodes = cast.story.nodes
    nouns = [[node.word] if node.kind == NOUN or node.cue == "called" else [] for node in nodes]
    borne = [node.titles or ([node.spelling] if node.kind == NOUN else []) for node in nodes]
    asked, borne_by = shared_bags(nouns, borne)
    return asked @ (borne_by.T @ cast.known)


def local_share(cast: Cast, people: np.ndarray, nodes: np.ndarray, reach: int) -> np.ndarray:
    """Each person's share of the known mentions within `reach` words of the node beside it."""
    start, known = cast.story.column("start"), cast.anchor >= 0
    stride = start.max() + 2 * reach  # Each person's places get a range of their own.

    def count(places: np.ndarray, centres: np.ndarray) -> np.ndarray:
        places = np.sort(places)
        return places.searchsorted(centres + reach) - places.searchsorted(centres - reach)

    own = count(cast.anchor[known] * stride + start[known], people * stride + start[nodes])
    return own / (count(start[known], start)[nodes] + 2)


def follow(cast: Cast, links: csr_array) -> csr_array:
    """(nodes, nodes): who each node is, as a mix of its antecedents or someone new.

    A person's first mention stands for the person, and a new node for itself.
    """
    story = cast.story
    firsts = [story.index[person.mentions[0]] for person in cast.people]
    anchor, genders = cast.anchor.tolist(), cast.node_genders.tolist()
    beliefs = [{firsts[person]: 1.0} if person >= 0 else {} for person in anchor]
    antecedents, weights = _by_row(links, links.indices), _by_row(links, links.data)
    others = _by_row(story.distinct, story.distinct.indices)
    for i in np.flatnonzero(cast.anchor < 0).tolist():
        belief: dict[int, float] = {}
        for j, weight in zip(antecedents[i], weights[i], strict=True):
            for entity, p in beliefs[j].items():
                belief[entity] = belief.get(entity, 0) + p * weight
        if opposite := _OPPOSITE.get(genders[i]):
            for entity in belief:
                if genders[entity] == opposite:
                    belief[entity] *= OTHER_GENDER
        for j in others[i]:
            for entity in belief.keys() & beliefs[j].keys():
                belief[entity] *= 1 - TOLD_APART * beliefs[j][entity]
        belief[i] = max(1 - sum(weights[i]) - UNKEPT_LINKS, 0.001)
        floor = NEGLIGIBLE * sum(belief.values())
        belief = {entity: p for entity, p in belief.items() if p > floor}
        total = sum(belief.values())
        beliefs[i] = {entity: p / total for entity, p in belief.items()}
    return from_rows(beliefs, len(beliefs))


def _by_row(table: csr_array, stored: np.ndarray) -> list[list]:
    """A table's columns or values, as a plain list for each row."""
    flat = stored.tolist()
    return [flat[start:end] for start, end in pairwise(table.indptr.tolist())]


def _latest(source: Source) -> np.ndarray:
    """A source's pairs, each as the number `i * nodes + j`."""
    size = len(source.asks)
    group = np.broadcast_to(source.group, size)
    keys = group * size + np.arange(size)  # Sorted, these run group by group.
    fitting = np.concatenate([[-2 * size], np.sort(keys[source.fit])])
    i = np.flatnonzero(source.asks)[:, None]
    before = fitting.searchsorted(keys[i]) - np.arange(1, source.most + 1)
    their_group, j = np.divmod(fitting[np.maximum(before, 0)], size)
    return (i * size + j)[their_group == group[i]]


def _recency(rows: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """1 for each node's latest candidate that fits, 2 for the one before, and 0 for misfits."""
    so_far = np.cumsum(fits)
    last = np.cumsum(np.bincount(rows))[rows] - 1
    return fits * np.minimum(so_far[last] - so_far + 1, 5)


def _flags(*flags: np.ndarray) -> np.ndarray:
    """A category for each combination."""
    return np.sum([flag << bit for bit, flag in enumerate(flags)], axis=0)


def _both(numbers: np.ndarray, flag: np.ndarray) -> np.ndarray:
    """A category for each number with the flag, and another without."""
    return 2 * numbers + flag


def _numbered(strings: np.ndarray) -> np.ndarray:
    return np.unique(strings, return_inverse=True)[1]


def _bucket(numbers: np.ndarray, bounds: list[int]) -> np.ndarray:
    return np.searchsorted(bounds, numbers, side="right")
