"""Plain text, hard-wrapped or with a line for each paragraph."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from ...files import decode
from .blocks import Block, Edition
from .book import check_length

_PART = r"(?:[KC]apitel|Buch|Th?eil|Band|Abschnitt|Abth?eilung|Brief|Hauptstück)"
_NUMBER = r"(?:\d{1,3}|[IVXLC]{1,8})"
_ORDINAL = r"(?:\w*(?:erst|zweit|dritt|viert|fünft|sechst|sieben?t|acht|neunt|zehnt|elft|eilft|zwölft|[zß]igst|ssigst|letzt)e[rs]?)"  # noqa: E501
_HEADING = re.compile(
    rf"(?i:(?:d(?:as|er) )?(?:{_ORDINAL}|{_NUMBER}\.?) {_PART}|{_PART} {_NUMBER})(?:[.:]| [-–—]|$)"
    rf"|{_NUMBER}\.?$|(?i:Vorwort|Vorrede|Nachwort|Prolog|Epilog|Einleitung)\.?$|#{{1,4}} "
)
_SENTENCE_END = re.compile(r"[.!?:…–—«»“”\"'‹›‘)*]$")
_GUTENBERG_MARK = re.compile(r"^\*{3} ?(?:START|END) OF [^*]{1,300}\*{3}", re.MULTILINE)
_GUTENBERG_TITLE = re.compile(r"^Title: (.+)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\w)[_=~]([^_=~]{1,300})[_=~](?!\w)")
_BROKEN_WORD = re.compile(r"[-¬\xad](?<=[^\W\d].)\n(?!(?:und|oder|noch|wie|als|bis)\b)(\w)")


def read_plain(path: Path) -> Edition:
    text = "\n".join(decode(path.read_bytes(), path).splitlines())
    check_length(len(text), path)
    title = _GUTENBERG_TITLE.search(text, 0, 5000)
    text = _GUTENBERG_MARK.sub(r"\n\g<0>\n", text)
    paragraphs = (_unwrap(lines) for lines in _paragraphs(text.split("\n")))
    blocks = [Block(paragraph.lstrip("# "), _is_heading(paragraph)) for paragraph in paragraphs]
    return Edition(blocks, title[1] if title else "")


def _is_heading(line: str) -> bool:
    return len(line) < 120 and bool(_HEADING.match(line))


def _paragraphs(raw: list[str]) -> Iterator[list[str]]:
    """Group lines. Where empty lines are rare, indents and short lines show the paragraphs."""
    lines = [line.strip() for line in raw]
    inner = [line for line, following in zip(lines, lines[1:], strict=False) if line and following]
    width = median(map(len, inner)) if inner else 0
    running_on = sum(not (_SENTENCE_END.search(line[-1]) or _is_heading(line)) for line in inner)
    wrapped = running_on > 0.4 * len(inner)
    spaced = len(inner) < 40 * lines.count("")
    paragraph: list[str] = []
    for i, line in enumerate(lines):
        if paragraph:
            last = paragraph[-1]
            indented = raw[i][:1].isspace() and not raw[i - 1][:1].isspace()
            ended = _SENTENCE_END.search(last[-1]) and (indented or len(last) < 0.75 * width)
            titled = len(paragraph) == 1 and len(last) < 0.75 * width and _is_heading(last)
            if not line or not wrapped or titled or (ended and not spaced):
                yield paragraph
                paragraph = []
        if line:
            paragraph.append(line)
    if paragraph:
        yield paragraph


def _unwrap(lines: list[str]) -> str:
    """Join lines, mending "Kirch-|hof" and "Hohen-|Cremmen", and undo typewriter markup."""
    text = _BROKEN_WORD.sub(lambda m: m[1] if m[1].islower() else f"-{m[1]}", "\n".join(lines))
    return _EMPHASIS.sub(r"\1", text).replace("\n", " ").replace("--", " – ")
