"""Network F1, the CoNLL score and speakers of the `characters` pipe on DROC's dev fragments.

    python benchmarks/characters.py DROC

DROC is the folder with its TEI, or a file of JSON lines.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import typer
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Doc

from spacy_relsel import novels
from spacy_relsel.novels.characters.lessons import Lesson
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


def speech_counts(gold, roster):
    """Speakers and addressees with a name, whom a turn's own "ich", "du" or cue gives away."""
    lesson = Lesson.of_reference(roster.story, gold, "characters", "relations")
    named = {span.kb_id_ for span in gold.spans["characters"] if span.label_ == "Core"}
    truth, counts = lesson.of_nodes(), {}
    for role, nodes in ("speakers", roster.story.speakers), ("addressees", roster.story.addressees):
        pairs = [(truth[i], roster.group_of[i].person) for i in nodes[:-1] if truth[i] in named]
        right = sum(entity == lesson.entity(person.mentions) for entity, person in pairs if person)
        counts[role] = [right, sum(bool(person) for _, person in pairs), right, len(pairs)]
    return counts


def report(title, finder, cases):
    """Precision, recall and F1 by measure, for pairs of a gold doc and a doc to resolve."""
    totals = {}
    for gold, doc in cases:
        roster = finder.analyse(doc).roster
        spans = [[roster.story.nodes[i].span for i in group.members] for group in roster.groups()]
        chains = [chain for group in spans if (chain := {place(span) for span in group if span})]
        counts = network_counts(gold, doc, roster.characters()) | conll_counts(gold, chains)
        for measure, numbers in (counts | speech_counts(gold, roster)).items():
            totals[measure] = totals.get(measure, 0) + np.array(numbers)
    scores = {}
    for measure, (right, predicted, found, true) in totals.items():
        p, r = 100 * right / max(predicted, 1), 100 * found / true
        scores[measure] = [p, r, 2 * p * r / max(p + r, 1e-9)]
    scores["CoNLL"] = np.mean([scores[name] for name in ("MUC", "B-cubed", "CEAF-e")], axis=0)
    print(f"{title} ({totals['strict'][3]} gold pairs)")
    for measure, numbers in scores.items():
        print("  {:10} P {:4.1f}  R {:4.1f}  F1 {:4.1f}".format(measure, *numbers))


def main(droc: Path, model: Path = novels.MODEL):
    nlp = novels.load(model)
    finder = nlp.get_pipe("characters")
    docs = read_droc(droc, nlp.vocab, CORPORA / "droc-dev.jsonl")
    raw = [nlp(Doc(nlp.vocab, [t.text for t in doc]), disable=["characters"]) for doc in docs]
    report("From raw tokens", finder, zip(docs, raw, strict=True))
    report("Gold mentions and relations", finder, zip(docs, docs, strict=True))


if __name__ == "__main__":
    typer.run(main)
