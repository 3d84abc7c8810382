"""`entity_finder`: marks the arguments of relations in texts that bring no entities."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from .. import pretrained
from ..corpus.names import Name, NameFinder
from ..entities import ner
from ..entities.merging import as_spans, merge
from ..entities.references import is_pronoun, link_references
from ..entities.tagger import TaggedText, Tagger
from ..entities.types import usual_name
from ..errors import check_format
from ..relation import NESTED, REFERENCES

FORMAT = 2  # 1 was JSON, with the names alone
NAMESAKES = {"PER", "LOC"}  # a name that the corpus has as one of these may be the other


class EntityFinder:
    """The names of the training corpus, an NER's, and a tagger's for the types that the NER lacks.

    The NER is the transformer `ner`, or an earlier pipe that marks `upstream_types`.
    """

    def __init__(
        self, *, ner: str | None, upstream_types: Sequence[str], learns: bool, references: bool
    ) -> None:
        self.ner, self.upstream_types = ner, set(map(usual_name, upstream_types))
        self.learns, self.references = learns, references
        self._counts: Counter[Name] = Counter()
        self._text = TaggedText()
        self._tagger: Tagger | None = None
        self._finder: NameFinder | None = None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._mark([doc for doc in batch if self.upstream_types or not _brings_entities(doc)])
            for doc in batch if self.references else ():
                _add_references(doc)
            yield from batch

    @property
    def names(self) -> list[Name]:
        """Each name with its most frequent type and id."""
        rarest_first = (name for name, _ in reversed(self._counts.most_common()))
        by_words = {words: (words, kind, entity_id) for words, kind, entity_id in rarest_first}
        return sorted(by_words.values())

    @property
    def recognised_types(self) -> set[str]:
        return ner.TYPES if self.ner else self.upstream_types

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        for example in get_examples():
            self.add(example.reference)
        self.learn()

    def add(self, doc: Doc) -> None:
        """Note a training text's names."""
        self._counts.update(_name(span) for span in doc.ents if not is_pronoun(span))
        self._finder = None
        if self.learns:
            self._text.add(doc)

    def learn(self) -> None:
        """Train the tagger on the texts that were added, if the NER leaves it anything to find."""
        if not self.recognised_types.issuperset(map(usual_name, self._text.types)):
            self._tagger = self._text.train()
        if any(entity_id for *_, entity_id in self._counts):
            # The names without an id came from an NER, which judges them better in context.
            for words, kind, entity_id in list(self._counts):
                if not entity_id and usual_name(kind) in self.recognised_types:
                    del self._counts[words, kind, entity_id]
        self._text, self._finder = TaggedText(), None

    def to_bytes(self, **_: Any) -> bytes:
        tagger = self._tagger and self._tagger.to_dict()
        return srsly.msgpack_dumps({"format": FORMAT, "names": self.names, "tagger": tagger})

    def from_bytes(self, data: bytes, **_: Any) -> "EntityFinder":
        stored: Any = srsly.json_loads(data) if data[:1] == b"{" else srsly.msgpack_loads(data)
        check_format("The pipeline's list of names", stored["format"], FORMAT)
        self._counts, self._finder = Counter(map(tuple, stored["names"])), None
        self._tagger = Tagger.from_dict(stored["tagger"]) if stored.get("tagger") else None
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        path.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> "EntityFinder":
        return self.from_bytes(path.read_bytes())

    def _mark(self, docs: Sequence[Doc]) -> None:
        self._finder = self._finder or NameFinder(self.names)
        known_types = self.recognised_types
        found = list(map(self._finder, docs))  # first, as it may split tokens
        tagged = self._tagger(docs) if self._tagger else [[] for _ in docs]
        by_doc = zip(docs, found, self._recognise(docs), tagged, strict=True)
        for doc, listed, recognised, learned in by_doc:
            if self.upstream_types:  # The user's NER has the last word on its own types.
                listed = _without(listed, known_types)
            others = [*listed, *_without(learned, known_types)]
            doc.set_ents(merge(recognised, others, known_types, NAMESAKES))

    @pretrained.needed_by_pipeline()
    def _recognise(self, docs: Sequence[Doc]) -> list[Sequence[Span]]:
        if self.ner is None or not docs:
            return [doc.ents for doc in docs]
        return list(map(as_spans, docs, ner.recognise(self.ner, [doc.text for doc in docs])))


def _brings_entities(doc: Doc) -> bool:
    return doc.has_annotation("ENT_IOB") or NESTED in doc.spans


def _add_references(doc: Doc) -> None:
    names, references = link_references(doc, doc.ents)
    if names != list(doc.ents):
        doc.set_ents(names, default="unmodified")
    if references:
        doc.spans[REFERENCES] = references


def _name(span: Span) -> Name:
    """A surname's id is left out, since the next text may mean someone else."""
    is_part = len(span) == 1 and span.text in span.kb_id_.split()[1:]
    return span.text, span.label_, "" if is_part else span.kb_id_


def _without(spans: Iterable[Span], types: set[str]) -> list[Span]:
    return [span for span in spans if usual_name(span.label_) not in types]
