"""`relsel train`: spaCy's training loop, with the schedule fitted to the corpus."""

import logging
import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.loop import create_train_batches, train_while_improving
from spacy.util import fix_random_seed, registry
from tqdm import tqdm

from ..corpus import read_corpus
from ..errors import InputError
from ..files import check_output_folder
from ..relation import NESTED, get_mentions, set_mentions
from ..saving import discard, replacing
from .evaluation import report_unknown_labels, tune_threshold
from .feeding import Lesson, count_pairs
from .gold import with_given_mentions
from .recipes import PIPE, build_config, build_pipeline

SELECTION, EPISODES, CHECKPOINT = "selection.jsonl", "episodes.jsonl", "checkpoint"
MIN_PAIRS, MIN_BATCHES, MAX_EPOCHS = 300_000, 80, 30  # a small corpus gets more, smaller steps

logger = logging.getLogger("spacy_relsel")


def train(
    corpus: Path | Sequence[Doc],
    output: Path | None = None,
    *,
    dev: Path | Sequence[Doc] | None = None,
    recipe: str = "default",
    selector: str = "rl",
    base: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Language:
    """Train a pipeline on a file or on Docs, and save its best epoch (without `dev`, its last).

    `overrides` changes the recipe's config: `{"system.seed": 1, "spans_key": "people"}`.
    """
    overrides = overrides or {}
    if output is not None:
        check_output_folder(output, SELECTION)
    nlp = build_pipeline(build_config(recipe, selector, overrides), base, overrides)
    fix_random_seed(nlp.config["system"]["seed"])
    dev_examples = [] if dev is None else list(map(with_given_mentions, _docs(dev, nlp)))
    lessons = _initialize(nlp, _docs(corpus, nlp))
    pipe: Any = nlp.get_pipe(PIPE)
    report_unknown_labels(pipe, dev_examples)
    steps_per_epoch = _fit_schedule(nlp, lessons, overrides)

    # Until the run ends, a finished model from an earlier run stays where it is.
    checkpoint = output and (output / CHECKPOINT if (output / SELECTION).exists() else output)
    best_score = -1.0
    for epoch, (loss, seconds) in enumerate(_epochs(nlp, lessons), 1):
        line = f"Epoch {epoch} ({seconds:.2f} s): loss {loss / steps_per_epoch:.3f}"
        line += f", keeps {pipe.coach.keep_rate:.0%} of the labels"
        scores = tune_threshold(pipe, dev_examples, fixed="threshold" in overrides)
        if dev_examples:
            line += f", dev F1 {100 * scores['rel_micro_f']:.1f} at threshold {pipe.threshold}"
        logger.info(line)
        if not dev_examples or scores["rel_micro_f"] >= best_score:
            best_score = -1.0 if pipe.coach.selection.provisional else scores.get("rel_micro_f", 0)
            best = pipe.model.to_bytes(), pipe.threshold, pipe.coach.selection
            nlp.meta["performance"] = scores
            if checkpoint:
                save(nlp, checkpoint)
    weights, pipe.threshold, pipe.coach.selection = best
    pipe.model.from_bytes(weights)
    if output is not None:
        save(nlp, output)
        discard(output / CHECKPOINT)
    return nlp


def save(nlp: Language, output: Path) -> None:
    pipe: Any = nlp.get_pipe(PIPE)
    nlp.get_pipe_config(PIPE)["threshold"] = pipe.threshold
    # `spacy package` can't tell by itself which distribution provides the pipe.
    nlp.meta["requirements"] = sorted({*nlp.meta.get("requirements", ()), "spacy-relsel"})
    with replacing(output) as draft:
        nlp.to_disk(draft)
        srsly.write_jsonl(draft / SELECTION, pipe.selection())
        srsly.write_jsonl(draft / EPISODES, pipe.coach.episodes)


def _docs(corpus: Path | Sequence[Doc], nlp: Language) -> Iterator[Doc]:
    docs: Iterable[Doc]
    if isinstance(corpus, str | Path):
        docs = read_corpus(corpus, nlp)
    elif nlp.vocab.vectors.size:  # a doc finds word vectors in its own vocab
        docs = DocBin(store_user_data=True, docs=corpus).get_docs(nlp.vocab)
    else:
        docs = corpus
    key = nlp.get_pipe(PIPE).spans_key  # type: ignore[attr-defined]
    for doc in tqdm(docs, "Reading", unit=" texts", leave=False, disable=None):
        if key and key not in doc.spans:
            if set(doc.spans) - {NESTED}:
                raise InputError(f'The corpus has no span group "{key}", but {list(doc.spans)}.')
            set_mentions(doc, get_mentions(doc), key)
        yield doc


def _initialize(nlp: Language, docs: Iterable[Doc]) -> list[Lesson]:
    """Initialise our own pipes in one pass. One that `base` brought goes on from what it knows."""
    pipe: Any = nlp.get_pipe(PIPE)
    known: Any = dict(nlp.pipeline).get("known_entities")
    remains = []

    def examples() -> Iterator[Example]:
        for doc in docs:
            if known:
                known.add(doc)
            remains.append((count_pairs(doc), doc if pipe.model.layers else ()))
            yield Example(doc, doc)

    if pipe.labels:
        pipe.coach.enrol(examples())
    else:
        pipe.initialize(examples)
    paths = nlp.config["paths"]
    pipe.inform(judgments=paths["judgments"], triples=paths["triples"])
    nlp.config["paths"] = dict.fromkeys(paths)  # The saved config names none of the user's files.
    return [
        Lesson(number, *rest) for number, rest in zip(pipe.coach.enrolled, remains, strict=True)
    ]


def _fit_schedule(nlp: Language, lessons: Sequence[Lesson], overrides: Mapping[str, Any]) -> int:
    """Set the batch size, the epochs and the learning rate's decay. Returns steps an epoch."""
    training = nlp.config["training"]
    pairs = sum(lesson.pairs for lesson in lessons)
    if "training.batcher.size" not in overrides:
        training["batcher"]["size"] = min(training["batcher"]["size"], pairs // MIN_BATCHES + 8)
    if "training.max_epochs" not in overrides:
        wanted = min(math.ceil(MIN_PAIRS / pairs), MAX_EPOCHS)
        training["max_epochs"] = max(training["max_epochs"], wanted)
    batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
    steps = sum(1 for _ in batcher(lessons))
    training["eval_frequency"] = steps
    training["optimizer"]["learn_rate"] = {
        "@schedules": "spacy_relsel.slowdown.v1",
        "rate": training["optimizer"]["learn_rate"],
        "steps": steps * training["max_epochs"],
    }
    return steps


def _epochs(nlp: Language, lessons: Sequence[Lesson]) -> Iterator[tuple[float, float]]:
    """Run spaCy's loop, and yield each epoch's loss and seconds."""
    settings = registry.resolve(nlp.config.interpolate()["training"], schema=ConfigSchemaTraining)
    epochs = max(settings["max_epochs"], 1)
    pipe: Any = nlp.get_pipe(PIPE)

    def update(batch: Sequence[Lesson], *, drop: float, losses: dict, **_: Any) -> None:
        numbers, _pairs, docs = zip(*batch, strict=True)
        losses[PIPE] = losses.get(PIPE, 0.0) + pipe.learn(numbers, docs, drop=drop)

    steps = train_while_improving(
        # `Language.update` would copy every doc, which takes longer than learning from it.
        cast(Language, SimpleNamespace(pipeline=[(PIPE, pipe)], update=update)),
        settings["optimizer"],
        create_train_batches(
            nlp, lambda _: cast(list[Example], lessons), settings["batcher"], epochs
        ),
        lambda: (0.0, {}),  # The loop would evaluate by steps, but a selection lasts an epoch.
        dropout=settings["dropout"],
        eval_frequency=2**62,
        accumulate_gradient=settings["accumulate_gradient"],
        patience=0,
        max_steps=settings["max_steps"],
        exclude=[],
        annotating_components=[],
        before_update=None,
    )
    seen, start = 0, time.perf_counter()
    with tqdm(total=epochs * len(lessons), unit=" texts", leave=False, disable=None) as progress:
        for batch, info, _ in steps:
            progress.update(len(batch))
            seen += len(batch)
            if seen % len(lessons) == 0 or info["step"] == settings["max_steps"] > 0:
                progress.clear()
                yield info["losses"].pop(PIPE), time.perf_counter() - start
                start = time.perf_counter()
