"""The labelled sentences, in the one form that training and the transfer study use."""

import warnings
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Span

from ...relation import Relation, get_relations, set_relations
from ..german.marks import get_words
from .standoff import KEY, WORK, single_sentence


def has_two_characters(mentions: Iterable[Span]) -> bool:
    return len({mention.kb_id for mention in mentions}) > 1


def split_sentences(doc: Doc) -> Iterator[Doc]:
    """The doc's sentences that have two characters, as docs with their mentions and relations."""
    words = get_words(doc)
    mentions: dict[Span, list[Span]] = {}
    for mention in doc.spans[KEY]:
        if mention.end <= (sentence := mention[0].sent).end:
            mentions.setdefault(sentence, []).append(mention)
    relations = get_relations(doc)
    for sentence, own in mentions.items():
        if not has_two_characters(own):
            continue
        first = sentence.start
        part = single_sentence(Doc(doc.vocab, words[first : sentence.end]))
        spans = {
            m.start: Span(part, m.start - first, m.end - first, m.label, kb_id=m.kb_id) for m in own
        }
        part.spans[KEY] = list(spans.values())
        inside = [r for r in relations if r.head.start in spans and r.tail.start in spans]
        set_relations(
            part, [Relation(spans[r.head.start], spans[r.tail.start], r.label) for r in inside]
        )
        part.user_data[WORK] = doc.user_data[WORK]
        yield part


def join_sentences(sentences: list[Doc]) -> Doc:
    """One doc with the mentions and relations of all."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\[W102\]")  # about the work's name, which all share
        return Doc.from_docs(sentences)


def by_work(docs: Iterable[Doc]) -> dict[str, list[Doc]]:
    works: dict[str, list[Doc]] = {}
    for doc in docs:
        works.setdefault(doc.user_data[WORK], []).append(doc)
    return works
