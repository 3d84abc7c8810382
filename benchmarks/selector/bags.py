"""The paper's bag-level baselines, CNN+Max and CNN+ATT, and its held-out evaluation."""

import zlib
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.metrics import average_precision_score, precision_recall_curve
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from spacy_relsel.models.fitting import fit, predict, shuffled_batches
from spacy_relsel.pipeline.evaluation import tune_threshold
from torch import Tensor

from benchmarks.selector.data import Data, rewritten
from benchmarks.selector.runs import Figures, classification, shared_critics
from spacy_relsel.models.cnn import Weights
from spacy_relsel.pipeline.gold import with_given_mentions
from spacy_relsel.pipeline.recipes import PIPE, build_config, build_pipeline
from spacy_relsel.pipeline.training import train
from spacy_relsel.relation import Record
from spacy_relsel.selection.data import TrainingSet, number

EPOCHS, DROPOUT = 3, 0.5


def on_dev(data: Data, seed: int, *, method: str) -> Figures:
    """At test time each sentence is a bag of its own, as in the paper."""
    nlp, rows = _arrays(data.nyt[0], seed)
    pipe: Any = nlp.get_pipe(PIPE)
    for name, weight in _fit(rows, np.arange(len(rows.entities)), method).items():
        pipe.model.set_param(name, weight.numpy())
    tune_threshold(pipe, list(map(with_given_mentions, data.nyt[1])), fixed=False)
    return classification(nlp, data.nyt[1])


def held_out(data: Data, seed: int) -> Figures:
    """Precision and recall of facts, for a fifth of train's entity pairs that no model saw."""

    def is_seen(row: Record) -> bool:
        return zlib.crc32(" ".join(sorted([row[0][3], row[1][3]])).encode()) % 5 > 0

    seen = rewritten(data.nyt[0], lambda rows: list(filter(is_seen, rows)))
    unseen = rewritten(data.nyt[0], lambda rows: [row for row in rows if not is_seen(row)])
    nlp, rows = _arrays(seen, seed)
    pipe: Any = nlp.get_pipe(PIPE)
    ledger, n_seen = pipe.coach.ledger, len(rows.entities)
    ledger.enter(Example(doc, doc) for doc in unseen)
    test = np.arange(n_seen, len(ledger.entities))
    bag = number(ledger.entities.values[test])
    facts = np.zeros((bag.max() + 1, len(pipe.labels)), dtype=bool)
    stated = ledger.pair.values >= n_seen
    facts[bag[ledger.pair.values[stated] - n_seen], ledger.label.values[stated]] = True

    def curve(method: str, dropped: Collection[str] = ()) -> Figures:
        kept = np.array([ids[0] not in dropped for ids in ledger.ids[: len(rows.pair)]])
        lost = np.setdiff1d(rows.pair[~kept], rows.pair[kept])
        weights = _fit(rows, np.setdiff1d(np.arange(n_seen), lost), method)
        by_sentence = predict(rows.cnn, weights, ledger.pairs, test, rows.members)
        scores = np.zeros(facts.shape)
        np.maximum.at(scores[:, : by_sentence.shape[1]], bag, by_sentence)
        precision, recall, _ = precision_recall_curve(facts.ravel(), scores.ravel())
        return {
            "precision": np.interp(np.linspace(0, 1, 101), recall[::-1], precision[::-1]).tolist(),
            "area": average_precision_score(facts.ravel(), scores.ravel()),
        }

    curves = {f"{method}, original": curve(method) for method in ("CNN", "CNN+ATT")}
    for recipe in "paper", "default":
        with shared_critics(f"held out {seed}"):
            selector: Any = train(seen, recipe=recipe, overrides={"system.seed": seed}).get_pipe(
                PIPE
            )
        ids = [row[0] for row in selector.coach.ledger.ids]
        selection = selector.coach.selection
        dropped = {ids[row] for row in np.flatnonzero(~selection.keep)}
        order = selector.coach.data.own(selection.probabilities).argsort()
        for method in "CNN", "CNN+ATT":
            curves[f"{method}, {recipe} selector"] = curve(method, dropped)
        curves[f"CNN, greedy at the {recipe} selector's rate"] = curve(
            "CNN", {ids[row] for row in order[: len(dropped)]}
        )
    return curves


def _arrays(docs: Sequence[Doc], seed: int) -> tuple[Language, TrainingSet]:
    """The paper's untrained network, and the corpus as it sees it."""
    fix_random_seed(seed)
    nlp = build_pipeline(build_config("paper", "rl", {}), None)
    pipe: Any = nlp.get_pipe(PIPE)
    examples = [Example(doc, doc) for doc in docs]
    pipe.initialize(lambda: examples)
    pipe.update(examples[:1])  # sets the selector up; without an optimiser nothing is learned
    return nlp, pipe.coach.data


def _fit(rows: TrainingSet, pairs: np.ndarray, method: str) -> Weights:
    cnn, weights = rows.cnn, rows.cnn.initialize(rows.n_keys, len(rows.members))
    classes = (rows.labels @ (2 * rows.members.T - 1) * 2 - rows.members.sum(axis=1)).argmax(axis=1)
    bags = number(np.column_stack([rows.entities, classes.astype("uint64")]))

    def loss(batch: np.ndarray) -> Tensor:
        vectors = cnn.represent(weights, rows.pairs.select(batch))
        target = torch.from_numpy(classes[batch])
        if method != "CNN":
            _, first, bag = np.unique(bags[batch], return_index=True, return_inverse=True)
            logits = cnn.classify(weights, vectors)
            merit = logits if method == "CNN+ATT" else logits.log_softmax(dim=1)
            outside = torch.from_numpy(np.arange(len(first))[:, None] != bag)
            merit = merit.gather(1, target[:, None]).T.masked_fill(outside, -1e9)
            attended = merit.softmax(dim=1) @ vectors
            vectors = attended if method == "CNN+ATT" else vectors[merit.argmax(dim=1)]
            target = target[first]
        return F.cross_entropy(cnn.classify(weights, vectors, DROPOUT), target)

    groups = number(rows.pairs.places[:, :1]) if method == "CNN" else bags
    return fit(
        weights, shuffled_batches(pairs, groups, size=320, epochs=EPOCHS, rng=rows.rng), loss
    )
