import json
import pickle
import random
import shutil

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from thinc.api import Adam

from spacy_relsel import InputError, Relation, get_relations, read_corpus, set_relations
from spacy_relsel.pipeline.gold import with_given_mentions

TEXT, FOUND = "Ada today founded there Initech in 1999.", [("Ada", "founder", "Initech")]


def triples(doc):
    return [(r.head.text, r.label, r.tail.text) for r in get_relations(doc)]


def loop(nlp, examples, optimizer, epochs):
    for _ in range(epochs):
        for batch in minibatch(random.sample(examples, len(examples)), 16):
            nlp.update(batch, sgd=optimizer, drop=0.1)


def fitted(docs, epochs=60, **config):
    """A pipe after a plain initialize/update loop."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_selector", config={"reader": None, **config})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    optimizer = nlp.initialize(lambda: examples)
    loop(nlp, examples, optimizer, epochs)
    return nlp, optimizer


@pytest.fixture(scope="module")
def nlp(model_dir):
    return spacy.load(model_dir)


def test_a_relation_has_spans_a_label_and_a_score(world, nlp):
    doc = nlp(world.doc(TEXT, nlp=nlp))
    ((head, tail, label, score, _),) = doc._.relations
    assert (head, tail, label) == (*doc.ents, "founder")
    assert type(score) is float and 0.5 < score <= 1
    assert sorted(nlp.get_pipe("relation_selector").labels) == ["adviser", "founder"]


@pytest.mark.parametrize("text", ["", " ", "Ada left.", "Ada founded. Initech too."])
def test_no_pair_gives_no_relation(world, nlp, text):
    assert nlp(world.doc(text, nlp=nlp))._.relations == []


def test_batches_without_pairs_train(world):
    nlp, optimizer = fitted(world.corpus(8), epochs=1)
    for batch in [], [""], ["Ada left.", ""]:
        examples = [Example(nlp.make_doc(text), world.doc(text, None)) for text in batch]
        assert nlp.update(examples, sgd=optimizer).get("relation_selector", 0) == 0


def test_relations_survive_serialisation_and_other_processes(world, nlp):
    doc = nlp(world.doc(TEXT, nlp=nlp))
    packed = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *DocBin().from_bytes(packed).get_docs(nlp.vocab),
        *nlp.pipe([world.doc(TEXT, nlp=nlp)] * 4, n_process=2, batch_size=1),
        pickle.loads(pickle.dumps(nlp))(world.doc(TEXT, nlp=nlp)),
    ]
    assert list(map(triples, copies)) == [FOUND] * 7


def test_a_pipeline_pickles_in_the_middle_of_training(world):
    nlp, _ = fitted(world.corpus(60), epochs=20)
    assert world.extract(pickle.loads(pickle.dumps(nlp)), TEXT) == FOUND


def test_predicted_entities_may_differ_from_gold(world, nlp):
    gold = world.doc("Bo left and Ada today founded there Initech.", ("Ada", "founder", "Initech"))
    shifted, missed = (world.doc(gold.text, nlp=nlp) for _ in range(2))
    shifted.ents, missed.ents = shifted.ents[1:], missed.ents[:2]
    scores = nlp.evaluate([Example(shifted, gold), Example(missed, gold)])
    assert scores["rel_per_type"]["founder"]["r"] == 0.5

    learner, optimizer = fitted(world.corpus(8), epochs=1)
    fused = Doc(learner.vocab, ["Bo", "left", "and", "Ada today", "founded", "there", "Initech."])
    learner.update([Example(missed, gold), Example(fused, gold)], sgd=optimizer)
    corpus = learner.get_pipe("relation_selector").run.corpus
    assert len(corpus.passages) == 8 * 2 + 6  # the fused doc has no pair left


def test_a_verb_five_tokens_from_both_entities_decides(world):
    nlp = world.train(world.corpus(400, filler=5), selector="none")
    filler = "today there again twice once"
    for verb, label in ("founded", "founder"), ("advises", "adviser"):
        text = f"Ada {filler} {verb} {filler} Initech in 1999."
        assert world.extract(nlp, text) == [("Ada", label, "Initech")]


def test_a_new_label_grows_the_model_which_keeps_what_it_knew(world):
    old = world.corpus(100)
    nlp, optimizer = fitted(old, epochs=15, selector=None)
    nlp.get_pipe("relation_selector").add_label("seller")
    assert world.extract(nlp, TEXT) == FOUND
    new = world.corpus(30, related=1, verbs={"bought": "owner"}, seed=3)
    loop(nlp, list(map(with_given_mentions, old + new)), optimizer, 20)
    assert world.extract(nlp, TEXT) == FOUND
    assert world.extract(nlp, TEXT.replace("founded", "bought")) == [("Ada", "owner", "Initech")]


def test_an_optimiser_s_averages_stand_in_for_the_weights_also_after_a_new_label(world):
    docs = world.corpus(20)
    nlp, _ = fitted(docs, epochs=0, selector=None)
    optimizer, pipe = Adam(use_averages=True), nlp.get_pipe("relation_selector")
    for label in "founder", "seller":
        pipe.add_label(label)
        loop(nlp, list(map(with_given_mentions, docs)), optimizer, 2)
        last = pipe.model.get_param("out")
        with nlp.use_params(optimizer.averages):
            mean = pipe.model.get_param("out")
        assert mean.shape == last.shape and not np.allclose(mean, last)


def test_two_founders_and_two_labels_are_all_kept(world):
    both = [("Ada", "founder", "Initech"), ("Bo", "founder", "Initech")]
    twice = [("Ada", "adviser", "Initech"), ("Ada", "founder", "Initech")]
    texts = {"Ada and Bo founded Initech.": both, "Ada advises her own Initech.": twice}
    nlp, _ = fitted([world.doc(text, *relations) for text, relations in texts.items()], 150)
    assert {text: world.extract(nlp, text) for text in texts} == texts


def test_overlapping_arguments_come_from_a_span_group(world):
    def marked(text):
        doc = world.nlp(text)
        doc.spans["people"] = [Span(doc, 0, 1, "PER"), Span(doc, 0, 2, "PER")]
        return doc

    gold = marked("Karls Mutter kam.")
    set_relations(gold, [Relation(*gold.spans["people"], "hasMother")])
    nlp, _ = fitted([gold], 100, spans_key="people")
    assert triples(nlp(marked(gold.text))) == [("Karls", "hasMother", "Karls Mutter")]


def test_a_symmetric_relation_is_stated_once(world):
    docs = [
        world.doc("Ada wed Bo.", ("Ada", "spouse", "Bo"), ("Bo", "spouse", "Ada")),
        world.doc("Ada saw Bo.", None),
    ]
    nlp, _ = fitted(docs, 100, symmetric=["spouse"])
    assert len(world.extract(nlp, "Ada wed Bo.")) == 1


def test_pre_tokenised_training_gives_the_same_predictions_on_raw_text(world, nlp, tmp_path):
    row = {"token": ["Ada", "-LRB-", "co-founder", "-RRB-", "founded", "``", "Initech", "''"]}
    row |= {"h": {"pos": [0, 1], "type": "PER"}, "t": {"pos": [6, 7], "type": "ORG"}}
    (tmp_path / "row.jsonl").write_text(json.dumps({**row, "relation": "founder"}))
    (tokenised,) = read_corpus(tmp_path / "row.jsonl", nlp)
    raw = world.doc('Ada (co-founder)\n founded "Initech"', nlp=nlp)
    raw.ents = [raw.ents[0], Span(raw, raw.ents[1].start, raw.ents[1].end, "ORGANIZATION")]
    pipe = nlp.get_pipe("relation_selector")
    assert pipe.predict([raw]).scores == pytest.approx(pipe.predict([tokenised]).scores, abs=1e-6)


def test_names_with_one_id_share_a_bag(world):
    docs = []
    for name, entity_id in ("Effi", "effi"), ("Effi Briest", "effi"), ("Effi", "other"):
        doc = world.nlp(f"{name} loves Geert ({entity_id})")
        end = len(name.split())
        doc.ents = [Span(doc, 0, end, "PER", kb_id=entity_id), Span(doc, end + 1, end + 2, "PER")]
        set_relations(doc, [Relation(*doc.ents, "loves")])
        docs.append(doc)
    first, second, third = fitted(docs, 1)[0].get_pipe("relation_selector").run.trainer.data.bag
    assert first == second != third


def test_relations_are_found_where_98_percent_of_the_rows_are_na(world):
    assert world.extract(world.train(world.corpus(1500, related=0.04), epochs=8), TEXT) == FOUND


def test_a_text_of_over_a_million_characters_works(world, nlp):
    doc = nlp(world.doc(f"{TEXT} and then nothing happened for a while. " * 13_000, nlp=nlp))
    assert len(doc.text) > 1_000_000
    assert triples(doc) == FOUND * 13_000


def test_a_saved_pipeline_loads_with_nothing_unpickled(world, model_dir, monkeypatch):
    for loader in "pickle.load", "pickle.loads", "pickle.Unpickler", "torch.load":
        monkeypatch.setattr(loader, None)
    assert world.extract(spacy.load(model_dir), TEXT) == FOUND


def test_settings_can_be_changed_on_loading(world, model_dir):
    for setting in {"threshold": 1.0}, {"label_types": {"founder": [["ORG", "ORG"]]}}:
        changed = spacy.load(model_dir, config={"components": {"relation_selector": setting}})
        assert world.extract(changed, TEXT) == []


def test_the_candidate_generator_is_pluggable(world, model_dir):
    pipe = spacy.load(model_dir).get_pipe("relation_selector")
    pipe.candidates = lambda doc, mentions: [(0, 2)]
    doc = world.doc("Ada left. Bo founded Initech.")
    assert pipe.predict([doc]).scores.shape == (1, 2)


def test_another_packages_attribute_is_not_overwritten():
    Doc.set_extension("taken", default="theirs")
    with pytest.raises(InputError, match="doc._.taken"):
        spacy.blank("en").add_pipe("relation_selector", config={"attr": "taken"})
    assert Doc.remove_extension("taken")[0] == "theirs"


def test_a_model_of_a_newer_format_is_refused(model_dir, tmp_path):
    settings = shutil.copytree(model_dir, tmp_path / "model") / "relation_selector" / "cfg"
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "format": 99}))
    with pytest.raises(InputError, match="format version 99"):
        spacy.load(tmp_path / "model")


def test_an_untrained_pipe_says_so(world):
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_selector")
    with pytest.raises(InputError, match="untrained"):
        nlp(world.doc(TEXT))


def test_a_table_without_na_and_types_teaches_the_direction(world, tmp_path):
    people, firms = ["Ada", "Carl", "Bo", "Eve"], ["Initech", "Globex", "Acme", "Hooli"]
    rows = [f"{a} works for {b}.,{a},{b},works_for" for a in people for b in firms]
    (tmp_path / "t.csv").write_text("\n".join(["sentence,head,tail,relation", *rows]))
    nlp = world.train(tmp_path / "t.csv", epochs=20)
    found = [(r.head.text, r.tail.text) for r in nlp("Carl works for Acme.")._.relations]
    assert found == [("Carl", "Acme")]


def test_a_corpus_without_na_gives_a_model_that_can_say_no(world):
    nlp = world.train(world.corpus(60, related=1), epochs=8)
    assert world.extract(nlp, TEXT) == FOUND
    for text in "Ada hardly knew about Initech in 1999.", "Ada never saw Initech.":
        assert world.extract(nlp, text) == []
