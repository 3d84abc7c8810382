import pickle
import subprocess
import sys
from itertools import permutations

import pytest
import spacy
import srsly
from spacy.tokens import Doc, Span

from spacy_relsel import InputError, Relation, set_relations, write_corpus
from spacy_relsel.models.learner import Learner
from spacy_relsel.pipeline.gold import with_given_mentions

NAMES = ["Ada", "Ben", "Cleo", "Dan", "Eve"]


def sentence(nlp, text, *labels, **annotation):
    """Names are the mentions, and the labels run from the first to the last."""
    doc = Doc(nlp.vocab, text.split(), **annotation)
    doc.ents = [Span(doc, t.i, t.i + 1, "PER") for t in doc if t.is_title]
    set_relations(doc, [Relation(doc.ents[0], doc.ents[-1], label) for label in labels])
    return doc


def examples(nlp, middles):
    return [
        with_given_mentions(sentence(nlp, f"{head} {middle} {tail} .", *labels))
        for middle, labels in middles.items()
        for head, tail in permutations(NAMES, 2)
    ]


def train(middles, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_maxent", config=config)
    nlp.initialize(lambda: examples(nlp, middles))
    return nlp


def labels(nlp, middle):
    found = nlp(sentence(nlp, f"Uma {middle} Vic ."))._.relations
    assert all((r.head.text, r.tail.text) == ("Uma", "Vic") for r in found)
    return sorted(r.label for r in found)


BASIC = {"married": ["spouse"], "hired": ["employs"], "saw": [], "passed": []}


@pytest.fixture(scope="module")
def trained():
    return train(BASIC)


def test_it_learns_labels_and_their_direction(trained):
    assert {middle: labels(trained, middle) for middle in BASIC} == BASIC
    assert trained.evaluate(examples(trained, BASIC))["rel_micro_f"] == 1


def test_docs_without_pairs_and_an_untrained_pipe_give_nothing(trained):
    assert [doc._.relations for doc in trained.pipe(["", "Hello"])] == [[], []]
    assert labels(train({}), "married") == []
    assert labels(train({"saw": []}), "married") == []


def test_it_survives_disk_and_pickling(trained, tmp_path):
    trained.to_disk(tmp_path)
    scores = [
        nlp(sentence(nlp, "Uma hired Vic ."))._.relations[0].score
        for nlp in (trained, spacy.load(tmp_path), pickle.loads(pickle.dumps(trained)))
    ]
    assert len(set(scores)) == 1
    strict = spacy.load(tmp_path, config={"components.relation_maxent.threshold": 1.0})
    assert labels(strict, "hired") == []


def test_a_loaded_pipe_learns_a_new_label_and_keeps_the_old(trained, tmp_path):
    trained.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    optimizer = nlp.resume_training()
    news = examples(nlp, {"taught": ["teaches"]})
    before = nlp.update(news, sgd=optimizer)["relation_maxent"]
    assert [labels(nlp, verb) for verb in ("taught", "hired", "saw")] == [
        ["teaches"],
        ["employs"],
        [],
    ]
    assert nlp.update(news, sgd=optimizer)["relation_maxent"] < before


def test_new_labels_for_a_sentence_replace_its_old_ones():
    nlp = train(BASIC)
    nlp.update(examples(nlp, {"hired": []}))
    assert labels(nlp, "hired") == []


def test_a_verb_far_from_both_mentions_decides():
    wrap = "as we all now know {} in the spring of that".format
    nlp = train({wrap(verb): found for verb, found in BASIC.items()})
    assert {verb: labels(nlp, wrap(verb)) for verb in BASIC} == BASIC


def test_a_pair_may_have_two_labels():
    assert labels(train(BASIC | {"won": ["employs", "spouse"]}), "won") == ["employs", "spouse"]


def test_an_unsure_label_falls_back_to_its_parent():
    fine = {"mothered": ["mother"], "fathered": ["father"], "fostered": ["foster"], "saw": []}
    nlp = train(fine, hierarchy=dict.fromkeys(["mother", "father", "foster"], "parent"))
    assert labels(nlp, "mothered") == ["mother"]
    assert labels(nlp, "mothered fathered fostered") == ["parent"]


def test_word_classes_carry_over_to_unseen_words():
    classes = {"verb/wed": ["married", "Espoused"], "verb/job": ["hired"]}
    nlp = train(BASIC, word_class={"@misc": "spacy_relsel.lexicon.v1", "classes": classes})
    assert labels(nlp, "espoused") == ["spouse"]
    assert labels(nlp, "ignored") == []


def test_a_rule_is_a_feature_that_explain_names(tmp_path):
    verb = {"LOWER": {"REGEX": "^(married|took)$"}}
    pattern = [{"IS_TITLE": True, "ROLE": "head"}, verb, {"IS_TITLE": True, "ROLE": "tail"}]
    train(BASIC, rules={"wedding": [pattern]}).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    explain = nlp.get_pipe("relation_maxent").explain
    head, tail = sentence(nlp, "Uma took Vic .").ents
    assert dict(explain(head, tail))["rule=wedding"] > 0
    assert explain(head, tail, "spouse")[0][1] > 0
    assert "rule=wedding" not in dict(explain(tail, head))
    with pytest.raises(InputError, match="ROLE"):
        train({}, rules={"bad": [[verb]]})


def test_the_dependency_path_tells_like_sentences_apart():
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("relation_maxent")

    def parsed(head, tail, dep, *found):
        parse = {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", dep]}
        return sentence(nlp, f"{head} left {tail}", *found, **parse)

    docs = [parsed(h, t, "dobj", "left") for h, t in permutations(NAMES, 2)]
    docs += [parsed(h + "o", t + "o", "appos") for h, t in permutations(NAMES, 2)]
    nlp.initialize(lambda: map(with_given_mentions, docs))
    (relation,) = nlp(parsed("Uma", "Vic", "dobj"))._.relations
    assert any("down1=dobj" in name for name, _ in pipe.explain(relation.head, relation.tail)[:5])
    assert nlp(parsed("Uma", "Vic", "appos"))._.relations == []


def test_features_do_not_depend_on_the_batch_or_the_next_sentence(trained):
    pipe = trained.get_pipe("relation_maxent")
    docs = [sentence(trained, text) for text in ("Ada , Ben and Cleo left .", "Dan saw Eve")]
    apart = [pipe.featurize([pipe.propose(doc)]).indices.tolist() for doc in docs]
    for batch in docs, [sentence(trained, "Ada , Ben and Cleo left . Dan saw Eve")]:
        together = pipe.featurize([pipe.propose(doc) for doc in batch])
        assert together.indices.tolist() == apart[0] + apart[1]


def test_spacy_train_trains_it(tmp_path):
    nlp = spacy.blank("en")
    patterns = [{"label": "PER", "pattern": [{"IS_TITLE": True}]}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(tmp_path / "ruler")
    nlp.add_pipe("relation_maxent")
    write_corpus((example.reference for example in examples(nlp, BASIC)), tmp_path / "all.spacy")
    config = nlp.config
    config["components"]["entity_ruler"] = {"source": str(tmp_path / "ruler")}
    config["paths"] |= dict.fromkeys(["train", "dev"], str(tmp_path / "all.spacy"))
    config["training"] |= {"max_epochs": 1, "frozen_components": ["entity_ruler"]}
    config.to_disk(tmp_path / "config.cfg")
    command = [sys.executable, "-m", "spacy", "train", "config.cfg", "--output", "out"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    (relation,) = spacy.load(tmp_path / "out/model-last")("Uma married Vic.")._.relations
    assert relation.label == "spouse"


def test_the_stored_pipeline_opens_and_predicts_as_it_did(request):
    nlp = spacy.load(request.config.rootpath / "tests/fixtures/maxent-1")
    assert {middle: labels(nlp, middle) for middle in BASIC} == BASIC


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="Upgrade"):
        Learner(1.0).from_bytes(srsly.msgpack_dumps({"format": 99}))
