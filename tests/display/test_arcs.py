import unicodedata

import pytest
import spacy
from lxml import etree, html

from spacy_relsel import InputError, render, set_relations

# The letters whose middle lies in each box, as the browser has set them.
BOXED = """() => [...document.querySelectorAll("g > rect")].map(box => {
  const line = box.parentNode.querySelector("[textLength]"), { x, width } = box.getBBox();
  return line.textContent.split("").filter((_, i) => {
    const letter = line.getExtentOfChar(i), middle = letter.x + letter.width / 2;
    return x < middle && middle < x + width;
  }).join("");
})"""


def related(text, head, tail):
    doc = spacy.blank("de")(text)
    ends = (doc.char_span(text.index(end), text.index(end) + len(end)) for end in (head, tail))
    set_relations(doc, [(*ends, "knows")])
    return doc


def test_sentences_with_relations_are_drawn_and_markup_stays_text(tmp_path):
    doc = spacy.blank("en")("Ann met Bob & <i>Cy</i>. It rained. Dan left. Eve stayed.")
    ann, bob, dan, eve = (doc[t.i : t.i + 1] for t in doc if t.text in ("Ann", "Bob", "Dan", "Eve"))
    set_relations(doc, [(ann, bob, "<b>met"), (bob, ann, "knows"), (eve, dan, "missed")])
    drawing = render(doc, tmp_path / "arcs.html")
    for markup in (drawing._repr_html_(), (tmp_path / "arcs.html").read_text("utf-8")):
        page = html.fromstring(markup)
        assert not page.xpath("//b | //i")
        lines = page.xpath("//text[@textlength]/text()")
        assert lines == ["Ann met Bob & <i>Cy</i>.", "Dan left. Eve stayed."]
        heights = {
            label.xpath("text()")[0]: label.get("y") for label in page.xpath("//text[title]")
        }
        assert heights["<b>met"] == heights["missed"] != heights["knows"]


def test_a_doc_without_relations_says_so():
    assert "no relations" in render(spacy.blank("en")(""))


def test_a_long_sentence_wraps_with_its_boxes_on_decomposed_words(tmp_path, page):
    words = f"Die {'schönen müden ' * 3}Töchter {'gähnen über Bücher und ' * 12}grüßen Jörg Müller"
    text, *ends = (unicodedata.normalize("NFD", s) for s in (words, "Töchter", "Jörg Müller"))
    render(related(text, *ends), tmp_path / "arcs.html")
    page.set_viewport_size({"width": 600, "height": 800})
    page.goto((tmp_path / "arcs.html").as_uri())
    assert " ".join(page.locator("[textLength]").all_text_contents()) == words
    assert page.locator("[textLength]").count() == 5
    assert page.evaluate(BOXED) == ["Töchter", "Jörg Müller"]
    assert page.evaluate("document.documentElement.scrollWidth") == 600


def test_a_span_shows_the_relations_within_it():
    doc = related("Heute traf Ann ihren Bob. Es regnete.", "Ann", "Bob")
    assert html.fromstring(render(doc[1:5])).xpath("//text[@textlength]/text()") == [
        "traf Ann ihren Bob"
    ]
    assert "no relations" in render(doc[3:])


def test_the_ending_picks_the_format(tmp_path):
    doc = related("Ann \x01 & Bob", "Ann", "Bob")
    render(doc, tmp_path / "a.SVG")
    assert etree.parse(tmp_path / "a.SVG").getroot().tag == "{http://www.w3.org/2000/svg}svg"
    with pytest.raises(InputError, match=r"\.html or \.svg"):
        render(doc, tmp_path / "a.png")
    assert not (tmp_path / "a.png").exists()
