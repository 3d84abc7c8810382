"""The pipeline that `relsel train` builds: entities, relations, and the reader's check."""

import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

import numpy as np
from confection import ConfigValidationError
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.util import load_model_from_config, registry
from thinc.api import Config

from .. import pretrained
from ..corpus.language import load_language
from ..entities import ner
from ..errors import InputError
from .entity_finder import EntityFinder
from .recipes import PIPE
from .relation_reader import RelationReader
from .relation_selector import RelationSelector

FINDER, READER = "entity_finder", "relation_reader"
RECOGNISERS = {"ner", "beam_ner", "entity_ruler", "future_entity_ruler"}  # spaCy's factories
SHORTLIST = 0.005  # the classifier's probability from which the reader is asked

logger = logging.getLogger("spacy_relsel")


def selector_of(nlp: Language) -> RelationSelector:
    return cast(RelationSelector, nlp.get_pipe(PIPE))


def finder_of(nlp: Language) -> EntityFinder | None:
    return next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, EntityFinder)), None)


def build_pipeline(config: Config, base: str | Path | None, changed: Collection[str]) -> Language:
    """The config's own pipeline, or `base` with our pipes at its end.

    If `base` has them already, it takes over the selector and the `changed` settings.
    """
    nlp = load_language(config["nlp"]["lang"], None if base is None else str(base))
    try:
        own = load_model_from_config(config, auto_fill=True)
        registry.resolve(own.config.interpolate()["training"], schema=ConfigSchemaTraining)
    except ConfigValidationError as error:
        raise InputError(f"A setting is wrong: {' '.join(str(error).split())}") from None
    if base is None:
        nlp = own
    else:
        settings = {k: v for k, v in own.get_pipe_config(PIPE).items() if k != "factory"}
        if PIPE in nlp.pipe_names:
            _renew_pipes(nlp, settings, {key.split(".")[0] for key in changed})
        else:
            _add_pipes(nlp, settings)
        nlp.config.update({key: own.config[key] for key in ("system", "corpora", "training")})
        nlp.config["paths"] = {**nlp.config["paths"], **own.config["paths"]}
    if vectors := config["paths"]["vectors"]:
        _load_vectors(nlp, vectors)
    return nlp


def choose_ner(nlp: Language, *, fast: bool) -> None:
    """Keep the finder's NER only if it knows a type that some label takes, and can be had."""
    finder = finder_of(nlp)
    if finder is None or finder.ner is None:
        return
    by_label = selector_of(nlp).argument_types.by_label.values()
    taken = {kind for counts in by_label for types in counts for kind in types}
    try:
        if not fast and taken & ner.TYPES and pretrained.fetch(finder.ner):
            return
    except pretrained.Unavailable as error:
        logger.warning("Going on without an NER: %s.", error)
    finder.ner = nlp.get_pipe_config(FINDER)["ner"] = None


def add_reader(nlp: Language, threshold: float | None) -> RelationReader | None:
    """End the pipeline with the reader's check, if the selector found it right about any label."""
    pipe = selector_of(nlp)
    findings = {each.label: each.finding for each in pipe.run.summary()}
    if not any(finding.trust for finding in findings.values()) or pipe.run.reader is None:
        return None
    settings = nlp.get_pipe_config(PIPE)
    pipe.shortlist = settings["shortlist"] = SHORTLIST
    shared = {key: settings[key] for key in ("attr", "spans_key", "symmetric")}
    config = {**shared, "reader": pipe.run.reader.model}
    config |= {} if threshold is None else {"threshold": threshold}
    reader = cast(RelationReader, nlp.add_pipe(READER, config=config))
    reader.adopt(findings)
    return reader


def _add_pipes(nlp: Language, settings: dict[str, Any]) -> None:
    """Beside a user's NER, the finder adds only the types which that lacks."""
    recognisers = [name for name in nlp.pipe_names if nlp.pipe_factories[name] in RECOGNISERS]
    types = sorted({kind for name in recognisers for kind in nlp.pipe_labels.get(name, ())})
    if types and finder_of(nlp) is None:
        nlp.add_pipe(FINDER, config={"ner": None, "upstream_types": types})
    nlp.add_pipe(PIPE, config=settings)


def _renew_pipes(nlp: Language, settings: dict[str, Any], changed: set[str]) -> None:
    if fixed := changed & {"model", "mask_entities"}:
        raise InputError(f"{min(fixed)}: can't be changed in a model that is trained already.")
    if READER in nlp.pipe_names:
        nlp.remove_pipe(READER)
    renewed = {*changed, "selector", "reader", "shortlist", "factory"}
    kept = {key: value for key, value in nlp.get_pipe_config(PIPE).items() if key not in renewed}
    learned = selector_of(nlp).to_bytes(exclude=["vocab"])
    nlp.replace_pipe(PIPE, PIPE, config=settings | kept)
    selector_of(nlp).from_bytes(learned, exclude=["vocab"])


def _load_vectors(nlp: Language, name: str) -> None:
    vocab = load_language("", name).vocab
    if not vocab.vectors.size:
        raise InputError(f"{name}: has no word vectors. Try a model whose name ends in _md.")
    if nlp.vocab.vectors.size and not np.array_equal(nlp.vocab.vectors.data, vocab.vectors.data):
        raise InputError(f"{name}: the base pipeline needs its own vectors. Name it in --vectors.")
    nlp.vocab.vectors = vocab.vectors
