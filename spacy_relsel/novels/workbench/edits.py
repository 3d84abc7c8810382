"""A reader's edits, and the file that keeps them.

Names, offsets and numbers of chapters may all change with a new release or a corrected text. So an
edit holds on to its characters and chapters by quoting the book.
"""

import json
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from ...errors import InputError, check_format
from ...saving import overwriting
from ..books.book import clean

FORMAT = 1
CONTEXT = 20  # characters of a quote on either side

Words = Annotated[str, Field(max_length=200), AfterValidator(clean)]
Action = Literal[
    "merge",  # the first character into the second
    "split",  # `forms` off a character, as `name`
    "rename",  # to `name` and `gender`
    "remove",  # what is no character
    "add",  # a character called `name`, wherever the text has one of `forms`
    "confirm",  # the edge `label` from the first character to the second
    "reject",
    "relabel",  # to `new_label`, the other way round if `turned`
    "relate",  # a new edge
    "dismiss",  # a doubt about the characters, whose topic is `label`
]


class Quote(NamedTuple):
    """A place in the text: it lies between `before` and `after`, and once lay at `offset`."""

    offset: int
    before: str
    after: str

    @classmethod
    def at(cls, text: str, offset: int) -> "Quote":
        before = text[max(offset - CONTEXT, 0) : offset]
        return cls(offset, before, text[offset : offset + CONTEXT])

    def find(self, text: str) -> int | None:
        words, start = self.before + self.after, self.offset - len(self.before)
        if not text.startswith(words, start):
            nearest = text.find(words, start), text.rfind(words, 0, start + len(words))
            start = min((i for i in nearest if i >= 0), key=lambda i: abs(i - start), default=-1)
        return start + len(self.before) if start >= 0 else None


class Anchor(BaseModel):
    """A character as the reader saw her."""

    name: str
    forms: list[str]
    mentions: int
    quotes: list[Quote]  # where some of them end


class Change(BaseModel):
    action: Action
    name: Words = ""
    gender: Literal["m", "f", "p", ""] = ""
    forms: list[Words] = []
    label: str = ""
    new_label: str = ""
    turned: bool = False


class Edit(Change):
    id: str
    time: str
    who: list[Anchor] = []
    within: tuple[Quote, Quote] | None = None  # the stretch of the book that a split is kept to


def read_edits(path: Path) -> list[Edit]:
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        check_format(str(path), stored["format"], FORMAT)
        return [Edit.model_validate(edit) for edit in stored["edits"]]
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, ValidationError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path}: is damaged ({cause:.150}). Mend it, or move it away to start afresh."
        ) from None


def write_edits(path: Path, edits: list[Edit]) -> None:
    """An edit a line, so that the file can be read and kept under version control."""
    lines = ",\n".join(edit.model_dump_json(exclude_defaults=True) for edit in edits)
    with overwriting(path) as draft:
        draft.write_text(f'{{"format": {FORMAT}, "edits": [\n{lines}\n]}}\n', "utf-8")
