"""Headings in a book that doesn't mark them, told by their words and their place."""

import re
from collections.abc import Callable

from .blocks import Block
from .headings import is_frame, numbering

SHORT = 8  # words, at most, in a heading without a number

_MONTH = "Jan|Jän|Feb|Mär|Apr|Ma[iy]|Jun|Jul|Aug|Sep|O[kc]t|Nov|De[zc]"
_DATE = re.compile(rf"(\w+, )?([Aa]m |[Dd]en )?\d\d?(\.|ten) ({_MONTH})\w*[.,]?( \d+[.*]*)?$")
_RUNNING_HEAD = re.compile(r"\w+\. Buch(, \d+\. Kapitel( – \d+)?| – \d+)")
_SPEECH = re.compile(r"[!?»«„“”\"‹›]|^[–—-]")
_IN_TITLES = re.compile(
    r"vo[nm]|van|und|oder|i[nm]|a[nm]|d[eia]\w{1,2}|ein\w{0,2}|für|mit|aus|zu[mr]?|bei|vorbehalten"
)


def is_prose(text: str) -> bool:
    """Whether a paragraph reads like a part of the story, and not like a title or an imprint."""
    words = text.split()
    if len(words) > 12 or len(text) > 200 or _SPEECH.search(text):
        return True
    small = (word for word in re.findall(r"\w+", text) if word.islower())
    return text.endswith((*".,;:…–—", "'")) and not all(map(_IN_TITLES.fullmatch, small))


def is_numbered_heading(line: str) -> bool:
    printed = numbering(line, alone=True) if len(line) < 120 else None
    if printed and not printed.unit and len(line.split()) > 1:  # "3. Im Walde", or a list's item?
        return not is_prose(line) and not _DATE.match(line) and len(line.split()) <= SHORT
    return printed is not None


def guess_headings(blocks: list[Block]) -> list[Block]:
    """Mark the numbered headings or else, as they are less sure, other lines that stand out."""
    if sum(block.heading and block.printed for block in blocks) > 2:
        return blocks
    blocks = _marked(blocks, lambda block: is_numbered_heading(block.text))
    printed = [numbering(block.text) for block in blocks if block.heading]
    if sum(1 for each in printed if each and not each.is_volume) > 1:
        blocks = _with_subtitles([b for b in blocks if not _RUNNING_HEAD.fullmatch(b.text)])
    else:
        for stands_out, fewest in (_is_in_capitals, 2), (_is_set_off, 3), (_is_date, 2):
            if sum(map(stands_out, blocks)) >= fewest:
                blocks = _marked(blocks, stands_out)
                break
    return _marked(blocks, lambda block: _is_short(block) and is_frame(block.text))


def _marked(blocks: list[Block], is_heading: Callable[[Block], bool]) -> list[Block]:
    return [block._replace(heading=True) if is_heading(block) else block for block in blocks]


def _with_subtitles(blocks: list[Block]) -> list[Block]:
    """If a short line follows nearly every heading, it is the chapter's name."""
    below = [i for i in range(1, len(blocks) - 1) if _is_below_heading(blocks, i)]
    names = {i for i in below if _is_short(blocks[i]) and not blocks[i + 1].heading}
    if len(names) < max(3, 0.75 * len(below)):
        return blocks
    return [block._replace(heading=True) if i in names else block for i, block in enumerate(blocks)]


def _is_below_heading(blocks: list[Block], index: int) -> bool:
    return blocks[index - 1].heading and not blocks[index].heading


def _is_short(block: Block) -> bool:
    text = block.text
    is_brief = len(text) < 80 and len(text.split()) <= SHORT and not text.endswith((",", ":"))
    return is_brief and not _SPEECH.search(text) and sum(map(str.isalpha, text)) > 2


def _is_in_capitals(block: Block) -> bool:
    return _is_short(block) and block.text.replace("ß", "").isupper()


def _is_set_off(block: Block) -> bool:
    is_name = not block.text.endswith(".") or not is_prose(block.text)
    return block.set_off and _is_short(block) and is_name


def _is_date(block: Block) -> bool:
    return bool(_DATE.match(block.text))
