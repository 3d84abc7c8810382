"""Corpora in and out, one module a format, and distant labelling."""

from .filtering import filter_corpus
from .formats import is_corpus, read_corpus, write_corpus
from .texts import read_texts

__all__ = ["filter_corpus", "is_corpus", "read_corpus", "read_texts", "write_corpus"]
