"""How a corpus reaches spaCy's training loop."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus import read_corpus
from ..relation import get_mentions, get_records, is_complete
from ..sentences import sentence_starts
from .gold import with_given_mentions


def read_examples(nlp: Language, *, path: str, given_entities: bool) -> Iterator[Example]:
    """With `given_entities` the pipeline starts from the corpus's entities, else from its text."""
    for doc in read_corpus(path, nlp):
        yield with_given_mentions(doc) if given_entities else Example(nlp.make_doc(doc.text), doc)


class Lesson(NamedTuple):
    """Stands in for an example that the pipe has as arrays, so that its doc can be freed."""

    number: int  # in the pipe's ledger
    pairs: int
    predicted: Doc | tuple[()]  # kept only for a `tok2vec`


Item = TypeVar("Item", Example, Lesson)


def batch_by_pairs(items: Iterable[Item], *, size: int) -> Iterator[list[Item]]:
    """Batches of about `size` labelled pairs."""
    batch: list[Item] = []
    pairs = 0
    for item in items:
        batch.append(item)
        pairs += item.pairs if isinstance(item, Lesson) else count_pairs(item.reference)
        if pairs >= size:
            yield batch
            batch, pairs = [], 0
    if batch:
        yield batch


def count_pairs(doc: Doc) -> int:
    """A quick estimate, and at least 1."""
    if not is_complete(doc):
        return len(get_records(doc)) or 1
    mentions = max([len(get_mentions(doc)), *map(len, doc.spans.values())])
    return max(mentions * (mentions - 1) // max(int(sentence_starts(doc).sum()), 1), mentions, 1)
