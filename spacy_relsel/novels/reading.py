"""A whole book through the pipeline, with what a reader knows of it."""

from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .characters.corrections import Corrections
from .lead import Lead, Said
from .network import LIKELY, build_network
from .network.family import fact

_FINDER = "characters"  # the pipe that corrections and a summary guide


def read(
    nlp: Language, text: str, corrections: Corrections | None = None, summary: str | None = None
) -> Doc:
    """`summary` is the text of a plot summary in German."""
    return reread(nlp, nlp(text, disable=[_FINDER]), corrections, summary)


def reread(
    nlp: Language, doc: Doc, corrections: Corrections | None = None, summary: str | None = None
) -> Doc:
    """Settle the characters and their network anew. The mentions and statements stay."""
    finder: Any = nlp.get_pipe(_FINDER)
    return finder(doc, corrections, read_lead(nlp, summary) if summary else None)


def read_lead(nlp: Language, summary: str) -> Lead:
    """A summary is read as any other text is."""
    finder: Any = nlp.get_pipe(_FINDER)
    doc = nlp(summary, disable=[_FINDER])
    found = finder.analyse(doc)
    if found is None:
        return Lead({}, [])
    cast = found.roster.cast
    relations = [
        Said(
            fact(head, edge["label"], tail),
            edge["confidence"],
            edge["evidence"][0].sentence.text.strip(),
        )
        for head, tail, edge in build_network(finder(doc), finder.attr, LIKELY).edges(data=True)
        if edge["evidence"]
    ]
    return Lead(dict(zip(cast.names, cast.people, strict=True)), relations)
