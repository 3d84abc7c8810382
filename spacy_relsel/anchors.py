"""Data with character offsets that stays true when a `Doc` is cut or joined.

`Span.as_doc` and `Doc.from_docs` shift the offset in the `user_data` key of a token's extension.
Data kept under such a key, for the first character, thus knows where its own text now begins.
"""

from typing import Any, NamedTuple

from spacy.tokens import Doc


class Anchored(NamedTuple):
    """Data, with the text that its offsets count in. That text starts at `shift` in the doc."""

    shift: int
    text: str
    data: Any

    def is_whole(self, doc: Doc) -> bool:
        return self.shift == 0 and len(self.text) == text_length(doc)

    def holds(self, start: int, end: int, doc_text: str) -> bool:
        """Whether this stretch of its text is still in the doc."""
        at = start + self.shift
        return at >= 0 and doc_text.startswith(self.text[start:end], at)


def set_anchored(doc: Doc, name: str, data: Any) -> None:
    discard_anchored(doc, name)
    user_data: dict[Any, Any] = doc.user_data
    user_data["._.", name, 0, None] = doc.text, data


def discard_anchored(doc: Doc, name: str) -> None:
    for key in _keys(doc, name):
        del doc.user_data[key]


def get_anchored(doc: Doc, name: str) -> list[Anchored]:
    """One for each doc that this one was cut or joined from, in text order."""
    return [Anchored(key[2], *doc.user_data[key]) for key in sorted(_keys(doc, name))]


def text_length(doc: Doc) -> int:
    """`len(doc.text)`, without putting the text together."""
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def _keys(doc: Doc, name: str) -> list[Any]:
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == ("._.", name)]
