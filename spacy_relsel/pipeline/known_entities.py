"""`known_entities`: finds the training corpus's names in texts that bring no entities."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.names import Name, NameFinder
from ..errors import check_format
from ..relation import NESTED

FORMAT = 1


class KnownEntities:
    def __init__(self) -> None:
        self._counts: Counter[Name] = Counter()
        self._finder: NameFinder | None = None

    def __call__(self, doc: Doc) -> Doc:
        if not (doc.ents or doc.has_annotation("ENT_IOB") or NESTED in doc.spans):
            self._finder = self._finder or NameFinder(self.names)
            doc.set_ents(self._finder(doc))
        return doc

    @property
    def names(self) -> list[Name]:
        """Each name with its most frequent type and id."""
        return sorted({name[0]: name for name, _ in reversed(self._counts.most_common())}.values())

    def add(self, doc: Doc) -> None:
        self._counts.update((span.text, span.label_, span.kb_id_) for span in doc.ents)
        self._finder = None

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        for example in get_examples():
            self.add(example.reference)

    def to_bytes(self, **_: Any) -> bytes:
        return srsly.json_dumps({"format": FORMAT, "names": self.names}).encode()

    def from_bytes(self, data: bytes, **_: Any) -> "KnownEntities":
        stored = srsly.json_loads(data)
        check_format("The pipeline's list of names", stored["format"], FORMAT)
        self._counts, self._finder = Counter(map(tuple, stored["names"])), None
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        path.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> "KnownEntities":
        return self.from_bytes(path.read_bytes())
