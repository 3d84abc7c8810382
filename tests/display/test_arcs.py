import spacy
from lxml import html

from spacy_relsel import render, set_relations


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
