import json

import pytest
import spacy

from spacy_relsel.corpus import read_corpus
from spacy_relsel.relation import get_rows


@pytest.fixture(scope="session")
def english():
    return spacy.blank("en")


@pytest.fixture
def save(tmp_path):
    """Write a text, or a list of records as JSON lines."""

    def save(name, content, encoding="utf-8"):
        if isinstance(content, list):
            content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode(encoding))
        return path

    return save


@pytest.fixture
def read(english):
    return lambda path, **options: list(read_corpus(path, english, **options))


@pytest.fixture
def triples():
    return lambda docs: [(r.head.text, r.label, r.tail.text) for d in docs for r in get_rows(d)]


@pytest.fixture
def row():
    """An OpenNRE row in the text form."""

    def row(text, head, tail, relation, **more):
        h, t = ({"name": n, "pos": [text.index(n), text.index(n) + len(n)]} for n in (head, tail))
        return {"text": text, "h": h, "t": t, "relation": relation, **more}

    return row
