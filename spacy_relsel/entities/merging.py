"""One list of names from what a recogniser has marked and what a table lists."""

import re
from collections.abc import Collection, Iterable, Sequence

from spacy.tokens import Doc, Span, Token

from .ner import Found
from .references import TITLES
from .types import is_person, usual_name

_SLIP = re.compile(r"[a-z]?\W*")


def as_spans(doc: Doc, found: Iterable[Found]) -> list[Span]:
    spans = (doc.char_span(*name, alignment_mode="expand") for name in found)
    return [name for span in spans if span is not None and could_be_name(name := trimmed(span))]


def trimmed(span: Span) -> Span:
    """Without the "of" or "and" at which a recogniser broke off."""
    end = span.end
    while end > span.start and _is_function_word(span.doc[end - 1]):
        end -= 1
    return Span(span.doc, span.start, end, span.label)


def could_be_name(span: Span) -> bool:
    """False for a recogniser's slips, such as "of the", "The", "Ms.", an initial or a bracket."""
    if len(span) == 1 and span[0].is_stop and span[0].is_title:
        return is_person(span.label_)  # Will, May
    words = (token.lower_.rstrip(".") for token in span if not _is_function_word(token))
    return any(word not in TITLES and not _SLIP.fullmatch(word) for word in words)


def merge(
    recognised: Sequence[Span],
    others: Sequence[Span],
    recognised_types: Collection[str],
    open_types: Collection[str] | None = None,
) -> list[Span]:
    """In text order, and none overlapping. The longer name wins, and then the earlier listed.

    Where both have the same words, the recogniser, which has seen the context, may change one of
    the `open_types` (by default, all its own) into another. It can't overrule a listed name of
    several words whose type it doesn't know, since it takes "Master of Arts in Law" for a school.
    """
    known = set(map(usual_name, recognised_types))
    is_open = set(map(usual_name, open_types or known)).issuperset
    types = {(span.start, span.end): span.label_ for span in recognised}
    retyped = [
        Span(span.doc, span.start, span.end, types[span.start, span.end], kb_id=span.kb_id)
        if is_open(map(usual_name, [span.label_, types.get((span.start, span.end), "")]))
        else span
        for span in others
    ]

    def rank(span: Span) -> tuple[bool, int]:
        is_listed_phrase = bool(span.kb_id) and len(span) > 1
        return is_listed_phrase and usual_name(span.label_) not in known, len(span)

    merged: list[Span] = []
    taken: set[int] = set()
    for span in sorted([*retyped, *recognised], key=rank, reverse=True):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            merged.append(span)
    return sorted(merged, key=lambda span: span.start)


def _is_function_word(token: Token) -> bool:
    return token.is_stop and token.is_lower
