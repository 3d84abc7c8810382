"""The report on one book and the index of a collection: the data that each page is given."""

import os
import re
from collections import Counter, defaultdict
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...display.page import fill
from ..labels import LABELS, SYMMETRIC, main_type
from .analysis import TYPES, Edge
from .doubts import find_doubts
from .measures import Networks
from .replay import Log


def report_page(networks: Networks, log: Log, *, editable: bool = False) -> str:
    book = networks.analysis.book
    chapters = [{**chapter._asdict(), "citation": chapter.citation} for chapter in book.chapters]
    fixed = {"title": book.title, "author": book.author, "text": book.text, "chapters": chapters}
    return fill(
        "workbench/report.html",
        book=fixed,
        findings=findings(networks, log),
        editable=editable,
        d3=_d3(),
    )


def index_page(rows: dict[str, dict[str, Any]]) -> str:
    """`rows` are those of books.csv, by the names of the books' folders."""
    books = [{**row, "folder": quote(os.fsencode(name))} for name, row in rows.items()]
    return fill("workbench/index.html", books=books)


def findings(networks: Networks, log: Log) -> dict[str, Any]:
    """All that an edit can change. Characters go by their index in `nodes`, and nobody by -1."""
    analysis = networks.analysis
    index = defaultdict(lambda: -1, {node.name: i for i, node in enumerate(analysis.nodes)})
    uses = Counter((occurrence.name, occurrence.form) for occurrence in analysis.occurrences)
    labels = [
        *LABELS,
        *(each.label for each in analysis.edges),
        *(c.label for c in analysis.claims),
    ]
    return {
        "nodes": [
            {
                **node._asdict(),
                "forms": [[form, uses[node.name, form]] for form in node.forms],
                "inCast": node.name in analysis.cast,
            }
            for node in analysis.nodes
        ],
        "mentions": [
            [o.start, o.end, index[o.name], int(bool(o.form))] for o in analysis.occurrences
        ],
        "speeches": [
            [u.start, u.end, index[u.speaker], index[u.addressee]] for u in analysis.utterances
        ],
        "passages": [
            [p.start, p.end, [index[name] for name in p.present]] for p in networks.passages
        ],
        "edges": [_edge(edge, index) for edge in analysis.edges],
        "labels": {label: _label(label) for label in labels},
        "claims": [claim._asdict() for claim in analysis.claims],
        "doubts": [doubt._asdict() for doubt in find_doubts(networks, log.dismissed)],
        "edits": [
            {
                **edit.model_dump(exclude={"who", "within"}),
                "who": [anchor.name for anchor in edit.who],
                "skipped": edit.id in log.skipped,
            }
            for edit in log.edits
        ],
    }


def _edge(edge: Edge, index: dict[str, int]) -> dict[str, Any]:
    evidence = [
        {
            "start": each.start,
            "end": each.end,
            "marks": sorted(
                [end.start, end.end, index[end.name]] for end in (each.head, each.tail)
            ),
        }
        for each in edge.evidence
    ]
    ends = {"head": index[edge.head], "tail": index[edge.tail]}
    return {**edge._asdict(), **ends, "type": edge.type, "evidence": evidence}


def _label(label: str) -> dict[str, Any]:
    known = label in LABELS
    english = " ".join(re.findall("[A-Z][a-z]+|^loves", label)).lower()
    return {
        "de": LABELS[label].german if known else label,
        "en": english.replace(" in law", "-in-law").replace("fiance", "fiancé(e)")
        if known
        else label,
        "type": TYPES.get(main_type(label), "other"),
        "mutual": label in SYMMETRIC,
        "general": label in TYPES,
    }


@cache
def _d3() -> str:
    """D3 as mpld3 ships it. Importing mpld3 to ask for the path would load matplotlib."""
    return Path(str(distribution("mpld3").locate_file("mpld3/js/d3.v5.min.js"))).read_text("utf-8")
