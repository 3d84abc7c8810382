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
    from ..models.cnn.classifier import CNNClassifier
    from ..models.cnn.network import CNN

    shape = CNN(
        width=width,
        filters=filters,
        attributes=attributes,
        piecewise=piecewise,
        hidden=hidden,
        word_dropout=word_dropout,
    )
    return CNNClassifier(shape, context=context, tok2vec=tok2vec)


@registry.architectures("spacy_relsel.StaticVectors.v1")
def build_static_vectors(width: int) -> Model:
    from spacy.ml.staticvectors import StaticVectors
    from thinc.api import chain, ragged2list

    vectors: Model = StaticVectors(width)
    return chain(vectors, ragged2list())


@registry.architectures("spacy_relsel.RelationTransformer.v1")
def build_relation_transformer(name: str) -> Model:
    from ..models.transformer import TransformerClassifier

    return TransformerClassifier(name)


@registry.misc("spacy_relsel.DefaultSelector.v2")
def make_default_selector(questions: int | None = None) -> Callable:
    from ..models.reader import QUESTIONS
    from ..selection.default import DefaultSelector

    return DefaultSelector(questions=QUESTIONS if questions is None else questions)


@registry.misc("spacy_relsel.DefaultSelector.v1")
def make_selector_of_format_1(
    rounds: int = 0,
    episodes: int = 0,
    folds: int = 0,
    critic_epochs: int = 0,
    refute_from: float = 0,
    price: float = 0,
    reward: dict[str, float] | None = None,
) -> Callable:
    """Saved pipelines name this one. It plays no part in their predictions."""
    return make_default_selector()


@registry.misc("spacy_relsel.Critics.v1")
def make_critics(folds: int = 3, epochs: int = 2) -> Callable:
    from ..selection.critics import Critics

    return Critics(folds, epochs)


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
    """`refute` has no effect, but stands in the configs of format 1."""
    from ..selection.baselines import Baseline

    return Baseline(order, keep_rate_of)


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
    from ..models.schedule import slowdown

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
