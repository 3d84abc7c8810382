"""From a recipe's name and the user's choices to a pipeline that is ready to be initialised."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from confection import ConfigValidationError
from spacy.language import Language
from spacy.util import dot_to_dict, load_config, load_model_from_config
from thinc.api import Config

from ..corpus.language import load_language
from ..errors import InputError

PIPE = "relation_selector"
CONFIGS = Path(__file__).parent / "configs"


def build_config(recipe: str, selector: str, overrides: Mapping[str, Any]) -> Config:
    """`overrides` has dotted keys. One outside the config's sections is a setting of the pipe."""
    config = load_config(CONFIGS / "default.cfg")
    for change in ["vectors"] * bool(overrides.get("paths.vectors")) + ["paper"] * (
        recipe == "paper"
    ):
        config = config.merge(load_config(CONFIGS / f"{change}.cfg"))
    settings = config["components"][PIPE]
    if selector == "none":
        settings["selector"] = None
    elif selector != "rl":
        settings["selector"] = {
            "@misc": "spacy_relsel.BaselineSelector.v1",
            "order": selector,
            "keep_rate_of": settings["selector"],
        }
    full = {
        key if key.split(".")[0] in config else f"components.{PIPE}.{key}": value
        for key, value in overrides.items()
    }
    return config.merge(dot_to_dict(full))


def build_pipeline(config: Config, base: str | None) -> Language:
    """The config's own pipeline, or `base` with the pipe at its end unless it has it already."""
    nlp = load_language(config["nlp"]["lang"], base)
    try:
        own = load_model_from_config(config, auto_fill=True)
    except ConfigValidationError as error:
        raise InputError(f"A setting is wrong: {' '.join(str(error).split())}") from None
    if base is None:
        nlp = own
    else:
        settings = dict(own.get_pipe_config(PIPE))
        if PIPE not in nlp.pipe_names:
            nlp.add_pipe(settings.pop("factory"), config=settings)
        else:
            nlp.get_pipe(PIPE).selector = own.get_pipe(PIPE).selector  # type: ignore[attr-defined]
        nlp.config.update({key: own.config[key] for key in ("system", "corpora", "training")})
        nlp.config["paths"] = {**nlp.config["paths"], **own.config["paths"]}
    if vectors := config["paths"]["vectors"]:
        _load_vectors(nlp, vectors)
    return nlp


def _load_vectors(nlp: Language, name: str) -> None:
    vocab = load_language("", name).vocab
    if not vocab.vectors.size:
        raise InputError(f"{name}: has no word vectors. Try a model whose name ends in _md.")
    if nlp.vocab.vectors.size and not np.array_equal(nlp.vocab.vectors.data, vocab.vectors.data):
        raise InputError(f"{name}: the base pipeline needs its own vectors. Name it in --vectors.")
    nlp.vocab.vectors = vocab.vectors
