"""Rounds through files, with no server."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsel import InputError, get_relations, read_corpus
from spacy_relsel.active.rounds import Rounds
from spacy_relsel.active.sentence import split
from spacy_relsel.active.status import RoundStatus, Status
from spacy_relsel.corpus.judgments import read_judgments
from spacy_relsel.pipeline.gold import with_given_mentions


def lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


@pytest.fixture
def answer_round(label, truth, jsonl, tmp_path):
    def run(*options):
        Path("out.jsonl").unlink(missing_ok=True)
        label("push", "--file", "out.jsonl", *options)
        tasks = lines("out.jsonl")
        jsonl(tmp_path / "in.jsonl", [task | truth(task["text"]) for task in tasks])
        label("pull", "--file", "in.jsonl", "--confirmed")
        return tasks

    return run


def test_the_seed_is_spread_over_the_listed_labels(seeded):
    verbs = [w for s in Rounds(seeded(12)).waiting for w in s.words]
    assert [verbs.count(verb) for verb in ("married", "hired", "saw")] == [4, 4, 4]


def test_rounds_find_what_the_word_list_lacks_and_never_repeat(label, seeded, answer_round):
    folder = seeded()
    texts = [task["text"] for _ in range(4) for task in answer_round("--size", 25)]
    docs = list(read_corpus(folder / "corpus.spacy"))
    assert len(set(texts)) == 87 and [doc.text for doc in docs] == texts
    assert all(any(f" {verb} " in text for text in texts[12:]) for verb in ("wed", "employs"))
    report = label("status")
    assert f"{sum(r.label == 'spouse' for d in docs for r in get_relations(d))}  spouse" in report
    assert "Go on" in report and (folder / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_unconfirmed_lines_are_never_negatives(label, seeded, jsonl, tmp_path):
    seeded(3)
    label("push", "--file", "out.jsonl")
    label("push", "--file", "out.jsonl")  # the same again
    tasks = lines("out.jsonl")
    with pytest.raises(InputError, match="out.jsonl:1: .*--confirmed"):
        label("pull", "--file", "out.jsonl")
    jsonl(tmp_path / "out.jsonl", [t | {"is_confirmed": t is tasks[1]} for t in tasks])
    label("pull", "--file", "out.jsonl", "--confirmed")
    assert [doc.text for doc in read_corpus("rounds/corpus.spacy")] == [tasks[1]["text"]]
    with pytest.raises(InputError, match="someone's work"):
        label("push", "--file", "out.jsonl")


@pytest.mark.parametrize(
    "change, message",
    [
        ({"relations": [{"from_id": 0, "to_id": 9, "type": "spouse"}]}, "in.jsonl:2: .*id 9"),
        ({"text": "short"}, "in.jsonl:2: .*outside the text"),
        ({"entities": "none"}, "in.jsonl:2: .*must be a list"),
    ],
)
def test_a_bad_export_changes_nothing(label, seeded, jsonl, tmp_path, change, message):
    folder = seeded(2)
    label("push", "--file", "out.jsonl")
    good, bad = lines("out.jsonl")
    jsonl(tmp_path / "in.jsonl", [good, bad | change])
    with pytest.raises(InputError, match=message):
        label("pull", "--file", "in.jsonl", "--confirmed")
    assert not Rounds(folder).answers


def test_nothing_overwrites_the_rounds(label, seeded, answer_round):
    folder = seeded(2)
    answer_round()
    with pytest.raises(InputError, match="already holds rounds"):
        seeded()
    with pytest.raises(InputError, match="would be lost"):
        label("pull", "--file", "in.jsonl", "--confirmed", "--output", "rounds/answers.jsonl")
    with FileLock(folder / ".lock"), pytest.raises(InputError, match="at work"):
        label("push", "--file", "next.jsonl")
    with pytest.raises(InputError, match="holds other files"):
        label("seed", "pool.jsonl", "--words", "words.csv", "--rounds", ".", "--reader", "none")
    assert len(Rounds(folder).confirmed) == 2


def test_rounds_go_on_from_a_pipelines_maxent_and_export_it(label, corpus):
    Path("texts.txt").write_text("Ada wed Finn. It rained. Hugo saw Cleo.\n")
    Path("labels.txt").write_text("spouse\n")
    with pytest.raises(InputError, match="--model"):
        label("seed", "texts.txt", "--labels", "labels.txt", "--lang", "xx", "--reader", "none")
    assert not Path("rounds").exists()
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_maxent")
    nlp.initialize(lambda: map(with_given_mentions, read_corpus(corpus("train.jsonl", 100), nlp)))
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "PER", "pattern": n} for n in ("Ada", "Finn", "Hugo", "Cleo")])
    nlp.to_disk("model")
    label("seed", "texts.txt", "--model", "model")
    suggested = {s.text: [row[2] for row in s.rows] for s in Rounds(Path("rounds")).waiting}
    assert suggested == {"Ada wed Finn.": ["spouse"], "Hugo saw Cleo.": []}
    label("export", "--output", "again")
    assert [r.label for r in spacy.load("again")("Ada wed Finn.")._.relations] == ["spouse"]


def test_judgment_rounds_ask_about_the_least_sure_rows(label, corpus, jsonl, tmp_path):
    rows = [r for doc in read_corpus(corpus("distant.jsonl", 60)) for r in get_relations(doc)]
    scores = [0.99, 0.52, 0.01, 0.45, 0.9]
    selection = [
        {"id": r.id, "label": r.label, "score": s} for r, s in zip(rows, scores, strict=False)
    ]
    jsonl(tmp_path / "selection.jsonl", selection)
    label("seed", "distant.jsonl", "--selection", "selection.jsonl", "--size", 2)
    label("push", "--file", "out.jsonl")
    kept, rejected = lines("out.jsonl")
    jsonl(tmp_path / "in.jsonl", [kept, rejected | {"relations": []}])
    label("pull", "--file", "in.jsonl", "--confirmed")
    judgments = read_judgments("rounds/judgments.jsonl")
    for doc in read_corpus("distant.jsonl"):
        judgments.find_in(doc)
    assert [judgments.get(row.id, row.label) for row in rows[:4]] == [None, True, None, False]
    jsonl(tmp_path / "newer.jsonl", [selection[2] | {"score": 0.5}])
    label("push", "--file", "next.jsonl", "--size", 1, "--selection", "newer.jsonl")
    assert lines("next.jsonl")[0]["relations"][0]["row_id"] == rows[2].id


@pytest.mark.parametrize(
    "sentences, relations, least, advice",
    [(300, 150, 0.65, "You can stop"), (300, 150, 0.55, "Go on: 1 "), (40, 5, 0.99, "to trust")],
)
def test_a_stop_takes_certainty_and_enough_labels(sentences, relations, least, advice):
    rounds = [RoundStatus(sentences, sentences, relations, None)]
    assert advice in Status(rounds, {"x": relations}, 2, [], np.array([least, 1])).advice(0.6)


WORDS = st.sampled_from(["Ä", "😀", "x", "\r\n", " ", "👨‍👩‍👧", "<b>", "e\u0301"])
NLP = spacy.blank("xx")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(WORDS), st.lists(WORDS), st.lists(WORDS))
def test_offsets_survive_doccanos_units(before, between, after):
    doc = NLP(" ".join([*before, "Ada", *between, "Ben", *after]))
    doc.ents = [doc.char_span(t.idx, t.idx + 3, "PER") for t in doc if t.text in ("Ada", "Ben")]
    (sentence,) = split(doc, None)
    marks = sentence.to_marks(NLP.vocab)
    assert marks["text"] == sentence.text == doc.text.strip()
    assert [span.text for span in sentence.with_marks(marks, NLP).ents] == ["Ada", "Ben"]


def test_the_stored_rounds_open_and_go_on(label, answer_round, request, tmp_path):
    folder = shutil.copytree(
        request.config.rootpath / "tests/fixtures/rounds-1", tmp_path / "rounds"
    )
    assert (len(Rounds(folder).confirmed), len(Rounds(folder).waiting)) == (6, 4)
    assert len(answer_round()) == 4
    assert len(answer_round("--size", 3)) == 3
    assert len(list(read_corpus(folder / "corpus.spacy"))) == 13
    (folder / "rounds.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="Upgrade"):
        label("status")
