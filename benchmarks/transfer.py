"""Table 2 of Krug et al. (2017): do relations learnt from summaries carry over to novels?

    python benchmarks/transfer.py [--droc FOLDER] [--wikipedia FILE] [--output FOLDER]

Without DROC only the training half runs: it learns from the bundled summaries, and is scored
on a fifth of them that it didn't see. Finished rows are kept in the output folder and reused.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import german_scores as scoring
import numpy as np
import srsly
import typer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_relsel.active.picking import Block, certainties
from spacy_relsel.corpus.distant import label_doc
from spacy_relsel.corpus.facts import Facts
from spacy_relsel.models.maxent import MaxEnt
from spacy_relsel.novels.data.datasets import by_work, has_two_characters, split_sentences
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.standoff import KEY, WORK
from spacy_relsel.novels.german.clauses import classify
from spacy_relsel.novels.german.spelling import normalize
from spacy_relsel.novels.labels import SYMMETRIC
from spacy_relsel.novels.summaries import read_summaries, read_wikipedia
from spacy_relsel.novels.training import blank
from spacy_relsel.pipeline.base import RelationPipe
from spacy_relsel.pipeline.gold import with_given_mentions
from spacy_relsel.pipeline.training import train
from spacy_relsel.pipeline.tuning import tune_threshold
from spacy_relsel.relation import NA, get_records, get_relations, set_records

ROOT = Path(__file__).parents[1]
FOLDS = 5
CHOSEN, FIRST_ROUND, ROUND = 1300, 20, 80  # sentences; the paper labelled about 1,300
CNN_SETTINGS = {
    "reader": None,
    "nlp.lang": "de",
    "spans_key": KEY,
    "mask_entities": False,
    "candidates": {"@misc": "spacy_relsel.sentence_pairs.v1", "max_distance": 8},
    "training.max_epochs": 4,
    "training.batcher.size": 128,
}
ALIKE = "summaries, whole", "novels, as many sentences"

nlp = blank()


def prepare(docs: Iterable[Doc]) -> list[Doc]:
    """The sentences with two characters. The CNN reads mention types, so all get the same kinds."""
    kept = [doc for doc in docs if has_two_characters(doc.spans[KEY])]
    for doc in kept:
        spans = list(doc.spans[KEY])
        for span in spans:
            span.label_ = classify(tuple(normalize(token.text) for token in span))[0]
        doc.spans[KEY] = spans
    return kept


def fit_maxent(docs: list[Doc]) -> RelationPipe:
    pipe = nlp.create_pipe("character_relations")
    pipe.initialize(lambda: (Example(doc, doc) for doc in docs))
    return pipe


def train_cnn(docs: list[Doc], selector: str = "none") -> RelationPipe:
    labels = {relation.label for doc in docs for relation in get_relations(doc)}
    settings = CNN_SETTINGS | {"symmetric": sorted(SYMMETRIC & labels)}
    trained = train(docs, selector=selector, fast=True, overrides=settings)
    return trained.get_pipe("relation_selector")


def choose_actively(docs: list[Doc]) -> list[Doc]:
    """Rounds of the least certain sentences, with the summaries' labels as the annotator."""
    pipe = nlp.create_pipe("character_relations")
    proposals = [pipe.propose(doc) for doc in docs]
    block = Block(pipe.featurize(proposals), np.array([len(each.pairs) for each in proposals]))
    related = []
    for doc, mentions, pairs in proposals:
        arcs = {(r.head.start, r.tail.start) for r in get_relations(doc)}
        related += [(mentions[h].start, mentions[t].start) in arcs for h, t in pairs]
    taken = np.zeros(len(docs), bool)
    taken[random.Random(0).sample(range(len(docs)), FIRST_ROUND)] = True
    while (wanted := min(ROUND, min(CHOSEN, len(docs)) - taken.sum())) > 0:
        rows = taken.repeat(block.counts)
        targets = np.array(related, int)[rows]
        detector = MaxEnt.fit(block.features[rows], targets, np.ones(len(targets)), pipe.learner.c)
        taken[(certainties(detector, block) + taken).argsort(kind="stable")[:wanted]] = True
    return [doc for doc, chosen in zip(docs, taken, strict=True) if chosen]


def label_distantly(docs: list[Doc]) -> list[Doc]:
    """Keep of each summary's arcs only who is what to whom, and label its sentences from that."""
    copies = []
    for work, own in by_work(docs).items():
        arcs = [arc for doc in own for arc in get_relations(doc)]
        facts = Facts(
            [(f"{work}/{a.head.kb_id_}", a.label, f"{work}/{a.tail.kb_id_}") for a in arcs]
        )
        for doc in own:
            copy = doc.copy()
            spans = list(copy.spans[KEY])
            for span in spans:
                span.kb_id_ = f"{work}/{span.kb_id_}"
            copy.spans[KEY] = spans
            label_doc(copy, facts, str(len(copies)), KEY, is_na=lambda head, _: bool(head[3]))
            copies.append(copy)
    return copies


def without_rejects(docs: list[Doc], selection: list[dict]) -> list[Doc]:
    """The rows that the selector rejected become negatives."""
    rejected = {row["id"] for row in selection if not row["keep"]}
    copies = [doc.copy() for doc in docs]
    for doc in copies:
        rows = get_records(doc)
        set_records(doc, [(*r[:2], NA, *r[3:]) if r[4] in rejected else r for r in rows])
    return copies


def sample(docs: list[Doc], size: int) -> list[Doc]:
    return random.Random(0).sample(docs, min(size, len(docs)))


