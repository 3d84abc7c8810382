"""TEI as ELTeC, the Deutsches Textarchiv and TextGrid have it: the story, without the apparatus."""

import re
from pathlib import Path

from ...errors import InputError
from ...files import decode
from .blocks import Block, Edition
from .markup import NOTE_MARK, Element, Role, parse_xml, read_blocks, text_of

_DIVISIONS = ("div", *(f"div{depth}" for depth in range(8)))
_ROLES = {
    **dict.fromkeys(["p", "ab", "lg", "item", "row", "sp", "label", "trailer"], Role.PARAGRAPH),
    **dict.fromkeys(["opener", "closer", "salute", "signed", "dateline", "head"], Role.PARAGRAPH),
    **dict.fromkeys(["byline", "argument", "epigraph", "postscript", "body"], Role.PARAGRAPH),
    **dict.fromkeys(["lb", "pb", "cb"], Role.LINE_END),
    **dict.fromkeys(["l", "cell", "gap", "space", "speaker", "stage"], Role.SPACE),
    **dict.fromkeys(["note", "fw", "figure", "desc", "titlePage", "castList", "index"], Role.SKIP),
    **dict.fromkeys(["del", "surplus", "rdg", "rdgGrp", "metamark", "interpGrp"], Role.SKIP),
    **dict.fromkeys(["wit", "witDetail", "binaryObject", "listPerson", "listBibl"], Role.SKIP),
}
_APPARATUS = {
    *("notes", "footnotes", "endnotes", "contents", "toc", "index", "titlepage", "imprint"),
    *("imprimatur", "copyright", "colophon", "advertisement", "corrigenda", "bibliography"),
}
_CHAPTERS = {"chapter", "letter", "diaryentry"}
_FRAME_STORY = {"prologue", "epilogue"}  # all that is kept of the front and back matter
_INSETS = ("floatingText", "quote", "q")  # such as a letter or a song within a chapter


def read_tei(path: Path) -> Edition:
    root = parse_xml(decode(path.read_bytes(), path), path)
    texts = root.xpath("text | .//TEI/text")  # TextGrid wraps a work's parts in a <teiCorpus>.
    if not texts:
        raise InputError(f"{path}: is XML, but not TEI: <{root.tag}> has no <text> element.")
    if parts := root.xpath(".//include[not(ancestor::teiHeader)]"):
        raise InputError(
            f"{path}:{parts[0].sourceline}: a part of it lies in the file {parts[0].get('href')}. "
            "Join the files first: xmllint --xinclude"
        )
    blocks = []
    for text in texts:
        _settle_alternatives(text)
        _mark_split_words(text)
        own = list(read_blocks(text, _role, _level))
        needs_name = len(texts) > 1 and not any(block.heading for block in own[:2])
        if name := _volume_name(text, needs_name):
            blocks.append(Block(name, heading=True, printed=False))
        blocks += own
    title = root.xpath("string((.//titleStmt/title[not(@type) or @type='main'])[1])")
    title = title or root.xpath("string(.//titleStmt/title)")
    return Edition(blocks, re.split(r":\s+ELTeC", title)[0], _author(root))


def _settle_alternatives(text: Element) -> None:
    """Keep the editor's reading of a `choice`, and let no indentation part a word."""
    for alternatives in text.xpath(".//choice[*] | .//app | .//subst"):
        if alternatives.tag == "choice":
            edited = alternatives.iterchildren("corr", "reg", "expan", "ex")
            alternatives[:] = [next(edited, alternatives[0])]
        alternatives.text = None
        for option in alternatives:
            option.tail = None


def _mark_split_words(text: Element) -> None:
    """A page break between two letters parts two words, unless the book has them as one."""
    words: set[str] = set()
    for page in text.iter("pb"):
        previous = page.getprevious()
        before = (page.getparent().text if previous is None else previous.tail) or ""
        first, second = re.search(r"\w+$", before[-40:]), re.match(r"\w+", page.tail or "")
        if first and second:
            words = words or set(re.findall(r"\w+", " ".join(text.itertext())))
            if first[0] + second[0] in words:
                page.set("break", "no")


def _volume_name(text: Element, or_title: bool) -> str:
    titles = "../teiHeader/fileDesc/titleStmt/title"
    name = text.xpath(f"string({titles}[@type='volume'])")
    return name or (text.xpath(f"string({titles})") if or_title else "")


def _author(root: Element) -> str:
    authors = root.xpath(".//teiHeader//author[normalize-space()]")
    if not authors:
        return ""
    parts = [part for tag in ("forename", "nameLink", "surname") for part in authors[0].iter(tag)]
    return " ".join(map(text_of, parts or authors[:1]))


def _role(element: Element) -> Role:
    tag, parent = element.tag, element.getparent()
    if parent.tag in ("front", "back") and not _is_inset(element):
        return Role.CHAPTER if element.get("type") in _FRAME_STORY else Role.SKIP
    if tag in _DIVISIONS:
        return _division_role(element)
    if tag in ("head", "dateline") and _is_heading(element):
        return Role.HEADING
    if tag == "rdg" and parent.find("lem") is None and element.getprevious() is None:
        return Role.INLINE
    if tag == "ref" and NOTE_MARK.fullmatch(text_of(element)) and parent.tag != "head":
        return Role.SKIP
    if element.get("break") == "no":
        return Role.JOIN
    return _ROLES.get(tag, Role.INLINE)


def _division_role(division: Element) -> Role:
    kind = division.get("type", "").lower()
    if kind in _APPARATUS:
        return Role.SKIP
    return Role.CHAPTER if kind in _CHAPTERS and not _is_inset(division) else Role.PARAGRAPH


def _is_heading(element: Element) -> bool:
    """A division's head, or the date that opens a letter or a diary's entry."""
    parent = element.getparent()
    if parent.tag not in (*_DIVISIONS, "body") or _is_inset(parent):
        return False
    is_chapter = parent.get("type", "").lower() in _CHAPTERS
    return element.tag == "head" or (
        is_chapter and not element.xpath("../head | preceding-sibling::p")
    )


def _is_inset(element: Element) -> bool:
    is_piece = element.get("type") in ("letter", "poem", "song")
    return any(
        above.tag in _INSETS or (is_piece and above.get("type") == "chapter")
        for above in element.iterancestors()
    )


def _level(heading: Element) -> int:
    return 1 + sum(1 for _ in heading.iterancestors(*_DIVISIONS))
