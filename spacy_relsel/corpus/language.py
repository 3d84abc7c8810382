"""The pipeline that reads a corpus."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import InputError

CACHED_WORDS = 300_000


def load_language(lang: str, model: str | None = None) -> Language:
    """A blank pipeline for the language, unless a model's name or folder is given."""
    if model is not None:
        try:
            # Given a string, spaCy prefers any installed package of that name to the folder.
            return spacy.load(Path(model) if Path(model, "config.cfg").is_file() else model)
        except OSError:
            raise InputError(
                f"{model}: no such spaCy pipeline, installed or in a folder."
            ) from None
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{model}: is damaged, or needs another package ({error}).") from None
    try:
        return spacy.blank(lang)
    except ImportError as error:
        if "E048" not in str(error):  # The language is known, and says what it needs.
            raise InputError(str(error)) from None
        raise InputError(f'spaCy has no language "{lang}". Give a code such as en or de.') from None


def widen_cache(nlp: Language) -> None:
    """Let the tokenizer remember a corpus's words, which makes it up to three times as fast."""
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = max(nlp.tokenizer.max_cache_size, CACHED_WORDS)
