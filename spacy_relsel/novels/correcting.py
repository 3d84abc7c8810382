"""Teaching the German pipeline with labels of one's own. It needs none of the training data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus import read_corpus
from ..errors import InputError
from ..files import check_output_folder, replacing
from ..relation import get_mentions
from . import MODEL, load
from .data.standoff import KEY
from .summaries import read_summaries

# Among thousands of learnt pairs a single one would seldom change a decision.
WEIGHT = 10


def correct(
    labels: Path | str | Iterable[Doc], output: Path | str, *, base: Path | str = MODEL
) -> Language:
    """Add labelled sentences to what the pipeline at `base` knows, and save it as `output`.

    `labels` are docs, a `.txt` file in the summaries' markup or a folder of such, or a corpus in
    any format, such as the one from `relsel label pull`.
    Those very sentences come out as they are labelled. Only relations carry over to others.
    """
    nlp = load(base)
    if "character_relations" not in nlp.pipe_names:
        raise InputError(f"{base}: has no character_relations. Use a copy of the German model.")
    docs = list(_read(Path(labels), nlp) if isinstance(labels, Path | str) else labels)
    for doc in docs:
        if KEY not in doc.spans:
            doc.spans[KEY] = list(get_mentions(doc))
    if not any(len(doc.spans[KEY]) > 1 for doc in docs):
        raise InputError("The labels have no sentence with two mentions, so nothing can be learnt.")
    pipe: Any = nlp.get_pipe("character_relations")
    pipe.teach(docs, WEIGHT)
    save(nlp, Path(output))
    return nlp


def save(nlp: Language, output: Path) -> None:
    """Write the pipeline, in the place of an earlier one but of nothing else."""
    check_output_folder(output, "meta.json")
    with replacing(output) as draft:
        nlp.to_disk(draft, exclude=["vocab"])


def _read(path: Path, nlp: Language) -> Iterable[Doc]:
    if path.is_dir() or path.suffix.lower() == ".txt":
        return read_summaries(path, nlp)
    return read_corpus(path, nlp)
