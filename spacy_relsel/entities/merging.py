"""One list of names from what a recogniser has marked and what a table lists."""

from collections.abc import Collection, Iterable, Sequence

from spacy.tokens import Doc, Span

from .ner import Found
from .references import TITLES
from .types import usual_name


def as_spans(doc: Doc, found: Iterable[Found]) -> list[Span]:
    spans = (doc.char_span(*name, alignment_mode="expand") for name in found)
    return [span for span in spans if span is not None and could_be_name(span)]


def could_be_name(span: Span) -> bool:
    """False for a recogniser's slips, such as "of the", "Ms." or a bracket."""
    words = (token for token in span if not token.is_punct)
    return any(not (w.is_stop and w.is_lower or w.lower_.rstrip(".") in TITLES) for w in words)


def merge(
    recognised: Sequence[Span], others: Sequence[Span], open_types: Collection[str]
) -> list[Span]:
    """In text order, and none overlapping. The longer name wins, and then the earlier listed.

    Where both have the same words, the recogniser, which has seen the context, may change one of
    the `open_types` into another.
    """
    is_open = set(map(usual_name, open_types)).issuperset
    types = {(span.start, span.end): span.label_ for span in recognised}
    retyped = [
        Span(span.doc, span.start, span.end, types[span.start, span.end], kb_id=span.kb_id)
        if is_open(map(usual_name, [span.label_, types.get((span.start, span.end), "")]))
        else span
        for span in others
    ]
    merged: list[Span] = []
    taken: set[int] = set()
    for span in sorted([*retyped, *recognised], key=len, reverse=True):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            merged.append(span)
    return sorted(merged, key=lambda span: span.start)
