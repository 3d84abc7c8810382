"""Precision, recall and F1 over (head, tail, label), without NA."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..relation import ATTR, END, NA, START, Mention, Record, get_records, get_rows, is_complete
from .gold import project, same_text

Place = tuple[int, int]  # first and end character
Row = tuple[tuple[Place, Place], str]


def score_relations(
    examples: Iterable[Example],
    *,
    attr: str = ATTR,
    symmetric: Collection[str] = (),
    coarsen: Callable[[str], str] = str,
    **_: Any,
) -> dict[str, Any]:
    """Score `doc._.<attr>` against the references' relations.

    A gold relation whose entity was missed is a miss. A prediction on a pair that a partly
    labelled reference leaves unknown isn't counted. Labels are compared after `coarsen`,
    and a prediction matches the other way round if it or the gold label is `symmetric`.
    """
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        rows = _gold_rows(example)
        gold = _statements(rows, symmetric, coarsen)
        predicted = _statements(_rows(get_records(example.predicted, attr)), symmetric, coarsen)
        known = None if is_complete(example.reference) else {pair for pair, _ in rows}
        for (head, tail, label), either_way in predicted.items():
            turned = (tail, head, label)
            if gold.pop((head, tail, label), None) is not None:
                by_label[label].tp += 1
            elif turned in gold and (either_way or gold[turned]) and turned not in predicted:
                del gold[turned]
                by_label[label].tp += 1
            elif known is None or (head, tail) in known or (either_way and (tail, head) in known):
                by_label[label].fp += 1
        for _head, _tail, label in gold:
            by_label[label].fn += 1

    micro = sum(by_label.values(), PRFScore())
    in_gold = [score.fscore for score in by_label.values() if score.tp + score.fn]
    return {
        "rel_micro_p": micro.precision,
        "rel_micro_r": micro.recall,
        "rel_micro_f": micro.fscore,
        "rel_macro_f": sum(in_gold) / max(len(in_gold), 1),
        "rel_per_type": {
            label: {**score.to_dict(), "gold": score.tp + score.fn, "found": score.tp + score.fp}
            for label, score in sorted(by_label.items())
        },
    }


def _statements(
    rows: Iterable[Row], symmetric: Collection[str], coarsen: Callable[[str], str]
) -> dict[tuple[Any, ...], bool]:
    """Each distinct (head, tail, label), and whether it holds either way round."""
    return {
        (*(sorted(pair) if label in symmetric else pair), coarsen(label)): label in symmetric
        for pair, label in rows
        if label != NA
    }


def _rows(records: Sequence[Record]) -> list[Row]:
    return [((_place(head), _place(tail)), label) for head, tail, label, *_ in records]


def _place(mention: Mention) -> tuple[int, int]:
    return mention[START], mention[END]


def _gold_rows(example: Example) -> list[Row]:
    """The reference's rows, by offsets into the predicted text, whose spacing may differ."""
    if same_text(example):
        return _rows(get_records(example.reference))
    rows = get_rows(example.reference)
    spans = project(example, [span for row in rows for span in (row.head, row.tail)])
    places = [(-1, i) if s is None else (s.start_char, s.end_char) for i, s in enumerate(spans)]
    return [((places[2 * i], places[2 * i + 1]), row.label) for i, row in enumerate(rows)]
