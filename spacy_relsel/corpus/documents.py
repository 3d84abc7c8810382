"""Formats with a record for each text, which brings all its entities and relations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..relation import Mention, set_records
from .entries import Entry, Source
from .offsets import make_doc, mark_sentences, token_array
from .records import as_record, record_entries
from .rows import TOKENISED

End = TypeVar("End")


class Link(NamedTuple):
    """A relation as a file gives it. The label is not yet cleaned."""

    head: Mention
    tail: Mention
    label: str
    id: str
    item: int = -1  # its place in the record's list of relations, if it stands there


class Document(NamedTuple):
    text: str
    mentions: Sequence[Mention]
    links: Sequence[Link]
    complete: bool = True
    sentences: Sequence[int] = ()  # the characters at which they start, if the file says
    tokenised: bool = False


class DocumentFormat(NamedTuple):
    """`parse` gives None for a text to be left out, and `without` the record less some links."""

    parse: Callable[[dict[str, Any], Entry, Source, Language], Document | None]
    without: Callable[[dict[str, Any], Sequence[Link]], dict[str, Any]]
    entries: Callable[[Path], Iterable[Entry]] = record_entries


def parse_documents(
    source: Source, format: DocumentFormat, nlp: Language
) -> Iterator[tuple[Entry, Document]]:
    """Each document, with clean labels and ids that no other entry has."""

    def identify(entry: Entry) -> Document | None:
        document = format.parse(as_record(entry), entry, source, nlp)
        if document is None:
            return None
        links = [
            link._replace(
                label=source.label(link.label) if link.item >= 0 else link.label,
                id=link.id + source.id_suffix(link.id, entry.place),
            )
            for link in document.links
        ]
        return document._replace(links=links)

    parsed = source.parse(format.entries(source.path), identify)
    return ((entry, document) for entry, document in parsed if document is not None)


def read_documents(source: Source, format: DocumentFormat, nlp: Language) -> Iterator[Doc]:
    for _, document in parse_documents(source, format, nlp):
        tokens = token_array(nlp.tokenizer(document.text))
        doc = make_doc(nlp.vocab, tokens, document.mentions, sentence=False)
        if document.sentences:
            mark_sentences(doc, document.sentences)
        if document.tokenised:
            doc.user_data[TOKENISED] = True
        records = [(link.head, link.tail, link.label, 1.0, link.id) for link in document.links]
        set_records(doc, records, complete=document.complete)
        yield doc


def ends(entities: dict[Any, End], label: str, head: Any, tail: Any) -> tuple[End, End]:
    """A relation's two entities, by their ids."""
    for end in head, tail:
        if not isinstance(end, str | int) or end not in entities:
            raise InputError(f'a "{label}" relation ends at id "{end}", which is no entity.')
    return entities[head], entities[tail]


def without_items(key: str) -> Callable[[dict[str, Any], Sequence[Link]], dict[str, Any]]:
    """`without`, for a format whose list under `key` has an item for each link."""

    def without(record: dict[str, Any], links: Sequence[Link]) -> dict[str, Any]:
        gone = {link.item for link in links}
        return record | {key: [item for i, item in enumerate(record[key]) if i not in gone]}

    return without
