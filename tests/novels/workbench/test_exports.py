import csv

import networkx as nx
import pytest
from lxml import etree

TEI = {"t": "http://www.tei-c.org/ns/1.0"}


@pytest.fixture
def folder(desk):
    desk.change("merge", "Kalle", "Karl")
    desk.change("rename", "Luise", name="=Luise <&>")
    desk.change("confirm", "Anna", "Karl", label="hasFiance")
    desk.change("reject", "Mia", "Anna", label="hasMother")
    desk.change("reject", "Karl", "=Luise <&>", label="hasParentInLaw")
    desk.change("reject", "Anna", "Karl", label="hasHusband")
    desk.review.close()
    return desk.path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_export_has_the_same_relations_with_hers_marked(folder):
    expected = {
        ("Anna", "hasMother", "=Luise <&>", False),
        ("Anna", "hasFiance", "Karl", True),
        ("Karl", "hasDaughter", "Mia", False),
    }
    for graph in (
        nx.read_gexf(folder / "network.gexf"),
        nx.read_gexf(folder / "network-dynamic.gexf"),
        nx.read_graphml(folder / "network.graphml"),
    ):
        edges = graph.edges(data=True)
        assert {(a, edge["label"], b, bool(edge.get("edited"))) for a, b, edge in edges} == expected
        assert graph.nodes["Karl"]["edited"] == "merged"

    table = [row for row in rows(folder / "edges.csv") if row["network"] == "relations"]
    assert {
        (r["source"], r["label"], r["target"].lstrip("'"), bool(r["edited"])) for r in table
    } == expected

    tei = etree.parse(folder / "persons.xml")
    names = {f"#{p.xpath('@xml:id')[0]}": p[0].text for p in tei.iterfind(".//t:person", TEI)}
    found = set()
    for relation in tei.iterfind(".//t:listPerson/t:listRelation/t:relation", TEI):
        head, tail = relation.get(
            "mutual", f"{relation.get('active')} {relation.get('passive')}"
        ).split()
        found.add(
            (names[head], relation.get("name"), names[tail], relation.get("resp") == "#reader")
        )
    assert found == expected


def test_tables_point_into_the_text_and_show_her_edits(folder):
    text = (folder / "text.txt").read_text("utf-8")
    mentions, speeches = rows(folder / "mentions.csv"), rows(folder / "speeches.csv")
    assert all(text[int(r["start"]) : int(r["end"])] == r["text"] for r in mentions + speeches)
    assert [(r["character"], r["text"]) for r in mentions if r["edited"]] == [
        ("Karl", "Kalles"),
        ("Karl", "Kalle"),
    ]
    third = speeches[2]
    assert (third["speaker"], third["addressee"], third["edited"]) == ("Karl", "Mia", "yes")
    assert (third["volume"], third["chapter"]) == ("Erster Band", "2")
    statements = {
        r["label"]: (r["in_network"], r["edited"]) for r in rows(folder / "relations.csv")
    }
    assert statements["hasHusband"] == ("no", "rejected") and statements["hasDaughter"] == (
        "yes",
        "",
    )
    assert {r["id"]: r["edited"] for r in rows(folder / "nodes.csv")}["'=Luise <&>"] == "renamed"
    assert rows(folder / "characters.csv")[0]["forms"] == "Karl | Herr Brandt | Kalle"


def test_dynamic_graphs_tell_the_chapters_and_no_edge_outlasts_its_ends(folder):
    graphs = {
        n: nx.read_gexf(folder / f"{n}-dynamic.gexf")
        for n in ("network", "meetings", "conversations")
    }

    def chapters(item):
        return [int(start) for start, _ in item["spells"]]

    assert chapters(graphs["network"].edges["Karl", "Mia"]) == [2]
    assert chapters(graphs["meetings"].edges["Anna", "=Luise <&>"]) == [1, 3]
    assert graphs["conversations"].edges["Karl", "Mia"]["in_chapter"] == [
        (1, 2, 2.99),
        (1, 3, 3.99),
    ]
    for graph in graphs.values():
        assert graph.graph["mode"] == "dynamic"
        for *ends, edge in graph.edges(data=True):
            assert all(set(chapters(edge)) <= set(chapters(graph.nodes[end])) for end in ends)


def test_her_notes_in_an_export_are_kept(desk):
    notes = (desk.path / "relations.csv").read_bytes() + b"meine Notiz\r\n"
    (desk.path / "relations.csv").write_bytes(notes)
    desk.change("remove", "Kalle")
    desk.review.close()
    assert (desk.path / "relations.yours-1.csv").read_bytes() == notes
