"""What is story in a book, and how a place in it is cited."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from spacy_relsel import InputError
from spacy_relsel.novels.books import read_book

ONE, TWO = "Grete ging zur Mühle.", "Da kam ihr Bruder Jörg."
HEADER = "The Project Gutenberg EBook of Grete, by Ida Moll\n\nTitle: {0}\nAuthor: Ida Moll\n\n"
START, END = (f"*** {word} OF THIS PROJECT GUTENBERG EBOOK X ***\n\n" for word in ("START", "END"))
TEI = "<TEI><teiHeader><fileDesc><titleStmt>{}</titleStmt></fileDesc></teiHeader>{}</TEI>"


@pytest.fixture
def read(tmp_path):
    def read(name, *paragraphs):
        (tmp_path / name).write_text("\n\n".join(paragraphs), "utf-8")
        return read_book(tmp_path / name)

    return read


def story(book):
    return book.text.split("\n\n")


def citations(book):
    return [chapter.citation for chapter in book.chapters]


def test_every_volume_of_pasted_gutenberg_files_is_kept_and_named(read):
    volumes = (
        f"{HEADER.format(f'Grete, Band {n}')}{START}{text}\n\n{END}Licence."
        for n, text in [(1, ONE), (2, TWO)]
    )
    book = read("a.txt", *volumes)
    assert (book.title, book.author, story(book)) == ("Grete", "Ida Moll", [ONE, TWO])
    assert citations(book) == ["Band 1, Chapter 1", "Band 2, Chapter 1"]


def test_gutenberg_s_old_small_print_and_its_credits_are_left_out(read):
    book = read(
        "a.txt",
        "The Project Gutenberg Etext of Grete, by Ida Moll",
        "We need your donations, and all of our readers are asked to keep this header.",
        "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
        "This Etext is in German.",
        'Das Buch stammt vom "Gutenberg Projekt-DE".',
        "Anmerkungen zur Transkription",
        "Gesperrter Text ist so gekennzeichnet.",
        "Grete ging[1] zur Mühle.",
        "[Illustration: Grete und\nihr Bruder]",
        "[1] Eine Fußnote.",
        TWO,
        "Ende dieses Projekt Gutenberg Etextes Grete.",
    )
    assert (book.title, book.author, story(book)) == ("Grete", "Ida Moll", [ONE, TWO])


def test_small_print_after_the_story_does_not_make_the_story_a_header(read):
    print_ = "***START**THE SMALL PRINT!**", "Terms.\n*END*THE SMALL PRINT! FOR ETEXTS*Ver.1*END*"
    assert story(read("a.txt", ONE, TWO, *print_)) == [ONE, TWO]


def test_a_scan_s_page_numbers_are_no_chapters(read):
    book = read("a.txt", "Grete ging", "– 7 –", "zur Mühle.", "8", TWO)
    assert (story(book), len(book.chapters)) == ([ONE, TWO], 1)


@pytest.mark.parametrize(
    "contents",
    [
        [],
        ["Inhalt", "Erstes Kapitel .... 1", "Zweites Kapitel .... 9", "Drittes Kapitel .... 20"],
        ["Erstes Kapitel: Der Weg", "Zweites Kapitel: Das Tor", "Drittes Kapitel: Der Bach"],
    ],
)
def test_a_title_page_and_contents_are_no_chapter(read, contents):
    page = ["Die Mühle.", "Roman", "von", "Ida Moll", "Leipzig, 1880.", *contents]
    chapters = ["Erstes Kapitel", ONE, "Zweites Kapitel", TWO, "Drittes Kapitel", ONE]
    book = read("a.txt", *page, *chapters)
    assert (book.title, book.author, story(book)) == ("Die Mühle", "Ida Moll", chapters)
    assert [chapter.number for chapter in book.chapters] == [1, 2, 3]


@pytest.mark.parametrize("opening", [ONE, "»Grete!«", "Sie las."])
def test_story_before_the_first_heading_stays(read, opening):
    book = read("a.txt", opening, "I.", TWO, "II.", TWO)
    assert story(book)[0] == opening
    assert [chapter.number for chapter in book.chapters] == [0, 1, 2]


@pytest.mark.parametrize(
    ("headings", "cited"),
    [
        (
            ["Vorwort", "DER WEG", "EIN BRIEF"],
            ["Vorwort", "Chapter 1: DER WEG", "Chapter 2: EIN BRIEF"],
        ),
        (["Am 4. Mai", "Den 9. Juni"], ["Chapter 1: Am 4. Mai", "Chapter 2: Den 9. Juni"]),
        (["I.", "II.", "I."], ["Part 1, Chapter I", "Part 1, Chapter II", "Part 2, Chapter I"]),
        (["Erstes Buch", "Zweites Buch"], ["Erstes Buch", "Zweites Buch"]),
        (
            ["Erster Band\n\nErstes Buch\n\n1.", "Zweites Buch\n\n1.", "Zweiter Band\n\n1."],
            [
                "Erster Band, Erstes Buch, Chapter 1",
                "Erster Band, Zweites Buch, Chapter 1",
                "Zweiter Band, Chapter 1",
            ],
        ),
    ],
)
def test_chapters_of_plain_text_can_be_cited(read, headings, cited):
    assert citations(read("a.txt", *(f"{heading}\n\n{ONE}" for heading in headings))) == cited


def test_the_deutsches_textarchiv_s_lines_and_letters_are_mended(read):
    header = "<title type='main'>Grete</title>"
    header += "<author><surname>Moll</surname><forename>Ida</forename></author>"
    text = """<text><body><div type="diaryEntry"><dateline>am 4. May.</dateline><lb/>
