"""German novels: character mentions, their relations, and the network that they add up to."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = Path(__file__).with_name("model")
LISTS = Path(__file__).with_name("lists")  # labels.csv, words.csv and rules.md, for labelling
MAX_LENGTH = 50_000_000  # characters in one text; the longest novels have a fifth of that


def load(path: Path | str = MODEL, **options: Any) -> "Language":
    """The German pipeline that ships in the package, or a corrected copy of it at `path`.

    `options` are those of `spacy.load`, such as `disable=["character_mentions"]`.
    """
    import spacy

    check_model(Path(path))
    nlp = spacy.load(Path(path), **options)
    nlp.max_length = MAX_LENGTH
    return nlp


def check_model(path: Path) -> None:
    if not (path / "config.cfg").is_file():
        raise InputError(f"{path}: is no spaCy pipeline: it has no config.cfg.")
