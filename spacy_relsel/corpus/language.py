"""The pipeline that a command's options name."""

import spacy
from spacy.language import Language

from ..errors import InputError


def load_language(lang: str, model: str | None = None) -> Language:
    """A blank pipeline for the language, unless a model's name or folder is given."""
    if model is not None:
        try:
            return spacy.load(model)
        except OSError:
            raise InputError(
                f"{model}: no such spaCy pipeline, installed or in a folder."
            ) from None
    try:
        return spacy.blank(lang)
    except ImportError as error:
        if "E048" not in str(error):  # The language is known, and says what it needs.
            raise InputError(str(error)) from None
        raise InputError(f'spaCy has no language "{lang}". Give a code such as en or de.') from None
