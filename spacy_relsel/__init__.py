"""Relation extraction for spaCy from noisy labels, and character networks for German novels."""

from importlib import import_module
from typing import Any

# spaCy imports this package for every `Language`, so the public names load on first use.
_HOMES = {
    "InputError": "errors",
    "Relation": "relation",
    "get_relations": "relation",
    "set_relations": "relation",
    "read_corpus": "corpus",
    "write_corpus": "corpus",
    "render": "display.arcs",
}

__all__ = [*_HOMES, "novels"]


def __getattr__(name: str) -> Any:
    if name == "novels":
        return import_module(".novels", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
