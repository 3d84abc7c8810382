"""Raw texts, streamed from plain text, JSON lines, tables and folders of these."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from ..errors import InputError
from ..files import compose, kind_of, read_lines
from .entries import Entry, Source, get_field, get_name, line_entries, logger, parse_object
from .formats import JSON
from .tables import TABLES, read_table

SUFFIXES = (".txt", ".text", ".md", *JSON, *TABLES)
PARAGRAPH = 20_000  # characters after which a hard-wrapped text ends with the next sentence

_SENTENCE_END = re.compile(r"[.!?…][\s\"'»«”’)]*$")


def read_texts(path: str | Path) -> Iterator[tuple[str, str]]:
    """Each text with its id: the file's own `id`, or else its line, after its name in a folder."""
    path = Path(path)
    found = False
    for file in _files(path) if path.is_dir() else [path]:
        prefix = f"{file.relative_to(path).as_posix()}:" if path.is_dir() else ""
        for line, text_id, text in _read_file(file):
            found = found or bool(text.strip())
            yield text_id or f"{prefix}{line}", compose(text)
    if not found:
        raise InputError(f"{path}: holds no text.")


def _files(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(p[0] in ".~" for p in file.relative_to(folder).parts)
    ]
    if others := [file.name for file in files if kind_of(file) not in SUFFIXES]:
        logger.info("%s: skipped %d files of other kinds (%s)", folder, len(others), others[0])
    return [file for file in files if kind_of(file) in SUFFIXES]


def _read_file(path: Path) -> Iterator[tuple[int, str, str]]:
    if kind_of(path) in TABLES:
        rows = read_table(path, {"text": ["sentence", "content", "body", "document"]}, ["id"])
        yield from ((line, cells["id"], cells["text"]) for line, cells in rows)
    elif kind_of(path) in JSON:
        yield from (text for _, text in Source(path).parse(line_entries(path), _parse_json))
    elif _is_wrapped(path):
        logger.info("%s: is hard-wrapped, so each paragraph is a text", path)
        yield from _paragraphs(path)
    else:
        yield from ((entry.line, "", entry.value.strip()) for entry in line_entries(path))


def _parse_json(entry: Entry) -> tuple[int, str, str]:
    record = parse_object(entry.value)
    return entry.line, get_name(record, "id"), get_field(record, "text", str)


def _is_wrapped(path: Path) -> bool:
    """Whether lines are short, and many break off in a sentence that goes on in lower case."""
    lines = [line.strip() for line in islice(read_lines(path), 1000)]
    pairs = [(first, second) for first, second in pairwise(lines) if first and second]
    broken = sum(second[0].islower() and not _SENTENCE_END.search(first) for first, second in pairs)
    cased = not "".join(lines).islower()
    return cased and broken > len(pairs) / 5 and sum(len(line) > 130 for line in lines) < broken / 5


def _paragraphs(path: Path) -> Iterator[tuple[int, str, str]]:
    lines: list[str] = []
    first = size = 0
    for number, line, _ in line_entries(path):
        full = size > PARAGRAPH and (size > 2 * PARAGRAPH or _SENTENCE_END.search(lines[-1]))
        if lines and (full or number > first + len(lines)):
            yield first, "", " ".join(lines)
            lines = []
        if not lines:
            first, size = number, 0
        lines.append(line.strip())
        size += len(line)
    yield first, "", " ".join(lines)
