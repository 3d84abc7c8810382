"""`relsel train`: from a corpus to a saved pipeline that finds relations in raw text."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import fix_random_seed
from tqdm import tqdm

from ..corpus import read_corpus
from ..corpus.tables import write_table
from ..errors import InputError
from ..files import check_output_folder
from ..relation import NESTED, get_mentions, set_mentions
from ..saving import discard, replacing
from .annotation import prepare
from .assembly import add_reader, build_pipeline, choose_ner, finder_of, selector_of
from .epochs import fit_schedule, run_epochs
from .gold import with_given_mentions
from .recipes import PIPE, build_config
from .tuning import count_labels, report_unknown_labels, tune_threshold

SELECTION, EPISODES, PHRASES = "selection.jsonl", "episodes.jsonl", "phrases.csv"
CHECKPOINT = "checkpoint"

Corpus = str | Path | Sequence[Doc]

logger = logging.getLogger("spacy_relsel")


def train(
    corpus: Corpus,
    output: str | Path | None = None,
    *,
    dev: Corpus | None = None,
    recipe: str = "default",
    selector: str = "rl",
    base: str | Path | None = None,
    encoder: str | None = None,
    fast: bool = False,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Language:
    """Train a pipeline on a file or on Docs, and save its best epoch (without `dev`, its last).

    `overrides` changes the recipe's config: `{"system.seed": 1, "reader": None}`. A `fast`
    pipeline holds no transformer. `jobs` and `scheduler` are for the reader.
    """
    overrides, output = overrides or {}, None if output is None else Path(output)
    if fast and encoder:
        raise InputError("A fast pipeline holds no transformer, so it can't have an encoder.")
    if output is not None:
        check_output_folder(output, SELECTION)
    nlp = build_pipeline(build_config(recipe, selector, encoder, overrides), base, overrides)
    fix_random_seed(nlp.config["system"]["seed"])
    pipe = selector_of(nlp)
    dev_examples = [] if dev is None else list(map(with_given_mentions, _docs(dev, nlp)))
    docs = _initialize(nlp, _docs(corpus, nlp))
    pipe.run.cores, pipe.run.scheduler = jobs, scheduler
    _check_labels(nlp, dev_examples)
    if finder := finder_of(nlp):
        choose_ner(nlp, fast=fast)
        finder.learn()
    fit_schedule(nlp, pipe, fixed={*overrides, "training.max_epochs"} if encoder else overrides)
    prepare(nlp, [example.predicted for example in dev_examples])

    # Until the run ends, a finished model from an earlier run stays where it is.
    checkpoint = output and (output / CHECKPOINT if (output / SELECTION).exists() else output)
    _keep_best_epoch(nlp, docs, dev_examples, checkpoint, fixed="threshold" in overrides)
    if not fast and (reader := add_reader(nlp, overrides.get("threshold"))) and dev_examples:
        list(pipe.pipe(example.predicted for example in dev_examples))
        scores = tune_threshold(reader, dev_examples, fixed="threshold" in overrides)
        nlp.meta["performance"] = scores
        logger.info("With the reader's check: %s", _describe(scores, reader.threshold))
    if output is not None:
        save(nlp, output)
        discard(output / CHECKPOINT)
    return nlp


def save(nlp: Language, output: Path) -> None:
    run = selector_of(nlp).run
    for name, pipe in nlp.pipeline:
        if name in (PIPE, "relation_reader"):
            nlp.get_pipe_config(name)["threshold"] = pipe.threshold  # type: ignore[attr-defined]
    # `spacy package` can't tell by itself which distribution provides the pipe.
    nlp.meta["requirements"] = sorted({*nlp.meta.get("requirements", ()), "spacy-relsel"})
    phrases = [(each.label, phrase) for each in run.summary() for phrase in each.finding.phrases]
    with replacing(output) as draft:
        nlp.to_disk(draft)
        srsly.write_jsonl(draft / SELECTION, run.decisions())
        srsly.write_jsonl(draft / EPISODES, run.episodes)
        if phrases:
            write_table(draft / PHRASES, ["relation", "phrase"], phrases)


def _keep_best_epoch(
    nlp: Language,
    docs: Mapping[int, Doc],
    dev: Sequence[Example],
    checkpoint: Path | None,
    *,
    fixed: bool,
) -> None:
    """Train, and end with the weights, threshold and selection of the best epoch."""
    pipe, best_score = selector_of(nlp), -1.0
    logger.info("Training for %d epochs.", nlp.config["training"]["max_epochs"])
    for epoch, (loss, seconds) in enumerate(run_epochs(nlp, pipe, docs), 1):
        trainer = pipe.run.trainer
        assert trainer is not None
        scores, selection = tune_threshold(pipe, dev, fixed=fixed), trainer.selection
        line = f"Epoch {epoch} ({seconds:.2f} s): loss {loss:.3f}"
        line += f", keeps {selection.keep.mean():.0%} of the labels"
        logger.info(f"{line}, {_describe(scores, pipe.threshold)}" if dev else line)
        if not dev or scores["rel_micro_f"] >= best_score:
            best_score = -1.0 if selection.provisional else scores.get("rel_micro_f", 0)
            best = pipe.model.to_bytes(), pipe.threshold, selection
            nlp.meta["performance"] = scores
            if checkpoint:
                save(nlp, checkpoint)
    weights, pipe.threshold, trainer.selection = best  # type: ignore[union-attr]
    pipe.model.from_bytes(weights)
    both_ways = {each.label for each in pipe.run.summary() if each.holds_both_ways}
    pipe.cfg["both_ways"] = sorted(both_ways.union(pipe.cfg.get("both_ways", ())))


def _describe(scores: Mapping[str, Any], threshold: float) -> str:
    return f"dev F1 {100 * scores['rel_micro_f']:.1f} at threshold {threshold}"


def _docs(corpus: Corpus, nlp: Language) -> Iterator[Doc]:
    docs: Iterable[Doc]
    if isinstance(corpus, str | Path):
        docs = read_corpus(corpus, nlp)
    elif nlp.vocab.vectors.size:  # a doc finds word vectors in its own vocab
        docs = DocBin(store_user_data=True, docs=corpus).get_docs(nlp.vocab)
    else:
        docs = corpus
    key = selector_of(nlp).spans_key
    for doc in tqdm(docs, "Reading", unit=" texts", leave=False, disable=None):
        if key and key not in doc.spans:
            if set(doc.spans) - {NESTED}:
                raise InputError(f'The corpus has no span group "{key}", but {list(doc.spans)}.')
            set_mentions(doc, get_mentions(doc), key)
        yield doc


def _initialize(nlp: Language, docs: Iterable[Doc]) -> dict[int, Doc]:
    """Initialise our own pipes in one pass. One that `base` brought goes on from what it knows.

    Returns the docs by their numbers, if the classifier needs them.
    """
    pipe, finder, paths = selector_of(nlp), finder_of(nlp), nlp.config["paths"]
    files = {name: paths[name] for name in ("judgments", "phrases", "triples")}
    nlp.config["paths"] = dict.fromkeys(paths)  # The saved config names none of the user's files.
    kept: list[Example] = []

    def examples() -> Iterator[Example]:
        for doc in docs:
            if finder:
                finder.add(doc)
            example = Example(doc, doc)
            if pipe.needs_docs:
                kept.append(example)
            yield example

    if pipe.labels:
        pipe.inform(**files)
        pipe.enter(examples())
    else:
        pipe.initialize(examples, **files)
    if not pipe.run.corpus.rows:
        raise InputError("There is nothing to learn: no example has a relation other than NA.")
    return {number: eg.reference for number, eg in zip(pipe.enter(kept), kept, strict=True)}


def _check_labels(nlp: Language, dev: Sequence[Example]) -> None:
    pipe = selector_of(nlp)
    report_unknown_labels(pipe, count_labels(dev))
    for setting, named in ("symmetric", pipe.symmetric), ("label_types", pipe.label_types):
        if unknown := sorted(set(named) - set(pipe.labels)):
            raise InputError(
                f'{setting} names "{unknown[0]}", but the labels are {", ".join(pipe.labels)}.'
            )
