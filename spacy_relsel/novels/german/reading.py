"""The rules on mentions, in the order in which they build on each other."""

from collections.abc import Sequence

from spacy.tokens import Span

from .appositions import pair_twins
from .mentions import Mention, describe
from .names import read_names
from .speech import Turn, find_turns
from .text import Text


def read_mentions(text: Text, spans: Sequence[Span]) -> tuple[list[Mention], list[Turn]]:
    """Each step fills in further fields of the mentions."""
    mentions = describe(text, spans)  # kind, gender and phrase
    pair_twins(text, mentions)  # by those: which noun is said to have which name
    turns = find_turns(text, mentions)  # "sagte sein Freund Karl" gives the turn to that name
    read_names(text, mentions)  # A twin is a title, and no call hints at a name's gender.
    return mentions, turns
