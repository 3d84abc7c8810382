"""How a corpus reaches spaCy's training loop."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from spacy.language import Language
from spacy.training import Example

from ..corpus import read_corpus
from ..relation import get_mentions, get_records, is_complete
from ..sentences import sentence_starts
from .gold import with_given_mentions

Item = TypeVar("Item")


def read_examples(nlp: Language, *, path: str, given_entities: bool) -> Iterator[Example]:
    """With `given_entities` the pipeline starts from the corpus's entities, else from its text."""
    for doc in read_corpus(path, nlp):
        yield with_given_mentions(doc) if given_entities else Example(nlp.make_doc(doc.text), doc)


def count_pairs(example: Example) -> int:
    """A quick estimate of the labelled pairs."""
    doc = example.reference
    if not is_complete(doc):
        return len(get_records(doc))
    mentions = max([len(get_mentions(doc)), *map(len, doc.spans.values())])
    sentences = max(int(sentence_starts(doc).sum()), 1)
    return max(mentions * (mentions - 1) // sentences, mentions)


def batch_by_pairs(
    items: Iterable[Item], *, size: int, get_length: Callable[[Any], int] = count_pairs
) -> Iterator[list[Item]]:
    """Batches of about `size` pairs."""
    batch: list[Item] = []
    pairs = 0
    for item in items:
        batch.append(item)
        pairs += get_length(item) or 1
        if pairs >= size:
            yield batch
            batch, pairs = [], 0
    if batch:
        yield batch
