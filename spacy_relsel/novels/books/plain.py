"""Plain text, hard-wrapped or with a line for each paragraph."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from ...files import decode
from .blocks import Block, Edition, check_length
from .gutenberg import MARK
from .layout import is_numbered_heading
from .typography import mend_words

_SENTENCE_END = re.compile(r"[.!?:…–—«»“”\"'‹›‘)*]$")
_MARKDOWN_HEADING = re.compile(r"(#{1,4}) (.{1,120})")
_EMPHASIS = re.compile(r"(?<!\w)[_=~]([^_=~]{1,300})[_=~](?!\w)")
# Project Gutenberg's square brackets: pictures, notes with their anchors, and page numbers.
_APPARATUS = re.compile(
    r"\[(?:Illustration|Abbildung|Footnote|Fu(?:ß|ss)note|Sidenote|Randnotiz)\b"
    r"(?:[^\[\]]|\[[^\[\]]{0,100}\]){0,3000}\]"
    r"|(?<=\S)\[(?:\d{1,3}|[A-Z])\](?![^\W\d])|\[(?:S\.|Seite|Pg) ?\d+\]"
)
_NOTE = re.compile(r"\[(\d{1,3}|[A-Z])\] ")
_PAGE_BREAK_IN_WORD = re.compile(r"-(?<=[^\W\d]-)\n\n+(?=[a-zäöüß])")


def read_plain(path: Path) -> Edition:
    text = "\n".join(decode(path.read_bytes(), path).splitlines())
    check_length(len(text), path)
    anchors = {mark.strip("[]") for mark in _APPARATUS.findall(text)}
    text = MARK.sub(lambda mark: "\n\n{}\n\n".format(" ".join(mark[0].split())), text)
    text = _PAGE_BREAK_IN_WORD.sub("-\n", _APPARATUS.sub("", text))
    paragraphs = list(_paragraphs(text.split("\n")))
    usual_gap = median(gap for gap, _ in paragraphs) if paragraphs else 0
    blocks = []
    for gap, lines in paragraphs:
        paragraph = _EMPHASIS.sub(r"\1", mend_words("\n".join(lines))).replace("--", " – ")
        if heading := _MARKDOWN_HEADING.fullmatch(paragraph):
            blocks.append(Block(heading[2], heading=True, level=len(heading[1])))
        elif not ((note := _NOTE.match(paragraph)) and note[1] in anchors):
            blocks.append(Block(paragraph, set_off=gap > usual_gap or not blocks))
    return Edition(blocks)


def _is_heading(line: str) -> bool:
    return is_numbered_heading(line) or line.isupper() or bool(_MARKDOWN_HEADING.fullmatch(line))


def _paragraphs(raw: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each paragraph's lines, with the number of empty ones before it.

    Where empty lines are rare, indents and short lines show the paragraphs.
    """
    lines = [line.strip() for line in raw]
    inner = [line for line, following in zip(lines, lines[1:], strict=False) if line and following]
    width = median(map(len, inner)) if inner else 0
    running_on = sum(not (_SENTENCE_END.search(line[-1]) or _is_heading(line)) for line in inner)
    wrapped = running_on > 0.4 * len(inner)
    spaced = len(inner) < 40 * lines.count("")
    paragraph: list[str] = []
    gap = 0
    for i, line in enumerate(lines):
        if paragraph:
            last = paragraph[-1]
            indented = raw[i][:1].isspace() and not raw[i - 1][:1].isspace()
            ended = _SENTENCE_END.search(last[-1]) and (indented or len(last) < 0.75 * width)
            titled = len(paragraph) == 1 and len(last) < 0.75 * width and _is_heading(last)
            if not line or not wrapped or titled or (ended and not spaced):
                yield gap, paragraph
                paragraph, gap = [], 0
        if line:
            paragraph.append(line)
        else:
            gap += 1
    if paragraph:
        yield gap, paragraph
