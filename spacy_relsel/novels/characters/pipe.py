"""The `characters` pipe."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import Any

import torch
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ...relation import ATTR, get_mentions, get_records
from ...saving import overwriting
from .. import MODEL
from ..data.standoff import KEY
from ..lead import Lead
from ..network.ties import set_ties
from .analysis import Findings, analyse
from .character import get_characters, register_characters, set_characters, set_rows, set_speeches
from .corrections import Corrections
from .lessons import Lesson
from .recasting import untagged_forms
from .story import Story
from .training import coreference_gradient
from .weights import Weights

FILE = "weights.npz"
RATE = 1e-3  # of `update`


class CharacterFinder(Pipe):
    """Sets `doc._.characters`, the speeches and the network, from mentions and their relations.

    A pronoun or noun joins a named character only with a probability of at least `threshold`.
    Until it is trained or loaded, it has the weights that ship in the package.
    """

    is_trainable, model = True, None  # The networks are torch's, with an optimizer of their own.

    def __init__(
        self,
        name: str = "characters",
        spans_key: str = KEY,
        attr: str = ATTR,
        threshold: float = 0.5,
    ) -> None:
        self.name, self.spans_key, self.attr, self.threshold = name, spans_key, attr, threshold
        self._weights: Weights | None = None
        self._optimizer: torch.optim.Optimizer | None = None

    @property
    def weights(self) -> Weights:
        if self._weights is None:
            self._weights = Weights.from_bytes((MODEL / "characters" / FILE).read_bytes())
        return self._weights

    @weights.setter
    def weights(self, weights: Weights) -> None:
        self._weights, self._optimizer = weights, None

    def __call__(
        self, doc: Doc, corrections: Corrections | None = None, lead: Lead | None = None
    ) -> Doc:
        register_characters()  # here too, for a process that got this pipe by pickle
        found = self.analyse(doc, corrections, lead)
        set_characters(doc, found.roster.characters() if found else [])
        set_speeches(doc, found.roster.speeches() if found else [])
        set_ties(doc, found.ties() if found else [], self.attr)
        set_rows(doc, "claims", [tuple(claim) for claim in found.claims] if found else [])
        return doc

    def analyse(
        self, doc: Doc, corrections: Corrections | None = None, lead: Lead | None = None
    ) -> Findings | None:
        """All that is found, with the doc left as it is. None if it has no mention."""
        spans = list(get_mentions(doc, self.spans_key))
        if corrections:
            spans = sorted(spans + untagged_forms(doc, spans, corrections), key=lambda s: s.start)
        story = Story(doc, spans, get_records(doc, self.attr))
        if not story.mentions:
            return None
        return analyse(story, self.weights, self.threshold, corrections, lead)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Start from the weights that ship in the package. Most of them need whole books."""
        self._weights = self._optimizer = None

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        """One step of both rankers towards the references' coreference, given as `kb_id`."""
        losses, weights = {} if losses is None else losses, self.weights
        losses.setdefault(self.name, 0.0)
        rankers = [*weights.antecedents.parameters(), *weights.people.parameters()]
        self._optimizer = self._optimizer or torch.optim.AdamW(rankers, RATE)
        self._optimizer.zero_grad()
        for example in examples:
            story = Story.of(example.reference, self.spans_key, self.attr)
            if story.mentions:
                lesson = Lesson.of_reference(story, example.reference, self.spans_key, self.attr)
                losses[self.name] += coreference_gradient(lesson, weights)
        self._optimizer.step()
        return losses

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """B-cubed, over the references' mentions. One without a character stands alone."""
        precisions, recalls = [], []
        for example in examples:
            characters = get_characters(example.predicted)
            found = {span.end_char: c.name for c in characters for span in c.mentions}
            pairs = [
                (span.kb_id_, found.get(span.end_char, span.end_char))
                for span in get_mentions(example.reference, self.spans_key)
                if span.kb_id_
            ]
            shared = Counter(pairs)
            entities, ours = Counter(entity for entity, _ in pairs), Counter(c for _, c in pairs)
            precisions += [shared[entity, own] / ours[own] for entity, own in pairs]
            recalls += [shared[entity, own] / entities[entity] for entity, own in pairs]
        if not precisions:
            return dict.fromkeys(["characters_p", "characters_r", "characters_f"])
        p, r = fmean(precisions), fmean(recalls)
        return {"characters_p": p, "characters_r": r, "characters_f": harmonic_mean([p, r])}

    def to_bytes(self, **_: Any) -> bytes:
        return self.weights.to_bytes()

    def from_bytes(self, data: bytes, **_: Any) -> "CharacterFinder":
        self.weights = Weights.from_bytes(data)
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        with overwriting(path / FILE) as draft:
            draft.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> "CharacterFinder":
        """A pipeline from 0.1.0 has no such file, since it used the package's weights."""
        return self.from_bytes((path / FILE).read_bytes()) if (path / FILE).exists() else self
