import unicodedata
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsel import InputError
from spacy_relsel.novels.books import blocks, book, find_books, markup, read_book

FIRST = (
    "Grete ging über den Kirchhof nach Groß-Lindow, wo ihr Vater eine Mühle und drei Äcker besaß."
)
SECOND = "»Wo bleibst du?« rief die Mutter."
TEXT = f"Erstes Kapitel\n\n{FIRST}\n\nZweites Kapitel\n\n{SECOND}"
WRAPPED = """Erstes Kapitel

Grete ging über den Kirch-
hof nach Groß-
Lindow, wo ihr _Vater_ eine
Mühle und drei Äcker besaß.

Zweites Kapitel

»Wo bleibst du?« rief
die Mutter.
"""
TEI = f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><titleStmt><title>Die Mühle : ELTeC ausgabe</title></titleStmt></fileDesc>
</teiHeader><text><front><p>Vorwort</p></front><body>
<div type="chapter"><head>Erstes Kapitel</head>
<p>Grete ging &uuml;ber den Kirch-<lb break="no"/>
hof<note>Eine Fußnote</note> nach <hi>Groß</hi>-Lindow,<pb/>wo ihr <!-- x -->Vater eine Mühle
   und drei Äcker besaß.</p></div>
<div type="chapter"><head>Zweites Kapitel</head><p>{SECOND}</p></div></body></text></TEI>"""


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_book(folder / name)


def write_epub(path, bodies, more="", **extra):
    items = "".join(
        f'<item id="c{i}" href="teil%20{i}.xhtml" media-type="application/xhtml+xml"/>'
        for i in reversed(range(len(bodies)))
    )
    spine = "".join(f'<itemref idref="c{i}"/>' for i in range(len(bodies)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "META-INF/container.xml", '<container><rootfile full-path="B/b.opf"/></container>'
        )
        archive.writestr(
            "B/b.opf",
            '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="dc"><metadata><dc:title>Die '
            f"Mühle</dc:title></metadata><manifest>{items}{more}</manifest><spine>{spine}</spine></package>",
        )
        for i, body in enumerate(bodies):
            page = f"<html><head><title>Kopf</title></head><body>{body}</body></html>"
            archive.writestr(f"B/teil {i}.xhtml", page)
        for name, content in extra.items():
            archive.writestr(f"META-INF/{name}.xml", content)
    return path


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.replace("\n\n", "\n"),
        WRAPPED,
        WRAPPED.replace("\n", "\r\n").encode("cp1252"),
        WRAPPED.encode("utf-16"),
        unicodedata.normalize("NFD", TEXT).encode("utf-8-sig"),
        "Title: X\n\n*** START OF THE PROJECT GUTENBERG EBOOK\nDIE MÜHLE ***\nProduced by Y\n\n"
        f"{WRAPPED}\n*** END OF THE PROJECT GUTENBERG EBOOK X ***\nLicence",
    ],
)
def test_plain_text_reads_the_same_however_it_was_saved(tmp_path, content):
    result = read(tmp_path, "a.TXT", content)
    assert result.text == TEXT
    assert result.chapters == [
        ("Erstes Kapitel", 0, 1, ""),
        ("Zweites Kapitel", TEXT.index("Zweites"), 2, ""),
    ]


def test_wrapped_text_without_empty_lines_has_paragraphs_at_short_lines(tmp_path):
    line = "Es regnete den ganzen Tag auf die Dächer und\n"
    text = read(tmp_path, "a.txt", f"{line * 3}Gassen.\n{line * 3}Höfe.").text
    assert [paragraph.split()[-1] for paragraph in text.split("\n\n")] == ["Gassen.", "Höfe."]


def test_a_sentence_about_a_chapter_is_no_heading(tmp_path):
    assert read(tmp_path, "a.txt", "Sie las.\n\nDas erste Buch gefiel ihr.").chapters == [
        ("", 0, 1, "")
    ]


def test_tei_leaves_out_header_front_and_notes(tmp_path):
    result = read(tmp_path, "a.xml", TEI)
    assert (result.title, result.text) == ("Die Mühle", TEXT)
    assert [result.chapter_at(TEXT.index(word)) for word in ("Grete", "Mutter")] == [0, 1]


def test_epub_follows_its_spine_and_leaves_out_page_numbers(tmp_path):
    first = FIRST.replace("nach ", '<span class="pagenum">[7]</span>nach&nbsp;')
    bodies = [f"<h2>Erstes<br/>Kapitel</h2><p>{first}</p>", "<h2>Zweites Kapitel</h2>", SECOND]
    result = read_book(write_epub(tmp_path / "a.epub", bodies))
    assert (result.title, result.text, len(result.chapters)) == ("Die Mühle", TEXT, 2)


def test_epub_without_headings_has_a_chapter_for_each_file(tmp_path):
    assert len(read_book(write_epub(tmp_path / "a.epub", [FIRST, SECOND])).chapters) == 2


def test_epub_2_s_guide_and_ncx_tell_apparatus_and_titles(tmp_path):
    points = "".join(
        f"<navPoint><navLabel><text>{title}</text></navLabel>"
        f'<content src="../B/teil%20{i}.xhtml"/></navPoint>'
        for i, title in [(1, "Der Weg"), (3, "Das Tor")]
    )
    path = write_epub(
        tmp_path / "a.epub",
        ["<p>Alle Rechte liegen beim Verlag.</p>", FIRST, f"<p>{FIRST}<br>", SECOND],
        '<item id="n" href="../META-INF/toc.xml" media-type="application/x-dtbncx+xml"/>'
        '<guide><reference type="copyright-page" href="teil%200.xhtml"/></guide>',
        toc=f"<ncx>{points}</ncx>",
    )
    result = read_book(path)
    assert result.text == f"{FIRST}\n\n{FIRST}\n\n{SECOND}"
    assert [chapter.title for chapter in result.chapters] == ["Der Weg", "Das Tor"]


def test_epub_3_s_landmarks_and_outer_matter_go_and_a_prologue_stays(tmp_path):
    about = "<p>Die Verfasserin lebte mit ihrem Bruder in Leipzig.</p>"
    bodies = [
        about,
        f'<section epub:type="frontmatter"><h2>Prolog</h2><p>{FIRST}</p></section>',
        f"<h2>Erstes Kapitel</h2><p>{SECOND}</p>",
        f'<section epub:type="backmatter"><h2>Zur Autorin</h2>{about}</section>',
    ]
    landmark = '<a epub:type="imprint" href="../B/teil%200.xhtml">Impressum</a>'
    item = '<item id="n" href="../META-INF/nav.xml" properties="nav"/>'
    path = write_epub(tmp_path / "a.epub", bodies, item, nav=f"<nav/><nav>{landmark}</nav>")
    assert read_book(path).text.split("\n\n") == ["Prolog", FIRST, "Erstes Kapitel", SECOND]


def test_an_epub_s_names_are_utf_8_also_if_its_zip_doesn_t_say_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.epub", "w") as archive:
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="b.opf"/></c>')
        archive.writestr(
            "b.opf", '<p><item id="a" href="M%C3%BChle.html"/><itemref idref="a"/></p>'
        )
        archive.writestr("Mu__hle.html", f"<p>{FIRST}</p>")
    as_a_mac_zips = (tmp_path / "a.epub").read_bytes().replace(b"u__h", "u\u0308h".encode())
    assert read(tmp_path, "a.epub", as_a_mac_zips).text == FIRST


def test_xml_entities_are_not_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("geheim")
    doctype = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="a.xml:1: uses the XML entity &x;"):
        read(tmp_path, "a.xml", f"{doctype}<TEI><text><p>Ein &x;</p></text></TEI>")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "holds no text"),
        ("a.txt", b"\0\x81\0\xd8\0", "not text"),
        ("a.xml", "<TEI>\n<text>", "a.xml:2: not well-formed"),
        ("a.xml", "<html/>", "not TEI"),
        ("a.epub", "Text", "not a readable EPUB"),
        ("a.docx", "Text", "not a readable docx"),
        ("a.html", "", "holds no text"),
        ("a.pdf", "Text", "no book by its ending"),
    ],
)
def test_unreadable_books_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_limits_and_copy_protection_are_reported(tmp_path, monkeypatch):
    locked = '<encryption><CipherReference URI="B/teil%200.xhtml"/></encryption>'
    with pytest.raises(InputError, match="copy-protected"):
        read_book(write_epub(tmp_path / "a.epub", [FIRST], encryption=locked))
    monkeypatch.setattr(markup, "MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_book(write_epub(tmp_path / "a.epub", [FIRST * 30] * 2))
    monkeypatch.setattr(blocks, "MAX_CHARACTERS", 100)
    with pytest.raises(InputError, match="longer than the limit of 100"):
        read(tmp_path, "a.xml", TEI)


def test_a_folder_gives_its_books_once_and_not_the_results(tmp_path, caplog):
    for name in ("a.txt", "b/c.epub", "b/._c.epub", "d.pdf", "out/a/text.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = find_books([tmp_path, tmp_path / "a.txt"], skip=tmp_path / "out")
    assert found == [tmp_path / "a.txt", tmp_path / "b/c.epub"]
    assert "skipped d.pdf" in caplog.text


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.text("aü \n\xad"), st.booleans(), st.booleans())))
def test_chapters_start_where_their_titles_stand(blocks):
    result = book.assemble(
        book.Edition([*(book.Block(*b) for b in blocks), book.Block("Ende")]), Path("a")
    )
    assert result.chapters[0].start == 0
    for title, start, *_ in result.chapters:
        assert result.text[start:].startswith(title.replace(" – ", "\n\n"))
