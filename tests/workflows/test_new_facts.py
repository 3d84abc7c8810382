"""The README's three commands with no options, and so with the real NER and reader."""

import csv
import os
import subprocess
import sys
from itertools import cycle

import numpy as np
import pytest
import spacy
from typer.testing import CliRunner

from spacy_relsel import InputError, get_relations, read_corpus
from spacy_relsel.cli import app
from spacy_relsel.models.reader import Reader

PEOPLE = [f"{a} {b}" for a in ("Anna", "Karl", "Rosa", "Hugo") for b in ("Berg", "Lund", "Moss")]
PLACES = ["Oslo", "Lyon", "Porto", "Leeds", "Turin"]
STATED = ["{} was born in {}.", "{} was born in {} in 1901.", "{}, born in {}, wrote novels."]
NEW = """\
Angela Merkel was born in Hamburg.
Taylor Swift was not born in Nashville.
Carl Oglesby wrote plays. He was born in Akron. Oglesby was born in Akron in 1935.
Nina Simone's mother was born in Inman.
Elon Musk criticised Berlin last week.
Anna Berg was born in Oslo.
"""


def relsel(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Every pair of a person and a place has the label, and the table lacks a third of them."""
    folder, facts = tmp_path_factory.mktemp("job"), list(zip(PEOPLE, cycle(PLACES)))
    lines = [wording.format(*fact) for fact in facts for wording in STATED]
    lines += ["{} once visited {}.".format(*fact) for fact in facts[:8]]
    (folder / "texts.txt").write_text("\n".join(lines))
    rows = [f"{head},born_in,{tail}" for head, tail in facts[:8]] + ["Anna Berg,owns,Initech"]
    (folder / "facts.csv").write_text("\n".join(["head,relation,tail", *rows]))
    (folder / "new.txt").write_text(NEW)
    said = relsel("distant", folder / "texts.txt", folder / "facts.csv", "-o", folder / "c.spacy")
    said += relsel(
        "train", folder / "c.spacy", "-o", folder / "model", "--set", "training.max_epochs=6"
    )
    return folder, said


def test_new_facts_are_found_under_full_names_and_near_misses_are_not(job):
    folder, _ = job
    known = "--known", folder / "facts.csv"
    relsel("facts", folder / "model", folder / "new.txt", "-o", folder / "found.csv", *known)
    found = {(r["head"], r["tail"], r["count"], r["known"]) for r in table(folder / "found.csv")}
    assert found == {
        ("Angela Merkel", "Hamburg", "1", "no"),
        ("Carl Oglesby", "Akron", "2", "no"),
        ("Anna Berg", "Oslo", "1", "yes"),
    }


@pytest.mark.parametrize("show, is_said", [(2, True), (3, False)])
def test_it_says_when_only_some_facts_are_printed(job, tmp_path, show, is_said):
    options = "-o", tmp_path / "found.csv", "--show", show
    said = relsel("facts", job[0] / "model", job[0] / "new.txt", *options)
    assert said.count("--born_in-->") == show and ("The surest" in said) == is_said


def test_predictions_give_the_full_name_beside_the_words(job):
    folder, _ = job
    relsel("predict", folder / "model", folder / "new.txt", "-o", folder / "said.csv")
    heads = [(row["head"], row["head_full_name"]) for row in table(folder / "said.csv")]
    assert heads[1:3] == [("He", "Carl Oglesby"), ("Oglesby", "Carl Oglesby")]


def test_wrong_rows_are_dropped_unlisted_facts_added_and_all_of_it_is_said(job):
    folder, said = job
    assert ["born_in", "32", "24", "12"] in [line.split()[:4] for line in said.splitlines()]
    assert "{head} was born in {tail}." in said
    assert "(no relation)" in said and "read as no relation" not in said
    assert 'owns has no row: none of its tails, such as "Initech"' in said
    assert [row["relation"] for row in table(folder / "model" / "phrases.csv")] == ["born_in"]


@pytest.mark.parametrize(
    "text, reason",
    [
        ("it rained all day.", "found no names"),
        ("Oslo is far from Lyon.", "no two of the types"),
        ("Angela Merkel never saw Lyon.", "no sentence states"),
    ],
)
def test_a_run_that_finds_nothing_says_why(job, tmp_path, text, reason):
    (tmp_path / "t.txt").write_text(text)
    assert reason in relsel("facts", job[0] / "model", tmp_path / "t.txt", "-o", tmp_path / "f.csv")


def test_a_fast_pipeline_holds_no_transformer_and_follows_the_user_s_phrases(job, tmp_path):
    (tmp_path / "phrases.csv").write_text("relation,phrase\nborn_in,{head} visited {tail}.\n")
    options = "--fast", "--phrases", tmp_path / "phrases.csv", "--set", "training.max_epochs=4"
    assert "visited" in relsel("train", job[0] / "c.spacy", "-o", tmp_path / "model", *options)
    nlp = spacy.load(tmp_path / "model")
    assert nlp.pipe_names == ["entity_finder", "relation_selector"]
    assert nlp.get_pipe("entity_finder").ner is None


def test_phrases_alone_give_a_corpus(job, tmp_path):
    (tmp_path / "phrases.csv").write_text("relation,phrase\nborn_in,{head} was born in {tail}.\n")
    phrases = "--phrases", tmp_path / "phrases.csv"
    relsel("distant", job[0] / "texts.txt", *phrases, "-o", tmp_path / "c.spacy")
    docs = list(read_corpus(tmp_path / "c.spacy"))
    heads = [[r.head.label_ for r in get_relations(doc)] for doc in docs]
    assert heads == [["PER"] * ("born" in doc.text) for doc in docs] and len(docs) == 44


def test_without_a_network_it_says_so_and_goes_on(job, tmp_path):
    folder, _ = job
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    code = """
import sys, spacy
from spacy_relsel.corpus.distant import label_files
from spacy_relsel.pipeline.training import train
label_files(*sys.argv[1:], "c.spacy")
nlp = train("c.spacy", overrides={"training.max_epochs": 4})
print(nlp.pipe_names, len(nlp("Anna Berg was born in Oslo.")._.relations))
"""
    command = [sys.executable, "-c", code, folder / "texts.txt", folder / "facts.csv"]
    result = subprocess.run(command, env=offline, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "['entity_finder', 'relation_selector'] 1\n", result.stderr
    assert result.stderr.count("Training without the reader") == 1


@pytest.mark.parametrize(
    "pipe, config",
    [
        ("entity_finder", {"ner": "not/here"}),
        ("relation_reader", {"reader": "not/here", "phrases": {"met": "{head} met {tail}."}}),
    ],
)
def test_a_pipeline_that_lacks_its_model_says_what_to_do(world, monkeypatch, pipe, config):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    nlp = spacy.blank("en")
    nlp.add_pipe(pipe, config=config)
    text = "Ada met Bo."
    with pytest.raises(InputError, match="not/here is not on this machine.*train --fast"):
        nlp(text if pipe == "entity_finder" else world.doc(text, nlp=nlp))


def test_a_reader_that_says_yes_to_everything_labels_only_its_firmest_yes(tmp_path, monkeypatch):
    def ask(_, questions):
        return np.array([7.0 if text == claim else 4.0 for text, claim in questions])

    monkeypatch.setattr(Reader, "ask", ask)
    facts = list(zip(PEOPLE, cycle(PLACES)))
    verbs = "was born in", "saw", "left", "loved", "painted", "praised"
    (tmp_path / "t.txt").write_text("\n".join(f"{a} {v} {b}." for a, b in facts for v in verbs))
    (tmp_path / "p.csv").write_text("relation,phrase\nborn_in,{head} was born in {tail}.\n")
    relsel(
        "distant", tmp_path / "t.txt", "--phrases", tmp_path / "p.csv", "-o", tmp_path / "c.spacy"
    )
    labelled = [doc.text for doc in read_corpus(tmp_path / "c.spacy") if get_relations(doc)]
    assert labelled == [f"{a} was born in {b}." for a, b in facts]
