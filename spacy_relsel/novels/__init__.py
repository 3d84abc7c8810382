"""German novels: character mentions, their relations, and the network that they add up to."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = Path(__file__).with_name("model")
MAX_LENGTH = 50_000_000  # characters in one text; the longest novels have a fifth of that


def load(path: Path | str = MODEL, **options: Any) -> "Language":
    """The German pipeline that ships in the package, or a corrected copy of it at `path`.

    `options` are those of `spacy.load`, such as `disable=["character_mentions"]`.
    """
    import spacy

    nlp = spacy.load(Path(path), **options)
    nlp.max_length = MAX_LENGTH
    return nlp
