"""From a `Doc` to an `Analysis`: the workbench's only contact with the pipeline."""

from spacy.language import Language

from ..books import Book
from ..characters.character import get_characters, get_speeches
from ..characters.corrections import Corrections
from ..network import Statement, build_network, get_statements
from ..reading import read
from .analysis import NOBODY, Analysis, Claim, Edge, End, Evidence, Node, Occurrence, Utterance

DOUBTFUL = 0.1  # the probability from which an edge is worth a reader's look


def analyse(
    nlp: Language, book: Book, corrections: Corrections | None = None, summary: str | None = None
) -> Analysis:
    doc = read(nlp, book.text, corrections, summary=summary)
    characters = get_characters(doc)
    listed = set(corrections.names.values()) if corrections else set()
    nodes = [Node(c.name, c.kind, c.gender, c.forms, c.name in listed) for c in characters]
    occurrences = [
        Occurrence(span.start_char, span.end_char, c.name, form, confidence)
        for c in characters
        for span, form, confidence in zip(c.mentions, c.mention_forms, c.confidences, strict=True)
    ]
    utterances = [
        Utterance(span.start_char, span.end_char, speaker or NOBODY, to or NOBODY, confidence)
        for span, speaker, to, confidence in get_speeches(doc)
    ]
    network = build_network(doc)
    accepted = {(head, label, tail) for head, tail, label in network.edges(data="label")}
    edges = [
        Edge(
            head,
            edge["label"],
            tail,
            edge["confidence"],
            (head, edge["label"], tail) in accepted,
            [_evidence(statement) for statement in edge["evidence"]],
            list(edge["reasons"]),
            edge["in_summary"],
        )
        for head, tail, edge in build_network(doc, threshold=DOUBTFUL).edges(data=True)
    ]
    statements = [_evidence(statement) for statement in get_statements(doc)]
    claims = [Claim(*claim) for claim in network.graph.get("summary", [])]
    return Analysis(book, nodes, sorted(occurrences), utterances, statements, edges, claims)


def _evidence(statement: Statement) -> Evidence:
    relation, sentence = statement.relation, statement.sentence
    head, tail = (
        End(span.start_char, span.end_char, character.name if character else NOBODY)
        for span, character in ((relation.head, statement.head), (relation.tail, statement.tail))
    )
    end = sentence.start_char + len(sentence.text.rstrip())
    scores = round(relation.score, 3), round(statement.confidence, 3)
    return Evidence(sentence.start_char, end, head, relation.label, tail, *scores)
