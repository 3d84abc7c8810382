"""A book's statements and network as a table, a graph file and a report."""

from pathlib import Path
from typing import Any

import networkx as nx

from ..corpus.tables import write_table
from ..display.page import write_page
from ..files import replacing
from .books import Book
from .labels import LABELS, MAIN_TYPES, SYMMETRIC, main_type
from .network import Statement

CONTEXT = 500  # characters of a long sentence that are shown on either side of its mentions
TYPES = dict(zip(MAIN_TYPES, ["family", "love", "professional", "social"], strict=True))
_COLOURS = ["#1f6fb2", "#d1345b", "#d98a00", "#2a9d6f"]  # in that order
_OTHER = "#7a7f8a"  # for labels of a user's own

_COLUMNS = (
    "head label tail main_type score confidence in_network chapter chapter_title "
    "head_text head_start head_end tail_text tail_start tail_end sentence"
)


def write_relations(
    path: Path, book: Book, statements: list[Statement], graph: nx.MultiDiGraph
) -> None:
    """A row for each statement. An end that is no character has its own word and a "?"."""
    used = {id(s) for *_, evidence in graph.edges(data="evidence") for s in evidence}
    rows = []
    for statement in statements:
        head, tail, label, score, _ = statement.relation
        chapter = book.chapter_at(head.start_char)
        rows.append([
            statement.head.name if statement.head else f"{head.text} (?)",
            label,
            statement.tail.name if statement.tail else f"{tail.text} (?)",
            main_type(label), round(score, 2), round(statement.confidence, 2),
            "yes" if id(statement) in used else "no",
            chapter + 1, book.chapters[chapter].title,
            head.text, head.start_char, head.end_char, tail.text, tail.start_char, tail.end_char,
            _quote(book, statement),
        ])  # fmt: skip
    write_table(path, _COLUMNS.split(), rows)


def write_gexf(path: Path, book: Book, graph: nx.MultiDiGraph) -> None:
    """For Gephi, with each edge's sentences as one attribute."""
    plain = graph.copy()
    for number, (*_, edge) in enumerate(plain.edges(data=True)):
        sentences = " ‖ ".join(_quote(book, statement) for statement in edge["evidence"])
        edge.update(id=str(number), relation=edge["label"], evidence=sentences)
        edge["reasons"] = "; ".join(map(" ".join, edge["reasons"]))
    with replacing(path) as draft:
        nx.write_gexf(plain, draft)


def write_report(path: Path, book: Book, graph: nx.MultiDiGraph) -> None:
    index = {name: i for i, name in enumerate(graph)}
    colours = dict(zip(MAIN_TYPES, _COLOURS, strict=True))
    types = {}
    edges = []
    for head, tail, edge in graph.edges(data=True):
        label, kind = edge["label"], TYPES.get(edge["main_type"], "other")
        types[kind] = colours.get(edge["main_type"], _OTHER)
        edges.append({
            "head": index[head], "tail": index[tail], "type": kind, "label": label,
            "german": LABELS[label].german if label in LABELS else label,
            "mutual": label in SYMMETRIC, "confidence": edge["confidence"],
            "weight": edge["weight"],
            "evidence": [_evidence(book, statement) for statement in edge["evidence"]],
        })  # fmt: skip
    nodes = [{"name": name, **node} for name, node in graph.nodes(data=True)]
    types = {kind: types[kind] for kind in [*TYPES.values(), "other"] if kind in types}
    network = {"nodes": nodes, "edges": edges, "colours": types}
    write_page("network.html", path, title=book.title, network=network)


def _evidence(book: Book, statement: Statement) -> dict[str, Any]:
    number = book.chapter_at(statement.relation.head.start_char)
    title = book.chapters[number].title[:60] or str(number + 1)
    return {
        "pieces": _pieces(book.text, statement),
        "head": statement.head and statement.head.name,
        "tail": statement.tail and statement.tail.name,
        "chapter": title if len(title) > 7 else f"Chapter {title}",
        "confidence": round(statement.confidence, 2),
    }


def _quote(book: Book, statement: Statement) -> str:
    return "".join(piece for piece, _ in _pieces(book.text, statement))


def _pieces(text: str, statement: Statement) -> list[tuple[str, str]]:
    """The sentence, cut into plain pieces and those that are its "head" or "tail"."""
    sentence, (head, tail) = statement.sentence, statement.relation[:2]
    marks = sorted((s.start_char, s.end_char, role) for s, role in ((head, "head"), (tail, "tail")))
    at = max(sentence.start_char, marks[0][0] - CONTEXT)
    end = min(sentence.end_char, marks[1][1] + CONTEXT)
    pieces = [("… " * (at > sentence.start_char), "")]
    for start, stop, role in marks:
        pieces += [(text[at:start], ""), (text[max(at, start) : stop], role)]
        at = max(at, stop)
    pieces += [(text[at:end].rstrip(), ""), (" …" * (end < sentence.end_char), "")]
    return [piece for piece in pieces if piece[0]]
