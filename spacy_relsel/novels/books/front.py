"""Title pages, tables of contents and page numbers, in a book that doesn't mark them as such."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

from .blocks import Block, Edition
from .headings import Numbering, is_frame, numbering
from .layout import is_prose

MAX_LINES = 40  # of a title page
MAX_WORDS = 25  # in one of its lines

Key = Numbering | str | None

_CONTENTS = re.compile(r"(Inhalt(s-?verzeichni(s|ß)|sübersicht)?|Contents)\W*(Seite)?$", re.I)
_PAGE_NUMBER = re.compile(r"[\s.]+\d{1,4}$|^Seite$")
_PAGE_LINE = re.compile(r"[-–— ]*\d{1,4}[-–— ]*")
_NAME = (
    r"(?!(?i:d(?:er|ie|as)|eine?) )(?:[A-ZÄÖÜ][^\W\d]*(?:\. ?|[ -])(?:von |zu )?){1,3}[A-ZÄÖÜ]\w+"
)
_BY_LINE = re.compile(rf"(.*?)(?:^| )(?i:von) ({_NAME})\.?$")


def without_contents(blocks: list[Block]) -> list[Block]:
    """Drop lists of chapters. An entry goes only if it has a page number or comes up again."""
    keys = [_entry_key(block.text) for block in blocks]
    counts: Counter[Key] = Counter(filter(None, keys))
    dropped = {*_under_contents_heading(blocks, keys, counts), *_runs_of_headings(keys, counts)}
    return [block for index, block in enumerate(blocks) if index not in dropped]


def without_page_numbers(blocks: list[Block]) -> list[Block]:
    """Drop the lines that hold only a number if they often interrupt a sentence, as in a scan."""
    numbers = {i for i, b in enumerate(blocks) if not b.heading and _PAGE_LINE.fullmatch(b.text)}
    within = {
        i
        for i in numbers
        if 0 < i < len(blocks) - 1
        and blocks[i - 1].text[-1:].islower()
        and blocks[i + 1].text[:1].islower()
    }
    if len(within) <= len(numbers) / 5:
        return blocks
    kept: list[Block] = []
    for index, block in enumerate(blocks):
        if index - 1 in within:
            kept[-1] = kept[-1]._replace(text=f"{kept[-1].text} {block.text}")
        elif index not in numbers:
            kept.append(block)
    return kept


def without_title_page(edition: Edition) -> Edition:
    """Drop the lines before the story, and take the title and author from them if need be."""
    length = _title_page_length(edition)
    page = [block.text for block in edition.blocks[:length] if block.text and block.printed]
    title, author = _read_title_page(page)
    unprinted = [
        block for block in edition.blocks[:length] if not block.printed and not block.opens
    ]
    blocks = [*unprinted, *edition.blocks[length:]]
    return Edition(blocks, edition.title or title, edition.author or author)


def _under_contents_heading(
    blocks: list[Block], keys: list[Key], counts: Counter[Key]
) -> Iterator[int]:
    """The heading and its entries, up to the first chapter's own heading, which repeats one."""
    for start in (i for i, block in enumerate(blocks) if _CONTENTS.match(block.text)):
        yield start
        seen: set[Key] = set()
        for index in range(start + 1, len(blocks)):
            key, block = keys[index], blocks[index]
            is_entry = counts[key] > 1 or _PAGE_NUMBER.search(block.text[-20:])
            if key in seen or block.heading or not is_entry:
                break
            seen.update(filter(None, [key]))
            yield index


def _runs_of_headings(keys: list[Key], counts: Counter[Key]) -> Iterator[int]:
    """Three or more chapters' headings in a row, all of which come up again."""
    for _, group in groupby(enumerate(keys), lambda each: isinstance(each[1], Numbering)):
        run = {index: key for index, key in group if isinstance(key, Numbering)}
        units = Counter(key.unit for key in run.values())
        if max(units.values(), default=0) > 2 and all(counts[key] > 1 for key in run.values()):
            yield from islice(run, _real_headings_start([*run.values()]))


