import csv
import json

import pytest
from typer.testing import CliRunner

from spacy_relsel import InputError, novels
from spacy_relsel.cli import app


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def relsel(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_labels_from_a_round_reach_the_network_and_later_corrections(tmp_path):
    book = tmp_path / "see.txt"
    book.write_text("Karl rief seinen Steuermann. Da kam sein Steuermann an Bord.", "utf-8")
    relsel("label seed see.txt --model novels --words novels --labels novels")
    relsel("label push --file round.jsonl")
    exchanged = tmp_path / "round.jsonl"
    records = [json.loads(line) for line in exchanged.read_text("utf-8").splitlines()]
    for record in records:
        owner, noun = (entity["id"] for entity in record["entities"][-2:])
        record["relations"] = [{"id": 1, "from_id": owner, "to_id": noun, "type": "hasProvider"}]
    exchanged.write_text("\n".join(map(json.dumps, records)), "utf-8")
    relsel("label pull --file round.jsonl --confirmed")
    relsel("correct rounds/corpus.spacy --output mine")
    relsel("novel see.txt --model mine --output out")
    with (tmp_path / "out/see/relations.csv").open(encoding="utf-8-sig") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["hasProvider"] * 2

    (tmp_path / "more.txt").write_text("[Ihr|a|1] [Maler|b|2] kam. {1 hasGuest 2}", "utf-8")
    relsel("correct more.txt --base mine --output mine")
    doc = novels.load("mine")("Ihr Maler kam. Da kam sein Steuermann an Bord.")
    assert [relation.label for relation in doc._.relations] == ["hasGuest", "hasProvider"]


def test_a_base_that_is_no_model_is_named(tmp_path):
    (tmp_path / "more.txt").write_text("[Ihr|a|1] [Sohn|b|2] kam. {1 hasSon 2}", "utf-8")
    with pytest.raises(InputError, match="nowhere"):
        relsel("correct more.txt --base nowhere --output mine")


def arcs(doc):
    return [(r.head.text, r.label, r.tail.text) for r in doc._.relations]


def test_a_labelled_sentence_comes_out_as_labelled_and_any_pair_can_be_taught(tmp_path):
    (tmp_path / "mine.txt").write_text(
        "[Karl|k|1], seit Jahren verfeindet, mied [Fritz|f|2]. {1 hasEnemy 2}\n"
        "[Anna|a|1] kam, und bald traute man [Karl|k|2]. {1 hasSpouse 2}\n"
        "Die [Linde|l|1] kannte [Anna|a|2]. {1 hasFriend 2}\n"
        "[Anna|a] rief [ihre|a] [Mutter|m].\n",
        "utf-8",
    )
    text = (
        "Es war Mai. »Anna kam,\nund bald traute man Karl.« Die Linde kannte Anna. "
        "Anna rief ihre Mutter. Karl rief seinen Vater."
    )
    assert [label for _, label, _ in arcs(novels.load()(text))] == ["hasMother", "hasFather"]
    relsel("correct mine.txt --output mine")
    mine = novels.load("mine")
    assert arcs(mine(text)) == [
        ("Anna", "hasSpouse", "Karl"),
        ("Linde", "hasFriend", "Anna"),
        ("seinen", "hasFather", "Vater"),
    ]
    other = "Otto, seit Jahren verfeindet, mied Paul."
    assert arcs(novels.load()(other)) == [] and arcs(mine(other)) == [("Otto", "hasEnemy", "Paul")]
