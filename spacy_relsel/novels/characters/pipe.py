"""The `characters` pipe."""

from dataclasses import dataclass

from spacy.tokens import Doc

from ...relation import ATTR, get_mentions, get_records
from ..data.standoff import KEY
from .cast import Cast
from .character import register_characters, set_characters, set_speeches
from .corrections import Corrections
from .resolver import Resolver
from .story import Story


@dataclass
class CharacterFinder:
    """Sets `doc._.characters` from the mentions in a span group and the relations among them.

    A pronoun or noun joins a named character only with a probability of at least `threshold`.
    """

    resolver: Resolver
    spans_key: str = KEY
    attr: str = ATTR
    threshold: float = 0.5

    def __call__(self, doc: Doc, corrections: Corrections | None = None) -> Doc:
        register_characters()  # here too, for a process that got this pipe by pickle
        cast = self.cast(doc, corrections)
        set_characters(doc, cast.characters())
        set_speeches(doc, cast.speeches(doc))
        return doc

    def cast(self, doc: Doc, corrections: Corrections | None = None) -> Cast:
        story = Story(doc, get_mentions(doc, self.spans_key), get_records(doc, self.attr))
        resolution = self.resolver(story, corrections)
        return Cast(story, resolution, self.threshold, corrections or Corrections())
