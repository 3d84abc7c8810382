"""Training runs through `train`, as users make them, and what is measured on each."""

import random
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from spacy.language import Language

from spacy_relsel import read_corpus
from spacy_relsel.corpus.tables import write_table
from spacy_relsel.models.phrases import guess_phrases
from spacy_relsel.pipeline.assembly import READER, selector_of
from spacy_relsel.pipeline.training import train
from spacy_relsel.relation import LABEL, NA, get_records
from spacy_relsel.workflows.evaluation import evaluate
from spacy_relsel.workflows.reading import label_by_reading

from .data import Corpus

Figures = dict[str, float]

JUDGMENTS = 100  # that a run may be given; "other" figures are on the rest


def trained(
    corpus: Corpus,
    seed: int,
    *,
    overrides: Mapping[str, Any] | None = None,
    judged: bool = False,
    **options: Any,
) -> Figures:
    """The whole pipeline's scores and, as "fast", those without the reader's check."""
    given = random.Random(seed).sample(sorted(corpus.judgments), JUDGMENTS * bool(corpus.judgments))
    settings = {"system.seed": seed, "components.entity_finder.learns": False, **(overrides or {})}
    with tempfile.TemporaryDirectory() as scratch:
        if judged:
            settings["paths.judgments"] = f"{scratch}/judgments.jsonl"
            verdicts = ({"id": row, "correct": corpus.judgments[row]} for row in given)
            srsly.write_jsonl(settings["paths.judgments"], verdicts)
        nlp = train(corpus.train, dev=corpus.dev, overrides=settings, **options)
    rows = {row["id"]: row for row in selector_of(nlp).selection()}
    others = {row: verdict for row, verdict in corpus.judgments.items() if row not in given}
    figures = scores(nlp, corpus) | {"kept": np.mean([row["keep"] for row in rows.values()])}
    figures |= decisions(rows, corpus.judgments) | _prefixed("other", decisions(rows, others))
    with nlp.select_pipes(disable=[name for name in nlp.pipe_names if name == READER]):
        return figures | _prefixed("fast", scores(nlp, corpus))


def reader_alone(corpus: Corpus, seed: int) -> Figures:
    """No training: the likeliest reading of each label's name, on pairs of the label's types."""
    learner = spacy.blank("en").add_pipe("relation_selector", config={"selector": None})
    learner.enter(spacy.training.Example(doc, doc) for doc in corpus.train)
    by_label = learner.argument_types.by_label
    nlp = spacy.blank("en")
    phrases = {label: guess_phrases(label, "en")[0] for label in by_label}
    types = {label: [list(counts.most_common(1)[0][0])] for label, counts in by_label.items()}
    nlp.add_pipe(READER, config={"phrases": phrases, "label_types": types})
    return scores(nlp, corpus)


def without_table(corpus: Corpus, seed: int) -> Figures:
    """The training texts, labelled by the reader from the names of the test set's labels."""
    labels = {record[LABEL] for doc in read_corpus(corpus.test) for record in get_records(doc)}
    rows = [(label, guess_phrases(label, "en")[0]) for label in sorted(labels - {NA})]
    with tempfile.TemporaryDirectory() as scratch:
        texts, phrases, labelled = (Path(scratch, name) for name in ("t.txt", "p.csv", "c.spacy"))
        texts.write_text("\n".join(doc.text for doc in corpus.train), "utf-8")
        write_table(phrases, ["relation", "phrase"], rows)
        label_by_reading(texts, phrases, labelled)
        settings = {"system.seed": seed, "paths.phrases": phrases}
        return scores(train(labelled, dev=corpus.dev, fast=True, overrides=settings), corpus)


def scores(nlp: Language, corpus: Corpus) -> Figures:
    found = evaluate(nlp, corpus.test)
    return {"micro": found["rel_micro_f"], "macro": found["rel_macro_f"]}


def decisions(rows: Mapping[str, Any], judgments: Mapping[str, bool]) -> Figures:
    judged = [row for row in rows if row in judgments]
    if not judged:
        return {}
    truth = [judgments[row] for row in judged]
    return {
        "auc": roc_auc_score(truth, [rows[row]["score"] for row in judged]),
        "balanced": balanced_accuracy_score(truth, [rows[row]["keep"] for row in judged]),
    }


def _prefixed(prefix: str, figures: Figures) -> Figures:
    return {f"{prefix} {name}": value for name, value in figures.items()}
