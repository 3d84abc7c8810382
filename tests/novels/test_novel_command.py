import csv
import gc
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
import requests
import spacy
from typer.testing import CliRunner

from spacy_relsel import InputError, novels
from spacy_relsel.cli import app
from spacy_relsel.novels import batch
from spacy_relsel.novels.workbench.folder import Folder
from spacy_relsel.novels.workbench.requests import Request
from spacy_relsel.novels.workbench.review import Review

RELEASED = Path(__file__).parents[1] / "fixtures" / "novel-1"

STORY = """Erstes Kapitel

Anna saß im Garten. Da kam Luise, Annas Mutter, aus dem Haus. Anna dachte an ihren Onkel.

Zweites Kapitel

Karl stand am Tor. Karl liebte Anna. = Annas Mutter hieß Luise, und <img src=x> </script> & mehr.
"""


@pytest.fixture(scope="module")
def nlp():
    return novels.load()


@pytest.fixture
def book(tmp_path, nlp, monkeypatch):
    monkeypatch.setattr(
        batch, "load", lambda path: nlp if path == novels.MODEL else novels.load(path)
    )
    (tmp_path / "books").mkdir()
    path = tmp_path / "books" / "garten.txt"
    path.write_text(STORY, "utf-8")
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def run(path, out, **options):
    return [outcome.status for outcome in batch.analyse_books([path], out, **options)]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def edges(folder):
    graph = nx.read_gexf(folder / "network.gexf")
    return {(head, edge["relation"], tail) for head, tail, edge in graph.edges(data=True)}


def rename(table, old, new, target=None):
    (target or table).write_bytes(
        table.read_bytes().replace(f"\n{old},".encode(), f"\n{new},".encode())
    )


def test_a_book_becomes_tables_and_a_graph(book, out):
    result = CliRunner().invoke(app, ["novel", str(book), "--output", str(out)])
    assert result.exit_code == 0 and "report.html" in result.output
    folder = out / "garten"
    assert edges(folder) == {
        ("Anna", "hasMother", "Luise"),
        ("Karl", "loves", "Anna"),
    }
    text, statements = (folder / "text.txt").read_text("utf-8"), rows(folder / "relations.csv")
    assert [row["chapter"] for row in statements] == ["1", "1", "2", "2"]
    for row in statements:
        assert text[int(row["tail_start"]) : int(row["tail_end"])] == row["tail_text"]
        assert row["tail_text"] in row["sentence"]
    assert [(row["family"], row["love"]) for row in rows(out / "books.csv")] == [("1", "1")]


def test_a_finished_book_is_skipped_until_something_changes(book, out, tmp_path):
    assert run(book, out) + run(book, out) == ["done", "unchanged"]
    book.write_text(STORY + "Ende.", "utf-8")
    assert run(book, out) == ["done"]
    (out / "garten" / "report.html").unlink()
    assert run(book, out) == ["done"]
    model = shutil.copytree(novels.MODEL, tmp_path / "model")
    assert run(book, out, model=model) + run(book, out, model=model) == ["done", "unchanged"]
    (model / "meta.json").write_bytes((model / "meta.json").read_bytes() + b" ")
    assert run(book, out, model=model) == ["done"]


def test_an_edited_table_is_applied_and_never_overwritten(book, out):
    run(book, out)
    table, notes = out / "garten" / "characters.csv", out / "garten" / "notes.txt"
    rename(table, "Annas Onkel", "Karl")
    notes.write_text("meins")
    edited = table.read_bytes()
    assert run(book, out) + run(book, out) == ["done", "unchanged"]
    book.write_text(STORY + "Ende.", "utf-8")
    assert run(book, out) == ["done"]
    assert table.read_bytes() == edited and notes.exists()
    new = {row["name"]: row["forms"] for row in rows(out / "garten" / "characters-new.csv")}
    assert new["Karl"] == "Karl | Annas Onkel"

    second = out / "garten" / "characters-new.csv"
    rename(second, "Karl", "Carl")
    edited = second.read_bytes()
    assert run(book, out, characters=second) == ["done"]
    assert second.read_bytes() == edited and ("Carl", "loves", "Anna") in edges(out / "garten")


def test_corrections_come_from_another_file_and_formulas_stay_text(book, out, tmp_path):
    run(book, out)
    rename(out / "garten" / "characters.csv", "Luise", "=1+1 <b>", tmp_path / "mine.csv")
    run(book, out, characters=tmp_path / "mine.csv")
    assert ("Anna", "hasMother", "=1+1 <b>") in edges(out / "garten")
    assert rows(out / "garten" / "relations.csv")[0]["tail"] == "'=1+1 <b>"


