"""Plot summaries, in a markup that a person can read and edit.

    # Author: Title
    [Effi|effi] schreibt [ihrer|effi|1] [Mutter|luise|2]. {1 hasMother 2}

A line is a sentence. A mention is `[words|character]`, with a number if an arc needs it.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import InputError
from ..files import decode
from ..relation import Relation, set_relations
from .data.standoff import KEY, WORK, attach, make_span, read_standoff, single_sentence
from .labels import LABELS

_MENTION = re.compile(r"\[([^][|{}]*[^][|{}\s])\|([^][|{}]+)(?:\|(\d+))?\]")
_ARCS = re.compile(r"\s*\{([^{}]*)\}$")
_ARC = re.compile(r"(\d+)\s+(\S+)\s+(\d+)")


class Marked(NamedTuple):
    """One sentence without its markup."""

    text: str
    mentions: list[tuple[int, int, str]]  # characters and entity
    arcs: list[tuple[int, int, str]]  # head and tail among the mentions, and the label


def read_summaries(source: Path | str, nlp: Language) -> Iterator[Doc]:
    """A doc for each sentence of a file, or of a folder's `.txt` files.

    `doc.user_data["work"]` is the heading above the sentence, or else the file's name.
    """
    source = Path(source)
    for path in sorted(source.glob("*.txt")) if source.is_dir() else [source]:
        work = path.stem
        for number, line in enumerate(decode(path.read_bytes(), path).splitlines(), start=1):
            if line.startswith("#"):
                work = line.lstrip("#").strip()
            elif line.strip():
                place = f"{path}:{number}"
                doc = _make_doc(parse_line(line.strip(), place), nlp, place)
                doc.user_data[WORK] = work
                yield doc


def read_wikipedia(source: Path, nlp: Language, standoff: Path) -> Iterator[Doc]:
    """The control's sentences, from JSON lines with `klexikon_title` and `sentences`."""
    plots: dict[str, list[str]] = {}
    for section in srsly.read_jsonl(source):
        plots.setdefault(section["klexikon_title"], []).extend(section["sentences"])
    for place, passage in read_standoff(standoff):
        text = "\n".join(plots.get(passage[WORK], ()))[passage["start"] : passage["end"]]
        yield attach(single_sentence(nlp.make_doc(text)), passage, place)


def parse_line(line: str, place: str) -> Marked:
    arcs = _ARCS.search(line)
    body = line[: arcs.start()] if arcs else line
    text, end = "", 0
    mentions: list[tuple[int, int, str]] = []
    numbers: dict[str, int] = {}
    for match in _MENTION.finditer(body):
        words, entity, number = match.groups()
        if number in numbers:
            raise InputError(f"{place}: two mentions have the number {number}. Renumber one.")
        if number:
            numbers[number] = len(mentions)
        text += body[end : match.start()] + words
        mentions.append((len(text) - len(words), len(text), entity.strip()))
        end = match.end()
    text += body[end:]
    if stray := re.search(r"\S*[][|{}]\S*", text):
        raise InputError(
            f"{place}: can't read {stray[0]!r}. Write a mention as [Mutter|luise|2], "
            "and end the line with its arcs, as in {1 hasMother 2; 3 loves 4}."
        )
    listed = filter(None, map(str.strip, arcs[1].split(";"))) if arcs else ()
    return Marked(text, mentions, [_parse_arc(arc, numbers, place) for arc in listed])


def _parse_arc(arc: str, numbers: dict[str, int], place: str) -> tuple[int, int, str]:
    match = _ARC.fullmatch(arc)
    if match is None:
        raise InputError(f"{place}: can't read the arc {arc!r}. Write it as in '1 hasMother 2'.")
    head, label, tail = match.groups()
    if label not in LABELS:
        close = "".join(f" Did you mean {name}?" for name in get_close_matches(label, LABELS, 1))
        raise InputError(f"{place}: {label} is not one of the 57 labels.{close}")
    for number in head, tail:
        if number not in numbers:
            raise InputError(
                f"{place}: no mention has the number {number}, as in [words|id|{number}]."
            )
    if head == tail:
        raise InputError(f"{place}: the arc {arc!r} ends where it starts.")
    return numbers[head], numbers[tail], label


def _make_doc(marked: Marked, nlp: Language, place: str) -> Doc:
    doc = single_sentence(nlp.make_doc(marked.text))
    spans: list[Span] = []
    for start, end, entity in marked.mentions:
        span = make_span(doc, start, end, entity=entity)
        if spans and span.start < spans[-1].end:
            raise InputError(f"{place}: two mentions share {span[0].text!r}. Mark whole words.")
        spans.append(span)
    doc.spans[KEY] = spans
    set_relations(doc, [Relation(spans[h], spans[t], label) for h, t, label in marked.arcs])
    return doc
