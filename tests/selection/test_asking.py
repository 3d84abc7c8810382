"""Where the selector's questions go. The answers are scripted, so that the truth is known."""

import random

import numpy as np
import pytest
from spacy.tokens import Span

from spacy_relsel import Relation, set_relations
from spacy_relsel.models.reader import Reader
from spacy_relsel.selection.calibration import trust_and_bar
from spacy_relsel.selection.policy import ASK, DROP, KEEP, Policy, rewards

IDLE = ["visited", "praised", "left", "toured", "painted", "sketched", "feared", "loved"]
STATED, LISTED = 60, 6  # of 2,000 sentences


@pytest.fixture(scope="module")
def mostly_unlisted(world):
    """Few of the 30 listed facts are stated, and few of the statements are listed."""
    rng, docs = random.Random(0), []
    for number in range(2000):
        verb = "was delivered in" if number < STATED else rng.choice(IDLE)
        doc = world.nlp.make_doc(f"Ada {verb} Rome in {number}.")
        place = 1 + len(verb.split())
        head = Span(doc, 0, 1, "PER", kb_id=f"person{number}")
        tail = Span(doc, place, place + 1, "LOC", kb_id=f"place{number}")
        doc.set_ents([head, tail])
        is_listed = number < LISTED or number >= 1976
        set_relations(doc, [Relation(head, tail, "born_in")] * is_listed)
        docs.append(doc)
    return docs


def test_a_few_questions_find_the_statements_that_the_table_lacks(
    world, mostly_unlisted, small_reader, monkeypatch
):
    asked = set()

    def ask(_, questions):
        asked.update(premise for premise, _ in questions)
        return np.array([6.0 if "delivered" in premise else -6.0 for premise, _ in questions])

    monkeypatch.setattr(Reader, "ask", ask)
    nlp = world.train(mostly_unlisted, epochs=4, overrides={"reader": small_reader})
    (summary,) = nlp.get_pipe("relation_selector").run.summary()
    assert len(asked) < 200
    assert (summary.rows, summary.kept, summary.added) == (30, LISTED, STATED - LISTED)


def test_the_policy_learns_to_ask_where_the_answer_could_go_either_way():
    rng = np.random.default_rng(0)
    expected = rng.uniform(-5, 5, 3000)
    states = np.column_stack([expected, np.logaddexp(0, -abs(expected))]).astype("f")
    labels, policy = np.zeros(len(states), int), Policy(2, 1)
    policy.shared[:] = 0
    policy.reinforce(states, labels, rewards(expected + rng.normal(0, 2, len(states))))
    chances = policy.log_chances(states, labels)
    gain = chances[:, ASK] - chances[:, [KEEP, DROP]].max(axis=1)
    assert abs(expected[gain.argsort()[-300:]]).max() < 1.5
    assert np.mean((chances[:, KEEP] > chances[:, DROP]) == (expected > 0)) > 0.97


@pytest.mark.parametrize(
    "on_likeliest, on_others, expected",
    [(6, -6, (1, 0)), (3, -6, (1, -1.5)), (6, 2, (3 / 7, 2)), (-1, -9, (0, -2))],
)
def test_the_bar_follows_a_strict_or_lenient_phrase_but_a_no_earns_no_trust(
    on_likeliest, on_others, expected
):
    found = trust_and_bar(np.full(9, on_likeliest), np.full(9, on_others), purity=0.9)
    assert found == pytest.approx(expected)


def test_the_bar_is_not_lowered_for_rows_that_may_well_be_wrong():
    assert trust_and_bar(np.full(9, 3), np.full(9, -6), purity=0.3) == (1, 0)
