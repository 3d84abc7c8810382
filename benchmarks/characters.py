"""Network F1 and the CoNLL score of the `characters` pipe on DROC.

    python benchmarks/characters.py dev DROC     # the shipped pipeline, on the dev fragments
    python benchmarks/characters.py folds DROC   # cross-validated on the training fragments

DROC is the folder with its TEI, or a file of JSON lines.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_relsel import novels
from spacy_relsel.novels.characters.pipe import CharacterFinder
from spacy_relsel.novels.characters.training import FOLDS, train
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.relation import get_relations

CORPORA = Path(__file__).parents[1] / "corpora"


def place(span):
    return span.start, span.end


def network_counts(gold, doc, characters):
    """Pairs of named gold characters that have a relation: right, predicted and gold.

    A predicted character stands for the gold one that most of its mentions belong to. "strict"
    takes those that the pipe gave a name; "mapped" takes all that stand for a named one.
    """
    entity = {place(span): span.kb_id_ for span in gold.spans["characters"] if span.kb_id_}
    named = {span.kb_id_ for span in gold.spans["characters"] if span.label_ == "Core"}

    def pairs(relations, who):
        ends = (frozenset(who.get(place(span)) for span in r[:2]) for r in relations)
        return {pair for pair in ends if len(pair) == 2 and None not in pair}

    who = {"strict": {}, "mapped": {}}
    for character in characters:
        votes = Counter(entity[place(m)] for m in character.mentions if place(m) in entity)
        stands_for = max(votes, key=votes.get, default=character.name)
        for reading, counts in (
            ("strict", character.kind == "name"),
            ("mapped", stands_for in named),
        ):
            if counts:
                who[reading].update(dict.fromkeys(map(place, character.mentions), stands_for))
    truth = pairs(get_relations(gold), {at: e for at, e in entity.items() if e in named})
    found = {reading: pairs(get_relations(doc), ends) for reading, ends in who.items()}
    return {
        reading: [len(p & truth), len(p), len(p & truth), len(truth)]
        for reading, p in found.items()
    }


def conll_counts(gold, chains):
    """MUC, B-cubed and CEAF-e, singletons included: numerators and denominators of P and R."""
    entities = {}
    for span in gold.spans["characters"]:
        entities.setdefault(span.kb_id_ or place(span), set()).add(place(span))
    shared = np.array([[len(chain & key) for key in entities.values()] for chain in chains])
    found, true = (np.array([len(c) for c in side]) for side in (chains, entities.values()))
    links = shared.sum() - np.count_nonzero(shared)
    similarity = 2 * shared / (found[:, None] + true)
    matched = similarity[linear_sum_assignment(similarity, maximize=True)].sum()
    squares = shared**2
    return {
        "MUC": [links, (found - 1).sum(), links, (true - 1).sum()],
        "B-cubed": [(squares.T / found).sum(), found.sum(), (squares / true).sum(), true.sum()],
        "CEAF-e": [matched, len(found), matched, len(true)],
    }


def score(cases):
    """Precision, recall and F1 by measure, for (gold doc, doc to resolve, pipe) triples."""
    totals = {}
    for gold, doc, finder in cases:
        cast = finder.cast(doc)
        spans = [[cast.story.nodes[i].span for i in group.members] for group in cast.groups()]
        chains = [chain for group in spans if (chain := {place(span) for span in group if span})]
        counts = network_counts(gold, doc, cast.characters()) | conll_counts(gold, chains)
        for measure, numbers in counts.items():
            totals[measure] = totals.get(measure, 0) + np.array(numbers)
    scores = {}
    for measure, (right, predicted, found, true) in totals.items():
        p, r = 100 * right / max(predicted, 1), 100 * found / true
        scores[measure] = [p, r, 2 * p * r / max(p + r, 1e-9)]
    scores["CoNLL"] = np.mean([scores[name] for name in ("MUC", "B-cubed", "CEAF-e")], axis=0)
    return scores, totals["strict"][3]


def report(title, runs):
    print(f"{title} ({runs[0][1]} gold pairs)")
    for measure in runs[0][0]:
        table = np.array([scores[measure] for scores, _ in runs])
        spread = f" ± {table[:, 2].std():.1f}" if len(runs) > 1 else ""
        print("  {:8} P {:4.1f}  R {:4.1f}  F1 {:4.1f}".format(measure, *table.mean(0)) + spread)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["dev", "folds"])
    parser.add_argument("droc", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    if args.part == "dev":
        nlp = novels.load()
        finder = nlp.get_pipe("characters")
        docs = read_droc(args.droc, nlp.vocab, CORPORA / "droc-dev.jsonl")
        raw = [nlp(Doc(nlp.vocab, [token.text for token in doc])) for doc in docs]
        report("From raw tokens", [score((g, d, finder) for g, d in zip(docs, raw, strict=True))])
        report("Gold mentions and relations", [score((doc, doc, finder) for doc in docs)])
        return
    docs, runs = read_droc(args.droc, Vocab(), CORPORA / "droc-train.jsonl"), []
    for seed in range(args.seeds):
        finders = [CharacterFinder(resolver) for resolver in train(docs, seed)[1]]
        runs.append(score((doc, doc, finders[i % FOLDS]) for i, doc in enumerate(docs)))
    report(f"{FOLDS} folds, gold mentions and relations", runs)


if __name__ == "__main__":
    main()
