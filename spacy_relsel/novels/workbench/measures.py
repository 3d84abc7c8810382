"""A book's three networks as graphs, and the usual measures of them."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import networkx as nx

from .analysis import TYPES, Analysis
from .networks import Ties, count_conversations, count_meetings, find_passages

EXACT_UP_TO = 600  # characters; in a larger network, betweenness is estimated from that many
GENDERS = {"f": "female", "m": "male", "p": "group", "": "unknown_gender"}
KINDS = ["name", "narrator", "title", "description"]


class Networks:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.passages = find_passages(analysis)
        self.meetings = count_meetings(analysis.book, self.passages)
        self.conversations = count_conversations(analysis)

    @cached_property
    def presence(self) -> dict[str, Counter[int]]:
        """For each character, the passages in which she is present, by chapter index."""
        counts: dict[str, Counter[int]] = {name: Counter() for name in self.analysis.cast}
        for passage in self.passages:
            for name in passage.present:
                counts[name][self.analysis.book.chapter_at(passage.start)] += 1
        return counts

    @cached_property
    def graphs(self) -> dict[str, nx.Graph]:
        """Undirected, for measuring. All who are ever present are in that of the meetings."""
        relations = Counter((edge.head, edge.tail) for edge in self.analysis.relations)
        meetings = _graph(_totals(self.meetings))
        meetings.add_nodes_from(name for name, chapters in self.presence.items() if chapters)
        return {
            "meetings": meetings,
            "conversations": _graph(_totals(self.conversations)),
            "relations": _graph(relations.items()),
        }

    @cached_property
    def of_characters(self) -> dict[str, dict[str, Any]]:
        """A row of attributes and measures for each member of the cast."""
        analysis = self.analysis
        speeches = Counter(utterance.speaker for utterance in analysis.utterances)
        rows = {
            name: {
                "kind": node.kind,
                "gender": node.gender,
                "mentions": analysis.mentions[name],
                "speeches": speeches[name],
                "passages": self.presence[name].total(),
                "edited": " ".join(node.edits),
            }
            for name, node in analysis.cast.items()
        }
        for network, graph in self.graphs.items():
            sample = EXACT_UP_TO if len(graph) > EXACT_UP_TO else None
            betweenness = nx.betweenness_centrality(graph, k=sample, seed=0)
            degree, strength = dict(graph.degree), dict(graph.degree(weight="weight"))
            for name, row in rows.items():
                row[f"{network}_degree"] = degree.get(name, 0)
                row[f"{network}_strength"] = strength.get(name, 0)
                row[f"{network}_betweenness"] = round(float(betweenness.get(name, 0)), 4)
        return rows

    @cached_property
    def of_book(self) -> dict[str, Any]:
        analysis, book, meetings = self.analysis, self.analysis.book, self.graphs["meetings"]
        related = self.graphs["relations"]
        types = Counter(edge.type for edge in analysis.relations)
        genders = Counter(GENDERS[analysis.cast[name].gender] for name in meetings)
        kinds = Counter(analysis.cast[name].kind for name in meetings)
        return {
            "title": book.title,
            "words": len(book.text.split()),
            "chapters": len(book.chapters),
            "characters": sum(analysis.cast[name].kind != "description" for name in related),
            "statements": len(analysis.statements),
            "edges": len(analysis.relations),
            **{name: types[name] for name in TYPES.values()},
            "author": book.author,
            "size": len(meetings),
            "ties": meetings.size(),
            "density": round(nx.density(meetings), 4),
            "clustering": round(nx.average_clustering(meetings), 4) if meetings else 0,
            **_shares(types, TYPES.values()),
            **_shares(genders, GENDERS.values()),
            **_shares(kinds, KINDS),
        }


def _totals(ties: Ties) -> Iterable[tuple[tuple[str, str], int]]:
    return ((pair, chapters.total()) for pair, chapters in ties.items())


def _graph(weights: Iterable[tuple[tuple[str, str], int]]) -> nx.Graph:
    graph = nx.Graph()
    for pair, weight in weights:
        graph.add_edge(*pair, weight=weight + graph.edges.get(pair, {}).get("weight", 0))
    return graph


def _shares(counts: Counter[str], names: Iterable[str]) -> dict[str, float]:
    return {f"{name}_share": round(counts[name] / max(counts.total(), 1), 4) for name in names}
