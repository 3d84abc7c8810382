"""Training runs through `train`, as users make them, and what is measured on each."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
import srsly
from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score
from spacy.language import Language
from spacy.tokens import Doc
from spacy_relsel.pipeline.evaluation import annotate, evaluate, relation_pipe

from benchmarks.selector.data import Data
from spacy_relsel.pipeline.gold import with_given_mentions
from spacy_relsel.pipeline.training import train
from spacy_relsel.relation import NA, get_records
from spacy_relsel.selection import default
from spacy_relsel.selection.data import TrainingSet

Figures = dict[str, Any]

_critics: dict[str, np.ndarray] = {}


@contextmanager
def shared_critics(key: str) -> Iterator[None]:
    """Runs with the same data, network and seed judge by the same out-of-fold probabilities."""
    compute = default.out_of_fold

    def remembered(data: TrainingSet, **settings: int) -> np.ndarray:
        if key not in _critics:
            _critics[key] = compute(data, **settings)
        return _critics[key]

    with patch.object(default, "out_of_fold", remembered):
        yield


def on_nyt(
    data: Data,
    seed: int,
    *,
    recipe: str = "default",
    selector: str = "rl",
    verdicts: int = 0,
    **settings: Any,
) -> Figures:
    """`verdicts` is how many of Phi et al.'s judgments the selector gets."""
    network = {key: value for key, value in settings.items() if not key.startswith("selector.")}
    phi = [row for row in data.judgments.values() if row["judged_by"] == "phi"]
    random.Random(seed).shuffle(phi)
    with tempfile.TemporaryDirectory() as scratch, shared_critics(f"{seed} {network}"):
        if verdicts:
            settings["paths.judgments"] = f"{scratch}/judgments.jsonl"
            srsly.write_jsonl(settings["paths.judgments"], phi[:verdicts])
        overrides = {"system.seed": seed, **settings}
        nlp = train(
            data.nyt[0], dev=data.nyt[1], recipe=recipe, selector=selector, overrides=overrides
        )
    rows = list(nlp.get_pipe("relation_selector").selection())
    figures = classification(nlp, data.nyt[1]) | decisions(data, rows)
    others = {row["id"] for row in phi[300:]}
    unseen = decisions(data, [row for row in rows if row["id"] in others])
    return figures | {"unseen_auc": unseen["phi_auc"], "unseen_balanced": unseen["phi_balanced"]}


def on_semeval(
    data: Data, seed: int, *, flipped: bool, selector: str, vectors: str | None = None
) -> Figures:
    """With no dev set, so at the default threshold and the last epoch."""
    docs = data.flipped if flipped else data.semeval
    overrides = {"system.seed": seed, "paths.vectors": vectors}
    nlp = train(docs, selector=selector, overrides=overrides)
    scores = evaluate(nlp, data.semeval_folder / "TEST_FILE_FULL.TXT")
    keep_rate = nlp.get_pipe("relation_selector").coach.keep_rate
    return {"micro": scores["rel_micro_f"], "macro": scores["rel_macro_f"], "kept": keep_rate}


def without_policy(data: Data, seed: int) -> Figures:
    """Keep a row if its reward is positive, with nothing learned."""

    def copy_reward(self: Any, _: Any, bags: Any, policy: Any, *state: np.ndarray) -> None:
        states = policy.walk(bags, *state[:2]).states
        policy.weights[:] = np.linalg.lstsq(states.astype("d"), state[2])[0]

    with patch.object(default.DefaultSelector, "_episode", copy_reward):
        return on_nyt(data, seed, **{"selector.episodes": 1})


def with_cleanlab(data: Data, seed: int) -> Figures:
    """Confident learning in the policy's place, on the same out-of-fold probabilities."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    def select(self: Any, rows: TrainingSet) -> Iterator[default.Selection]:
        by_label = default.out_of_fold(rows, folds=self.folds, epochs=self.critic_epochs)
        table = np.column_stack([(1 - by_label.sum(axis=1)).clip(1e-6), by_label])
        negatives = np.flatnonzero(~rows.labels.any(axis=1))
        table = (table / table.sum(axis=1, keepdims=True))[np.append(rows.pair, negatives)]
        given = np.append(rows.label + 1, 0 * negatives)
        wrong = find_label_issues(given, table, n_jobs=1)[: len(rows.label)]
        quality = get_label_quality_scores(given, table)[: len(rows.label)]
        refute = by_label[rows.pair, rows.label] >= self.refute_from
        yield default.Selection(np.where(wrong, 0.49 * quality, 0.5 + quality / 2), refute=refute)

    with patch.object(default.DefaultSelector, "__call__", select):
        return on_nyt(data, seed)


def classification(nlp: Language, dev: Sequence[Doc]) -> Figures:
    """Accuracy is the share of labelled pairs whose set of labels is exactly right."""
    examples = list(map(with_given_mentions, dev))
    annotate(nlp, [example.predicted for example in examples])
    scores, right = relation_pipe(nlp).score(examples), []
    for example in examples:
        found, gold = _label_sets(example.predicted), _label_sets(example.reference)
        right += [found[pair] == labels for pair, labels in gold.items()]
    return {
        "accuracy": np.mean(right),
        "micro": scores["rel_micro_f"],
        "macro": scores["rel_macro_f"],
    }


def decisions(data: Data, rows: Sequence[Mapping[str, Any]]) -> Figures:
    figures: Figures = {"kept": np.mean([row["keep"] for row in rows])}
    for judge in "phi", "arnor":
        judged = [r for r in rows if data.judgments.get(r["id"], {}).get("judged_by") == judge]
        if judged:
            truth = [data.judgments[row["id"]]["correct"] for row in judged]
            keep = [row["keep"] for row in judged]
            figures[f"{judge}_auc"] = roc_auc_score(truth, [row["score"] for row in judged])
            figures[f"{judge}_accuracy"] = accuracy_score(truth, keep)
            figures[f"{judge}_balanced"] = balanced_accuracy_score(truth, keep)
    return figures | {"all_noise": _noisy_dropped_bags(data, {r["id"]: r["keep"] for r in rows})}


def constant(data: Data, seed: int, *, keep: bool) -> Figures:
    rows = (row for doc in data.nyt[0] for row in get_records(doc) if row[2] != NA)
    return decisions(data, [{"id": row[4], "keep": keep, "score": 0.5} for row in rows])


def _noisy_dropped_bags(data: Data, keep: Mapping[str, bool]) -> float | None:
    """Of the bags dropped whole that have judged sentences, the share with none judged right."""
    bags = defaultdict(list)
    for head, tail, label, _, row_id in (row for doc in data.nyt[0] for row in get_records(doc)):
        if row_id in keep:
            bags[head[3], tail[3], label].append(row_id)
    dropped = (ids for ids in bags.values() if not any(map(keep.get, ids)))
    verdicts = (
        [data.judgments[i]["correct"] for i in ids if i in data.judgments] for ids in dropped
    )
    noise = [not any(each) for each in verdicts if each]
    return float(np.mean(noise)) if noise else None


def _label_sets(doc: Doc) -> dict[tuple, set[str]]:
    labels = defaultdict(set)
    for head, tail, label, _, _ in get_records(doc):
        labels[head[:2], tail[:2]] |= {label} - {NA}
    return labels
