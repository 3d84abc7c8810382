"""The loop of Krug et al. (2017): a seed round, then the sentences of least certainty."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.facts import sounds_symmetric
from ..errors import InputError
from ..files import check_output_folder, replacing
from ..pipeline.base import RelationPipe
from ..pipeline.maxent import RelationMaxEnt
from .guide import type_names
from .model import Model, fresh_config
from .picking import pick, seed_order
from .rounds import SETTINGS, Round, Rounds
from .scheme import Scheme
from .sentence import split


def find_mentions(nlp: Language, texts: Iterable[str]) -> Iterator[Doc]:
    """The texts, through all of the pipeline but its relation pipes."""

    def checked(text: str) -> str:
        if len(text) > nlp.max_length:
            raise InputError(f"A text has over {nlp.max_length:,} characters. Split it into lines.")
        return text

    idle = [name for name, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)]
    return nlp.pipe(map(checked, texts), disable=idle, batch_size=8)


def seed(
    folder: Path,
    docs: Iterable[Doc],
    nlp: Language,
    *,
    labels: Path | None = None,
    words: Path | None = None,
    lists: Path | None = None,
    spans_key: str | None = None,
    size: int = 20,
    seed: int = 0,
) -> Rounds:
    """Make a rounds folder, with the docs' sentences as its pool, and pick the first round.

    A relation pipe in `nlp` gives the default labels and span group. If it is a MaxEnt, and
    its labels are among those asked for, the rounds go on from what it has learned.
    `lists` has a `labels.csv` and `rules.md`, which explain the labels if they are mostly those.
    """
    scheme, start = Scheme(), None
    pipe = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)), None)
    if pipe is not None:
        parents = getattr(pipe, "hierarchy", {})
        names = [*chain.from_iterable(map(reversed, parents.items())), *pipe.labels]
        scheme = Scheme({name: parents.get(name, "") for name in names}, sorted(pipe.symmetric))
        spans_key = spans_key or pipe.spans_key
    scheme = scheme.with_files(labels, words)
    if not scheme.labels:
        raise InputError("Name the labels: with --labels, or in a second column of --words.")
    if labels is None and pipe is None:
        scheme = scheme._replace(symmetric=list(filter(sounds_symmetric, scheme.labels)))
    config = fresh_config(scheme, spans_key)
    if isinstance(pipe, RelationMaxEnt) and set(pipe.labels) <= set(scheme.labels):
        config, start = dict(nlp.get_pipe_config(pipe.name)), pipe.to_bytes(exclude=["vocab"])

    settings = {"labels": list(scheme.labels), "words": scheme.words, "pipe": config, "seed": seed}
    settings |= explanations(scheme, lists)
    with new_rounds(folder, kind="sentences", lang=nlp.lang, **settings) as rounds:
        if start:
            (rounds.folder / "start.bin").write_bytes(start)
        rounds.pool.write(sentence for doc in docs for sentence in split(doc, spans_key))
        if not len(rounds.pool):
            raise InputError(
                "No sentence has two mentions. Name a pipeline that finds them with --model, "
                "or the span group that holds them with --spans-key."
            )
        model = rounds.new_model()
        rounds.pool.prepare(model)
        _add_round(rounds, model, size, by_words=bool(scheme.words))
    return Rounds(folder)


def explanations(scheme: Scheme, lists: Path | None = None) -> dict[str, Any]:
    """The settings that say how doccano presents the labels."""
    glosses, rules = scheme.glosses, ""
    if lists:
        known = Scheme().with_files(lists / "labels.csv", None).glosses
        if len(known.keys() & scheme.labels) > len(scheme.labels) / 2:
            glosses, rules = {**known, **glosses}, (lists / "rules.md").read_text("utf-8")
    return {
        "types": type_names(list(scheme.labels), glosses),
        "glosses": {label: list(glosses[label]) for label in scheme.labels if label in glosses},
        "rules": rules,
        "symmetric": list(scheme.symmetric),
    }


def next_round(rounds: Rounds, size: int) -> None:
    """Retrain on all that is confirmed, and pick the sentences of least certainty."""
    model = rounds.new_model()
    model.learn(chain.from_iterable(rounds.labelled(model)))
    _add_round(rounds, model, size)


@contextmanager
def new_rounds(folder: Path, **settings: Any) -> Iterator[Rounds]:
    """Rounds that appear in `folder` if the block succeeds. They never replace any."""
    if (folder / SETTINGS).exists():
        raise InputError(f"{folder}: already holds rounds. Go on with push, or name a new folder.")
    check_output_folder(folder, SETTINGS)
    with replacing(folder) as draft:
        yield Rounds.create(draft, **settings)


def _add_round(rounds: Rounds, model: Model, size: int, by_words: bool = False) -> None:
    pool, taken, detector = rounds.pool, rounds.taken, model.detector
    least = None
    if by_words or detector is None:
        rng = np.random.default_rng(rounds.settings["seed"])
        order: Iterable[int] = seed_order(pool, rounds.settings["words"], rng)
    else:
        certainty = pool.certainties(model, detector)
        certainty[taken] = 1
        order, least = certainty.argsort(kind="stable"), float(certainty.min())
    if numbers := pick(order, pool.__getitem__, size, taken):
        rounds.add_round(Round(numbers, list(model.suggest([pool[n] for n in numbers])), least))
