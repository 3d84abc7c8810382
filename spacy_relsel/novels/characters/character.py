"""`Character`, and how characters are stored on a `Doc`: as plain lists, like relations."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ...anchors import text_length
from ...errors import InputError, check_format
from ..data.standoff import make_span

FORMAT = 1


class Character(NamedTuple):
    name: str  # unique within the doc
    mentions: list[Span]
    confidences: list[float]  # for each mention, the probability that it belongs here
    kind: str  # "name", "narrator", "title" (der Pfarrer) or "description" (Effis Mutter)
    gender: str  # "m", "f", "p" for a group, or ""
    forms: list[str]  # what a table of corrections knows it by
    mention_forms: Sequence[str] = ()  # for each mention, its form, or "" if it has none


class Speech(NamedTuple):
    """What one speaker says before another does, with any "sagte sie" in between."""

    span: Span
    speaker: str | None  # a character's name
    addressee: str | None
    confidence: float  # that the speaker is right


def get_characters(doc: Doc) -> list[Character]:
    """Those with names first, and the most often mentioned first among them."""
    characters = []
    for name, places, confidences, *rest in get_rows(doc, "characters"):
        character = Character(
            name, [make_span(doc, *place) for place in places], list(confidences), *rest
        )
        characters.append(
            character._replace(mention_forms=character.mention_forms or [""] * len(places))
        )
    return characters


def set_characters(doc: Doc, characters: Iterable[Character]) -> None:
    rows = [
        (name, [(span.start_char, span.end_char, span.label_) for span in mentions], *rest)
        for name, mentions, *rest in characters
    ]
    set_rows(doc, "characters", rows)


def get_speeches(doc: Doc) -> list[Speech]:
    """The turns of direct speech, in text order."""
    rows = get_rows(doc, "speeches")
    return [Speech(make_span(doc, start, end), *rest) for start, end, *rest in rows]


def set_speeches(doc: Doc, speeches: Iterable[Speech]) -> None:
    set_rows(doc, "speeches", [(span.start_char, span.end_char, *rest) for span, *rest in speeches])


def get_rows(doc: Doc, name: str) -> Sequence[Any]:
    """What was found in the whole text. A part that was cut from it has none of that."""
    stored = doc.user_data.get(f"relsel:{name}", {"format": FORMAT, "rows": []})
    check_format(f"This Doc's {name}", stored["format"], FORMAT)
    return stored["rows"] if stored.get("length", text_length(doc)) == text_length(doc) else []


def set_rows(doc: Doc, name: str, rows: Sequence[Any]) -> None:
    doc.user_data[f"relsel:{name}"] = {"format": FORMAT, "length": text_length(doc), "rows": rows}


def register_characters() -> None:
    if not Doc.has_extension("characters"):
        Doc.set_extension("characters", getter=get_characters, setter=set_characters)
    elif Doc.get_extension("characters")[2] is not get_characters:
        raise InputError("Another package has registered doc._.characters.")