<p>Jch ko&#x364;-<lb/>nnte Wil-<lb/>
<fw type="catch">helm</fw><lb/><pb n="6"/>
<hi>helm</hi> am Haus-<lb/>und Hofthor von Groß-<lb/>
Lindow &#x17F;ehen, Jette.</p></div></body></text>"""
    book = read("a.xml", TEI.format(header, text))
    assert story(book)[1] == "Ich könnte Wilhelm am Haus- und Hofthor von Groß-Lindow sehen, Jette."
    assert (book.author, citations(book)) == ("Ida Moll", ["Chapter 1: am 4. May"])


def test_textgrid_s_corpus_is_one_book_and_a_song_is_no_chapter(read):
    def part(name):
        song = "<lg><head>Lied</head><l>Es klappert</l></lg>"
        first = (
            f"<div><desc><title>X</title></desc><head type='h4'>1.</head><p>{ONE}</p>{song}</div>"
        )
        second = "<div><head>2.</head><p>Zur Müh<pb n='3'/>le<ref target='#n'>1</ref>.</p></div>"
        notes = "<div type='footnotes'><head>Fußnoten</head><p>Goethe</p></div>"
        return TEI.format(
            "", f"<text><body><div><head>{name}</head>{first}{second}{notes}</div></body></text>"
        )

    header = "<teiHeader><titleStmt><title>Grete</title>"
    header += "<author>Moll, Ida (1850-1900)</author></titleStmt></teiHeader>"
    book = read("a.xml", f"<teiCorpus>{header}{part('Sommer')}{part('Winter')}</teiCorpus>")
    assert story(book)[:7] == ["Sommer", "1.", ONE, "Lied", "Es klappert", "2.", "Zur Mühle."]
    assert citations(book) == [f"{v}, Chapter {n}" for v in ("Sommer", "Winter") for n in "12"]
    assert (book.title, book.author) == ("Grete", "Ida Moll")


def test_of_tei_s_alternatives_one_is_read_however_they_are_indented(read):
    mill = "M<choice>\n <orig>ue</orig>\n <reg>ü</reg>\n</choice>hle"
    went = "<app>\n <lem>ging</lem> <wit>A</wit>\n <rdg>lief</rdg></app>"
    to = "<choice><unclear>zur</unclear><unclear>zum</unclear></choice>"
    text = f"<text><body><p>Grete {went} {to} {mill}.</p></body></text>"
    assert story(read("a.xml", TEI.format("", text))) == [ONE]


def test_tei_whose_chapters_lie_in_other_files_is_not_read_without_them(read):
    part = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="2.xml"/>'
    with pytest.raises(InputError, match="lies in the file 2.xml"):
        read("a.xml", TEI.format("", f"<text><body><p>{ONE}</p>{part}</body></text>"))


def test_html_as_browsers_accept_it_gives_the_story_alone(read):
    book = read(
        "a.html",
        "<!DOCTYPE html><TITLE>The Project Gutenberg eBook of Grete, by Ida Moll</TITLE>",
        f"<pre>Licence {START}Produced by Y</pre><h1>Grete</h1><nav><a href=#a>I.</a></nav>",
        '<h2>I.</h2><p>Grete<span role="doc-pagebreak">17</span> ging<sup><a href=#n>1</a></sup>',
        "zur M&uuml;hle.<aside role=doc-footnote><p>Goethes Vater.</aside>",
        f"<h2>II.</h2>{TWO}<br><br>{ONE}<p><a href=#back>1</a> Eine Note.<pre>{END}Licence</pre>",
    )
    assert (book.title, book.author, story(book)) == (
        "Grete",
        "Ida Moll",
        ["I.", ONE, "II.", TWO, ONE],
    )


def test_a_docx_is_read_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    document.add_heading("Grete", 0)
    for name in "Der Weg", "Das Tor":
        document.add_heading(name, 1)
        paragraph = document.add_paragraph("Grete ging zur ")._p
        paragraph.append(
            parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>Stadt</w:delText></w:r></w:del>")
        )
        paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>Mühle.</w:t></w:r></w:ins>"))
    document.save(tmp_path / "a.docx")
    book = read_book(tmp_path / "a.docx")
    assert (book.title, story(book)) == ("Grete", ["Der Weg", ONE, "Das Tor", ONE])
    assert citations(book) == ["Chapter 1: Der Weg", "Chapter 2: Das Tor"]
