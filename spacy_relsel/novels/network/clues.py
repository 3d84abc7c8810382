"""The places that name a relation, each with the people that its two ends may be."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..characters.cast import Cast
from ..characters.tables import from_pairs, shares
from ..german.mentions import NAME, PLURAL
from ..german.signs import is_mere_rank, title_label
from ..labels import TAIL_GENDER

# How a clue comes about.
STATED = "stated"  # "ihre Mutter"
CALLED = "called"  # »Mama!«
SPOKEN = "spoken"  # »Die Mutter schläft.«
TOLD = "told"  # Anna trat ein. Die Mutter schlief.
WAYS = STATED, CALLED, SPOKEN, TOLD
WEAK = 0.3  # the weight of a noun that often names no relation: "Herr", "Mädchen"


class Clue(NamedTuple):
    """The node `tail` is called something that the node `head` may have."""

    head: int
    tail: int
    label: str
    weight: float
    way: str
    gender: str  # of the tail, as far as the words show it
    word: int  # the node that says it: the tail, or the call that stands for an addressee


def find_clues(cast: Cast) -> list[Clue]:
    story = cast.story
    clues = []
    for head, tail, label, score in story.arcs:
        node = story.nodes[tail]
        gender = TAIL_GENDER.get(label) or (node.gender if node.kind != NAME else "")
        weight = score * (WEAK if is_mere_rank(node, label) else 1)
        clues.append(Clue(head, tail, label, weight, STATED, gender, tail))

    owned = {arc.tail for arc in story.arcs}
    subjects: list[int] = []  # of the narration
    for node in story.mentions:
        i = story.index[node]
        label, weak = title_label(node)
        if label and node.gender != PLURAL and (i not in owned or node.cue == "vocative"):
            weight, gender = (WEAK if weak else 1.0), TAIL_GENDER.get(label, "")
            gender = gender or (node.gender if node.kind != NAME else "")
            if node.turn >= 0 and node.cue == "vocative":
                ends = story.speakers[node.turn], story.addressees[node.turn]
                clues.append(Clue(*ends, label, weight, CALLED, gender, i))
            elif node.turn >= 0 and not weak:
                clues.append(Clue(story.speakers[node.turn], i, label, weight, SPOKEN, gender, i))
            elif subjects and not weak:
                clues.append(Clue(subjects[-1], i, label, weight, TOLD, gender, i))
        if node.subject and node.turn < 0:
            subjects.append(i)
    return clues


def ends(cast: Cast, clues: list[Clue], beliefs: csr_array) -> tuple[csr_array, csr_array]:
    """For heads and for tails, (clues, people) probabilities. No tail has the wrong gender."""
    heads, tails = (beliefs[np.array([clue[end] for clue in clues], int)] for end in (0, 1))
    return heads, of_fitting_gender(cast, clues, tails)


def of_fitting_gender(cast: Cast, clues: list[Clue], tails: csr_array) -> csr_array:
    listed = tails.tocoo()
    said, theirs = (
        np.array([clue.gender for clue in clues], "U1")[listed.row],
        cast.genders[listed.col],
    )
    fits = (said == "") | (theirs == "") | (said == theirs) | (said == PLURAL)
    return csr_array((listed.data[fits], (listed.row[fits], listed.col[fits])), tails.shape)


def bystanders(cast: Cast, clues: list[Clue], reach: int) -> csr_array:
    """(clues, people): each one's share of the `reach` known mentions to either side of a tail."""
    known = np.flatnonzero(cast.anchor >= 0)
    around = known.searchsorted([clue.tail for clue in clues])[:, None] + np.arange(-reach, reach)
    people = cast.anchor[known.take(around, mode="clip")]
    rows = np.arange(len(clues)).repeat(2 * reach)
    counts = from_pairs(np.stack([rows, people.ravel()], axis=1), (len(clues), len(cast.people)))
    return shares(of_fitting_gender(cast, clues, counts), 1)
