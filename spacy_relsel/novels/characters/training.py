"""Training the resolver on docs whose mentions carry their entity as `kb_id`."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ...relation import get_mentions, get_records
from ..standoff import KEY
from .links import DROPOUT, antecedent_choices, traits
from .mentions import Mention
from .ranker import Choices, Ranker, fit
from .resolver import Resolver, State
from .story import Story

FOLDS = 4
ROUNDS = 2
LINK_EPOCHS = 7
PERSON_EPOCHS = 4
MIN_COUNT = 25  # of a trait
MIN_DOCS = 4


def read_story(doc: Doc) -> Story:
    return Story(doc, get_mentions(doc, KEY), get_records(doc))


def train(docs: Sequence[Doc], seed: int = 0) -> tuple[Resolver, list[Resolver]]:
    """A resolver from all docs, and for each fold (`docs[k::FOLDS]`) one fitted without it.

    Each step learns from what the step before makes of docs that it hasn't seen, so that its
    probabilities hold for new books.
    """
    stories = [read_story(doc) for doc in docs]
    vocabulary = _vocabulary(stories)
    steps: list[list[Ranker]] = []

    def fit_step(examples: list[tuple[Choices, np.ndarray]], dropout: list[float], epochs: int) -> list[Ranker]:
        """Returns each doc's held-out ranker."""
        parts = [[e for i, e in enumerate(examples) if i % FOLDS != k] for k in range(FOLDS + 1)]
        steps.append([fit(part, len(vocabulary), dropout, epochs, seed) for part in parts])
        return [steps[-1][i % FOLDS] for i in range(len(examples))]

    states = [State(story, Resolver(vocabulary, []).encode(story)) for story in stories]
    rankers = fit_step([_antecedent_example(state) for state in states], DROPOUT, LINK_EPOCHS)
    for state, ranker in zip(states, rankers, strict=True):
        state.link(ranker)
    for _ in range(ROUNDS):
        choices = [state.choices() for state in states]
        rankers = fit_step([_person_example(s.story, c) for s, c in zip(states, choices, strict=True)], [0.1], PERSON_EPOCHS)
        for state, ranker, own in zip(states, rankers, choices, strict=True):
            state.weigh(ranker, own)
    *held_out, whole = (Resolver(vocabulary, rankers) for rankers in zip(*steps, strict=True))
    return whole, held_out


def _vocabulary(stories: list[Story]) -> dict[str, int]:
    counts = [Counter(trait for row in traits(story) for trait in row) for story in stories]
    total, spread = sum(counts, Counter()), Counter(trait for count in counts for trait in count)
    kept = sorted(t for t in total if total[t] >= MIN_COUNT and spread[t] >= MIN_DOCS)
    return {trait: i for i, trait in enumerate(["", *kept])}


def _entity(mentions: Sequence[Mention | None]) -> str:
    votes = Counter(m.span.kb_id_ for m in mentions if m and m.span)
    return max(votes, key=votes.__getitem__, default="")


def _gold(story: Story) -> np.ndarray:
    """Each node's entity. A turn's own "ich" and "du" give away its roles; "" is unknown."""
    gold = {mention: _entity([mention]) for mention in story.mentions}
    for turn in story.turns:
        for role, cues in ((turn.speaker, [turn.inquit]), (turn.addressee, turn.vocatives)):
            gold[role] = _entity([m for m in turn.inside if m.person == role.person]) or _entity(cues)
    return np.array([gold[node] for node in story.nodes])


def _antecedent_example(state: State) -> tuple[Choices, np.ndarray]:
    gold, choices = _gold(state.story), antecedent_choices(state.story, state.encoded)
    choices = choices.keep((gold[choices.rows] != "") & (gold[choices.columns] != ""))
    return choices, gold[choices.rows] == gold[choices.columns]


def _person_example(story: Story, choices: Choices) -> tuple[Choices, np.ndarray]:
    gold, people = _gold(story), np.array([_entity(p.mentions) for p in story.people], dtype=str)
    choices = choices.keep(gold[choices.rows] != "")
    return choices, gold[choices.rows] == people[choices.columns]
