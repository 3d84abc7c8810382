"""Verdicts add up, stick to their sentences, and survive a spreadsheet."""

import csv
import shutil
import subprocess

import pytest
import srsly

from spacy_relsel import Relation, get_relations, read_corpus, write_corpus
from spacy_relsel.corpus.judgments import read_judgments, row_key
from spacy_relsel.corpus.tables import write_table
from spacy_relsel.pipeline.training_run import TrainingRun
from spacy_relsel.relation import get_records, set_records
from spacy_relsel.selection.default import DefaultSelector
from spacy_relsel.sentences import Sentences

BRIEF = "--set", "training.max_epochs=2", "--reader", "none"


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def save(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])


def judge(path, answer):
    """Answer for the first open suspect, with a note in a column of one's own."""
    rows = [row | {"note": ""} for row in table(path)]
    row = next(row for row in rows if not row["correct"])
    row.update(correct=answer, note="asked Bo")
    save(path, rows)
    return row["id"]


def kept(folder):
    return {row["id"]: row["keep"] for row in srsly.read_jsonl(folder / "selection.jsonl")}


def judged_sentences(judgments, corpus):
    judgments, found = read_judgments(judgments), {}
    for doc in read_corpus(corpus):
        judgments.find_in(doc)
        found.update((doc.text, judgments.get(row.id, row.label)) for row in get_relations(doc))
    return {text: verdict for text, verdict in found.items() if verdict is not None}


@pytest.fixture
def corpus(world, tmp_path):
    """With the ids that 0.1.0's `distant` wrote."""
    docs = world.corpus(500, noise=0.25)
    for number, doc in enumerate(docs):
        set_records(doc, [(*row[:4], f"{number}:1:1") for row in get_records(doc)])
    write_corpus(docs, tmp_path / "corpus.spacy")
    return tmp_path / "corpus.spacy"


def test_verdicts_add_up_over_runs_and_notes_are_kept(relsel, corpus, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    assert "Kept" in relsel("clean", corpus, "-o", first, *BRIEF)
    right = judge(first / "suspects.csv", "yes")
    relsel("clean", corpus, "-o", first, *BRIEF)
    assert kept(first)[right] and "asked Bo" in (first / "suspects.yours-1.csv").read_text()

    also_right = judge(first / "suspects.csv", "Ja")
    wrong = next(row for row, keep in kept(first).items() if keep and row != right)
    srsly.write_jsonl(tmp_path / "more.jsonl", [{"id": wrong, "correct": False}])
    files = "--judgments", first / "suspects.csv", "--judgments", tmp_path / "more.jsonl"
    relsel("clean", corpus, "-o", second, *files, *BRIEF)
    assert [kept(second)[row] for row in (right, also_right, wrong)] == [True, True, False]
    assert len(table(second / "verdicts.csv")) == 3


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="needs Gnumeric")
def test_verdicts_survive_a_spreadsheet_also_without_keys(relsel, corpus, tmp_path):
    relsel("clean", corpus, "-o", tmp_path / "out", *BRIEF)
    rows = [row | {"correct": "TRUE"} for row in table(tmp_path / "out" / "suspects.csv")]
    as_in_0_1_0 = [{name: cell for name, cell in row.items() if name != "key"} for row in rows]
    for saved in rows, as_in_0_1_0:
        save(tmp_path / "a.csv", saved)
        for names in ("a.csv", "b.xlsx"), ("b.xlsx", "c.csv"):
            subprocess.run(["ssconvert", *names], cwd=tmp_path, check=True, capture_output=True)
            judged = judged_sentences(tmp_path / names[1], corpus)
            assert judged == {row["sentence"]: True for row in rows}
        assert table(tmp_path / "c.csv")[0]["id"] != rows[0]["id"]


def test_verdicts_follow_their_sentence_when_lines_move(tmp_path):
    header = ["sentence", "head", "tail", "relation"]
    rows = [[f"Ada met Bo in {year}.", "Ada", "Bo", "met"] for year in (1860, 1861, 1862)]
    write_table(tmp_path / "all.csv", header, rows)
    write_table(tmp_path / "kept.csv", header, rows[1:])
    write_table(tmp_path / "old.csv", ["id", *header, "correct"], [[3, *rows[1], "no"]])
    srsly.write_jsonl(tmp_path / "ids.jsonl", [{"id": 3, "correct": False}])
    judgments = read_judgments(tmp_path / "ids.jsonl")
    for doc in read_corpus(tmp_path / "all.csv"):
        judgments.find_in(doc)
    judgments.write(tmp_path / "new.csv")
    for name in "old.csv", "new.csv":
        assert judged_sentences(tmp_path / name, tmp_path / "kept.csv") == {rows[1][0]: False}


def test_what_the_selector_finds_missing_is_written_as_a_corpus(
    relsel, world, tmp_path, monkeypatch
):
    def missing(run):  # So that the test doesn't hang on what a tiny corpus teaches.
        return [
            (passage, "founder", 0.9)
            for passage in run.corpus.passages
            if passage.names == ("Ada", "Acmex")
        ]

    monkeypatch.setattr(TrainingRun, "missing", missing)
    docs = [*world.corpus(40), world.doc("it rained. so Ada started Acmex.", None)]
    write_corpus(docs, tmp_path / "c.spacy")
    assert "1 pairs that seem" in relsel(
        "clean", tmp_path / "c.spacy", "-o", tmp_path / "out", *BRIEF
    )
    [doc] = read_corpus(tmp_path / "out" / "missing.csv")
    [(head, tail, label, *_)] = get_relations(doc)
    assert (doc.text, head.text, label, tail.text) == (
        "so Ada started Acmex.",
        "Ada",
        "founder",
        "Acmex",
    )


def test_verdicts_on_missing_labels_overrule_the_selector(relsel, world, tmp_path, monkeypatch):
    def eager(data, witnesses):
        selection = data.as_given()
        all_founders = selection.targets.copy()
        all_founders[:, data.labels.index("founder")] = 1
        yield selection._replace(targets=all_founders)

    docs = [world.doc(f"so {name} met Acmex.", None) for name in ("Ada", "Bea")]
    write_corpus([*world.corpus(40), *docs], tmp_path / "c.spacy")
    ada, bea = (row_key(Relation(*doc.ents, ""), Sentences(doc)) for doc in docs)
    verdicts = [(ada, "adviser", True), (bea, "founder", False)]
    write_table(tmp_path / "v.csv", ["key", "label", "correct"], verdicts)
    monkeypatch.setattr(DefaultSelector, "__call__", staticmethod(eager))
    for given in ["--judgments", tmp_path / "v.csv"], []:  # The folder remembers them.
        relsel("clean", tmp_path / "c.spacy", "-o", tmp_path / "out", *given, *BRIEF)
        missing = {(row["head"], row["relation"]) for row in table(tmp_path / "out/missing.csv")}
        assert missing & {("Ada", "adviser"), ("Ada", "founder"), ("Bea", "founder")} == {
            ("Ada", "adviser"),
            ("Ada", "founder"),
        }
        assert '"founder","rejected"' in (tmp_path / "out/report.html").read_text()