def folds(docs: list[Doc]) -> Iterator[tuple[list[Doc], list[Doc]]]:
    """The rest and the held-out part, by work."""
    works = sorted(by_work(docs))
    for fold in range(FOLDS):
        held = set(works[fold::FOLDS])
        yield tuple(
            [d for d in docs if (d.user_data[WORK] in held) == out] for out in (False, True)
        )


def measure(fit: Callable, runs: list[tuple[list[Doc], list[Doc]]], dev: list[Doc]) -> dict:
    """Each run trains on its first docs and is tested on its second. No pipe means the rules.

    The first run's best threshold on dev holds for all.
    """
    counts, dev_counts, threshold = {}, None, None
    for training, test in runs:
        pipe = fit(training)
        annotate = pipe.pipe if pipe else partial(map, scoring.apply_rules)
        if dev and dev_counts is None:
            if pipe:
                tune_threshold(pipe, list(map(with_given_mentions, dev)), fixed=False)
                threshold = pipe.threshold
            dev_counts = sum(
                scoring.count_by_work(scoring.predict(annotate, dev)).values()
            ).tolist()
        elif threshold:
            pipe.threshold = threshold
        counts |= scoring.count_by_work(scoring.predict(annotate, test))
    first = runs[0][0]
    return {
        "sentences": len(first),
        "relations": sum(len(get_relations(doc)) for doc in first),
        "counts": [counts[work].tolist() for work in sorted(counts)],
        "dev": dev_counts,
    }


def format_row(name: str, result: dict) -> str:
    counts = np.array(result["counts"])
    scores = scoring.precision_recall_f1(counts.sum(axis=0))
    low, high = np.percentile(scoring.bootstrap_f1(counts)[:, 1], [2.5, 97.5])
    dev = result["dev"] and scoring.precision_recall_f1(np.array(result["dev"]))[1, 2]
    size = result["sentences"]
    cells = [
        *name.split(": "),
        f"{size:,}" if size else "",
        f"{result['relations'] / size:.2f}" if size else "",
        *(f"{score:.1f}" for score in scores[1, :2]),
        f"{scores[1, 2]:.1f} ({low:.1f}–{high:.1f})",
        *(f"{score:.1f}" for score in scores[[0, 2], 2]),
        f"{dev:.1f}" if result["dev"] else "",
    ]
    return f"| {' | '.join(cells)} |"


def main(
    droc: Path = ROOT / "assets/downloads/droc",
    wikipedia: Path = ROOT / "assets/downloads/wikipedia-plots.jsonl",
    output: Path = ROOT / "metrics/transfer",
) -> None:
    def novels(part: str) -> list[Doc]:
        fragments = read_droc(droc, nlp.vocab, ROOT / f"corpora/droc-{part}.jsonl")
        return prepare(sentence for doc in fragments for sentence in split_sentences(doc))

    summaries = prepare(read_summaries(ROOT / "assets/summaries", nlp))
    if droc.exists():
        test, dev = novels("train"), novels("dev")
    else:
        print(f"No DROC at {droc}, so the scores are on held-out summaries, not on novels.\n")
        (summaries, test), dev = next(folds(summaries)), []
    rows = {
        "summaries, whole": [(summaries, test)],
        "summaries, actively chosen": [(choose_actively(summaries), test)],
    }
    if dev:
        splits = list(folds(test))
        rows["novels, as many sentences"] = [(sample(a, len(summaries)), b) for a, b in splits]
        rows["novels, five-fold"] = splits
        rows["both, five-fold"] = [(rest + summaries, held) for rest, held in splits]
    if wikipedia.exists():
        control = prepare(read_wikipedia(wikipedia, nlp, ROOT / "corpora/wikipedia.jsonl"))
        rows["Wikipedia"] = [(control, test)]
        rows["summaries, as many as Wikipedia"] = [(sample(summaries, len(control)), test)]
    distant = label_distantly(summaries)
    rows["summaries, from facts"] = [(distant, test)]

    selector = cache(lambda: train_cnn(distant, "rl"))
    jobs = {"Rules: none": (lambda _: None, [([], test)])}
    for kind, fit, fit_selected in (
        ("MaxEnt", fit_maxent, lambda d: fit_maxent(without_rejects(d, selector().selection()))),
        ("CNN", train_cnn, lambda _: selector()),
    ):
        jobs |= {f"{kind}: {name}": (fit, runs) for name, runs in rows.items()}
        jobs[f"{kind}: summaries, from facts, RL selector"] = fit_selected, [(distant, test)]

    output.mkdir(parents=True, exist_ok=True)
    store = output / ("novels.json" if dev else "summaries.json")
    results = srsly.read_json(store) if store.exists() else {}
    print(
        "| Classifier | Trained on | Sentences | Relations a sentence | P | R | F1 (95%) ", end=""
    )
    print(f"| Binary F1 | 57-label F1 | F1 on dev |\n{'|---' * 10}|")
    for name, (fit, runs) in jobs.items():
        if name not in results:
            results[name] = measure(fit, runs, dev)
            srsly.write_json(store, results)
        print(format_row(name, results[name]), flush=True)
    for kind in ("MaxEnt", "CNN") if dev else ():
        a, b = (
            scoring.bootstrap_f1(np.array(results[f"{kind}: {row}"]["counts"])) for row in ALIKE
        )
        low, middle, high = np.percentile((a - b)[:, 1], [2.5, 50, 97.5])
        print(f"\n{kind}, summaries less as many novels: {middle:+.1f} ({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    typer.run(main)
