"""From a book's headings to chapters that can be cited, each with its volume and number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from .blocks import PARAGRAPH_BREAK, Block
from .headings import is_frame, numbering

MAX_RUN = 12  # headings in a row that make up a title


class Chapter(NamedTuple):
    title: str  # as printed, and empty if there is no heading
    start: int  # the offset in `Book.text`
    number: int = 0  # as printed, or else counted within the volume; 0 for a preface and the like
    volume: str = ""  # such as "Zweiter Band, Drittes Buch"

    @property
    def citation(self) -> str:
        """Such as "Zweiter Band, Drittes Kapitel", "Chapter IV" or "Chapter 2: Im Walde"."""
        printed, name = numbering(self.title), self.title.rstrip(".")
        if printed and not printed.unit:
            name = f"Chapter {name}"
        elif not printed and self.number:
            name = f"Chapter {self.number}: {name}".removesuffix(": ")
        return ", ".join(filter(None, [self.volume, name or "Opening"]))


class _Section(NamedTuple):
    """A run of headings, which may be empty, and the text below it."""

    start: int
    headings: list[Block]


def find_chapters(blocks: Sequence[Block]) -> list[Chapter]:
    """The chapters of the text that the blocks make when joined by `PARAGRAPH_BREAK`."""
    sections = list(_sections(blocks))
    chapters = []
    volumes: list[Block] = []  # those that are open, the outermost first
    for index, section in enumerate(sections):
        titles: list[str] = []
        depth = 0
        for heading in section.headings:
            if _heads_volume(heading, index, sections):
                volumes = [*volumes[: max(depth, _depth(heading, volumes))], heading]
                titles, depth = [], len(volumes)
            else:
                if not depth and heading.level:  # A chapter beside a volume isn't within it.
                    volumes = [v for v in volumes if _unit(v) or v.level < heading.level]
                if _unit(heading):  # a volume without chapters
                    volumes = volumes[: _depth(heading, volumes)]
                titles.append(heading.text)
        volume = ", ".join(filter(None, (each.text.rstrip(".") for each in volumes)))
        chapters.append(Chapter(" – ".join(titles), section.start, volume=volume))
    by_volume = groupby(chapters, key=lambda chapter: chapter.volume)
    return [chapter for _, volume in by_volume for chapter in _numbered(list(volume))]


def _sections(blocks: Sequence[Block]) -> Iterator[_Section]:
    offset, section, has_text = 0, _Section(0, []), False
    for block in blocks:
        if has_text and (block.opens or block.heading):
            yield section
            section, has_text = _Section(offset, []), False
        if block.text and block.heading:
            if len(section.headings) < MAX_RUN:
                section.headings.append(block)
        elif block.text:
            has_text = True
        if block.text and block.printed:
            offset += len(block.text) + len(PARAGRAPH_BREAK)
    if has_text or section.headings:
        yield section


def _unit(heading: Block) -> str:
    """The kind of volume that a heading names, such as "band", if it names one."""
    printed = numbering(heading.text)
    return printed.unit if printed and printed.is_volume else ""


def _heads_volume(heading: Block, index: int, sections: Sequence[_Section]) -> bool:
    """Whether chapters follow below it: by its words or else by the markup's levels."""
    own = sections[index].headings
    below = own[own.index(heading) + 1 :]
    following = sections[index + 1].headings if index + 1 < len(sections) else None
    if not heading.printed:
        return not heading.opens
    if unit := _unit(heading):
        if following is None:  # The last volume goes by its own headings, or by the one before.
            return any(numbering(each.text) or each.level > heading.level for each in below)
        return any(numbering(each.text) for each in below) or unit not in map(_unit, following)
    if not heading.level or not following or following[0].level <= heading.level:
        return False
    if numbering(heading.text) and not any(numbering(each.text) for each in below):
        return False  # a chapter with a song or a letter in it
    # A heading that has no fellow of its level is the book's title.
    others = (other for other in sections if other is not sections[index])
    return any(each.level == heading.level for other in others for each in other.headings)


def _depth(heading: Block, volumes: Sequence[Block]) -> int:
    """How many of the open volumes enclose this one."""
    units, printed = [_unit(volume) for volume in volumes], numbering(heading.text)
    if not heading.printed:
        return 0
    if _unit(heading) and _unit(heading) in units:
        return units.index(_unit(heading))
    if heading.level:
        return len([*takewhile(lambda volume: volume.level < heading.level, volumes)])
    return len(volumes) if printed and printed.number == 1 else 0


def _numbered(chapters: list[Chapter]) -> Iterator[Chapter]:
    """One volume's chapters. Where the printed numbers start again, a new part is taken to."""
    printed = [numbering(chapter.title) for chapter in chapters]
    counted = 2 * sum(map(bool, printed)) < len(chapters)  # by us, as most have no number
    firsts = Counter(each.unit for each in printed if each and each.number == 1)
    has_parts = not counted and max(firsts.values(), default=0) > 1
    has_titles = any(chapter.title for chapter in chapters)
    last = part = 0
    for index, (chapter, own) in enumerate(zip(chapters, printed, strict=True)):
        if own and not counted:
            part += own.number == 1 and firsts[own.unit] > 1
            number = last = own.number or last + 1
        elif is_frame(chapter.title) or (index == 0 and has_titles and not chapter.title):
            number = 0
        else:
            number = last = last + 1 if counted else last
        names = [chapter.volume, f"Part {max(part, 1)}" if has_parts else ""]
        yield chapter._replace(number=number, volume=", ".join(filter(None, names)))