def test_an_unchanged_table_changes_nothing(book, out):
    run(book, out)
    before = (out / "garten" / "relations.csv").read_bytes()
    assert run(book, out, characters=out / "garten" / "characters.csv") == ["done"]
    assert (out / "garten" / "relations.csv").read_bytes() == before
    assert not any(row["edited"] for row in rows(out / "garten" / "nodes.csv"))


def test_what_the_table_changes_is_marked_as_hers(book, out):
    book.write_text(
        f"{STORY} Karl Roth kam. Berta schlief. »Komm, Anna!« rief Fritz.",
        "utf-8",
    )
    table = book.with_name("mine.csv")
    table.write_text(
        "name,forms\nAnna,Anna\nMama,Luise\nKarl,Karl\nRoth,Karl Roth\n"
        "Berta,Berta | Fritz\nGarten,Garten\n",
        "utf-8",
    )
    run(book, out, characters=table)
    folder = out / "garten"
    marks = {row["id"]: row["edited"] for row in rows(folder / "nodes.csv") if row["edited"]}
    assert marks == {
        "Mama": "renamed",
        "Karl": "split",
        "Roth": "split",
        "Berta": "merged",
        "Garten": "added",
    }
    assert {row["text"] for row in rows(folder / "mentions.csv") if row["edited"]} == {
        "Karl Roth",
        "Fritz",
        "Garten",
    }
    assert [(r["speaker"], r["edited"]) for r in rows(folder / "speeches.csv")] == [
        ("Berta", "yes")
    ]
    assert (folder / "persons.xml").read_text("utf-8").count('resp="#reader"') == len(marks)


def test_one_bad_book_stops_no_other_in_parallel_either(book, out):
    (book.parent / "abgebrochen.xml").write_text("<TEI>")
    (book.parent / "niemand.txt").write_text("Es regnete.")
    result = CliRunner().invoke(app, ["novel", str(book.parent), "-o", str(out), "--jobs", "2"])
    assert "1 of 3 books failed" in str(result.exception)
    overview = [(r["book"], r["edges"], bool(r["error"])) for r in rows(out / "books.csv")]
    assert overview == [("abgebrochen", "", True), ("garten", "2", False), ("niemand", "0", False)]


def test_books_run_on_a_cluster(book, out):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert run(book, out, scheduler=cluster.scheduler_address) == ["done"]
    assert len(edges(out / "garten")) == 2


def test_other_peoples_files_and_results_are_safe(book, out, tmp_path):
    with pytest.raises(InputError, match="holds other files"):
        run(book, tmp_path)
    run(book, out)
    namesake = tmp_path / "garten.txt"
    namesake.write_text("Ein anderes Buch.")
    assert run(namesake, out) == ["failed"] and edges(out / "garten")
    with pytest.raises(InputError, match='would share the folder "garten"'):
        list(batch.analyse_books([book, namesake], out))
    (out / "garten" / batch.RECORD).write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format version 99"):
        run(book, out)


def test_a_missing_or_unfit_model_ends_the_run(book, out, tmp_path):
    with pytest.raises(InputError, match="no spaCy pipeline"):
        run(book, out, model=tmp_path / "model")
    spacy.blank("de").to_disk(tmp_path / "model")
    with pytest.raises(InputError, match="finds no character mentions"):
        run(book, out, model=tmp_path / "model")


def change(folder, action, *who, **fields):
    review = Review(Folder(folder))
    review.change(Request(action=action, who=list(who), **fields))
    review.close()


