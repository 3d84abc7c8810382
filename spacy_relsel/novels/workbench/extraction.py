"""From a `Doc` to an `Analysis`: the workbench's only contact with the pipeline."""

from spacy.language import Language
from spacy.tokens import Doc

from ..books import Book
from ..characters.character import get_characters, get_speeches
from ..characters.corrections import Corrections
from ..network import LIKELY, Statement, build_network, get_statements
from ..reading import read, reread
from .analysis import NOBODY, Analysis, Claim, Edge, End, Evidence, Node, Occurrence, Utterance
from .marking import mark_changes

DOUBTFUL = 0.1  # the probability from which an edge is worth a reader's look


def analyse(
    nlp: Language, book: Book, corrections: Corrections | None = None, summary: str | None = None
) -> Analysis:
    doc = read(nlp, book.text, summary=summary)
    own = _extract(doc, book)
    if not corrections:
        return own
    corrected = _extract(reread(nlp, doc, corrections, summary), book)
    return mark_changes(corrected, own, set(corrections.names.values()))


def _extract(doc: Doc, book: Book) -> Analysis:
    characters = get_characters(doc)
    nodes = [Node(c.name, c.kind, c.gender, c.forms) for c in characters]
    occurrences = [
        Occurrence(span.start_char, span.end_char, c.name, form, confidence)
        for c in characters
        for span, form, confidence in zip(c.mentions, c.mention_forms, c.confidences, strict=True)
    ]
    utterances = [
        Utterance(span.start_char, span.end_char, speaker or NOBODY, to or NOBODY, confidence)
        for span, speaker, to, confidence in get_speeches(doc)
    ]
    network = build_network(doc, threshold=DOUBTFUL)
    edges = [
        Edge(
            head,
            edge["label"],
            tail,
            edge["confidence"],
            edge["confidence"] >= LIKELY,
            [_evidence(statement) for statement in edge["evidence"]],
            list(edge["reasons"]),
            edge["in_summary"],
        )
        for head, tail, edge in network.edges(data=True)
    ]
    statements = [_evidence(statement) for statement in get_statements(doc)]
    claims = [Claim(*claim) for claim in network.graph["summary"]]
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