def _entry_key(text: str) -> Key:
    """What a line of the contents shares with its chapter's heading."""
    if len(text) > 600:
        return None
    name = _PAGE_NUMBER.sub("", text) if len(text) < 200 else text
    printed = numbering(text, alone=True) or numbering(name, alone=True)
    if printed and (printed.unit or not is_prose(name)):
        return printed
    return re.sub(r"\W+", "", name.casefold()) if len(name) < 100 else None


def _real_headings_start(keys: list[Numbering]) -> int:
    """In a run of numbered lines, the last may be the first chapter's own: they count from 1."""
    start = len(keys)
    while start and keys[start - 1].number == 1 and keys[start - 1] in keys[: start - 1]:
        start -= 1
    return start


def _title_page_length(edition: Edition) -> int:
    opening = edition.blocks[:MAX_LINES]
    prose = [i for i, block in enumerate(opening) if not block.heading and is_prose(block.text)]
    chapter = _first_chapter(opening)
    if chapter is not None and 0 not in prose and 3 * sum(i < chapter for i in prose) <= chapter:
        return _with_its_part(edition.blocks, chapter)
    if not prose or opening[prose[0]].text[:1].islower():
        return 0
    return _start_above(edition, prose[0])


def _first_chapter(opening: list[Block]) -> int | None:
    """The heading that begins the story by its words, unless a long paragraph comes first."""
    for index, block in enumerate(opening):
        if not block.heading and len(block.text.split()) > MAX_WORDS:
            break
        if block.heading and block.printed and _begins_story(block.text):
            return index
    return None


def _with_its_part(blocks: list[Block], chapter: int) -> int:
    """The heading just above the first chapter's, if that is a part's and not the book's own."""
    above = max((i for i in range(chapter) if blocks[i].text), default=chapter)
    is_part = blocks[above].level < blocks[chapter].level and _has_fellows(blocks, above)
    return above if is_part else chapter


def _start_above(edition: Edition, prose: int) -> int:
    """Where the story starts: at its first prose, or at a heading that belongs to that."""
    blocks, known = edition.blocks, {edition.title.casefold(), edition.author.casefold()}
    headings = [i for i in range(prose) if blocks[i].heading]
    own = [i for i in headings if blocks[i].text.casefold().rstrip(".") not in known]
    if headings and not own and _has_fellows(blocks, headings[-1]):
        return headings[-1]  # The first chapter is called as the book is.
    if own and any(block.heading for block in blocks[prose:]):
        return own[0] if blocks[own[0]].level or not blocks[own[0]].printed else own[-1]
    if any(block.level for block in blocks[:prose]):  # The markup says what is a heading.
        return own[0] if own else headings[-1] + 1
    return prose


def _has_fellows(blocks: list[Block], index: int) -> bool:
    level = blocks[index].level
    return level > 0 and any(block.level == level for block in blocks[index + 1 :])


def _begins_story(heading: str) -> bool:
    printed = numbering(heading)
    return is_frame(heading) or bool(printed and (printed.number == 1 or printed.is_volume))


def _read_title_page(lines: list[str]) -> tuple[str, str]:
    """The title and the author, as far as they can be told apart."""
    lines = [line.rstrip(":") for line in lines[:6]]
    for index, line in enumerate(lines):
        joined = (
            f"{line} {lines[index + 1]}" if line.lower() == "von" and lines[index + 1 :] else line
        )
        if (match := _BY_LINE.match(joined)) and (index or match[1].count(" ") > 1):
            return (lines[0] if index else match[1]).rstrip("."), match[2]
    names = [line for line in lines[:3] if re.fullmatch(_NAME, line)]
    others = [line for line in lines if line not in names]
    if len(names) == 1 and others:
        return others[0].rstrip("."), names[0]
    return " – ".join(names) or "".join(lines[:1]).rstrip("."), ""
