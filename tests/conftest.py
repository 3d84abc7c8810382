"""Made-up corpora in which one verb tells the relation, and a pipeline trained on them."""

import random
import shutil
import signal
import subprocess
import sys

import pytest
import spacy
from playwright.sync_api import sync_playwright
from spacy.tokens import Span
from typer.testing import CliRunner

from spacy_relsel import Relation, read_corpus, set_relations, write_corpus
from spacy_relsel.cli import app
from spacy_relsel.models.reader import SMALL_ENGLISH
from spacy_relsel.pipeline.training import train

VERBS = {"founded": "founder", "started": "founder", "advises": "adviser", "counsels": "adviser"}
IDLE = ["visited", "praised", "sued", "ignored"]
FILLERS = ["today", "there", "again", "quietly", "twice", "early", "abroad", "once", "gladly"]


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


class World:
    def __init__(self):
        self.nlp = spacy.blank("en")

    def doc(self, text, *relations, nlp=None):
        """Capitalised words are entities, a person if they end in a vowel. Relations by name."""
        doc = (nlp or self.nlp).make_doc(text)
        names = [token for token in doc if token.is_title]
        doc.set_ents(
            [Span(doc, t.i, t.i + 1, "PER" if t.text[-1] in "aeiou" else "ORG") for t in names]
        )
        spans = {span.text: span for span in doc.ents}
        if relations:
            rows = [Relation(spans[h], spans[t], label) for h, label, t in filter(None, relations)]
            set_relations(doc, rows)
        return doc

    def corpus(self, size, *, noise=0.0, related=0.5, verbs=VERBS, filler=1, seed=0):
        """Every bag has one sentence. The id of a wrong row starts with "wrong"."""
        rng, docs = random.Random(seed), []
        for number in range(size):
            verb = rng.choice(list(verbs) if rng.random() < related else IDLE)
            label, kind = verbs.get(verb), "right"
            if label is None and rng.random() < noise:
                label, kind = rng.choice(["founder", "adviser"]), "wrong"
            person, firm = ("".join(rng.choices("bdklmnprst", k=5)).title() for _ in range(2))
            before, after = (" ".join(rng.choices(FILLERS, k=filler)) for _ in range(2))
            doc = self.doc(f"{person}a {before} {verb} {after} {firm}x in {1500 + number}.")
            set_relations(doc, [Relation(*doc.ents, label, id=f"{kind}{number}")] if label else [])
            docs.append(doc)
        return docs

    def extract(self, nlp, text):
        doc = nlp(self.doc(text, nlp=nlp))
        return sorted((r.head.text, r.label, r.tail.text) for r in doc._.relations)

    def train(self, docs, epochs=6, overrides=None, **options):
        """Without the reader and the NER, which can make nothing of these words."""
        overrides = {"training.max_epochs": epochs, "reader": None, **(overrides or {})}
        return train(docs, overrides=overrides, fast=True, **options)


@pytest.fixture(scope="session", autouse=True)
def answers_of_this_run_only(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELSEL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture(scope="session")
def corpus_files(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(world.corpus(500, noise=0.25), folder / "train.jsonl")
    write_corpus(world.corpus(80, seed=1), folder / "dev.jsonl")
    return folder / "train.jsonl", folder / "dev.jsonl"


@pytest.fixture(scope="session")
def model_dir(world, corpus_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    world.train(corpus_files[0], dev=corpus_files[1], output=folder)
    return folder


@pytest.fixture(scope="session")
def known_sentence(corpus_files):
    """One in whose raw text the pipeline in `model_dir` finds a relation."""
    return next(doc.text for doc in read_corpus(corpus_files[0]) if "founded" in doc.text)


@pytest.fixture(scope="session")
def small_reader():
    """For the tests that aren't about the default one."""
    return SMALL_ENGLISH


@pytest.fixture
def relsel():
    """Runs a command in this process, and gives what it printed."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def python():
    """Runs a fresh interpreter, and gives what it printed."""

    def run(*arguments, executable=sys.executable, **options):
        command = [executable, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    quiet = ["background-networking", "component-update", "sync", "quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=[f"--disable-{name}" for name in quiet]
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page of headless Chromium. A script's error fails the test."""
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
