"""A whole book through the pipeline, with what a reader knows of it."""

from spacy.language import Language
from spacy.tokens import Doc

from .characters.corrections import Corrections

_WHOLE_BOOK = ("characters", "character_network")  # the pipes that corrections and a summary guide


def read(nlp: Language, text: str, corrections: Corrections | None = None) -> Doc:
    doc = nlp(text, disable=_WHOLE_BOOK)
    return reread(nlp, doc, corrections)


def reread(nlp: Language, doc: Doc, corrections: Corrections | None = None) -> Doc:
    """Settle the characters and their network anew. The mentions and statements stay."""
    sentence_pipes = [name for name in nlp.pipe_names if name not in _WHOLE_BOOK]
    settings = {"characters": {"corrections": corrections}}
    return nlp(doc, disable=sentence_pipes, component_cfg=settings)
