"""spaCy's `.spacy` files: our own, and those of the `rel_component` tutorial."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly.msgpack.exceptions import UnpackException

from ..errors import InputError
from ..files import MAX_UNPACKED, creating, files_within, open_bytes
from ..relation import Record, describe, get_records, is_complete, set_records
from .docbin_parts import known_plugins, read_parts, write_parts
from .entries import Entry, Source

TUTORIAL: Any = ("._.", "rel", None, None)  # where `doc._.rel` lies in `user_data`


def read(source: Source, nlp: Language) -> Iterator[Doc]:
    """The docs with all their annotation. In messages and ids, a doc's number stands for a line."""

    def identify(row_id: str, line: int, index: int) -> str:
        return row_id + source.id_suffix(row_id, str(line)) if row_id else f"{line}:{index}"

    def parse(entry: Entry) -> Doc:
        doc = entry.value
        stored = get_records(doc)
        tutorial = TUTORIAL in doc.user_data and not stored
        records = [
            (head, tail, source.label(label), score, identify(row_id, entry.line, i))
            for i, (head, tail, label, score, row_id) in enumerate(
                _tutorial_records(doc) if tutorial else stored
            )
        ]
        set_records(doc, records, complete=tutorial or is_complete(doc))
        return doc

    docs = (doc for file in _files(source.path) for doc in _load(file, nlp.vocab))
    entries = (Entry(number, doc) for number, doc in enumerate(docs, 1))
    return (doc for _, doc in source.parse(entries, parse))


def pack(docs: Iterable[Doc]) -> DocBin:
    with known_plugins():
        return DocBin(store_user_data=True, docs=docs)


def unpack(part: DocBin, vocab: Vocab) -> list[Doc]:
    with known_plugins():
        return list(part.get_docs(vocab))


def write(path: Path, parts: Iterable[DocBin]) -> None:
    with creating(path) as file:
        write_parts(file, parts)


def without(doc: Doc, drop: set[tuple[str, str]]) -> Doc:
    """The doc, as `read` gives it, without the rows whose (id, label) is in `drop`."""
    kept = []
    for record in get_records(doc):
        head, tail, label, _, row_id = record
        if (row_id, label) not in drop:
            kept.append(record)
        elif TUTORIAL in doc.user_data:
            token_at = {token.idx: token.i for token in doc}
            (head_start, *_), (tail_start, *_) = head, tail
            doc.user_data[TUTORIAL][token_at[head_start], token_at[tail_start]][label] = 0.0
    set_records(doc, kept, complete=is_complete(doc))
    return doc


def _files(path: Path) -> list[Path]:
    return [f for f in files_within(path) if f.suffix == ".spacy"] if path.is_dir() else [path]


def _load(path: Path, vocab: Vocab) -> Iterator[Doc]:
    with open_bytes(path) as file:
        try:
            for part in read_parts(file, MAX_UNPACKED):
                yield from unpack(part, vocab)
        except OverflowError:
            raise InputError(f"{path}: unpacks to over {MAX_UNPACKED:,} bytes. Split it.") from None
        except (LookupError, TypeError, ValueError, RuntimeError, UnpackException):
            raise InputError(f"{path}: is damaged, or not a .spacy file.") from None


def _tutorial_records(doc: Doc) -> Iterator[Record]:
    """`{(head.start, tail.start): {label: score}}` as rows."""
    entities = {entity.start: describe(entity) for entity in doc.ents}
    for pair, scores in (doc.user_data[TUTORIAL] or {}).items():
        for label in (label for label, score in scores.items() if score >= 0.5):
            if missing := [start for start in pair if start not in entities]:
                raise InputError(
                    f'a "{label}" relation ends at token {missing[0]}, where no entity starts.'
                )
            yield entities[pair[0]], entities[pair[1]], label, 1.0, ""
