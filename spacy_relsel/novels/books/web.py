"""HTML, alone or within an EPUB: the story, without contents, notes or page numbers."""

import re
from pathlib import Path

from lxml import etree

from ...errors import InputError
from ...files import decode
from .blocks import Block, Edition
from .markup import NOTE_MARK, Element, Role, check_tags, parse_xml, read_blocks, text_of

_HEADINGS = [f"h{level}" for level in range(1, 7)]
_ROLES = {
    **dict.fromkeys(["p", "div", "li", "tr", "blockquote", "section", "pre", "hr"], Role.PARAGRAPH),
    **dict.fromkeys(["article", "aside", "main", "header", "footer", "center"], Role.PARAGRAPH),
    **dict.fromkeys(_HEADINGS, Role.HEADING),
    **dict.fromkeys(["td", "th", "dt", "dd"], Role.SPACE),
    **dict.fromkeys(["head", "script", "style", "nav", "svg", "noscript", "template"], Role.SKIP),
    **dict.fromkeys(["figcaption", "rt", "rp", "select", "button", "del"], Role.SKIP),
    "br": Role.LINE_END,
}
# EPUB's structural semantics, ARIA's roles without their "doc-", and Project Gutenberg's classes.
_APPARATUS = {
    *("footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "noteref"),
    *("backlink", "fnanchor", "sidenote", "pagebreak", "pagenum", "pageno", "pagelist"),
    *("page-list", "pageheader", "pagefooter", "toc", "landmarks", "loi", "cover", "titlepage"),
    *("halftitlepage", "copyright-page", "colophon", "imprint", "navigation", "contentinfo"),
    *("caption", "transnote", "tnote", "pg-boilerplate", "pg-header", "pg-footer"),
    *("x-ebookmaker-pageno", "fussnote", "fussnoten", "seitenzahl", "impressum"),
}
_ONLY_AS_SEMANTICS = {
    *("note", "index", "glossary", "bibliography", "credits", "acknowledgments", "dedication"),
    *("contributors", "other-credits", "errata", "imprimatur", "seriespage", "lot"),
}
_OUTER_MATTER = {"frontmatter", "backmatter"}  # left out, unless it holds a part of the story
_STORY = {"prologue", "epilogue", "chapter"}
_FRAME_STORY = re.compile(r"\W*(Prolog|Epilog|Vorspiel|Nachspiel)", re.IGNORECASE)
_HIDDEN = re.compile(r"display: *none")
_SEMANTICS = ("{http://www.idpf.org/2007/ops}type", "epub:type", "role")
_PAGE_TITLE = re.compile(
    r"(?:.*Project Gutenberg e-?(?:Book|text) of )?(.*?)(?:,? by (.*))?\.?", re.I
)


def read_html(path: Path) -> Edition:
    root = parse_html(decode(path.read_bytes(), path), path)
    meta = {m.get("name", "").lower(): m.get("content", "") for m in root.iter("meta")}
    page = _PAGE_TITLE.fullmatch(" ".join(root.xpath("string(.//title)").split()))
    title, author = page.groups("") if page else ("", "")
    author = meta.get("dc.creator") or meta.get("author") or author
    return Edition(html_blocks(root), meta.get("dc.title") or title, author)


def parse_html(text: str, source: object) -> Element:
    """As XHTML if it is well-formed, since only then does `<a/>` close itself."""
    check_tags(text, source)
    try:
        root = parse_xml(text, source)
    except InputError:
        parser = etree.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
        )
        root = etree.fromstring(text.encode() + b"<p>", parser)
        if fatal := parser.error_log.filter_from_fatals():
            raise InputError(
                f"{source}:{fatal[0].line}: not readable HTML ({fatal[0].message})."
            ) from None
        return root
    for element in root.iter():
        element.tag = element.tag.lower()
    return root


def html_blocks(root: Element) -> list[Block]:
    return list(read_blocks(root, _role, lambda heading: int(heading.tag[1])))


def semantics_of(element: Element) -> set[str]:
    words = " ".join(element.get(name, "") for name in _SEMANTICS).split()
    return {word.removeprefix("doc-") for word in words}


def _role(element: Element) -> Role:
    if element.attrib and _is_apparatus(element):
        return Role.SKIP
    if element.tag == "p" and _is_note(element):
        return Role.SKIP
    if element.tag == "br" and not (element.tail or "").strip():
        following = element.getnext()
        if following is not None and following.tag == "br":
            return Role.PARAGRAPH
    return _ROLES.get(element.tag, Role.INLINE)


def _is_apparatus(element: Element) -> bool:
    semantics = semantics_of(element)
    # A heading's class or id is often "toc" because it is listed there.
    classes = set() if element.tag in _HEADINGS else set(element.get("class", "").lower().split())
    if (semantics | classes) & _APPARATUS or semantics & _ONLY_AS_SEMANTICS:
        return True
    if semantics & _OUTER_MATTER and not _holds_story(element):
        return True
    is_hidden = "hidden" in element.attrib or _HIDDEN.search(element.get("style", ""))
    return bool(is_hidden) or _is_note_link(element)


def _holds_story(matter: Element) -> bool:
    if any(semantics_of(element) & _STORY for element in matter.iter("*")):
        return True
    return any(_FRAME_STORY.match(text_of(heading)) for heading in matter.iter(*_HEADINGS))


def _is_note_link(element: Element) -> bool:
    """A link that is only a number or a star leads to a note, or back from one."""
    is_link = element.tag == "a" and "#" in element.get("href", "")
    is_mark = is_link and NOTE_MARK.fullmatch(text_of(element))
    return bool(is_mark) and not _is_whole_heading(element)


def _is_whole_heading(link: Element) -> bool:
    headings = (heading for heading in link.iterancestors(*_HEADINGS) if not heading[3:4])
    return any(text_of(heading).strip() == text_of(link).strip() for heading in headings)


def _is_note(paragraph: Element) -> bool:
    link = None if (paragraph.text or "").strip() else paragraph.find(".//a[@href]")
    return (
        link is not None
        and _is_note_link(link)
        and text_of(paragraph).lstrip().startswith(text_of(link).strip())
    )
