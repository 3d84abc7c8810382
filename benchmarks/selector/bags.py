"""The paper's bag-level baselines, CNN+Max and CNN+ATT."""

import numpy as np
import torch
import torch.nn.functional as F
from spacy.training import Example
from spacy.util import fix_random_seed
from torch import Tensor

from spacy_relsel import read_corpus
from spacy_relsel.models.classes import class_distribution
from spacy_relsel.models.classifier import Classifier
from spacy_relsel.models.schedule import shuffled_batches, slowdown
from spacy_relsel.pipeline.assembly import build_pipeline, selector_of
from spacy_relsel.pipeline.gold import with_given_mentions
from spacy_relsel.pipeline.recipes import build_config
from spacy_relsel.pipeline.tuning import tune_threshold
from spacy_relsel.selection.data import TrainingSet, number

from .data import Corpus
from .runs import Figures, scores

EPOCHS, BATCH, DROPOUT, LEARN_RATE = 3, 320, 0.5, 0.003


def by_bags(corpus: Corpus, seed: int, *, attention: bool) -> Figures:
    """The paper's CNN, trained on bags. At test time each sentence is a bag of its own."""
    fix_random_seed(seed)
    nlp = build_pipeline(build_config("paper", "none", None, {}), None, ())
    pipe = selector_of(nlp)
    examples = [Example(doc, doc) for doc in corpus.train]
    pipe.initialize(lambda: examples)
    pipe.update(examples[:1])  # sets the trainer up; without an optimiser nothing is learned
    _fit(pipe.model, pipe.run.trainer.data, attention)
    tune_threshold(pipe, list(map(with_given_mentions, read_corpus(corpus.test))), fixed=False)
    return scores(nlp, corpus)


def _fit(cnn: Classifier, data: TrainingSet, attention: bool) -> None:
    weights = {name: weight.requires_grad_() for name, weight in cnn.weights.items()}
    classes = class_distribution(data.given, data.members).argmax(dim=1).numpy()
    bags = number(np.column_stack([data.entities, classes.astype("uint64")]))

    def loss(batch: np.ndarray) -> Tensor:
        vectors = cnn.represent(weights, data.tokens.select(batch), None, 0.0)
        target = torch.from_numpy(classes[batch])
        _, first, bag = np.unique(bags[batch], return_index=True, return_inverse=True)
        logits = cnn.classify(weights, vectors)
        merit = logits if attention else logits.log_softmax(dim=1)
        outside = torch.from_numpy(np.arange(len(first))[:, None] != bag)
        merit = merit.gather(1, target[:, None]).T.masked_fill(outside, -1e9)
        vectors = merit.softmax(dim=1) @ vectors if attention else vectors[merit.argmax(dim=1)]
        return F.cross_entropy(cnn.classify(weights, vectors, DROPOUT), target[first])

    pairs, optimizer = np.flatnonzero(data.known), torch.optim.Adam(weights.values())
    batches = shuffled_batches(pairs, bags, size=BATCH, epochs=EPOCHS, rng=data.rng)
    for step, batch in enumerate(batches):
        optimizer.zero_grad()
        loss(batch).backward()
        optimizer.param_groups[0]["lr"] = LEARN_RATE * slowdown(step, len(batches))
        optimizer.step()
