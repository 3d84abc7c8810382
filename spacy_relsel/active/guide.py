"""What an annotator reads in doccano: the labels' names, and the project's guideline."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from ..models.phrases import fill
from .scheme import MAX_LABEL, Gloss, Scheme
from .sentence import Marks

SHOWN = 12  # characters of a label that doccano writes on an arc
STUB = 3  # of those, how many stand for a beginning that several labels share
MOST_HINTS = 8  # words that stand for a label's meaning


def explanations(scheme: Scheme, lists: Path | None = None) -> dict[str, Any]:
    """The rounds' settings that name the labels and say how doccano presents them."""
    glosses, rules = scheme.glosses, ""
    if lists:
        known = Scheme().with_files(lists / "labels.csv").glosses
        if len(known.keys() & scheme.labels) > len(scheme.labels) / 2:
            glosses, rules = {**known, **glosses}, (lists / "rules.md").read_text("utf-8")
    return {
        "labels": list(scheme.labels),
        "types": type_names(list(scheme.labels), glosses),
        "glosses": {label: list(glosses[label]) for label in scheme.labels if label in glosses},
        "phrases": dict(scheme.phrases),
        "rules": rules,
        "symmetric": list(scheme.symmetric),
    }


def type_names(labels: Sequence[str], glosses: Mapping[str, Gloss]) -> dict[str, str]:
    """Each label's name in doccano, which differs from the others in what an arc shows.

    Where the label isn't its own name, the rest holds the label and the words to search for.
    """
    glosses = {label: glosses.get(label, Gloss()) for label in labels}
    full = {label: gloss.name or label for label, gloss in glosses.items()}
    short = {label: gloss.name or _last_part(label) for label, gloss in glosses.items()}

    alike = defaultdict(list)  # Names that an arc would show the same lose their common start.
    for label, name in short.items():
        alike[name[:SHOWN]].append(label)
    for group in (group for group in alike.values() if len(group) > 1):
        shared = len(commonprefix([full[label] for label in group]))
        short |= {label: _without_start(full[label], shared) for label in group}
    if len({name[:SHOWN] for name in short.values()}) < len(short):  # the last resort
        short = {label: f"{n} {name}" for n, (label, name) in enumerate(short.items(), 1)}

    def type_name(label: str) -> str:
        if short[label] == label:
            return label
        gloss = glosses[label]
        words = f" ({gloss.meaning})" if gloss.name and gloss.meaning else ""
        return f"{short[label]:{SHOWN}}{words} [{label}]"[:MAX_LABEL].strip()

    return {label: type_name(label) for label in labels}


def renamed(marks: Marks, names: Mapping[str, str]) -> Marks:
    """The marks with their relations' types under other names, where there are any."""
    arcs = [arc | {"type": names.get(arc["type"], arc["type"])} for arc in marks["relations"]]
    return marks | {"relations": arcs}


def guideline(settings: Mapping[str, Any], symmetric: Sequence[str]) -> str:
    """Markdown, in German for German texts and else in English."""
    names = settings.get("types", {})
    labels = [
        {
            "label": label,
            "shown": names.get(label, label)[:SHOWN].strip(),
            "meaning": _meaning(label, settings),
            "symmetric": label in symmetric,
        }
        for label in settings["labels"]
    ]
    templates = Environment(loader=PackageLoader(__package__, "guidelines"), trim_blocks=True)
    templates.filters["text"] = _as_text
    return templates.get_template("de.md" if settings["lang"] == "de" else "en.md").render(
        is_judging=settings["kind"] == "judgments", rules=settings.get("rules"), labels=labels
    )


def _meaning(label: str, settings: Mapping[str, Any]) -> str:
    """Its meaning and its phrases or, failing those, some words of the word list."""
    meaning = Gloss(*settings.get("glosses", {}).get(label, ())).meaning
    phrases = [fill(each, "A", "B") for each in settings.get("phrases", {}).get(label, ())]
    hints = [word for word, hinted in settings.get("words", {}).items() if hinted == label]
    return " / ".join(filter(None, [meaning, *phrases])) or ", ".join(hints[:MOST_HINTS])


def _last_part(label: str) -> str:
    """Of a long path, such as /people/person/children."""
    last = label.rpartition("/")[2].strip()
    return last if last and len(label) > SHOWN else label


def _without_start(name: str, length: int) -> str:
    return f"{name[:STUB]}…{name[length:]}" if STUB < length < len(name) else name


def _as_text(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~#!])", r"\\\1", " ".join(words.split()))
