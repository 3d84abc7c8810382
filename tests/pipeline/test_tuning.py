"""A dev set chooses the threshold."""

import pytest
import spacy

from spacy_relsel import Relation, set_relations


@pytest.fixture(scope="module")
def corpora(world):
    """Training calls a quarter of the visitors founders, and the dev set all of them."""

    def visits(size, every, seed):
        docs = world.corpus(size, related=1, verbs={"visited": "founder"}, filler=0, seed=seed)
        for number, doc in enumerate(docs):
            set_relations(doc, [] if number % every else [Relation(*doc.ents, "founder")])
        return docs

    others = {"related": 0.5, "verbs": {"founded": "founder"}}
    idle = [doc for doc in world.corpus(200, **others) if "visited" not in doc.text]
    return idle + visits(200, 4, seed=1), idle[:40] + visits(40, 1, seed=2)


@pytest.mark.parametrize("given", [{}, {"threshold": 0.6}])
def test_the_best_threshold_on_dev_is_saved_unless_one_was_given(world, corpora, tmp_path, given):
    train, dev = corpora
    world.train(train, 3, given, dev=dev, selector="none", output=tmp_path)
    nlp = spacy.load(tmp_path)
    threshold, score = nlp.get_pipe("relation_selector").threshold, nlp.meta["performance"]
    if given:
        assert threshold == 0.6 and score["rel_micro_f"] < 0.6
    else:
        assert threshold < 0.3 and score["rel_micro_f"] == 1
