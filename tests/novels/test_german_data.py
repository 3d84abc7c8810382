from pathlib import Path

import pytest
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsel import InputError, get_relations
from spacy_relsel.novels.data.datasets import by_work, split_sentences
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.eltec import DEV_WORKS, UNSEEN_WORKS, read_eltec
from spacy_relsel.novels.data.standoff import checksum, read_standoff
from spacy_relsel.novels.labels import LABELS
from spacy_relsel.novels.summaries import parse_line, read_summaries
from spacy_relsel.novels.training import blank

ROOT = Path(__file__).parents[2]
DROC = """<TEI><text><body><p>
<persName type="Core" xml:id="cr1"><w xml:id="w1">Frau</w><w xml:id="w2">Roth</w></persName>
<w xml:id="w3">kam</w><w xml:id="w4">.</w>
<persName type="pron" xml:id="cr2" prev="#cr1"><w xml:id="w5">Ihr</w></persName>
<persName type="AppTdfW" xml:id="cr3"><w xml:id="w6">Sohn</w></persName><w xml:id="w7">.</w>
<join results="s" target="#w2 #w3 #w4 #w5 "/><join results="s" target="#w6 #w7 #w8 "/>
</p></body></text></TEI>"""


@pytest.fixture(scope="module")
def nlp():
    return blank()


def arcs(doc):
    return [(r.head.text, r.label, r.tail.text) for r in get_relations(doc)]


def write_labels(folder, work, text, start, **labels):
    place = {"work": work, "start": start, "end": start + len(text), "checksum": checksum(text)}
    srsly.write_jsonl(folder / "labels.jsonl", [{"format": 1}, place | labels])


@pytest.fixture
def labelled_droc(tmp_path, nlp):
    (tmp_path / "Roth__Werk.xmi.xmi.xml").write_text(DROC)
    text = "Frau Roth kam . Ihr Sohn . "
    write_labels(tmp_path, "Roth__Werk", text, 0, relations=[[16, 19, 20, 24, "hasSon"]])
    return tmp_path, nlp.vocab, tmp_path / "labels.jsonl"


def test_standoff_labels_attach_to_the_tei(labelled_droc):
    (doc,) = read_droc(*labelled_droc)
    assert [span.kb_id_ for span in doc.spans["characters"]] == ["cr1", "cr1", "cr3"]
    (sentence,) = split_sentences(doc)
    assert (sentence.text, arcs(sentence)) == ("Ihr Sohn . ", [("Ihr", "hasSon", "Sohn")])


def test_a_changed_text_is_refused(labelled_droc, tmp_path):
    (tmp_path / "Roth__Werk.xmi.xmi.xml").write_text(DROC.replace("kam", "sah"))
    with pytest.raises(InputError, match=r"labels.jsonl:2: the text of Roth__Werk differs"):
        read_droc(*labelled_droc)


def test_a_later_standoff_format_is_refused(tmp_path):
    srsly.write_jsonl(tmp_path / "labels.jsonl", [{"format": 99}])
    with pytest.raises(InputError, match="Upgrade"):
        list(read_standoff(tmp_path / "labels.jsonl"))


def test_a_sentence_attaches_to_its_place_in_a_novel(tmp_path, nlp):
    novel = tmp_path / "DEU001.xml"
    novel.write_text(
        "<TEI><text><body><p>Nacht.</p><p>Ihr <pb/>\n Sohn kam.</p></body></text></TEI>"
    )
    mentions, relations = [[0, 3, "PRON", "a"], [4, 8, "NOUN", "b"]], [[0, 3, 4, 8, "hasSon"]]
    write_labels(tmp_path, "DEU001", "Ihr Sohn kam.", 7, mentions=mentions, relations=relations)
    (attached,) = read_eltec(tmp_path, nlp, tmp_path / "labels.jsonl")
    assert arcs(attached) == [("Ihr", "hasSon", "Sohn")]


@pytest.mark.parametrize("path", sorted((ROOT / "corpora").glob("*.jsonl")), ids=lambda p: p.name)
def test_the_bundled_labels_are_known_and_spare_the_held_out_novels(path):
    passages = [passage for _, passage in read_standoff(path)]
    assert {row[4] for passage in passages for row in passage["relations"]} <= set(LABELS)
    assert not {passage["work"] for passage in passages} & (DEV_WORKS | UNSEEN_WORKS)


def test_the_bundled_summaries_read_and_leave_out_the_dev_works(nlp):
    works = by_work(read_summaries(ROOT / "assets/summaries", nlp))
    dev = [passage["work"] for _, passage in read_standoff(ROOT / "corpora/droc-dev.jsonl")]
    assert len(works) == 200
    assert not {work.split(": ")[1] for work in works} & {work.split("__")[1] for work in dev}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[Ihr|a|1] [Sohn|b|2] {1 hasSohn 2}", "Did you mean hasSon"),
        ("[Ihr|a|1] [Sohn|b] {1 hasSon 2}", "no mention has the number 2"),
        ("[Ihr|a|1] [Sohn|b|1]", "two mentions have the number 1"),
        ("[Ihr|a] [Sohn kam.", "can't read '\\[Sohn'"),
        ("[Ihr|a|1] [Sohn|b|2] {1 hasSon}", "can't read the arc"),
        ("[Stief|a][sohn|b]", "two mentions share"),
    ],
)
def test_a_slip_in_the_markup_is_named_with_its_line(tmp_path, nlp, line, message):
    (tmp_path / "mine.txt").write_text(f"# Werk\n\n{line}\n", "utf-16")
    with pytest.raises(InputError, match=f"mine.txt:3: .*{message}"):
        list(read_summaries(tmp_path, nlp))


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.text("aä😀'.-", min_size=1), st.booleans()), min_size=1))
def test_markup_offsets_point_at_the_marked_words(words):
    marked = parse_line(" ".join(f"[{w}|x]" if marks else w for w, marks in words), "here")
    assert marked.text == " ".join(word for word, _ in words)
    assert [marked.text[a:b] for a, b, _ in marked.mentions] == [w for w, marks in words if marks]
