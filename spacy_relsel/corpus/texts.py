"""Raw texts, streamed from plain text, JSON lines, tables and folders of these."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from ..errors import InputError
from ..files import compose, files_within, kind_of, read_lines, readable
from .entries import Entry, Source, get_field, get_name, line_entries, logger
from .records import JSON, as_record, layout, record_entries
from .tables import TABLES, Table

SUFFIXES = (".txt", ".text", ".md", *JSON, *TABLES)
UNITS = ("line", "paragraph", "file")
SAMPLE = 1000  # lines from which a file is judged to be hard-wrapped
WIDEST = 130  # characters in a hard-wrapped line
PARAGRAPH = 20_000  # characters after which a hard-wrapped text ends with the next sentence

_STOP = re.compile(r"[.!?](?!\w)")
_SENTENCE_END = re.compile(r"[.!?…][\s\"'»«”’)]*$")
# Up to 50,000 characters, ending with a sentence if possible: as much as an NER takes with ease.
_SECTION = re.compile(r".{1,50000}\Z|.{1,50000}[.!?]\s|.{1,50000}\s|.{1,50000}", re.DOTALL)

Text = tuple[str, str]  # id and text


def split_sections(texts: Iterable[Text]) -> Iterator[Text]:
    """Long texts in parts, each after the first with its offset in its id."""
    for text_id, text in texts:
        for match in _SECTION.finditer(text):
            yield f"{text_id}+{match.start()}" if match.start() else text_id, match[0]


def read_texts(path: str | Path, per: str | None = None) -> Iterator[tuple[str, str]]:
    """Each text with its id: the file's own `id`, or else its line, after its name in a folder.

    In plain text, there is one `per` line, paragraph or file. By default that is a line, unless
    the file is hard-wrapped.
    """
    path = Path(path)
    found = False
    for text_id, text in _read_files(_text_files(path) if path.is_dir() else [path], path, per):
        found = found or bool(text.strip())
        yield text_id, text
    if not found:
        raise InputError(f"{path}: holds no text.")


def texts_beside_corpus(folder: Path, per: str | None = None) -> Iterator[tuple[str, str]]:
    """The raw texts in a folder of .spacy or brat files. Those that brat has labelled are none."""
    files = _text_files(folder, also=(".spacy", ".ann"))
    labelled = {file.with_suffix(".txt") for file in files if file.suffix == ".ann"}
    raw = (file for file in files if kind_of(file) in SUFFIXES and file not in labelled)
    return _read_files(raw, folder, per)


def _read_files(
    files: Iterable[Path], root: Path, per: str | None = None
) -> Iterator[tuple[str, str]]:
    """`read_texts` for some files of the folder `root`."""
    if per not in (None, *UNITS):
        raise InputError(f'There is one text per {" or ".join(UNITS)}, not per "{per}".')
    for file in files:
        prefix = "" if file == root else f"{readable(file.relative_to(root).as_posix())}:"
        for place, text_id, text in _read_file(file, per):
            yield text_id or f"{prefix}{place}", compose(text)


def _text_files(folder: Path, also: Collection[str] = ()) -> list[Path]:
    """The files of texts, and those whose suffixes are `also` wanted. The others are reported."""
    files, kinds = files_within(folder), (*SUFFIXES, *also)
    if others := [file.name for file in files if kind_of(file) not in kinds]:
        names = ", ".join(others[:10])
        logger.warning("%s: skipped %d files of other kinds (%s)", folder, len(others), names)
    return [file for file in files if kind_of(file) in kinds]


def _read_file(path: Path, per: str | None) -> Iterator[tuple[int | str, str, str]]:
    """Each text after its place in the file and its own id, which may be empty."""
    if kind_of(path) in TABLES:
        table = Table(path, {"text": ["sentence", "content", "body", "document"]}, ["id"])
        yield from ((e.place, e.value["id"], e.value["text"]) for e in table.entries())
    elif kind_of(path) in JSON or layout(path):
        yield from (text for _, text in Source(path).parse(record_entries(path), _parse_json))
    elif per == "file":
        yield 1, "", "".join(read_lines(path)).strip()
    elif per == "paragraph" or (per is None and _is_wrapped(path)):
        if per is None:
            logger.info("%s: is hard-wrapped, so each paragraph is a text (see --text-per)", path)
        yield from _paragraphs(path)
    else:
        yield from ((entry.line, "", entry.value.strip()) for entry in line_entries(path))


def _parse_json(entry: Entry) -> tuple[str, str, str]:
    record = as_record(entry)
    return entry.place, get_name(record, "id"), get_field(record, "text", str)


def _is_wrapped(path: Path) -> bool:
    """Whether punctuated sentences run on over lines that broke because they were full.

    Posts and headlines break off in lower case too, but at any length.
    """
    lines = [line.strip() for line in islice(read_lines(path), SAMPLE)]
    pairs = [(first, second) for first, second in pairwise(lines) if first and second]
    broken = [(a, b) for a, b in pairs if b[0].islower() and not _SENTENCE_END.search(a)]
    often_run_on = len(broken) > len(pairs) / 5 and not "".join(lines).islower()
    if not often_run_on:
        return False
    width = sorted(len(line) for line, _ in broken)[int(0.7 * len(broken))]
    with_next_word = (len(line) + 1 + len(following.split()[0]) for line, following in broken)
    mostly_full = sum(length > 0.8 * width for length in with_next_word) >= 0.8 * len(broken)
    is_punctuated = sum(len(_STOP.findall(line)) for line in lines) > len(broken) / 8
    return width <= WIDEST and mostly_full and is_punctuated


def _paragraphs(path: Path) -> Iterator[tuple[int, str, str]]:
    lines: list[str] = []
    first = size = 0
    for number, line, *_ in line_entries(path):
        is_full = size > PARAGRAPH and (size > 2 * PARAGRAPH or _SENTENCE_END.search(lines[-1]))
        follows_empty_line = number > first + len(lines)
        if lines and (is_full or follows_empty_line):
            yield first, "", " ".join(lines)
            lines = []
        if not lines:
            first, size = number, 0
        lines.append(line.strip())
        size += len(line)
    yield first, "", " ".join(lines)
