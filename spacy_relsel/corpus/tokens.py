"""A file's own tokens, joined into a text that looks like raw text."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import Any

from ..errors import InputError
from ..files import compose
from .entries import as_offset
from .offsets import Place

_ESCAPES = {
    **{"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"},
    **{"``": '"', "''": '"', "\\/": "/", "\\*": "*"},
}
_ESCAPE = re.compile(r"(?<![^\s_])(?:-[lr][rsc]b-|``|'')(?![^\s_])|\\[/*]", re.IGNORECASE)


class Tokens:
    """`text`, and the character at which each token `starts`. Blank tokens take no room."""

    def __init__(self, tokens: list[str]) -> None:
        try:
            self.text, self.starts = _join("\0".join(tokens))
        except TypeError:
            raise InputError("the tokens must all be strings.") from None

    def place(self, position: list[Any], shift: int = 0) -> Place:
        """The characters of the tokens [start, end), counted from token `shift`."""
        start, end = as_position(position)
        starts, first, last = self.starts, start + shift, end + shift
        if not 0 <= first < last < len(starts) or starts[first] == starts[last]:
            raise InputError(
                f"the position [{start}, {end}] marks nothing in {len(starts) - 1} tokens. "
                "It counts tokens from 0, and the end is exclusive."
            )
        return starts[first], starts[last] - 1


def as_position(position: list[Any]) -> Place:
    if len(position) != 2:
        raise InputError(f'"pos" must be [start, end], not {position!r:.40}.')
    return as_offset(position[0]), as_offset(position[1])


def unescape(text: str) -> str:
    """Undo the Penn Treebank's spellings of brackets, quotes and slashes."""
    if "``" in text or "''" in text or "\\" in text or "B-" in text or "b-" in text:
        return _ESCAPE.sub(lambda match: _ESCAPES[match[0].lower()], text)
    return text


@lru_cache(maxsize=1)  # A sentence's rows mostly follow each other.
def _join(joined: str) -> tuple[str, list[int]]:
    spaced = compose(joined).replace("\0", " \0 ")
    tokens = [token.strip() for token in unescape(spaced).split("\0")]
    starts = accumulate([len(token) + 1 if token else 0 for token in tokens], initial=0)
    return " ".join(filter(None, tokens)), list(starts)
