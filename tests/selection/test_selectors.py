import json

import numpy as np
import pytest
from spacy.tokens import Span

from spacy_relsel import InputError, Relation, set_relations


def selection(nlp):
    return list(nlp.get_pipe("relation_selector").selection())


def keep_rate(rows, prefix):
    return np.mean([row["keep"] for row in rows if row["id"].startswith(prefix)])


@pytest.fixture(scope="module")
def noisy(world):
    rare = world.corpus(6, related=1, verbs={"bought": "owner"}, seed=5)
    return world.corpus(600, noise=0.25) + rare


@pytest.fixture(scope="module")
def default(world, noisy):
    return world.train(noisy)


def test_wrong_labels_go_and_right_ones_stay_with_one_sentence_a_bag_and_no_dev_set(default):
    rows = selection(default)
    assert keep_rate(rows, "wrong") < 0.15
    assert keep_rate(rows, "right") > 0.95


def test_of_a_bag_s_sentences_only_those_that_state_the_fact_stay(world):
    def told_of(doc, bag, *rows):
        """The sentence, as one about this pair of entities."""
        doc.ents = [Span(doc, e.start, e.end, e.label, kb_id=e.label_ + bag) for e in doc.ents]
        set_relations(doc, [Relation(*doc.ents, "founder", id=row_id) for row_id in rows])
        return doc

    stating = iter(world.corpus(200, related=1, verbs={"founded": "founder"}))
    idle, docs = iter(world.corpus(500, related=0, seed=1)), []
    for bag in map(str, range(100)):
        docs += [told_of(next(stating), bag, f"right{bag}{n}") for n in "ab"]
        docs += [told_of(next(idle), bag, f"wrong{bag}")]
        docs += [told_of(next(idle), f"{bag}{n}") for n in "abcd"]
    nlp = world.train(docs)
    assert set(np.bincount(nlp.get_pipe("relation_selector").run.trainer.data.bag)) == {3}
    rows = selection(nlp)
    assert keep_rate(rows, "wrong") < 0.15 and keep_rate(rows, "right") > 0.95


def test_the_selector_beats_the_same_classifier_without_it(world, noisy, default):
    def false_alarms(nlp):
        docs = [world.doc(doc.text, nlp=nlp) for doc in world.corpus(100, related=0, seed=2)]
        return nlp.get_pipe("relation_selector").predict(docs).scores.sum()

    assert false_alarms(default) < false_alarms(world.train(noisy, selector="none")) / 2


def test_a_rare_label_is_not_wiped_out(default):
    assert [row["keep"] for row in selection(default) if row["label"] == "owner"] == [True] * 6


def test_each_round_is_logged(default):
    log = default.get_pipe("relation_selector").run.episodes
    assert [set(line) for line in log] == [{"reward", "keep_rate", "entropy", "questions"}] * 4
    assert log[-1]["keep_rate"] == keep_rate(selection(default), "")


def test_clean_labels_give_the_plain_classifier_and_that_is_said(world):
    pipelines = [world.train(world.corpus(400), 2, selector=name) for name in ("rl", "none")]
    selected, plain = (nlp.get_pipe("relation_selector").model for nlp in pipelines)
    np.testing.assert_array_equal(selected.get_param("out"), plain.get_param("out"))
    summary = pipelines[0].get_pipe("relation_selector").run.summary()
    assert [each.finding.judged for each in summary] == [False, False]


@pytest.mark.parametrize("related", [0.8, 1])
def test_clean_labels_are_not_taken_for_noise_where_na_is_rare(world, related):
    nlp = world.train(world.corpus(200, related=related), epochs=1)
    summary = nlp.get_pipe("relation_selector").run.summary()
    assert [each.finding.judged for each in summary] == [False, False]


@pytest.mark.parametrize("baseline, best, worst", [("greedy", 0, 0.2), ("random", 0.6, 1)])
def test_baselines_keep_as_many_rows_as_the_policy_would(world, noisy, baseline, best, worst):
    nlp = world.train(noisy, epochs=3, selector=baseline)
    rows, log = selection(nlp), nlp.get_pipe("relation_selector").run.episodes
    assert keep_rate(rows, "") == log[-1]["keep_rate"] < 0.9
    assert best <= keep_rate(rows, "wrong") <= worst


def test_judgments_settle_their_rows_and_teach_the_policy(world, noisy, default, tmp_path):
    wrong = [row["id"] for row in selection(default) if row["id"].startswith("wrong")]
    judged, path = set(wrong[::2]), tmp_path / "judgments.jsonl"
    path.write_text("".join(json.dumps({"id": i, "correct": True}) + "\n" for i in judged))
    rows = selection(world.train(noisy, epochs=2, overrides={"paths.judgments": str(path)}))
    assert all(row["keep"] for row in rows if row["id"] in judged)
    others = [row for row in rows if row["id"] not in judged]
    assert keep_rate(others, "wrong") > keep_rate(selection(default), "wrong") + 0.3


def test_judgments_of_another_corpus_are_refused(world, noisy, tmp_path):
    path = tmp_path / "judgments.csv"
    path.write_text("ID;Correct\nelsewhere;yes\n")
    with pytest.raises(InputError, match="elsewhere"):
        world.train(noisy, overrides={"paths.judgments": str(path)})


def test_the_paper_recipe_runs_its_three_phases(world, noisy, tmp_path):
    (tmp_path / "facts.csv").write_text("head,relation,tail\nAda,founder,Acme\nBo,adviser,Acme\n")
    settings = {"selector.episodes": 4, "selector.pretraining_epochs": 2}
    settings["paths.triples"] = str(tmp_path / "facts.csv")
    after = {
        epochs: world.train(noisy[:200], epochs, settings, recipe="paper").get_pipe(
            "relation_selector"
        )
        for epochs in (3, 7)
    }
    before, joint = (after[epochs].run.trainer for epochs in (3, 7))
    assert before.selection.frozen and before.data.log == []
    pretrained = after[3].model.get_param("conv")
    assert pretrained.shape == (3 * 50, 230)
    np.testing.assert_array_equal(pretrained, before.selection.watch["conv"])
    assert len(joint.data.log) == 2 * 4
    assert np.abs(joint.data.vectors).mean() > 0


@pytest.mark.parametrize("tau, follows", [(0.0, False), (0.5, True)])
def test_the_paper_s_target_network_follows_the_cnn_by_tau(world, noisy, tau, follows):
    settings = {"selector.episodes": 3, "selector.pretraining_epochs": 1, "selector.tau": tau}
    nlp = world.train(noisy[:100], 2, settings, recipe="paper")
    trainer = nlp.get_pipe("relation_selector").run.trainer
    trainer.next_epoch()
    target = trainer.selection.watch["conv"].clone()
    trainer.classifier.get_param("conv")[:] = target.numpy() + 1
    trainer.next_epoch()
    np.testing.assert_allclose(trainer.selection.watch["conv"], target + 0.5 * follows, atol=1e-6)


def test_labels_that_the_critics_cannot_learn_are_all_kept(world):
    by_chance = world.corpus(300, related=0, noise=0.7)
    assert keep_rate(selection(world.train(by_chance, epochs=1)), "") == 1
