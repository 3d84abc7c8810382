"""Pipelines on raw text: the fast one beside spaCy's, the default beside the reader alone."""

import runpy
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_relsel.entities.types import common_types
from spacy_relsel.workflows.facts import add_up
from spacy_relsel.workflows.statements import Statement, get_statements

from .timing import RELSEL, ROUNDS, empty_cache, rate, run, show, show_race

WARM_UP = "Ada Lovelace was born in London."  # loads the models and the compiled loops


def compare(data: Path, scratch: Path) -> None:
    gids, corpus = data / "gids", scratch / "corpus.spacy"
    run(*RELSEL, "distant", gids / "texts.txt", gids / "facts.csv", "-o", corpus, one_thread=False)
    run(*RELSEL, "train", corpus, "-o", scratch / "default", one_thread=False)
    run(*RELSEL, "train", corpus, "--fast", "-o", scratch / "fast")
    compare_fast(gids, scratch / "fast")
    compare_default(gids, scratch / "default")


def compare_fast(gids: Path, model: Path) -> None:
    race_on_texts(
        "Texts a second with `--fast`", spacy.load(model), spacy.load("en_core_web_sm"), gids
    )


def compare_default(gids: Path, model: Path) -> None:
    """The peer has the same entities, phrases and bars, but no CNN to choose its questions."""
    ours, peer = spacy.load(model), spacy.load(model, disable="relation_selector")
    by_label = ours.get_pipe("relation_selector").argument_types.by_label
    fitting = {label: common_types(counts) for label, counts in by_label.items()}
    peer.get_pipe("relation_reader").label_types = fitting
    statements = race_on_texts("Texts a second with the default pipeline", ours, peer, gids)
    show("Their facts", *(score(each, gids) for each in statements), "")


def race_on_texts(
    job: str, ours: Language, peer: Language, gids: Path
) -> tuple[list[Statement], list[Statement]]:
    """Each round has texts of its own, since a tokenizer is quicker on words that it has met."""
    texts = (gids / "new.txt").read_text("utf-8").splitlines()
    statements: tuple[list[Statement], list[Statement]] = [], []

    def turn(nlp: Language, share: list[str], found: list[Statement]) -> float:
        docs = []
        with empty_cache():
            texts_a_second = rate(len(share), lambda: docs.extend(nlp.pipe(share)))()
        found += [statement for doc in docs for statement in get_statements(doc)]
        return texts_a_second

    for nlp in ours, peer:
        turn(nlp, [WARM_UP], [])
    shares = [texts[i::ROUNDS] for i in range(ROUNDS)]
    show_race(job, [(turn(ours, s, statements[0]), turn(peer, s, statements[1])) for s in shares])
    return statements


def score(statements: list[Statement], gids: Path) -> str:
    scorer = runpy.run_path(gids / "score.py")
    facts = {(fact.head, fact.relation, fact.tail) for fact in add_up(statements)}
    scores = scorer["score"](facts, scorer["read"](gids / "new-facts.csv"))
    precision, recall = 100 * scores["precision"], 100 * scores["recall"]
    f1 = 2 * precision * recall / (precision + recall)
    return f"F1 {f1:.1f} (precision {precision:.1f}, recall {recall:.1f}), {len(facts):,} facts"
