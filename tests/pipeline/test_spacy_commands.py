"""The pipe under spaCy's own commands."""

import json

import numpy as np
import pytest
import spacy
from spacy.cli.debug_config import debug_config
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.util import load_config

from spacy_relsel import InputError, write_corpus
from spacy_relsel.pipeline.recipes import CONFIGS

TEXT, FOUND = "Blmnka today founded there Prstkx in 1999.", [("Blmnka", "founder", "Prstkx")]
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "*"}


def kept(nlp, prefix):
    rows = nlp.get_pipe("relation_selector").selection()
    decisions = [row["keep"] for row in rows if row["id"].startswith(prefix)]
    return sum(decisions) / len(decisions)


@pytest.mark.parametrize("streamed", [False, True])
def test_the_selector_runs_under_spacy_train(corpus_files, tmp_path, streamed, monkeypatch):
    trained = []
    monkeypatch.setattr(spacy.Language, "to_disk", lambda nlp, path: trained.append(nlp))
    monkeypatch.setattr("shutil.copytree", lambda *_: None)
    overrides = {"paths.train": str(corpus_files[0]), "paths.dev": str(corpus_files[1])}
    overrides |= {"training.max_epochs": -1 if streamed else 0, "training.max_steps": 12}
    overrides |= {"components.relation_selector.reader": None, "components.entity_finder.ner": None}
    train(CONFIGS / "default.cfg", tmp_path, overrides=overrides)
    assert kept(trained[-1], "wrong") < 0.2 < 0.9 < kept(trained[-1], "right")


def test_it_shares_a_tok2vec_with_an_ner_and_is_scored_by_spacy_evaluate(world, tmp_path):
    corpus = tmp_path / "corpus.spacy"
    write_corpus([*world.corpus(200), world.doc("nobody came.", None)], corpus)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("ner", config={"model": {"tok2vec": LISTENER}})
    nlp.add_pipe("relation_selector", config={"model": {"tok2vec": LISTENER}, "reader": None})
    nlp.config.to_disk(tmp_path / "config.cfg")
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    debug_config(tmp_path / "config.cfg", overrides=paths)
    steps = {"training.max_steps": 120, "training.eval_frequency": 120}
    train(tmp_path / "config.cfg", tmp_path, overrides=paths | steps)

    trained = spacy.load(tmp_path / "model-best")
    assert trained.get_pipe("tok2vec").listening_components == ["ner", "relation_selector"]
    assert [(r.head.text, r.label, r.tail.text) for r in trained(TEXT)._.relations] == FOUND
    evaluate(str(tmp_path / "model-best"), corpus, tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["rel_micro_f"] > 0.9


def test_it_joins_a_pipeline_that_finds_entities(world, corpus_files, tmp_path):
    base = spacy.blank("en")
    patterns = [{"label": "PERSON", "pattern": "Blmnka"}, {"label": "ORG", "pattern": "Prstkx"}]
    base.add_pipe("entity_ruler").add_patterns(patterns)
    base.to_disk(tmp_path / "base")
    world.train(corpus_files[0], base=str(tmp_path / "base"), output=tmp_path / "model")
    doc = spacy.load(tmp_path / "model")(TEXT)
    assert [(r.head.text, r.label, r.tail.text) for r in doc._.relations] == FOUND


def test_the_saved_config_is_one_that_spacy_can_train(model_dir, corpus_files):
    paths = {"paths.train": str(corpus_files[0]), "paths.dev": str(corpus_files[1])}
    debug_config(model_dir / "config.cfg", overrides=paths)
    assert load_config(model_dir / "config.cfg")["paths"]["train"] is None


def test_word_vectors_reach_words_that_training_never_saw(world, tmp_path):
    vectors, rng = spacy.blank("en"), np.random.default_rng(0)
    for words in ("founded", "started", "launched"), ("advises", "counsels", "mentors"):
        vector = rng.normal(size=20).astype("f")
        for word in words:
            vectors.vocab.set_vector(word, vector)
    vectors.to_disk(tmp_path / "vectors")
    overrides = {"paths.vectors": str(tmp_path / "vectors")}
    world.train(world.corpus(300), 6, overrides, selector="none", output=tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    for verb, label in ("launched", "founder"), ("mentors", "adviser"):
        assert world.extract(nlp, TEXT.replace("founded", verb)) == [("Blmnka", label, "Prstkx")]


def test_relsel_train_feeds_a_listener_from_the_base_s_frozen_tok2vec(world, tmp_path):
    base = spacy.blank("en")
    base.add_pipe("tok2vec")
    base.initialize()
    base.to_disk(tmp_path / "base")
    overrides = {"model.tok2vec": LISTENER}
    world.train(world.corpus(120), 5, overrides, base=tmp_path / "base", output=tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert nlp.get_pipe("tok2vec").listening_components == ["relation_selector"]
    assert nlp.get_pipe("tok2vec").to_bytes(exclude=["vocab"]) == base.get_pipe("tok2vec").to_bytes(
        exclude=["vocab"]
    )
    assert world.extract(nlp, TEXT) == FOUND


@pytest.mark.parametrize(
    "options, message",
    [
        ({"selector": "RL"}, 'no selector "RL"'),
        ({"recipe": "Paper"}, 'no recipe "Paper"'),
        ({"overrides": {"threshold": 50}}, "from 0 to 1"),
        ({"overrides": {"symmetric": ["spuose"]}}, '"spuose"'),
        ({"overrides": {"paths.phrases": "p.csv"}}, "need a reader"),
    ],
)
def test_python_callers_mistakes_are_refused(world, options, message):
    with pytest.raises(InputError, match=message):
        world.train(world.corpus(9), **options)
