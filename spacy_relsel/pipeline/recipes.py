"""From a recipe's name and the user's choices to a config."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from spacy.util import dot_to_dict, load_config
from thinc.api import Config

from ..corpus.language import load_language
from ..errors import InputError

PIPE = "relation_selector"
CONFIGS = Path(__file__).parent / "configs"
RECIPES, SELECTORS = ("default", "paper"), ("rl", "none", "greedy", "random")


def build_config(
    recipe: str, selector: str, encoder: str | None, overrides: Mapping[str, Any]
) -> Config:
    """`overrides` has dotted keys. One outside the config's sections is a setting of the pipe."""
    _check_choice("recipe", recipe, RECIPES)
    _check_choice("selector", selector, SELECTORS)
    _check_options(recipe, selector, overrides)
    has_vectors = bool(overrides.get("paths.vectors"))
    if encoder and (has_vectors or recipe == "paper"):
        raise InputError("An encoder replaces the CNN, so it goes with neither vectors nor paper.")
    changes = {"vectors": has_vectors, "paper": recipe == "paper", "encoder": bool(encoder)}
    config = load_config(CONFIGS / "default.cfg")
    for name in filter(changes.get, changes):
        config = config.merge(load_config(CONFIGS / f"{name}.cfg"))
    settings = config["components"][PIPE]
    if encoder:
        settings["model"]["name"] = encoder
    if selector == "none":
        settings["selector"] = None
    elif selector != "rl":
        settings["selector"] = {
            "@misc": "spacy_relsel.BaselineSelector.v1",
            "order": selector,
            "keep_rate_of": settings["selector"],
        }
    return config.merge(dot_to_dict(_in_full(overrides, config)))


def _check_choice(what: str, choice: str, options: Collection[str]) -> None:
    if choice not in options:
        raise InputError(f'There is no {what} "{choice}". Choose from {", ".join(options)}.')


def _check_options(recipe: str, selector: str, overrides: Mapping[str, Any]) -> None:
    """Refuse what would otherwise be ignored."""
    if overrides.get("paths.judgments") and (recipe, selector) != ("default", "rl"):
        raise InputError("--judgments needs the default recipe and selector.")
    if overrides.get("paths.triples") and recipe != "paper":
        raise InputError("--triples needs --recipe paper.")
    has_reader = recipe == "default" and selector != "none" and overrides.get("reader", "auto")
    if not has_reader and (overrides.get("paths.phrases") or overrides.get("reader")):
        raise InputError("--phrases and --reader need a reader, a selector and the default recipe.")


def _in_full(overrides: Mapping[str, Any], config: Config) -> dict[str, Any]:
    known = load_language("xx").config.merge(config)
    full = {}
    for key, value in overrides.items():
        section, name, *_ = [*key.split("."), ""]
        if section in known and name not in known[section]:
            raise InputError(
                f"{key}: no such setting. [{section}] has {', '.join(known[section])}."
            )
        value = str(value) if isinstance(value, Path) else value
        full[key if section in known else f"components.{PIPE}.{key}"] = value
    return full