def test_edits_in_the_page_outlast_reruns_and_go_together_with_the_table(book, out):
    run(book, out)
    folder = out / "garten"
    change(folder, "rename", "Karl", name="Carl")
    change(folder, "relate", "Carl", "Luise", label="hasTeacher")
    assert run(book, out) == ["unchanged"]
    book.write_text(f"Vorwort\n\nEs war im Mai.\n\n{STORY}", "utf-8")
    rename(folder / "characters.csv", "Luise", "Mama")
    assert run(book, out) == ["done"] and ("Carl", "hasTeacher", "Mama") in edges(folder)
    rename(folder / "characters.csv", "Carl", "Charles")
    assert run(book, out) == ["done"] and ("Charles", "hasTeacher", "Mama") in edges(folder)
    (folder / "characters.csv").unlink()
    (folder / "corrections.json").unlink()
    assert run(book, out) == ["done"] and ("Anna", "hasMother", "Luise") in edges(folder)
    assert not any(label == "hasTeacher" for _, label, _ in edges(folder))
    assert not (folder / "characters-new.csv").exists()


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_folder_of_the_first_release_is_carried_on(book, out, is_edited):
    shutil.copytree(RELEASED, out)
    table = out / "garten" / "characters.csv"
    if is_edited:  # with a form under two names, as that release wrote it
        rename(table, "Luise", "Mama\x01")
        table.write_bytes(table.read_bytes() + b"Ann,f,Karl,name,1\r\n")
    before = table.read_bytes()
    assert run(book, out) == ["done"]
    assert ("Anna", "hasMother", "Mama" if is_edited else "Luise") in edges(out / "garten")
    assert (table.read_bytes() == before) == is_edited
    assert not list(out.glob("garten/characters.yours*"))


def test_a_summarys_claims_are_listed_until_it_is_left_out(book, out, tmp_path, relsel):
    summary = tmp_path / "inhalt.txt"
    summary.write_text("Luise ist Annas Mutter. Karl ist Luises Diener.", "utf-8")
    relsel("novel", book, "--output", out, "--summary", summary)
    claims = {row["label"]: row["borne_out"] for row in rows(out / "garten" / "summary.csv")}
    assert claims == {"hasMother": "yes", "hasMaster": "no"}
    assert run(book, out) == ["done"] and not (out / "garten" / "summary.csv").exists()


def test_a_mistake_in_the_table_leaves_the_books_figures(book, out):
    run(book, out)
    (before,), table = rows(out / "books.csv"), out / "garten" / "characters.csv"
    table.write_bytes(table.read_bytes().replace(b"Karl,m,Karl", b"Karl,m,Karl | Anna"))
    assert run(book, out) == ["failed"]
    (after,) = rows(out / "books.csv")
    assert "Delete it in one of the two rows" in after["error"] and after | {"error": ""} == before


def test_notes_in_the_results_are_kept(book, out):
    run(book, out)
    notes = (out / "garten" / "relations.csv").read_bytes().replace(b"\r\n", b",Notiz\r\n")
    (out / "garten" / "relations.csv").write_bytes(notes)
    book.write_text(STORY + "Ende.", "utf-8")
    assert run(book, out) == ["done"]
    assert (out / "garten" / "relations.yours-1.csv").read_bytes() == notes


@pytest.mark.parametrize(
    "sentence",
    [
        "His mother was in the garden, and so he also went to die there. ",
        "Zijn moeder was in de tuin, en hij wist niet wie die man was. ",
        "他的母亲在花园里等了他很久很久。" * 4,
    ],
)
def test_a_book_in_another_language_is_refused(book, out, sentence):
    book.write_text(sentence * 10, "utf-8")
    (outcome,) = batch.analyse_books([book], out)
    assert outcome.status == "failed" and "isn't in German" in outcome.message


def test_a_book_without_a_title_page_is_called_as_it_spells_its_files_name(book, out):
    book.write_text("Das Haus lag öde da, und der Wind pfiff.", "utf-8")
    run(book.rename(book.with_name("das-oede_haus.txt")), out)
    assert rows(out / "books.csv")[0]["title"] == "Das öde Haus"


def test_the_callers_garbage_collector_is_left_alone(book, out):
    gc.disable()
    try:
        assert run(book, out) == ["done"] and not gc.isenabled()
    finally:
        gc.enable()


def test_review_opens_a_released_folder_without_its_book_and_saves_all_when_stopped(out):
    shutil.copytree(RELEASED, out)
    command = [sys.executable, "-m", "spacy_relsel", "review", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[1].replace("report.html", "change")
            session = requests.Session()
            session.trust_env = False
            teacher = {"action": "relate", "who": ["Karl", "Luise"], "label": "hasTeacher"}
            assert session.post(address, json=teacher).ok
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
    relations = edges(out / "garten")
    assert {("Karl", "hasTeacher", "Luise"), ("Anna", "hasMother", "Luise")} <= relations
    assert rows(out / "books.csv")[0]["professional"] == "1"


def test_the_command_counts_relations_as_the_report_does(book, out, relsel):
    said = relsel("novel", book, "-o", out)
    found = edges(out / "garten")
    related = {name for head, _, tail in found for name in (head, tail)}
    assert found and f"{len(found)} relations among {len(related)} characters" in said
