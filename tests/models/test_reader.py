"""With the real entailment model."""

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsel import InputError, pretrained
from spacy_relsel.models import reader
from spacy_relsel.models.phrases import guess_phrases, read_phrases
from spacy_relsel.models.proposals import Passage
from spacy_relsel.selection.data import Finding

BORN = "Ada was born in Rome."
QUESTIONS = [
    ("Ada, a native of Rome, wrote poems.", BORN),
    ("Ada was not born in Rome.", BORN),
    ("Ada's mother was born in Rome, " + "far, " * 30 + "far away.", BORN),
]


def test_answers_are_those_of_the_plain_model(monkeypatch):
    monkeypatch.setattr(pretrained, "quickest_dtype", lambda: torch.float32)
    model, tokenizer = pretrained.load(reader.SMALL_ENGLISH, "AutoModelForSequenceClassification")
    quick = reader.entailment(reader.SMALL_ENGLISH, QUESTIONS, cores=2)
    with torch.inference_mode():
        logits = [model(**tokenizer(*q, return_tensors="pt")).logits[0] for q in QUESTIONS]
    assert quick == pytest.approx([float(yes - no) for yes, no in logits], abs=2e-3)
    assert list(np.sign(quick)) == [1, -1, -1]


def test_bfloat16_changes_the_odds_by_a_fifth_at_most(monkeypatch):
    answers = []
    for dtype in torch.float32, torch.bfloat16:
        monkeypatch.setattr(pretrained, "quickest_dtype", lambda dtype=dtype: dtype)
        answers.append(reader.entailment(reader.SMALL_ENGLISH, QUESTIONS))
    assert answers[0] != answers[1] == pytest.approx(answers[0], abs=np.log(1.2))


def test_no_question_is_asked_twice_and_no_text_is_stored(monkeypatch, tmp_path):
    monkeypatch.setenv("RELSEL_CACHE", str(tmp_path))
    first = reader.Reader(reader.SMALL_ENGLISH).ask(QUESTIONS[:2])
    monkeypatch.setattr(reader, "entailment", lambda *_, **__: pytest.fail("asked again"))
    assert list(reader.Reader(reader.SMALL_ENGLISH).ask(QUESTIONS[1::-1])) == list(first[::-1])
    assert all(b"Ada" not in file.read_bytes() for file in tmp_path.iterdir())


def test_the_pipe_finds_relations_from_phrases_alone_and_can_be_saved(tmp_path):
    nlp = spacy.blank("en")
    names = [{"label": "X", "pattern": name} for name in ("Ada", "Rome", "Oslo")]
    nlp.add_pipe("entity_ruler").add_patterns(names)
    nlp.add_pipe("relation_reader", config={"phrases": {"born_in": "{head} was born in {tail}."}})
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Ada was born in Rome and never saw Oslo.")
    assert [(r.head.text, r.label, r.tail.text) for r in doc._.relations] == [
        ("Ada", "born_in", "Rome")
    ]


def test_after_another_pipe_it_checks_only_that_one_s_relations(world, model_dir):
    nlp = spacy.load(model_dir)
    nlp.add_pipe("relation_reader", config={"phrases": {"founder": "{head} founded {tail}."}})
    assert world.extract(nlp, "Ada once founded there Initech.") == [("Ada", "founder", "Initech")]
    assert world.extract(nlp, "Ada once advises there Initech.") == [("Ada", "adviser", "Initech")]
    denial = "Ada never founded there Initech."
    assert world.extract(nlp, denial) == []
    with nlp.select_pipes(disable="relation_reader"):
        assert world.extract(nlp, denial) == [("Ada", "founder", "Initech")]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(*[st.integers(0, 70)] * 3, st.sampled_from([" ", "  ", "\n"]))
def test_a_premise_holds_both_names_and_is_of_bounded_length(before, between, after, space):
    words = [*["x"] * before, "Ada", *["y"] * between, "Rome", *["z"] * after]
    text = space.join(words)
    head, tail = ((text.index(n), text.index(n) + len(n), "", "") for n in ("Rome", "Ada"))
    premise = reader.premise(Passage(text, 0, len(text), head, tail)).split()
    counts = [premise.count(word) for word in ("x", "Ada", "y", "Rome", "z")]
    limits = reader.CONTEXT, 1, reader.MAX_GAP, 1, reader.CONTEXT
    assert counts == list(map(min, (before, 1, between, 1, after), limits))


@pytest.mark.parametrize(
    "label, lang, likeliest",
    [
        ("works_for", "en", "{head} works for {tail}."),
        ("born_in", "en", "{head} was born in {tail}."),
        ("capital_of", "en", "{head} is the capital of {tail}."),
        ("/people/person/place_lived", "en", "{head} lived in {tail}."),
        ("/sports/sports_team/coach", "en", "The coach of the sports team {head} is {tail}."),
        ("per:placeOfBirth", "en", "The place of birth of {head} is {tail}."),
        ("children", "en", "The child of {head} is {tail}."),
        ("TREATS", "en", "{head} treats {tail}."),
        ("Cause-Effect", "en", "{head} is the cause of {tail}."),
        ("geboren_in", "de", "{head} ist geboren in {tail}."),
    ],
)
def test_a_label_s_name_is_read_as_a_sentence(label, lang, likeliest):
    assert guess_phrases(label, lang)[0] == likeliest


def test_an_irregular_verb_gets_its_own_participle():
    assert "{tail} is made by {head}." in guess_phrases("makes", "en")


def test_a_phrase_without_both_slots_is_refused_with_its_line(tmp_path):
    (tmp_path / "p.csv").write_text("Relation;Phrase\na;{Head} likes {tail}\nb;{head} is nice\n")
    with pytest.raises(InputError, match=r"p\.csv:3.*needs both"):
        read_phrases(tmp_path / "p.csv")


def test_a_label_that_a_config_key_cannot_hold_is_saved_from_a_list(tmp_path):
    rows = [["per:spouse", "{head} married {tail}."], ["per:title", "{head} is a {tail}."]]
    as_keys, as_list = spacy.blank("en"), spacy.blank("en")
    as_keys.add_pipe("relation_reader", config={"phrases": dict(rows)})
    with pytest.raises(InputError, match="as a list"):
        as_keys.to_disk(tmp_path)
    as_list.add_pipe("relation_reader", config={"phrases": rows})
    as_list.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("relation_reader").labels == ("per:spouse", "per:title")


@pytest.mark.parametrize("judged, found", [(True, 0), (False, 1)])
def test_a_lukewarm_no_overrules_only_what_was_learned_from_noisy_labels(
    world, model_dir, monkeypatch, judged, found
):
    monkeypatch.setattr(reader.Reader, "ask", lambda _, questions: np.full(len(questions), -1.0))
    nlp = spacy.load(model_dir)
    finding = Finding(["{head} founded {tail}."], trust=1.0, judged=judged)
    nlp.add_pipe("relation_reader").adopt({"founder": finding})
    assert len(world.extract(nlp, "Ada today founded there Initech in 1999.")) == found
