"""Gold relations, carried over to the tokens that the pipeline sees."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.attrs import IDX, ORTH
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..candidates import Candidates, Pair
from ..relation import (
    CONFIRMED,
    END,
    NA,
    START,
    Record,
    find,
    get_mentions,
    get_records,
    is_complete,
)


class Gold(NamedTuple):
    """The pairs of one doc whose labels are known."""

    doc: Doc
    mentions: list[Span]
    pairs: dict[Pair, dict[str, list[str]]]  # each label with its rows' ids; empty for NA
    confirmed: frozenset[Pair] = frozenset()  # those that a person labelled in a round

    def without_mirrors(self, symmetric: frozenset[str]) -> "Gold":
        """The other way round, a symmetric relation is not a negative."""
        pairs = {
            (head, tail): labels
            for (head, tail), labels in self.pairs.items()
            if labels or symmetric.isdisjoint(self.pairs.get((tail, head), ()))
        }
        return self._replace(pairs=pairs)


def align_gold(example: Example, spans_key: str | None, candidates: Candidates) -> Gold:
    """The reference's mentions and labels on `example.predicted`, matched by characters.

    A mention that the predicted tokens can't express is left out, with its pairs.
    """
    doc, reference = example.predicted, example.reference
    records = get_records(reference)
    found = _project_mentions(example, records, spans_key)
    mentions = list(found.values())
    index = {place: i for i, place in enumerate(found)}

    pairs: dict[Pair, dict[str, list[str]]] = {}
    if is_complete(reference):
        pairs = {pair: {} for pair in candidates(doc, mentions)}
    confirmed = set()
    for head, tail, label, _, row_id in records:
        h, t = index.get((head[START], head[END])), index.get((tail[START], tail[END]))
        if h is not None and t is not None:
            labels = pairs.setdefault((h, t), {})
            if label != NA:
                labels.setdefault(label, []).append(row_id)
            if row_id.startswith(CONFIRMED):
                confirmed.add((h, t))
    return Gold(doc, mentions, pairs, frozenset(confirmed))


def _project_mentions(
    example: Example, records: Sequence[Record], spans_key: str | None
) -> dict[tuple[int, int], Span]:
    """The reference's mentions and its rows' arguments, in text order and by their characters."""
    reference = example.reference
    spans = {(span.start_char, span.end_char): span for span in get_mentions(reference, spans_key)}
    for head, tail, *_ in records:
        for argument in head, tail:
            if (argument[START], argument[END]) not in spans:
                spans[argument[START], argument[END]] = find(reference, argument)
    places = sorted(spans)
    projected = project(example, [spans[place] for place in places])
    return {place: span for place, span in zip(places, projected, strict=True) if span is not None}


def project(example: Example, spans: Sequence[Span]) -> Sequence[Span | None]:
    """Spans of the reference as spans of the predicted doc, or None where no tokens fit."""
    doc = example.predicted
    if doc is example.reference:
        return spans
    if same_text(example):
        return [doc.char_span(s.start_char, s.end_char, s.label_, s.kb_id_ or s.id_) for s in spans]
    aligned = [example.get_aligned_spans_y2x([span]) for span in spans]
    return [
        Span(doc, match[0].start, match[0].end, span.label_, kb_id=span.kb_id_ or span.id_)
        if match
        else None
        for span, match in zip(spans, aligned, strict=True)
    ]


def same_text(example: Example) -> bool:
    x, y = (doc.to_array([ORTH, IDX]).tobytes() for doc in (example.predicted, example.reference))
    return x == y or example.predicted.text == example.reference.text  # `text` is slow


def with_given_mentions(reference: Doc) -> Example:
    """An example whose predicted doc has the reference's annotation, but not its relations."""
    doc = reference.copy()
    doc.user_data = {}
    return Example(doc, reference)
