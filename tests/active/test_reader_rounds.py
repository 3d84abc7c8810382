"""Rounds that start from the real reader, on the starter corpus."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

from spacy_relsel import InputError, pretrained
from spacy_relsel.active import choosing
from spacy_relsel.active.rounds import Answer, Rounds
from spacy_relsel.active.simulate import labelled_sentences
from spacy_relsel.corpus import read_corpus
from spacy_relsel.models.reader import Reader

ROOT = Path(__file__).parents[2]
POOL = ROOT / "assets/starter/dev.jsonl"
LABELS = "born_in", "died_in", "founded", "capital_of", "headquartered_in", "married_to"


@pytest.fixture(autouse=True)
def few_questions(label, monkeypatch):
    """As many on every processor."""
    monkeypatch.setattr(Reader, "cost", lambda _: choosing.QUESTIONS / 300)
    Path("labels.txt").write_text("\n".join(LABELS))


@pytest.fixture(scope="module")
def gold():
    return {each.sentence.id: each.sentence for each in labelled_sentences(read_corpus(POOL))}


def arcs(sentences):
    return {(s.id, head, tail, label) for s in sentences for head, tail, label, _ in s.rows}


def answer(rounds, sentences):
    vocab = spacy.blank("en").vocab
    rounds.add_answers([Answer(s.id, "file", s.to_marks(vocab)) for s in sentences])


def test_names_alone_give_a_first_round_with_the_labels_drawn_in(label, gold):
    label("seed", POOL, "--labels", "labels.txt")
    sent = Rounds(Path("rounds")).waiting
    drawn, true = arcs(sent), arcs(gold[sentence.id] for sentence in sent)
    assert len({name for *_, name in drawn & true}) >= 5
    assert len(drawn & true) > len(drawn) / 2


def test_the_exported_pipeline_follows_people_where_they_contradict_the_reader(label, gold):
    label("seed", POOL, "--labels", "labels.txt", "--size", 45)
    rounds, swapped = Rounds(Path("rounds")), {"born_in": "died_in", "died_in": "born_in"}
    answers = [gold[sentence.id] for sentence in rounds.waiting]
    answers = [
        s._replace(rows=[(h, t, swapped.get(name, name), "") for h, t, name, _ in s.rows])
        for s in answers
    ]
    answer(rounds, answers)
    label("export", "--output", "model")
    nlp = spacy.load("model")
    contrary = [(s, row[2]) for s in answers for row in s.rows if row[2] in swapped]
    assert len(contrary) >= 6
    for sentence, name in contrary:
        assert name in [r.label for r in nlp(sentence.to_doc(nlp.vocab))._.relations]
    found = nlp("It rained. Bill Gates founded Microsoft.")._.relations
    assert [(r.head.text, r.label, r.tail.text) for r in found] == [
        ("Bill Gates", "founded", "Microsoft")
    ]


def test_raw_texts_and_phrases_are_all_that_it_takes(label):
    Path("texts.txt").write_text("Marie Curie moved to Paris. She taught Jean Perrin. It rained.\n")
    Path("phrases.csv").write_text("relation,phrase\nP802,{head} was the teacher of {tail}.\n")
    label("seed", "texts.txt", "--phrases", "phrases.csv")
    label("push", "--file", "out.jsonl")
    tasks = {
        task["text"]: task for task in map(json.loads, Path("out.jsonl").read_text().splitlines())
    }
    assert tasks.keys() == {"Marie Curie moved to Paris.", "She taught Jean Perrin."}
    assert not tasks["Marie Curie moved to Paris."]["relations"]
    assert {"from_id": 0, "to_id": 1, "type": "P802"} in tasks["She taught Jean Perrin."][
        "relations"
    ]
    assert "A was the teacher of B." in Path("rounds/guideline.md").read_text()


def test_a_slow_reader_is_asked_less(label, monkeypatch):
    asked, ask = [], Reader.ask
    monkeypatch.setattr(Reader, "ask", lambda self, qs: asked.extend(qs) or ask(self, qs))
    monkeypatch.setattr(Reader, "cost", lambda _: choosing.QUESTIONS / 500)
    label("seed", POOL, "--labels", "labels.txt")
    usual = len(asked)
    monkeypatch.setattr(Reader, "cost", lambda _: choosing.QUESTIONS)
    label("seed", POOL, "--labels", "labels.txt", "--rounds", "slow")
    assert len(asked) - usual < usual <= 500
    assert len(Rounds(Path("slow")).waiting) == 20


def test_without_a_network_the_rounds_go_on_without_the_reader(label, monkeypatch, caplog, gold):
    def offline(name):
        raise pretrained.Unavailable(f"{name} is not on this machine")

    label("seed", POOL, "--labels", "labels.txt")
    rounds = Rounds(Path("rounds"))
    answer(rounds, [gold[sentence.id] for sentence in rounds.waiting])
    monkeypatch.setattr(pretrained, "fetch", offline)
    assert "Wrote 25" in label("push", "--file", "out.jsonl")
    assert "Picked 20" in label("seed", POOL, "--labels", "labels.txt", "--rounds", "offline")
    assert caplog.text.count("Going on without the reader") == 2
    with pytest.raises(InputError, match="not on this machine"):
        label("seed", POOL, "--labels", "labels.txt", "--rounds", "named", "--reader", "some/model")
    with pytest.raises(InputError, match="--model"):
        label("seed", POOL.with_name("new.txt"), "--labels", "labels.txt", "--rounds", "raw")


def test_a_label_from_doccano_and_a_sentence_without_a_pair_are_taken_in(label, truth, jsonl):
    texts = [f"Ada hired Finn in {year}." for year in "abcdefg"] + [f"Ada {'and ' * 120}Finn."]
    jsonl(Path("pool.jsonl"), [truth(text) | {"relations": []} for text in texts])
    label("seed", "pool.jsonl", "--labels", "labels.txt", "--size", 5)
    rounds = Rounds(Path("rounds"))
    answer(rounds, [s._replace(rows=[(0, 1, "employs", "")]) for s in rounds.waiting])
    label("push", "--file", "out.jsonl")
    suggested = sorted(tuple(row[2] for row in s.rows) for s in Rounds(Path("rounds")).waiting)
    assert suggested == [(), ("employs",), ("employs",)]


def test_stored_rounds_with_a_reader_go_on_and_their_pipeline_opens(label):
    shutil.copytree(ROOT / "tests/fixtures/rounds-2", "rounds")
    assert "Wrote 3" in label("push", "--file", "out.jsonl", "--size", 3)
    assert any(sentence.rows for sentence in Rounds(Path("rounds")).waiting)
    nlp = spacy.load(ROOT / "tests/fixtures/maxent-reader-1")
    assert [r.label for r in nlp("Angela Merkel was born in Hamburg.")._.relations] == ["born_in"]


def test_the_reader_reaches_random_pickings_score_with_a_quarter_of_the_labels(label):
    Path("test.jsonl").write_text("".join(POOL.with_name("test.jsonl").open().readlines()[:50]))
    options = "--test", "test.jsonl", "--size", 40, "--sentences", 160, "--plot", "curves.png"
    printed = label("simulate", POOL, *options, "--output", "curves.json")
    curves = json.loads(Path("curves.json").read_text())
    (first,) = curves["mixed, reader"]
    assert first["macro_f1"] > curves["random"][-1]["macro_f1"] > 0
    assert f"Mixed, reader: {first['macro_f1']:.3f} after 40 sentences." in printed
