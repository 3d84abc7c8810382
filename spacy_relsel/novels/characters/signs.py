"""What the nodes of a story say about which forms are one person."""

import numpy as np
from scipy.sparse import csr_array

from ..german.mentions import NOUN
from ..german.signs import form_parts, name_pieces, name_stems
from .cast import Cast
from .links import follow
from .story import Story
from .tables import above, bags, from_pairs, groups, scaled, shared_bags, shares

SCENES = 150, 1000, 8000  # sizes, in words
SURE = 0.85  # the probability from which a pronoun or a speaker counts as known
USUAL = 20  # A word tells nothing of a passage's topic if it is one in so many.
# The ties between two forms that are seldom one person's.
APART = "next mention in the clause", "is related", "speaks of", "calls", "speaks after"
SURELY_APART = (
    *("is listed with", "next mention in the clause", "surely is related"),
    *("surely speaks of", "surely calls", "surely speaks after"),
)
# And those that often are.
TOGETHER = (
    *("refers back", "answers to", "leads to the name", "is elsewhere the name"),
    *("surely answers to", "surely speaks next but one"),
)


class Signs:
    """Tables with a row for each node, which a `Comparison` adds up for the people of a cast."""

    def __init__(self, forms: Cast, links: csr_array) -> None:
        story = self.story = forms.story
        self.bags = {name: bags(rows) for name, rows in form_parts(story.nodes).items()}
        self.stems, self.pieces = shared_bags(
            map(name_stems, story.nodes), map(name_pieces, story.nodes)
        )
        self.sentences, self.topics = groups(story.sentence), _topics(story)
        self.marks = story.marks
        self.scenes = {f"{words} words": story.stretches(words) for words in SCENES}
        self.scenes["narration"] = scaled(story.stretches(SCENES[1]), story.column("turn") < 0)
        self.chains = follow(forms, links)
        # Each is (nodes, nodes), and counts for the people whose known mentions those are.
        self.ties = self._references(links) | self._neighbours(forms) | self._dialogue(self.chains)
        surely = self._dialogue(above(self.chains, SURE))
        self.ties |= {f"surely {name}": tie for name, tie in surely.items()}

    def _references(self, links: csr_array) -> dict[str, csr_array]:
        story, chains = self.story, self.chains
        heads, tails = (chains[np.array([arc[end] for arc in story.arcs], int)] for end in (0, 1))
        to_names = follow(Cast.of_forms(story, nouns=False), links)
        words = bags([n.word] if n.kind == NOUN or n.cue == "called" else () for n in story.nodes)
        is_noun = story.column("kind") == NOUN
        loose = story.column("spelling") == ""
        return {
            "refers back": links @ chains,
            "leads to the name": scaled(to_names, is_noun),
            "is elsewhere the name": scaled(words, is_noun)
            @ above(shares(words.T @ scaled(to_names, loose), 1), 0.05),
            "stands beside": from_pairs(story.twins, chains.shape),
            "is related": heads.T @ tails,
            "surely is related": above(heads, SURE).T @ above(tails, SURE),
            "is listed with": from_pairs(story.couples, chains.shape),
        }

    def _dialogue(self, chains: csr_array) -> dict[str, csr_array]:
        story, turn = self.story, self.story.column("turn")
        speakers = chains[story.speakers[:-1]]
        inside = scaled(groups(turn + 1), turn >= 0)[:, 1:].T
        called = scaled(inside.T, story.column("cue") == "vocative").T
        return {
            "speaks of": speakers.T @ (inside - called),
            "calls": speakers.T @ called,
            "answers to": speakers[1:].T @ called[:-1] + speakers[:-1].T @ called[1:],
            "speaks after": speakers[1:].T @ speakers[:-1],
            "speaks next but one": speakers[2:].T @ speakers[:-2],
        }

    def _neighbours(self, forms: Cast) -> dict[str, csr_array]:
        """Known mentions that follow each other, by how closely."""
        story = self.story
        known = np.flatnonzero((forms.anchor >= 0) & (story.column("spelling") != ""))
        known = known[np.argsort(story.column("start")[known])]
        told = known[story.column("turn")[known] < 0]
        subjects = told[story.column("subject")[told]]
        ties = {}
        for name, nodes in {"mention": known, "subject": subjects}.items():
            pairs = np.stack([nodes[1:], nodes[:-1]], axis=1)
            clauses, sentences = (
                -np.diff(x[pairs]).ravel() for x in (story.clause, story.sentence)
            )
            for where, close in {
                "clause": clauses == 0,
                "sentence": (clauses > 0) & (sentences == 0),
                "next sentence": sentences == 1,
                "passage": (sentences > 1) & (sentences < 12),
            }.items():
                ties[f"next {name} in the {where}"] = from_pairs(pairs[close], self.chains.shape)
        return ties


def _topics(story: Story) -> csr_array:
    """(sentences, words): the words outside mentions, each weighing more the rarer it is."""
    text = story.text
    counts = np.bincount(text.types)
    weights = np.log(len(text.types) / counts / USUAL).clip(min=0) * (counts > 1)
    is_free = np.ones(len(text.types), bool)
    is_free[[i for mention in story.mentions for i in range(mention.start, mention.end)]] = False
    places = np.stack([text.sentence, text.types], axis=1)[is_free]
    table = from_pairs(places, (text.sentence[-1] + 1, len(counts)))[: story.sentence.max() + 1]
    return scaled(table.T, weights**2).T
