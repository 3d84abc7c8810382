"""A book's characters, statements, networks, mentions and speeches as tables."""

from pathlib import Path
from typing import Any

from ...corpus.tables import write_table
from ..books import Book
from ..labels import SYMMETRIC, main_type
from .analysis import Analysis, Edge, Evidence
from .measures import Networks

CONTEXT = 500  # characters of a long sentence that are quoted on either side of its mentions
LONGEST_CELL = 30_000  # characters; spreadsheets refuse much more
_PLACE = ["volume", "chapter", "chapter_title"]


def write_characters(path: Path, analysis: Analysis) -> None:
    """The table that a reader can edit. A form that two share stands in the first row only."""
    rows, listed = [], set()
    for node in analysis.nodes:
        forms = " | ".join(form for form in node.forms if form not in listed)
        listed.update(node.forms)
        mentions = analysis.mentions[node.name]
        rows.append([node.name, node.gender, forms, node.kind, mentions, " ".join(node.edits)])
    write_table(path, ["name", "gender", "forms", "kind", "mentions", "edited"], rows)


def write_statements(path: Path, analysis: Analysis) -> None:
    """An end that is no character has its own word and a "?"."""
    book = analysis.book
    in_order = sorted(analysis.edges, key=lambda edge: edge.accepted)
    edge_of = {evidence.key: edge for edge in in_order for evidence in edge.evidence}

    rows = []
    for each in analysis.statements:
        edge = edge_of.get(each.key)
        row = {
            "label": each.label,
            "main_type": main_type(each.label),
            "score": round(each.score, 2),
            "confidence": round(each.confidence, 2),
            "in_network": "yes" if edge and edge.accepted else "no",
            **dict(zip(_PLACE, _place(book, each.head.start), strict=True)),
            "sentence": quote(book, each),
            "edited": edge.verdict if edge else "",
        }
        for side, (start, end, name) in ("head", each.head), ("tail", each.tail):
            words = book.text[start:end]
            row[side], row[f"{side}_text"] = name or f"{words} (?)", words
            row[f"{side}_start"], row[f"{side}_end"] = start, end
        rows.append(row)
    _write_rows(
        path,
        "head label tail main_type score confidence in_network chapter chapter_title "
        "head_text head_start head_end tail_text tail_start tail_end sentence volume edited",
        rows,
    )


def write_nodes(path: Path, networks: Networks) -> None:
    """`id` and `label`, like `source`, `target`, `type` and `weight`, are Gephi's names."""
    rows = networks.of_characters
    columns = ["id", "label", *next(iter(rows.values()), ())]
    write_table(path, columns, ([name, name, *row.values()] for name, row in rows.items()))


def write_edges(path: Path, networks: Networks) -> None:
    analysis, chapters = networks.analysis, networks.analysis.book.chapters
    rows = [
        {
            "source": edge.head,
            "target": edge.tail,
            "type": "Undirected" if edge.label in SYMMETRIC else "Directed",
            "network": "relations",
            **edge_attributes(analysis, edge),
        }
        for edge in analysis.relations
    ]
    for network, kind, ties in (
        ("meetings", "Undirected", networks.meetings),
        ("conversations", "Directed", networks.conversations),
    ):
        rows += [
            {
                "source": source,
                "target": target,
                "type": kind,
                "network": network,
                "weight": counts.total(),
                "first": chapters[min(counts)].citation,
                "last": chapters[max(counts)].citation,
            }
            for (source, target), counts in ties.items()
        ]
    _write_rows(
        path,
        "source target type network weight label main_type confidence count first last "
        "inferred reasons in_summary edited",
        rows,
    )


def write_mentions(path: Path, analysis: Analysis) -> None:
    book = analysis.book
    rows = (
        [name, book.text[start:end], form, round(p, 2), *_place(book, start), start, end]
        + [_yes(edited)]
        for start, end, name, form, p, edited in analysis.occurrences
    )
    columns = ["character", "text", "form", "confidence", *_PLACE, "start", "end", "edited"]
    write_table(path, columns, rows)


def write_speeches(path: Path, analysis: Analysis) -> None:
    book = analysis.book
    rows = (
        [speaker, addressee, round(p, 2), *_place(book, start), start, end, _yes(edited)]
        + [_cut(book.text[start:end])]
        for start, end, speaker, addressee, p, edited in analysis.utterances
    )
    columns = ["speaker", "addressee", "confidence", *_PLACE, "start", "end", "edited", "text"]
    write_table(path, columns, rows)


def write_claims(path: Path, analysis: Analysis) -> None:
    rows = (
        [*claim[:3], "yes" if claim.borne_out else "no", claim.sentence]
        for claim in analysis.claims
    )
    write_table(path, ["head", "label", "tail", "borne_out", "sentence"], rows)


def edge_attributes(analysis: Analysis, edge: Edge) -> dict[str, Any]:
    """What every export says of a relation."""
    citations = [analysis.book.chapters[index].citation for index in analysis.chapters_of(edge)]
    return {
        "label": edge.label,
        "main_type": main_type(edge.label),
        "confidence": float(edge.confidence),
        # Gephi drops an edge without weight.
        "weight": round(float(sum(e.confidence for e in edge.evidence) or edge.confidence), 2),
        "count": len(edge.evidence),
        "first": citations[0] if citations else "",
        "last": citations[-1] if citations else "",
        "inferred": bool(edge.premises),
        "reasons": "; ".join(" ".join(premise) for premise in edge.premises),
        "in_summary": edge.in_summary,
        "edited": edge.verdict,
    }


def quote(book: Book, evidence: Evidence) -> str:
    start = max(evidence.start, min(evidence.head.start, evidence.tail.start) - CONTEXT)
    end = min(evidence.end, max(evidence.head.end, evidence.tail.end) + CONTEXT)
    return "… " * (start > evidence.start) + book.text[start:end] + " …" * (end < evidence.end)


def _write_rows(path: Path, columns: str, rows: list[dict[str, Any]]) -> None:
    """`columns` are separated by spaces. A row may lack some."""
    names = columns.split()
    write_table(path, names, ([row.get(name, "") for name in names] for row in rows))


def _place(book: Book, offset: int) -> tuple[str, int, str]:
    chapter = book.chapters[book.chapter_at(offset)]
    return chapter.volume, chapter.number, chapter.title


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]} …"


def _yes(edited: bool) -> str:
    return "yes" if edited else ""
