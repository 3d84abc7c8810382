"""How far two people agree on the sentences that both labelled."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from sklearn.metrics import cohen_kappa_score
from spacy.tokens import Doc
from spacy.training import Example

from ..candidates import SentencePairs
from ..errors import InputError
from ..pipeline.scorer import score_relations
from ..relation import NA, describe, get_mentions, get_records, is_complete

Pair = tuple[tuple[int, ...], ...]  # where head and tail start and end, in characters


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float
    kappa: float | None  # None if neither person drew a relation


class Agreement(NamedTuple):
    texts: int
    labelled: Scores
    unlabelled: Scores


def measure_agreement(
    first: Iterable[Doc], second: Iterable[Doc], symmetric: Collection[str] = ()
) -> Agreement:
    """The second person's relations scored against the first's, as in Krug et al. (2017).

    Spans and direction must match, and for *labelled* agreement the label too. Kappa is over
    the ordered pairs of mentions that either person has in a sentence.
    """
    references = {doc.text: doc for doc in first}
    others = {doc.text: doc for doc in second}
    examples = [Example(others[text], doc) for text, doc in references.items() if text in others]
    if not examples:
        raise InputError("The two corpora share no sentence.")

    def score(coarsen: Callable[[str], str]) -> Scores:
        found = score_relations(examples, symmetric=symmetric, coarsen=coarsen)
        verdicts = [both for each in examples for both in _verdicts(each, symmetric, coarsen)]
        varied = len({verdict for both in verdicts for verdict in both}) > 1
        kappa = float(cohen_kappa_score(*zip(*verdicts, strict=True))) if varied else None
        return Scores(found["rel_micro_p"], found["rel_micro_r"], found["rel_micro_f"], kappa)

    return Agreement(len(examples), score(str), score(lambda label: "related"))


def _verdicts(
    example: Example, symmetric: Collection[str], coarsen: Callable[[str], str]
) -> Iterator[list[str]]:
    """For each pair that both people have decided, each one's labels as one string."""
    docs = example.reference, example.predicted
    tables = [_label_pairs(doc, symmetric, coarsen) for doc in docs]
    for pair in tables[0] | tables[1]:
        if all(pair in table or is_complete(doc) for table, doc in zip(tables, docs, strict=True)):
            yield ["\n".join(sorted(table.get(pair, ()))) for table in tables]


def _label_pairs(
    doc: Doc, symmetric: Collection[str], coarsen: Callable[[str], str]
) -> dict[Pair, set[str]]:
    pairs: dict[Pair, set[str]] = {}
    if is_complete(doc):
        mentions = get_mentions(doc)
        places = [describe(mention)[:2] for mention in mentions]
        pairs = {(places[h], places[t]): set() for h, t in SentencePairs()(doc, mentions)}
    for head, tail, label, *_ in get_records(doc):
        ends = [tuple(head[:2]), tuple(tail[:2])]
        labels = pairs.setdefault(tuple(sorted(ends) if label in symmetric else ends), set())
        if label != NA:
            labels.add(coarsen(label))
    return pairs
