"""`Character`, and how characters are stored on a `Doc`: as plain lists, like relations."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ...errors import InputError, check_format
from ..data.standoff import make_span

FORMAT = 1
_KEY = "relsel:characters"
_SPEECHES = "relsel:speeches"


class Character(NamedTuple):
    name: str  # unique within the doc
    mentions: list[Span]
    confidences: list[float]  # for each mention, the probability that it belongs here
    kind: str  # "name", "narrator", "title" (der Pfarrer) or "description" (Effis Mutter)
    gender: str  # "m", "f", "p" for a group, or ""
    forms: list[str]  # what a table of corrections knows it by


class Speech(NamedTuple):
    """What one speaker says before another does, with any "sagte sie" in between."""

    span: Span
    speaker: str | None  # a character's name
    addressee: str | None
    confidence: float  # that the speaker is right


def get_characters(doc: Doc) -> list[Character]:
    """Those with names first, and the most often mentioned first among them."""
    stored = doc.user_data.get(_KEY, {"format": FORMAT, "rows": []})
    check_format("This Doc's character data", stored["format"], FORMAT)
    return [
        Character(
            name,
            [
                s
                for a, b, label in places
                if (s := doc.char_span(a, b, label, alignment_mode="expand"))
            ],
            list(confidences),
            kind,
            gender,
            list(forms),
        )
        for name, places, confidences, kind, gender, forms in stored["rows"]
    ]


def set_characters(doc: Doc, characters: Iterable[Character]) -> None:
    rows = [
        (name, [(span.start_char, span.end_char, span.label_) for span in mentions], *rest)
        for name, mentions, *rest in characters
    ]
    doc.user_data[_KEY] = {"format": FORMAT, "rows": rows}


def get_speeches(doc: Doc) -> list[Speech]:
    """The turns of direct speech, in text order."""
    stored = doc.user_data.get(_SPEECHES, {"format": FORMAT, "rows": []})
    check_format("This Doc's speech data", stored["format"], FORMAT)
    return [Speech(make_span(doc, start, end), *rest) for start, end, *rest in stored["rows"]]


def set_speeches(doc: Doc, speeches: Iterable[Speech]) -> None:
    rows = [(span.start_char, span.end_char, *rest) for span, *rest in speeches]
    doc.user_data[_SPEECHES] = {"format": FORMAT, "rows": rows}


def register_characters() -> None:
    if not Doc.has_extension("characters"):
        Doc.set_extension("characters", getter=get_characters, setter=set_characters)
    elif Doc.get_extension("characters")[2] is not get_characters:
        raise InputError("Another package has registered doc._.characters.")
