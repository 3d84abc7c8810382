"""spaCy's training loop for one `relation_selector`, with the schedule fitted to the corpus."""

import math
import random
import time
from collections.abc import Collection, Iterator, Mapping

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.loop import train_while_improving
from spacy.util import registry
from tqdm import tqdm

from .annotation import encoders
from .gold import with_given_mentions
from .relation_selector import RelationSelector

# A small corpus gets more and smaller steps:
MIN_PAIRS, MAX_EPOCHS = 300_000, 30  # in the whole run
MIN_BATCHES, MIN_BATCH_SIZE = 80, 8  # in an epoch


def fit_schedule(nlp: Language, pipe: RelationSelector, fixed: Collection[str]) -> None:
    """Set the batch size, the epochs and the learning rate's decay, but for `fixed` settings."""
    training, corpus = nlp.config["training"], pipe.run.corpus
    pairs = len(corpus.passages)
    if "training.batcher.size" not in fixed:
        size = pairs // MIN_BATCHES + MIN_BATCH_SIZE
        training["batcher"]["size"] = min(training["batcher"]["size"], size)
    if "training.max_epochs" not in fixed:
        wanted = min(math.ceil(MIN_PAIRS / pairs), MAX_EPOCHS)
        training["max_epochs"] = max(training["max_epochs"], wanted)
    batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
    steps = sum(1 for _ in batcher(range(len(corpus)), get_length=corpus.size_of))
    training["eval_frequency"] = steps
    training["optimizer"]["learn_rate"] = {
        "@schedules": "spacy_relsel.slowdown.v1",
        "rate": training["optimizer"]["learn_rate"],
        "steps": steps * training["max_epochs"],
    }


def run_epochs(
    nlp: Language, pipe: RelationSelector, docs: Mapping[int, Doc]
) -> Iterator[tuple[float, float]]:
    """Yield each epoch's mean loss and seconds. All other pipes are frozen.

    `docs` has each example by its number, if the pipe `needs_docs`.
    """
    settings = registry.resolve(nlp.config.interpolate()["training"], schema=ConfigSchemaTraining)
    epochs, corpus = max(settings["max_epochs"], 1), pipe.run.corpus
    examples = {number: with_given_mentions(doc) for number, doc in docs.items()}
    batches_in_epoch = [0] * epochs

    def batches() -> Iterator[tuple[int, list[Example]]]:
        for epoch in range(epochs):
            order = random.sample(range(len(corpus)), len(corpus))
            in_epoch = list(settings["batcher"](order, get_length=corpus.size_of))
            batches_in_epoch[epoch] = len(in_epoch)
            for numbers in tqdm(in_epoch, f"Epoch {epoch + 1}", leave=False, disable=None):
                yield epoch, [examples[n] for n in numbers] if docs else [pipe.stand_in(numbers)]

    steps = train_while_improving(
        nlp,
        settings["optimizer"],
        batches(),
        lambda: (0.0, {}),  # The loop would evaluate by steps, but a selection lasts an epoch.
        dropout=settings["dropout"],
        eval_frequency=2**62,
        accumulate_gradient=1,
        patience=0,
        max_steps=settings["max_steps"],
        exclude=[name for name in nlp.pipe_names if name != pipe.name],
        annotating_components=list(encoders(nlp)),
        before_update=None,
    )
    done, start = 0, time.perf_counter()
    for _, info, _ in steps:
        done += 1
        is_cut_short = settings["max_steps"] and info["step"] == settings["max_steps"]
        if is_cut_short or done == batches_in_epoch[info["epoch"]]:
            yield info["losses"].pop(pipe.name) / done, time.perf_counter() - start
            done, start = 0, time.perf_counter()
