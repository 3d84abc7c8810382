"""What is to be labelled: the set of labels, their phrases, and words that hint at them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..corpus.entries import clean_label
from ..corpus.tables import Table
from ..errors import InputError
from ..models.maxent import lineage
from ..models.phrases import read_phrases
from ..relation import NA

MAX_LABEL = 100  # characters that doccano allows
MAX_ROWS = 100_000
YES = "yes", "y", "true", "1", "x"
NO = "no", "n", "false", "0", ""
SYNONYMS = {  # of the columns' names
    "word": ["words", "keyword"],
    "label": ["labels", "relation"],
    "meaning": ["description", "definition"],
}


class Gloss(NamedTuple):
    name: str = ""  # a short one, for the arcs
    meaning: str = ""


class Scheme(NamedTuple):
    labels: Mapping[str, str] = {}  # each with its parent, or ""
    symmetric: Sequence[str] = ()
    words: Mapping[str, str] = {}  # in lower case, each with its label, or ""
    glosses: Mapping[str, Gloss] = {}
    phrases: Mapping[str, list[str]] = {}

    def with_files(
        self, labels: Path | None, words: Path | None = None, phrases: Path | None = None
    ) -> "Scheme":
        """With what the files hold in place of these. Phrases and words may bring the labels."""
        scheme = self._replace(**_read_labels(labels)) if labels else self
        if phrases:
            scheme = scheme._replace(phrases=read_phrases(phrases))
            for label in scheme.phrases:
                if not scheme._checked(str(phrases), label):
                    raise InputError(
                        f'{phrases}: "{label}" means no relation, and takes no phrase.'
                    )
        if words:
            hints: dict[str, str] = {}
            for place, row in _rows(words, "word", ["label"]):
                label = scheme._checked(place, row["label"])
                hints.setdefault(" ".join(row["word"].lower().split()), label)
            scheme = scheme._replace(words=hints)
        named = filter(None, [*scheme.phrases, *scheme.words.values()])
        return scheme._replace(labels=scheme.labels or dict.fromkeys(named, ""))

    def maxent_settings(self) -> dict:
        """For `relation_maxent`. The words of a label are a class, and all classes a group."""
        classes: dict[str, list[str]] = {}
        for word, label in self.words.items():
            classes.setdefault(f"hint/{label}", []).append(word)
        return {
            "hierarchy": {label: parent for label, parent in self.labels.items() if parent},
            "symmetric": sorted(self.symmetric),
            "word_class": {"@misc": "spacy_relsel.lexicon.v1", "classes": classes},
        }

    def _checked(self, place: str, name: str) -> str:
        label = _label(place, name)
        if label and self.labels and label not in self.labels:
            raise InputError(f'{place}: "{label}" is not one of the labels.')
        return label


def _read_labels(path: Path) -> dict:
    """The fields of a `Scheme` that a table of labels gives."""
    labels: dict[str, str] = {}
    symmetric, glosses = [], {}
    for place, row in _rows(path, "label", ["parent", "symmetric", *Gloss._fields]):
        if row["symmetric"].lower() not in YES + NO:
            raise InputError(f'{place}: symmetric must be yes or no, not "{row["symmetric"]}".')
        if label := _label(place, row["label"]):
            labels[label] = _label(place, row["parent"])
            if labels.get(lineage(label, labels)[-1]):
                raise InputError(f'{place}: "{label}" would be its own ancestor.')
            if row["symmetric"].lower() in YES:
                symmetric.append(label)
            if any(gloss := Gloss(*(" ".join(row[field].split()) for field in Gloss._fields))):
                glosses[label] = gloss
    unlisted = {parent: "" for parent in labels.values() if parent and parent not in labels}
    return {"labels": labels | unlisted, "symmetric": symmetric, "glosses": glosses}


def _label(place: str, name: str) -> str:
    """The label, or "" for none. No relation is the absence of an arc, so NA is none too."""
    if len(name) > MAX_LABEL:
        raise InputError(f"{place}: a label may have at most {MAX_LABEL} characters.")
    return "" if not name or clean_label(name) == NA else name


def _rows(path: Path, first: str, others: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows of a table whose header may be left out, as in a plain list."""

    def guess(rows: list[list[str]]) -> list[str] | None:
        """The columns of a table without a header, unless it was split at the wrong character."""
        unsplit = any(mark in row[0] for row in rows for mark in "\t,;|")
        return None if unsplit else [first, *others]

    required, optional = {first: SYNONYMS[first]}, {name: SYNONYMS.get(name, []) for name in others}
    found = 0
    for line, row, *_ in Table(path, required, optional, guess).entries():
        if row[first] and not row[first].startswith("#"):
            if (found := found + 1) > MAX_ROWS:
                raise InputError(f"{path}: has over {MAX_ROWS:,} rows.")
            yield f"{path}:{line}", row
    if not found:
        raise InputError(f"{path}: lists no {first}.")
