"""A book's three networks as GraphML, and as GEXF that Gephi can play chapter by chapter."""

from collections import Counter
from pathlib import Path
from typing import Any

import networkx as nx

from ...saving import replacing
from .measures import Networks
from .networks import Ties
from .tables import edge_attributes, quote

CHAPTER = 0.99  # The third chapter lasts from 3 to 3.99, since Gephi's intervals mustn't touch.


def write_graphs(folder: Path, networks: Networks) -> list[str]:
    """Gives the names of the files. Only typed relations have a `label`."""
    relations = _relations(networks)
    meetings = _ties(nx.Graph(), networks, networks.meetings)
    conversations = _ties(nx.DiGraph(), networks, networks.conversations)
    files = {"network.gexf": _still(relations)}
    for name, graph in (
        ("network", relations),
        ("meetings", meetings),
        ("conversations", conversations),
    ):
        files[f"{name}.graphml"] = _still(graph)
        files[f"{name}-dynamic.gexf"] = _dynamic(graph)
    for name, graph in files.items():
        with replacing(folder / name) as draft:
            (nx.write_gexf if name.endswith(".gexf") else nx.write_graphml)(graph, draft)
    return list(files)


def _relations(networks: Networks) -> nx.Graph:
    """A relation lasts from its first sentence to its last, or else while both are in the book."""
    analysis, graph = networks.analysis, nx.MultiDiGraph()
    for number, edge in enumerate(analysis.relations):
        stated = analysis.chapters_of(edge)
        known = stated or [*networks.presence[edge.head], *networks.presence[edge.tail]] or [0]
        graph.add_edge(
            edge.head,
            edge.tail,
            key=number,
            **edge_attributes(analysis, edge),
            relation=edge.label,
            evidence=" ‖ ".join(quote(analysis.book, each) for each in edge.evidence),
            chapters=Counter(dict.fromkeys(range(min(known), max(known) + 1), 0) | Counter(stated)),
        )
    return _with_nodes(graph, networks)


def _ties(graph: nx.Graph, networks: Networks, ties: Ties) -> nx.Graph:
    for pair, chapters in ties.items():
        graph.add_edge(*pair, weight=float(chapters.total()), chapters=chapters)
    if not graph.is_directed():
        graph.add_nodes_from(networks.graphs["meetings"])
    return _with_nodes(graph, networks)


def _with_nodes(graph: nx.Graph, networks: Networks) -> nx.Graph:
    """A character lasts while she is present, or one of her edges lasts."""
    chapters = {name: Counter(networks.presence[name]) for name in graph}
    for *ends, own in graph.edges(data="chapters"):
        for name in ends:
            chapters[name].update(dict.fromkeys(own, 0))
    for name, node in graph.nodes(data=True):
        node.update(networks.of_characters[name], label=name, chapters=chapters[name])
    graph.graph["name"] = networks.analysis.book.title
    return graph


def _still(graph: nx.Graph) -> nx.Graph:
    graph = graph.copy()
    for item in _items(graph):
        del item["chapters"]
    return graph


def _dynamic(graph: nx.Graph) -> nx.Graph:
    """Time counts the chapters through the book, from 1."""
    graph = graph.copy()
    for item in _items(graph):
        counts = sorted(item.pop("chapters").items())
        item["spells"] = [(index + 1.0, index + 1 + CHAPTER) for index, _ in counts]
        item["in_chapter"] = [(n, index + 1.0, index + 1 + CHAPTER) for index, n in counts]
    return graph


def _items(graph: nx.Graph) -> list[dict[str, Any]]:
    return [attributes for *_, attributes in (*graph.nodes(data=True), *graph.edges(data=True))]
