"""Formats with a row for each pair of entities: rows that share a sentence become one `Doc`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from sys import intern
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..candidates import SentencePairs
from ..relation import NA, Mention, Record, describe, get_mentions, set_records
from .entries import Entry, Source
from .offsets import make_doc, place_of, token_array

TOKENISED = "relsel:tokenised"  # in `user_data`: the text is a file's tokens joined by spaces

MISNAMED = 'an entity\'s "name" is not the text at its offsets, which were used'


class Row(NamedTuple):
    """A labelled pair as a file gives it. The label is not yet cleaned."""

    text: str
    head: Mention
    tail: Mention
    label: str
    id: str
    tokenised: bool = False
    misnamed: bool = False  # the file's name for an entity isn't the text at its offsets


class RowFormat(NamedTuple):
    entries: Callable[[Path], Iterator[Entry]]
    parse: Callable[[Entry, Language], Sequence[Row]]


def parse_rows(
    source: Source, format: RowFormat, nlp: Language
) -> Iterator[tuple[Entry, list[tuple[Row, str, str]]]]:
    """Each entry's rows, with their clean label and an id that no other entry has."""

    def identify(entry: Entry) -> list[tuple[Row, str, str]]:
        rows = format.parse(entry, nlp)
        own = rows[0].id  # A row with another id, such as SemEval's reverse, isn't in the file.
        suffix = source.id_suffix(own, entry.place)
        if rows[0].misnamed:
            source.note(MISNAMED, entry)
        return [
            (row, source.label(row.label) if row.id == own else row.label, row.id + suffix)
            for row in rows
        ]

    return source.parse(format.entries(source.path), identify)


def read_rows(source: Source, format: RowFormat, nlp: Language) -> Iterator[Doc]:
    """A partly labelled Doc for each sentence, in the order of their first rows."""
    sentences: dict[str, list[Record]] = {}
    tokenised = True
    for _, rows in parse_rows(source, format, nlp):
        for row, label, row_id in rows:
            sentences.setdefault(row.text, []).append((row.head, row.tail, label, 1.0, row_id))
            tokenised &= row.tokenised
    waiting = list(sentences.items())[::-1]
    sentences.clear()  # Each text is freed as its Doc is made.
    while waiting:
        text, records = waiting.pop()
        mentions = [mention for head, tail, *_ in records for mention in (head, tail)]
        doc = make_doc(nlp.vocab, token_array(nlp.tokenizer(text)), mentions, sentence=True)
        set_records(doc, records, complete=False)
        if tokenised:
            doc.user_data[TOKENISED] = True
        yield doc


def mention(start: int, end: int, kind: str, entity_id: str) -> Mention:
    """A mention whose strings are shared with its like: a corpus repeats them endlessly."""
    return start, end, intern(kind), intern(entity_id)


def unlisted_pairs(doc: Doc, records: Sequence[Record], name: str) -> Iterator[Record]:
    """NA rows for the pairs that share a sentence and have no row. Their ids begin with `name`."""
    listed = {(place_of(head), place_of(tail)) for head, tail, *_ in records}
    spans = get_mentions(doc)
    mentions = [describe(span) for span in spans]
    for h, t in SentencePairs()(doc, spans):
        if (place_of(mentions[h]), place_of(mentions[t])) not in listed:
            yield mentions[h], mentions[t], NA, 1.0, f"{name}:{h}-{t}"
