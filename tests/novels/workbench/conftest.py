"""A made-up book whose analysis is written out, so that no test here depends on the model."""

import json
import re
import threading
import urllib.request

import pytest

from spacy_relsel.novels.books import Book, Chapter
from spacy_relsel.novels.workbench.analysis import (
    Analysis,
    Edge,
    End,
    Evidence,
    Node,
    Occurrence,
    Utterance,
)
from spacy_relsel.novels.workbench.folder import Folder
from spacy_relsel.novels.workbench.measures import Networks
from spacy_relsel.novels.workbench.replay import Replay
from spacy_relsel.novels.workbench.requests import Request
from spacy_relsel.novels.workbench.review import Review
from spacy_relsel.novels.workbench.server import ReviewServer

# [words|character] is a mention, and [words] one by the character's name. The "model" has split
# Karl from Kalle, taken Karl's father for him, and missed the Öhi.
STORY = """Erstes Kapitel

😀 Im Garten saß [Anna] mit [ihrer|Anna] [Mutter|Luise] [Luise]. Da kam [Karl], [Annas|Anna] \
[Verlobter|Karl], ans Tor. »Kommt [Gieshübler] heute?« fragte [Karl]. »Nein«, sagte [Anna].

Zweites Kapitel

Im Herbst fuhr [Anna] mit [ihrem|Anna] [Mann|Karl] in die Stadt <img src=x> </script> & weiter. \
Dort wartete [Kalles|Kalle] [Tochter|Mia] [Mia] schon. »Endlich«, rief [Kalle].

Drittes Kapitel

Am Abend trat [Herr Brandt|Karl] ein, und [er|Karl] setzte sich. »Es ist kalt«, sagte \
[Herr Brandt|Karl]. Denn [Karls|Karl] [Vater|Karl] fror immer. Spät kam [Gieshübler] doch, der \
[Freund|Gieshübler] von [Luise]. »Guten Abend«, sagte der Öhi. Auch [Annas|Anna] \
[Bruder|Annas Bruder] war da, und [Marzipan] für [Mia]."""
NODES = [
    Node("Karl", "name", "m", ["Karl", "Herr Brandt"]),
    Node("Anna", "name", "f", ["Anna"]),
    Node("Luise", "name", "f", ["Luise"]),
    Node("Gieshübler", "name", "m", ["Gieshübler"]),
    Node("Mia", "name", "f", ["Mia"]),
    Node("Kalle", "name", "m", ["Kalle"]),
    Node("Marzipan", "name", "", ["Marzipan"]),
    Node("Annas Bruder", "description", "m", ["Annas Bruder"]),
]
SPEAKERS = [("Karl", "Anna"), ("Anna", "Karl"), ("Kalle", "Mia"), ("Karl", "Mia"), ("", "Luise")]
# The words from the one mention to the other, the label, the edge's confidence if there is an edge
STATEMENTS = [
    ("ihrer Mutter", "hasMother", 0.95),
    ("Annas Verlobter", "hasFiance", 0.6),
    ("ihrem Mann", "hasHusband", 0.9),
    ("Kalles Tochter", "hasDaughter", 0.9),
    ("Karls Vater", "hasFather", None),
    ("Freund von Luise", "hasFriend", 0.3),
    ("Annas Bruder", "hasBrother", None),
]


def make_analysis(story=STORY, nodes=NODES, title="Das Gartentor"):
    forms = {node.name: node.forms for node in nodes}
    text, occurrences = "", []
    for before, words, name in re.findall(r"([^[]*)(?:\[([^]|]*)\|?([^]]*)\])?", story):
        text += before + words
        if words:
            name = name or words
            form = next((form for form in forms[name] if words in (form, f"{form}s")), "")
            occurrences.append(Occurrence(len(text) - len(words), len(text), name, form, 0.9))
    headings = enumerate(re.finditer(r"\w+ Kapitel", text), 1)
    chapters = [Chapter(found[0], found.start(), n, "Erster Band") for n, found in headings]
    speeches = zip(re.finditer("».*?«", text), SPEAKERS, strict=True)
    utterances = [Utterance(*found.span(), *names, 0.8) for found, names in speeches]
    statements, edges = [], []
    for words, label, confidence in STATEMENTS:
        start = text.index(words)
        head = next(End(*o[:3]) for o in occurrences if o.start == start)
        tail = next(End(*o[:3]) for o in occurrences if o.end == start + len(words))
        sentence = max(text.rfind(mark, 0, start) + 2 for mark in (". ", "\n\n"))
        statement = Evidence(sentence, text.index(".", start) + 1, head, label, tail, 0.9, 0.8)
        statements.append(statement)
        if confidence:
            edges.append(
                Edge(head.name, label, tail.name, confidence, confidence > 0.5, [statement])
            )
    book = Book(title, text, chapters, "Erna Beispiel")
    return Analysis(book, list(nodes), occurrences, utterances, statements, edges)


class Desk:
    """A book's folder under review."""

    def __init__(self, path, analysis):
        self.folder, self.path = Folder(path), path
        self.folder.note(source="gartentor.txt")
        self.folder.write_analysis(analysis)
        self.folder.publish(Networks(analysis), Replay(analysis).log())
        self.review = Review(self.folder)

    def change(self, action, *who, **fields):
        return self.review.change(Request(action=action, who=list(who), **fields))

    @property
    def analysis(self):
        return self.review.networks.analysis

    @property
    def relations(self):
        return {edge[:3] for edge in self.analysis.relations}

    def words_of(self, name):
        text = self.analysis.book.text
        return [text[o.start : o.end] for o in self.analysis.occurrences if o.name == name]


@pytest.fixture
def story():
    """The marked-up story, its nodes, and the function that makes an analysis of such."""
    return STORY, NODES, make_analysis


@pytest.fixture
def analysis():
    return make_analysis()


@pytest.fixture
def desk(tmp_path, analysis):
    desk = Desk(tmp_path / "out" / "gartentor", analysis)
    yield desk
    desk.review.close()


@pytest.fixture
def server(desk):
    with ReviewServer(desk.path, lambda folder: None) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def ask():
    """Gives the status and body with which our server answers. Content makes it a POST."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(url, content=None, **headers):
        data = content and json.dumps(content).encode()
        headers = {"Content-Type": "application/json", **headers}
        try:
            with opener.open(urllib.request.Request(url, data, headers)) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    return ask
