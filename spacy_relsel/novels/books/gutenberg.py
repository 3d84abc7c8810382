"""The story within Project Gutenberg's header, credits and licence, in their old and new forms."""

import re
from collections.abc import Iterator

from .blocks import Block, Edition

EDGE = 15  # paragraphs at either end of a story, among which credits are looked for

MARK = re.compile(
    r"(\*{3} ?(?:START|END) OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,300}\*{3}"
    r"|\*END[* ]+THE SMALL PRINT.{0,100}?\*END\*)"
)
_START = re.compile(r"\*{3} ?START OF TH(E|IS) PROJECT GUTENBERG", re.IGNORECASE)
_OLD_START = re.compile(r"\*END[* ]+THE SMALL PRINT", re.IGNORECASE)
_END = re.compile(
    r"[* ]*(End of (the |this )?|Ende (dieses|diese|des) )(Etext|Proje[ck]t Gutenberg)"
    r"|\*{3} ?START[*: ]+(THE SMALL PRINT|FULL LICENSE)",
    re.IGNORECASE,
)
_HEADER = re.compile(r"[* ]*(The )?Project Gutenberg('s| E-?(book|text))|Title: ", re.IGNORECASE)
_NEXT_FIELD = r"(?= (?:Author|Release [Dd]ate|Language|Editor|Illustrator|Translator): |$)"
_OLD_TITLE = re.compile(
    r"Project Gutenberg(?: E-?(?:book|text)(?: of|,)?|'s) "
    r"(.+?),? (?:by|von) ([^*#]{3,50}?)\.?( ?[*#]|$)",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"Proje[ck]t[ -]Gutenberg|Gutenberg[ -]Proje[ck]t|gutenberg\w*\.\w|pgdp\.net|Proofread"
    r"|\bE-?texts?\b|^(Produced|Prepared|Scanned|Transcribed) by |\b[78]-bit\b",
    re.IGNORECASE,
)
_NOTES = re.compile(r"\W*(Anmerkung(en)? zur Transkription|Transcriber'?’?s Note)", re.IGNORECASE)
_ABOUT_THE_PRINT = re.compile(
    r"Original|Schreibweise|Druckfehler|Antiqua|gesperrt|kursiv|Interpunktion|Zeichensetzung"
    r"|korrigiert|gekennzeichnet|markiert|Fraktur"
)


def story_volumes(edition: Edition) -> list[Edition]:
    """The story, or several if whole files were pasted together."""
    volumes = []
    for header, story in _stories(list(_with_marks_apart(edition.blocks))):
        title, author = _title_and_author(header)
        blocks = _without_credits(story)
        volumes.append(Edition(blocks, title or edition.title, author or edition.author))
    return volumes


def _with_marks_apart(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if "*" in block.text and MARK.search(block.text):
            yield from (Block(text.strip()) for text in MARK.split(block.text) if text.strip())
        else:
            yield block


def _stories(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Each story with the header before it."""
    starts = [i for i, b in enumerate(blocks) if _START.match(b.text) or _OLD_START.match(b.text)]
    header = blocks[: starts[0]] if starts else blocks
    end = next((i for i, block in enumerate(header) if _END.match(block.text)), len(header))
    is_closed = end < len(header) and "SMALL PRINT" not in header[end].text
    if not starts or is_closed or starts == [len(blocks) - 1]:  # a story without a start mark
        yield header[:EDGE], header[:end]
        header = header[end:]
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        rest = blocks[start + 1 : following]
        ends = (
            i
            for i, block in enumerate(rest)
            if _END.match(block.text) or (following and i > EDGE and _HEADER.match(block.text))
        )
        end = next(ends, len(rest))
        # Some files have the small print too, between their header and their own start mark.
        if following and end == len(rest) <= EDGE and _OLD_START.match(blocks[start].text):
            header = [*header, *rest]
            continue
        yield header, rest[:end]
        header = rest[end:]


def _title_and_author(header: list[Block]) -> tuple[str, str]:
    def field(name: str) -> str:
        found = (re.search(rf"(?:^| ){name}: (.+?){_NEXT_FIELD}", block.text) for block in header)
        return next((match[1] for match in found if match), "")

    old = next(filter(None, (_OLD_TITLE.search(block.text[:300]) for block in header)), None)
    return field("Title") or (old[1] if old else ""), field("Author") or (old[2] if old else "")


def _without_credits(blocks: list[Block]) -> list[Block]:
    """Without what the volunteers wrote about their work, before and after the story."""
    kept, in_notes = [], False
    for index, block in enumerate(blocks):
        is_first_part = index < max(EDGE, len(blocks) // 2)
        if _NOTES.match(block.text):
            if index > 0.9 * len(blocks):  # The list of corrections runs to the end.
                break
            in_notes = True
            continue
        in_notes = in_notes and is_first_part and bool(_ABOUT_THE_PRINT.search(block.text))
        at_edge = not EDGE <= index < len(blocks) - EDGE
        is_credit = at_edge and len(block.text) < 1000 and _CREDIT.search(block.text)
        if not in_notes and not is_credit:
            kept.append(block)
    return kept
