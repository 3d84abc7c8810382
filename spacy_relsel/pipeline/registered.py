"""The functions that a config can name. Like the factories, they import when they are called."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

from spacy.util import registry
from thinc.api import Model


@registry.architectures("spacy_relsel.RelationCNN.v1")
def build_relation_cnn(
    width: int = 48,
    filters: int = 128,
    attributes: int = 4,
    piecewise: bool = True,
    hidden: int = 128,
    word_dropout: float = 0.2,
    context: int = 3,
    tok2vec: Model | None = None,
) -> Model:
    shape = dict(locals())
    from ..models.cnn import CNN
    from .network import build_network

    del shape["context"], shape["tok2vec"]
    return build_network(CNN(**shape), context=context, tok2vec=tok2vec)


@registry.architectures("spacy_relsel.StaticVectors.v1")
def build_static_vectors(width: int) -> Model:
    from spacy.ml.staticvectors import StaticVectors
    from thinc.api import chain, ragged2list

    vectors: Model = StaticVectors(width)
    return chain(vectors, ragged2list())


@registry.misc("spacy_relsel.DefaultSelector.v1")
def make_default_selector(
    rounds: int = 8,
    episodes: int = 20,
    folds: int = 3,
    critic_epochs: int = 2,
    refute_from: float = 0.1,
    price: float = 1.1,
    reward: dict[str, float] | None = None,
) -> Callable:
    settings = dict(locals())
    from ..selection.default import REWARD, DefaultSelector

    return DefaultSelector(**{**settings, "reward": reward or REWARD})


@registry.misc("spacy_relsel.PaperSelector.v1")
def make_paper_selector(
    pretraining_epochs: int = 3,
    episodes: int = 25,
    pretraining_rate: float = 0.02,
    joint_rate: float = 0.01,
    tau: float = 0.001,
    samples: int = 3,
    entity_width: int = 50,
) -> Callable:
    settings = dict(locals())
    from ..selection.paper import PaperSelector

    return PaperSelector(**settings)


@registry.misc("spacy_relsel.BaselineSelector.v1")
def make_baseline_selector(order: str, keep_rate_of: Callable, refute: bool = False) -> Callable:
    from ..selection.baselines import Baseline

    return Baseline(order, keep_rate_of, refute)


@registry.readers("spacy_relsel.Corpus.v1")
def make_corpus(path: str | None, given_entities: bool = True) -> Callable:
    from .feeding import read_examples

    if path is None:
        raise ValueError("A corpus has no path. Set --paths.train and --paths.dev.")
    return partial(read_examples, path=path, given_entities=given_entities)


@registry.batchers("spacy_relsel.batch_by_pairs.v1")
def make_batcher(size: int) -> Callable:
    from .feeding import batch_by_pairs

    return partial(batch_by_pairs, size=size)


@registry.schedules("spacy_relsel.slowdown.v1")
def make_slowdown(rate: float, steps: int) -> Iterable[float]:
    from ..models.fitting import slowdown

    return (rate * slowdown(step, steps) for step in count())


@registry.misc("spacy_relsel.sentence_pairs.v1")
def make_sentence_pairs(max_distance: int = 100) -> Callable:
    from ..candidates import SentencePairs

    return SentencePairs(max_distance)


@registry.scorers("spacy_relsel.relation_scorer.v1")
def make_relation_scorer() -> Callable:
    from .scorer import score_relations

    return score_relations


@registry.misc("spacy_relsel.lexicon.v1")
def make_lexicon(classes: dict[str, list[str]]) -> Callable:
    from .maxent_features import Lexicon

    return Lexicon(classes)
