"""A made-up pool in which the truth follows from the words, and the command line to label it."""

import json
import random
import re

import pytest
from typer.testing import CliRunner

from spacy_relsel.cli import app

NAMES = ["Ada", "Björn", "Cleo", "Dario", "Edith", "Finn", "Gül", "Hugo", "Ines", "Jonas"]
VERBS = {"married": "spouse", "wed": "spouse", "hired": "employs", "employs": "employs"}
IDLE = ["saw", "passed", "heard", "phoned"]
FILLERS = ["today", "there", "again", "quietly", "twice", "early", "abroad", "outside", "gladly"]
OPENERS = ["", "", "  ", "😀 ", "🎉🎉 Später,\r\n"]


def units(text):
    return len(text.encode("utf-16-le")) // 2


def true_marks(text):
    """What a careful person would make of a sentence of the pool."""
    entities = [
        {"id": i, "label": "PER"}
        | {"start_offset": units(text[: m.start()]), "end_offset": units(text[: m.end()])}
        for i, m in enumerate(re.finditer("|".join(NAMES), text))
    ]
    labels = [label for verb, label in VERBS.items() if f" {verb} " in text]
    relations = [{"from_id": 0, "to_id": 1, "type": label} for label in labels]
    return {"text": text, "entities": entities, "relations": relations}


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def truth():
    return true_marks


@pytest.fixture
def jsonl():
    return write_jsonl


@pytest.fixture
def corpus(tmp_path):
    def make(name, size, seed=0):
        rng = random.Random(seed)
        records = []
        for number in range(size):
            head, tail = rng.sample(NAMES, 2)
            verb = rng.choice(list(VERBS) if rng.random() < 0.25 else IDLE)
            rest = " ".join(rng.sample(FILLERS, 3))
            text = f"{rng.choice(OPENERS)}{head} {verb} {tail} {rest} in {1700 + number}."
            records.append(true_marks(text))
        return write_jsonl(tmp_path / name, records)

    return make


@pytest.fixture
def label(tmp_path, monkeypatch):
    """Runs `relsel label ...` in an empty folder, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    for name in "URL", "USERNAME", "PASSWORD", "TOKEN":
        monkeypatch.delenv(f"DOCCANO_{name}", raising=False)

    def run(*arguments):
        result = CliRunner().invoke(app, ["label", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture
def seeded(label, corpus, tmp_path):
    """Starts rounds on a pool of 300 sentences, without the reader."""
    (tmp_path / "words.csv").write_text("word,label\nmarried,spouse\nhired,employs\nsaw,\n")

    def start(size=12):
        options = "--words", "words.csv", "--reader", "none", "--size", size
        label("seed", corpus("pool.jsonl", 300), *options)
        return tmp_path / "rounds"

    return start
