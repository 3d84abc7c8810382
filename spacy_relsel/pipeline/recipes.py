"""From a recipe's name and the user's choices to a pipeline that is ready to be initialised."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from confection import ConfigValidationError
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.util import dot_to_dict, load_config, load_model_from_config, registry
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
    known = load_language("xx").config.merge(config)
    full = {}
    for key, value in overrides.items():
        section, name, *_ = [*key.split("."), ""]
        if section in known and name not in known[section]:
            raise InputError(
                f"{key}: no such setting. [{section}] has {', '.join(known[section])}."
            )
        full[key if section in known else f"components.{PIPE}.{key}"] = value
    return config.merge(dot_to_dict(full))


def build_pipeline(config: Config, base: str | None, changed: Collection[str] = ()) -> Language:
    """The config's own pipeline, or `base` with the pipe at its end.

    If `base` has the pipe already, it takes over the selector and the `changed` settings.
    """
    nlp = load_language(config["nlp"]["lang"], base)
    try:
        own = load_model_from_config(config, auto_fill=True)
        registry.resolve(own.config.interpolate()["training"], schema=ConfigSchemaTraining)
    except ConfigValidationError as error:
        raise InputError(f"A setting is wrong: {' '.join(str(error).split())}") from None
    if base is None:
        nlp = own
    else:
        _add_pipe(nlp, dict(own.get_pipe_config(PIPE)), {key.split(".")[0] for key in changed})
        nlp.config.update({key: own.config[key] for key in ("system", "corpora", "training")})
        nlp.config["paths"] = {**nlp.config["paths"], **own.config["paths"]}
    if vectors := config["paths"]["vectors"]:
        _load_vectors(nlp, vectors)
    return nlp


def _add_pipe(nlp: Language, settings: dict[str, Any], changed: set[str]) -> None:
    del settings["factory"]
    if PIPE not in nlp.pipe_names:
        nlp.add_pipe(PIPE, config=settings)
        return
    if fixed := changed & {"model", "mask_entities"}:
        raise InputError(f"{min(fixed)}: can't be changed in a model that is trained already.")
    kept = {k: v for k, v in nlp.get_pipe_config(PIPE).items() if k not in {*changed, "selector"}}
    learned = nlp.get_pipe(PIPE).to_bytes(exclude=["vocab"])  # type: ignore[attr-defined]
    pipe: Any = nlp.replace_pipe(kept.pop("factory"), PIPE, config=settings | kept)
    pipe.from_bytes(learned, exclude=["vocab"])


def _load_vectors(nlp: Language, name: str) -> None:
    vocab = load_language("", name).vocab
    if not vocab.vectors.size:
        raise InputError(f"{name}: has no word vectors. Try a model whose name ends in _md.")
    if nlp.vocab.vectors.size and not np.array_equal(nlp.vocab.vectors.data, vocab.vectors.data):
        raise InputError(f"{name}: the base pipeline needs its own vectors. Name it in --vectors.")
    nlp.vocab.vectors = vocab.vectors
