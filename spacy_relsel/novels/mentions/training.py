"""Training the mention tagger: first to guess words in unlabelled novels, then to tag."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from spacy.tokens import Doc, Span
from torch import nn
from tqdm import trange

from ..data.standoff import KEY
from ..german.clauses import classify
from ..german.marks import get_words
from ..german.spelling import normalize
from ..german.words import ARTICLE
from .tagger import HIDDEN, INSIDE, KINDS, Encoded, Tagger, encode
from .vectors import WordVectors

LENGTH, BATCH = 64, 32  # a step reads BATCH stretches of LENGTH tokens
GUESSED_WORDS, GUESSED_CLASSES = 300, 100


def pretrain(tagger: Tagger, vectors: WordVectors, works: Iterable[Doc]) -> None:
    """One pass of guessing each word, or its class if it is rare, from the LSTM's two sides."""
    from sklearn.cluster import MiniBatchKMeans

    texts = ([word for word in get_words(doc) if not word.isspace()] for doc in works)
    tokens, features, table, usage = _join([encode(words, vectors) for words in texts])
    classes = MiniBatchKMeans(GUESSED_CLASSES, n_init=1, max_iter=3, random_state=0)
    targets = torch.from_numpy(classes.fit_predict(table.numpy())).long()
    words = features[:, 0]
    for number, word in enumerate(words[tokens].bincount().topk(GUESSED_WORDS).indices):
        targets[words == word] = GUESSED_CLASSES + number
    guess = nn.Linear(2 * HIDDEN, GUESSED_CLASSES + GUESSED_WORDS)

    def loss(places: torch.Tensor) -> torch.Tensor:
        types, rows = tokens[places].unique(return_inverse=True)
        embedded = tagger.embed_types(features[types], table[types], usage[types])
        states = tagger.lstm(nn.functional.embedding(rows, embedded))[0]
        around = torch.cat([states[:, :-2, :HIDDEN], states[:, 2:, HIDDEN:]], dim=-1)
        wanted = targets[tokens[places[:, 1:-1]]]
        return nn.functional.cross_entropy(guess(around).flatten(0, 1), wanted.flatten())

    _optimize(nn.ModuleList([tagger, guess]), loss, len(tokens), epochs=1, rate=8e-3, decay=0.01)


def train(tagger: Tagger, vectors: WordVectors, docs: Sequence[Doc], epochs: int = 8) -> None:
    """Learn the mentions in `doc.spans["characters"]`."""
    tokens, features, table, usage = _join([encode(get_words(doc), vectors) for doc in docs])
    tags = torch.cat([_tags(doc) for doc in docs])

    def loss(places: torch.Tensor) -> torch.Tensor:
        types = tokens[places.flatten()]
        hashes = features[types] * (torch.rand(len(types), features.shape[1]) > 0.2)
        # A short text tells little about a word's usage, so the tagger must manage without.
        known = (torch.rand(len(places), 1) > 0.25).repeat_interleave(LENGTH, dim=0)
        embedded = tagger.embed_types(hashes, table[types], usage[types] * known)
        logits = tagger(embedded.view(*places.shape, -1))
        return nn.functional.cross_entropy(logits.flatten(0, 1), tags[places.flatten()])

    _optimize(tagger, loss, len(tokens), epochs=epochs, rate=4e-3, decay=0.05)


def step(
    tagger: Tagger, vectors: WordVectors, docs: Sequence[Doc], optimizer: torch.optim.Optimizer
) -> float:
    """Learn each of a few docs whole, and give the loss a word."""
    tagger.train()
    optimizer.zero_grad()
    total, size = 0.0, sum(map(len, docs))
    for doc in filter(len, docs):
        places = [token.i for token in doc if not token.is_space] or [0]
        tokens, *types = encode([doc[i].text for i in places], vectors)
        logits = tagger(tagger.embed_types(*types)[tokens][None])[0]
        loss = nn.functional.cross_entropy(logits, _tags(doc)[places], reduction="sum") / size
        loss.backward()
        total += loss.item()
    nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
    optimizer.step()
    tagger.eval()
    return total


def kind_of(span: Span) -> str:
    """By its label or DROC's type where that tells, else by the words."""
    if span.label_ in KINDS:
        return span.label_
    kind = classify(tuple(normalize(token.text) for token in span))[0]
    if kind in ("pronoun", "possessive") or span.text.islower():
        return "PRON"
    if span.label_ == "Core":
        return "NAME"
    if span.label_.startswith("App") or kind == "noun" and len(span) == 1:
        return "NOUN"
    article = span.start > 0 and ARTICLE.fullmatch(span.doc[span.start - 1].lower_)
    return "NOUN" if article and len(span) == 1 else "NAME"


def _tags(doc: Doc) -> torch.Tensor:
    tags = torch.zeros(len(doc), dtype=torch.long)
    for span in doc.spans[KEY]:
        tags[span.start] = 1 + KINDS.index(kind_of(span))
        tags[span.start + 1 : span.end] = INSIDE
    return tags


def _join(texts: Sequence[Encoded]) -> Encoded:
    offsets = np.cumsum([0, *(len(text.features) for text in texts)]).tolist()
    moved = [text._replace(tokens=text.tokens + n) for text, n in zip(texts, offsets, strict=False)]
    return Encoded(*map(torch.cat, zip(*moved, strict=True)))


def _optimize(
    network: nn.Module,
    loss: Callable[[torch.Tensor], torch.Tensor],
    n_tokens: int,
    *,
    epochs: int,
    rate: float,
    decay: float,
) -> None:
    """AdamW, with a rate that rises and then falls. `loss` takes (stretches, LENGTH) places."""
    stretches = n_tokens // LENGTH - 1
    starts = [torch.randperm(stretches) * LENGTH + torch.randint(LENGTH, ()) for _ in range(epochs)]
    batches = torch.cat(starts).split(BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    network.train()
    for step in trange(len(batches), disable=None, leave=False):
        done = (step + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = rate * min(done / 0.07, (1 - done) / 0.93)
        optimizer.zero_grad()
        loss(batches[step][:, None] + torch.arange(LENGTH)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    network.eval()
