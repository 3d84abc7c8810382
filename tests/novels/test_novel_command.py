import csv
import json
import shutil

import networkx as nx
import pytest
import spacy
from playwright.sync_api import expect
from typer.testing import CliRunner

from spacy_relsel import InputError, novels
from spacy_relsel.cli import app
from spacy_relsel.novels import batch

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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_filters_searches_and_shows_evidence_offline(book, out, page):
    run(book, out)
    events = []
    page.on("request", lambda request: events.append(request.url))
    address = (out / "garten" / "report.html").as_uri()
    page.goto(address)
    expect(page.locator(".edge")).to_have_count(2)

    page.locator(".edge text", has_text="Mutter").click()
    expect(page.locator("blockquote mark")).to_have_text(["Annas", "Mutter"] * 2)
    expect(page.locator("#panel")).to_contain_text("<img src=x> </script> & mehr")
    page.fill("#search", "KARL")
    expect(page.locator(".node:not(.faded)")).to_have_text(["Karl", "Anna"])
    page.uncheck("#unnamed")
    page.uncheck("#types input[value=love]")
    expect(page.locator(".edge")).to_have_text(["Mutter"])
    with page.expect_download() as download:
        page.click("#save")
    assert "Luise" in download.value.path().read_text("utf-8")
    page.evaluate("network.edges[0].confidence = 0.6")
    page.fill("#confidence", "0.7")
    expect(page.locator(".edge")).to_have_count(0)
    assert events == [address]
