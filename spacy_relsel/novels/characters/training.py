"""Training the resolver on docs whose mentions carry their entity as `kb_id`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...relation import get_mentions, get_records
from ..data.droc import read_droc
from ..data.standoff import KEY
from .evidence import person_choices
from .links import DROPOUT, antecedent_choices, traits
from .mentions import Mention
from .ranker import Choices, Ranker, fit
from .resolver import WEIGHTS, Resolver, encode, link
from .story import Story

Example = tuple[Choices, np.ndarray]  # with whether each pair is right

FOLDS = 4
LINK_EPOCHS = 7
PERSON_EPOCHS = 4
MIN_COUNT = 25  # of a trait
MIN_DOCS = 4


def read_story(doc: Doc) -> Story:
    return Story(doc, get_mentions(doc, KEY), get_records(doc))


def train(docs: Sequence[Doc], seed: int = 0) -> tuple[Resolver, list[Resolver]]:
    """A resolver from all docs, and for each fold (`docs[k::FOLDS]`) one fitted without it.

    The second ranker learns from what the first makes of docs that it hasn't seen, so that its
    probabilities hold for new books.
    """
    stories = [read_story(doc) for doc in docs]
    vocabulary = _vocabulary(stories)
    encoded = [encode(story, vocabulary) for story in stories]

    def fit_folds(examples: list[Example], dropout: list[float], epochs: int) -> list[Ranker]:
        """The last leaves nothing out."""
        parts = ([e for i, e in enumerate(examples) if i % FOLDS != k] for k in range(FOLDS + 1))
        return [fit(part, len(vocabulary), dropout, epochs, seed) for part in parts]

    first = fit_folds(list(map(_antecedent_example, stories, encoded)), DROPOUT, LINK_EPOCHS)
    examples = [
        _person_example(story, traits, first[i % FOLDS])
        for i, (story, traits) in enumerate(zip(stories, encoded, strict=True))
    ]
    second = fit_folds(examples, [0.1], PERSON_EPOCHS)
    *held_out, whole = (Resolver(vocabulary, *pair) for pair in zip(first, second, strict=True))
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
            gold[role] = _entity([m for m in turn.inside if m.person == role.person]) or _entity(
                cues
            )
    return np.array([gold[node] for node in story.nodes])


def _antecedent_example(story: Story, encoded: np.ndarray) -> Example:
    gold, choices = _gold(story), antecedent_choices(story, encoded)
    choices = choices.keep((gold[choices.rows] != "") & (gold[choices.columns] != ""))
    return choices, gold[choices.rows] == gold[choices.columns]


def _person_example(story: Story, encoded: np.ndarray, antecedents: Ranker) -> Example:
    choices = person_choices(story, encoded, *link(story, encoded, antecedents))
    gold, people = _gold(story), np.array([_entity(person.mentions) for person in story.people])
    choices = choices.keep(gold[choices.rows] != "")
    return choices, gold[choices.rows] == people[choices.columns]


def main(droc_source: Path, standoff: Path, output: Path = WEIGHTS, seed: int = 0) -> None:
    """Train on the DROC fragments that the stand-off file names, with its relations."""
    train(read_droc(droc_source, Vocab(), standoff), seed)[0].save(output)


if __name__ == "__main__":
    typer.run(main)
