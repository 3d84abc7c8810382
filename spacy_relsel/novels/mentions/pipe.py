"""`character_mentions`: the names, person nouns and pronouns that stand for characters."""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...errors import InputError, check_format
from ...saving import overwriting
from ...threads import map_on_cores, one_thread
from .. import MODEL
from ..data.standoff import KEY
from ..german.lexicon import lookup
from ..german.marks import get_words
from ..german.spelling import normalize
from .tagger import INSIDE, KINDS, OUTSIDE, Tagger, encode
from .training import step
from .vectors import WordVectors

FORMAT = 1  # also stands for the features and their hashing
WINDOW, MARGIN = 256, 16  # a long text is read in windows, each with some context around it
BATCH = 32
RATE = 1e-3  # of `update`
CERTAIN = 100.0  # as a logit
RELATIONAL = 1.5  # the lead of a noun such as "Tochter": to miss it would cost its relation too


class CharacterMentions(Pipe):
    """Sets `doc.spans["characters"]`, labelled NAME, NOUN or PRON."""

    labels = KINDS
    is_trainable, model = True, None  # The network is torch's, and has an optimizer of its own.

    def __init__(self, name: str) -> None:
        self.name = name
        self.tagger = Tagger().eval()
        self.vectors: WordVectors | None = None
        self._optimizer: torch.optim.Optimizer | None = None

    def __call__(self, doc: Doc) -> Doc:
        words = get_words(doc)
        places = [i for i, word in enumerate(words) if not word.isspace()]
        found = decode(self.predict([words[i] for i in places])) if places else ()
        doc.spans[KEY] = [
            Span(doc, places[first], places[last] + 1, kind) for first, last, kind in found
        ]
        return doc

    def predict(self, words: list[str]) -> np.ndarray:
        """(words, tags) probabilities."""
        if self.vectors is None:
            raise InputError("character_mentions is untrained. Use spacy_relsel.novels.load().")
        tokens, *types = encode(words, self.vectors)
        with one_thread(), torch.inference_mode():
            embedded = self.tagger.embed_types(*types)
            width = min(len(words), WINDOW + 2 * MARGIN)
            starts = (torch.arange(0, len(words), WINDOW) - MARGIN).clip(0, len(words) - width)
            windows = tokens[starts[:, None] + torch.arange(width)]
        tag = torch.inference_mode()(lambda batch: self.tagger(embedded[batch]))
        by_window = map_on_cores(tag, windows.split(BATCH))
        with one_thread(), torch.inference_mode():
            place = torch.arange(len(words))
            window = place // WINDOW
            logits = torch.cat(by_window)[window, place - starts[window]]
            return _constrained(logits, words, tokens).softmax(dim=1).numpy()

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Start from the weights that ship in the package, whose word vectors need many novels."""
        self.from_disk(MODEL / "character_mentions")

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        """One step towards the mentions in the references' `spans["characters"]`."""
        losses = {} if losses is None else losses
        docs = [example.reference for example in examples if KEY in example.reference.spans]
        if self.vectors is None:
            raise InputError("character_mentions is untrained. Call nlp.initialize() first.")
        self._optimizer = self._optimizer or torch.optim.AdamW(self.tagger.parameters(), RATE)
        loss = step(self.tagger, self.vectors, docs, self._optimizer) if any(docs) else 0.0
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Exact spans, whatever their labels."""
        return Scorer.score_spans(
            examples, "mentions", getter=lambda doc, _: doc.spans[KEY], labeled=False
        )

    def to_bytes(self, **_: Any) -> bytes:
        assert self.vectors is not None
        weights = {name: array.half().numpy() for name, array in self.tagger.state_dict().items()}
        words = np.frombuffer("\n".join(self.vectors.rows).encode(), np.uint8)
        buffer = BytesIO()
        np.savez(buffer, format=FORMAT, words=words, vectors=self.vectors.table, **weights)
        return buffer.getvalue()

    def from_bytes(self, data: bytes, **_: Any) -> "CharacterMentions":
        stored = np.load(BytesIO(data))
        check_format("This character_mentions model", int(stored["format"]), FORMAT)
        words = stored["words"].tobytes().decode().split("\n")
        self.vectors = WordVectors(words, stored["vectors"])
        names = self.tagger.state_dict()
        self.tagger.load_state_dict({name: torch.from_numpy(stored[name]) for name in names})
        return self

    def to_disk(self, path: Path, **_: Any) -> None:
        with overwriting(path / "weights.npz") as draft:
            draft.write_bytes(self.to_bytes())

    def from_disk(self, path: Path, **_: Any) -> "CharacterMentions":
        return self.from_bytes((path / "weights.npz").read_bytes())


def _constrained(logits: torch.Tensor, words: list[str], types: torch.Tensor) -> torch.Tensor:
    """The logits, with what the words alone settle. `types` numbers the distinct words."""
    facts = torch.tensor([_facts(word) for word in dict.fromkeys(words)])
    is_mark, is_relational, ends_in_s, is_genitive = facts[types].T
    logits[is_mark, OUTSIDE] = CERTAIN
    logits[is_relational, OUTSIDE] -= RELATIONAL
    # "Effi's Oheim" and "Peters Frau" are two mentions.
    logits[1:, INSIDE][is_genitive[:-1] | ends_in_s[:-1] & is_relational[1:]] = -CERTAIN
    return logits


def _facts(word: str) -> tuple[bool, bool, bool, bool]:
    """Whether it is punctuation, surely names a relation, ends in s, and ends in 's."""
    word = normalize(word)
    noun = lookup(word) if word[0].isupper() else None
    relational = noun is not None and noun.label is not None and not (noun.weak or noun.compound)
    return not any(map(str.isalnum, word)), relational, word.endswith("s"), word.endswith("'s")


def decode(probabilities: np.ndarray) -> Iterator[tuple[int, int, str]]:
    """Each mention's first and last token, and its kind."""
    marked = probabilities[:, OUTSIDE] < 0.5
    opening = probabilities[:, OUTSIDE + 1 : INSIDE]
    continues = marked & (probabilities[:, INSIDE] > opening.sum(axis=1))
    continues &= np.concatenate([[False], marked[:-1]])
    firsts = np.flatnonzero(marked & ~continues)
    lasts = np.flatnonzero(marked & ~np.append(continues[1:], False))
    kinds = [KINDS[i] for i in opening[firsts].argmax(axis=1)]
    return zip(firsts.tolist(), lasts.tolist(), kinds, strict=True)
