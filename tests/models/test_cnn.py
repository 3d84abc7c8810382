import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from thinc.api import Adam

from spacy_relsel.models.classes import cross_entropy
from spacy_relsel.models.classifier import Batch
from spacy_relsel.models.cnn.classifier import CNNClassifier
from spacy_relsel.models.cnn.layers import MANY_PAIRS, MANY_TOKENS, add_product
from spacy_relsel.models.cnn.network import CNN, POSITION_WIDTH, REACH
from spacy_relsel.models.cnn.pairs import FIRST, HEAD, LAST, TAIL, Pairs
from spacy_relsel.models.cnn.pooling import pool, pool_with_torch
from spacy_relsel.models.transe import train_transe

PAPER = CNN(width=8, filters=11, attributes=1, piecewise=False, hidden=0, word_dropout=0)
DEEP = CNN(width=8, filters=11, attributes=4, piecewise=True, hidden=7, word_dropout=0)


def random_pairs(seed, tokens=100, pairs=12):
    rng = np.random.default_rng(seed)
    first, a, b, last = np.sort(rng.integers(1, tokens - 1, (4, pairs)), axis=0)
    head, tail = np.where(rng.random(pairs) < 0.5, (a, b), (b, a))
    places = np.column_stack([first, last, head, head, tail, tail]).astype("i")
    return Pairs(rng.integers(0, 20, (tokens, 4)), np.arange(tokens), places)


def plain_cnn(weights, pairs):
    """The paper's network as it is usually written: a convolution for each pair."""
    word_kernel = weights["conv"].view(3, PAPER.width, -1)
    position_kernels = weights["position_conv"].view(3, POSITION_WIDTH, -1).chunk(2, dim=2)
    kernel = torch.cat([word_kernel, *position_kernels], dim=1).permute(2, 1, 0)
    vectors = []
    for first, last, head, _, tail, _ in pairs.places:
        tokens = np.arange(first - 1, last + 2)
        x = [weights["embed"][pairs.keys[tokens, 0]]] + [
            table[(tokens - origin).clip(-REACH, REACH) + REACH]
            for table, origin in zip(weights["position_embed"], (head, tail), strict=True)
        ]
        convolved = F.conv1d(torch.cat(x, dim=1).T, kernel, weights["conv_bias"])
        vectors.append(convolved.max(dim=1).values.tanh())
    return torch.stack(vectors)


def gradients(output, inputs):
    pattern = torch.linspace(-1, 2, output.numel()).view_as(output)
    return torch.autograd.grad((output * pattern).sum(), inputs)


@pytest.mark.parametrize("tokens", [100, MANY_TOKENS, MANY_TOKENS + 9])
def test_the_shared_convolution_equals_one_for_each_pair(tokens):
    torch.manual_seed(0)
    pairs, weights = random_pairs(0, tokens), PAPER.initialize(20, 3)
    used = [w.requires_grad_() for name, w in weights.items() if not name.startswith("out")]
    fast, plain = PAPER.represent(weights, pairs), plain_cnn(weights, pairs)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(gradients(fast, used), gradients(plain, used), atol=1e-4, rtol=1e-4)


def test_pooling_for_other_devices_equals_the_cpus():
    torch.manual_seed(0)
    inputs = [(torch.randn(shape) / 5).requires_grad_() for shape in [(100, 9), (2, 21, 9)]]
    places = random_pairs(0).places.astype("int64")
    origins = places.take([HEAD, TAIL], axis=1)
    cuts = np.sort(places.take([FIRST, HEAD, TAIL, LAST], axis=1))
    fast, general = pool(*inputs, cuts, origins), pool_with_torch(*inputs, cuts, origins)
    torch.testing.assert_close(fast, general)
    torch.testing.assert_close(gradients(fast, inputs), gradients(general, inputs))


@pytest.mark.parametrize("rows", [MANY_PAIRS, MANY_PAIRS + 9])
def test_the_product_for_many_rows_equals_the_plain_one(rows):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in [(rows, 5), (rows, 7), (7, 5)]]
    fast, plain = add_product(*inputs), torch.addmm(*inputs)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(gradients(fast, inputs), gradients(plain, inputs))


def test_predictions_follow_each_step_of_training():
    cnn, pairs, members = CNNClassifier(DEEP), random_pairs(0), np.array([[0], [1]], dtype="f")
    cnn.start(pairs, (), len(members), None)
    before = cnn.predict(Batch(pairs)).logits
    cnn.fit(Batch(pairs), np.ones((12, 1)), np.ones(12), members)
    cnn.finish_update(Adam(0.1))
    after = cnn.predict(Batch(pairs)).logits
    assert not torch.allclose(after, before)
    torch.testing.assert_close(after, cnn.begin_update(Batch(pairs))[0].logits)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 99), st.lists(st.integers(0, 11), min_size=1, max_size=6))
def test_a_pair_scores_the_same_whatever_else_is_in_the_batch(seed, rows):
    pairs, weights = random_pairs(seed), DEEP.initialize(20, 3)
    selected = DEEP.represent(weights, pairs.select(np.array(rows)))
    torch.testing.assert_close(selected, DEEP.represent(weights, pairs)[rows])


@pytest.mark.parametrize(
    "labels, classes",
    [
        ([0, 0], [1, 0, 0, 0]),
        ([1, 0], [0, 1, 0, 0]),
        ([1, 1], [0, 0, 0, 1]),
        ([0.5, 1], [0, 0, 0.5, 0.5]),
    ],
)
def test_the_loss_spreads_the_labels_probabilities_over_the_classes(labels, classes):
    members = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], dtype="f")
    logits = torch.tensor([[0.1, 0.2, 0.3, 0.4]]).log()
    loss = cross_entropy(logits, np.array([labels]), members, np.array([2.0]))
    assert loss.item() == pytest.approx(-2 * logits[0].numpy() @ classes, abs=1e-4)


def test_transe_groups_entities_with_like_facts_and_places_unseen_ones():
    torch.manual_seed(0)
    facts = np.array([(person, 7, 100 + person % 2) for person in range(20)])
    vectors = train_transe(facts, np.array([*range(20), 100, 101, 999]), width=16, epochs=200)
    likeness = vectors[:20] @ vectors[:20].T
    assert likeness[::2, ::2].mean() > likeness[::2, 1::2].mean() + 0.2
    np.testing.assert_allclose(vectors[-1], vectors[:-1].mean(axis=0), atol=1e-6)
