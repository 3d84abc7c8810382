import json
import zlib

import pytest
import srsly
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from spacy.tokens import DocBin, Span

from spacy_relsel.corpus import docbin_parts, filter_corpus, write_corpus
from spacy_relsel.corpus.tables import write_table
from spacy_relsel.errors import InputError
from spacy_relsel.relation import get_records, is_complete, set_relations

NAMES = ["c.spacy", "c.spacy.gz", "c.jsonl", "c.jsonl.gz", "c.doccano.jsonl", "c.zip"]
WORDS = st.sampled_from(
    ["Ada", "Köln", "😊", "𝔘x", "U.S.", "can't", "a-b", '"', "1860", "NA", "=1"]
)


@pytest.fixture
def complete(english):
    doc = english(" Ada met Bo in Rome. Cy saw Di.")
    doc.ents = [Span(doc, i, i + 1, "X") for i in (1, 3, 5, 7, 9)]
    set_relations(doc, [(doc.ents[0], doc.ents[1], "met"), (doc.ents[0], doc.ents[3], "knows")])
    return doc


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(words=st.lists(WORDS, min_size=2, max_size=8), data=st.data())
def test_rows_survive_every_format(save, read, tmp_path, words, data):
    edges = st.lists(st.integers(0, len(words)), min_size=2, max_size=2, unique=True).map(sorted)
    head, tail = data.draw(edges), data.draw(edges)
    record = {"token": words, "h": {"pos": head}, "t": {"pos": tail}, "relation": "r", "id": "x"}
    [doc] = read(save("in.jsonl", [record]))
    start, end, *_ = get_records(doc)[0][0]
    assert doc.text[start:end] == " ".join(words[head[0] : head[1]])
    for name in NAMES:
        write_corpus([doc], tmp_path / name)
        [again] = read(tmp_path / name)
        assert (again.text, list(get_records(again))) == (doc.text, list(get_records(doc)))
        assert not is_complete(again)
        assert [t.is_sent_start for t in again] == [t.is_sent_start for t in doc]
    written = json.loads((tmp_path / "c.jsonl").read_text("utf-8"))
    assert (written["token"], written["h"]["pos"], written["t"]["pos"]) == (words, head, tail)


def test_a_complete_doc_gets_na_rows_for_each_sentence(complete, tmp_path, read, triples):
    write_corpus([complete], tmp_path / "c.jsonl")
    docs = read(tmp_path / "c.jsonl")
    assert [doc.text for doc in docs] == ["Ada met Bo in Rome.", complete.text[1:], "Cy saw Di."]
    rows = triples(docs)
    assert [row for row in rows if row[1] != "NA"] == [("Ada", "met", "Bo"), ("Ada", "knows", "Cy")]
    assert len(set(rows)) == len(rows) == 6 + 1 + 2


@pytest.mark.parametrize("name", ["c.spacy", "c.doccano.jsonl"])
def test_a_complete_doc_stays_complete(complete, tmp_path, read, triples, name):
    write_corpus([complete], tmp_path / name)
    [doc] = read(tmp_path / name)
    assert is_complete(doc) and len(doc.ents) == 5
    assert triples([doc]) == triples([complete])


def test_a_spacy_file_in_parts_is_a_plain_docbin(complete, english, tmp_path, read, monkeypatch):
    monkeypatch.setattr(docbin_parts, "PART", 7)
    docs = [complete, english(""), english("Cy saw Köln.")] * 100
    write_corpus(docs, tmp_path / "ours.spacy")
    DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / "theirs.spacy")
    ours, theirs = (
        srsly.msgpack_loads(zlib.decompress((tmp_path / f"{name}.spacy").read_bytes()))
        for name in ("ours", "theirs")
    )
    assert ours == theirs
    again = read(tmp_path / "theirs.spacy")
    assert [(d.text, len(d.ents)) for d in again] == [(d.text, len(d.ents)) for d in docs]
    assert srsly.msgpack.msgpack_decoders.entry_points


def test_a_failed_run_leaves_the_old_output(complete, save, tmp_path):
    def docs():
        yield from [complete] * 300
        raise InputError("bad row")

    path = save("c.jsonl", "old")
    with pytest.raises(InputError, match="bad row"):
        write_corpus(docs(), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "format"), [("c.csv", None), ("c.jsonl", "spacy"), ("c", "xml")])
def test_a_name_that_would_not_be_read_back_is_refused(tmp_path, name, format):
    with pytest.raises(InputError, match="is written as"):
        write_corpus([], tmp_path / name, format)


@pytest.mark.parametrize(
    ("name", "before", "dropped", "after", "key"),
    [
        (
            "c.csv",
            "\ufeffMy title\r\nsentence;head;tail;relation;note\r\nA b;A;b;NA;x\r\n",
            '"A\nc";A;c;r;y\r\n',
            "A d;A;d;r;z\r\n",
            "4",
        ),
        ("c.txt", "", "1 2 a b r a b ###END###\n", "1 2 a c r a c ###END###\n", "1"),
        (
            "c.txt",
            '8\t"<e1>a</e1> <e2>b</e2>"\nOther\n\n',
            '9\t"<e1>a</e1> <e2>c</e2>"\nr(e2,e1)\nComment:\n\n',
            "",
            "9",
        ),
    ],
)
def test_filtering_leaves_all_else_as_it_was(save, tmp_path, name, before, dropped, after, key):
    out = tmp_path / "out" / name
    filter_corpus(save(name, before + dropped + after), out, {(key, "r"), ("8", "r")})
    assert out.read_bytes().decode() == before + after


def test_filtering_takes_one_of_a_pair_s_labels(save, row, tmp_path):
    rows = [row("A b", "A", "b", "r", anno_relation_list=["r", "s"], extra=[1])] * 2
    filter_corpus(save("c.jsonl", rows), tmp_path / "out.jsonl", {("1", "r")})
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert first == rows[0] | {"relation": "s", "anno_relation_list": ["s"]}
    assert second == rows[1]


@pytest.mark.parametrize("name", NAMES)
def test_filtering_goes_by_the_ids_that_reading_gives(complete, tmp_path, read, triples, name):
    write_corpus([complete], tmp_path / name)
    docs = read(tmp_path / name)
    filter_corpus(tmp_path / name, tmp_path / "out" / name, {(get_records(docs[0])[0][4], "met")})
    assert sorted(triples(read(tmp_path / "out" / name))) == sorted(triples(docs)[1:])


def test_filtering_a_workbook_closes_the_gaps(tmp_path):
    header, rows = (
        ("sentence", "head", "tail", "relation"),
        [(f"A {x}", "A", x, "r") for x in "bcde"],
    )
    write_table(tmp_path / "c.xlsx", header, rows)
    filter_corpus(tmp_path / "c.xlsx", tmp_path / "out.xlsx", {("2", "r"), ("4", "r")})
    assert list(load_workbook(tmp_path / "out.xlsx").active.values) == [header, rows[1], rows[3]]


@pytest.mark.parametrize("name", ["c.spacy", "c.doccano.jsonl", "c.jsonl"])
def test_filtering_spares_another_text_s_row_of_the_same_id(english, tmp_path, read, triples, name):
    docs = [english("Ada met Bo"), english("Cy met Di")]
    for doc in docs:
        set_relations(doc, [(doc[:1], doc[2:], "met", 1.0, "x")], complete=False)
    write_corpus(docs, tmp_path / name)
    assert [get_records(doc)[0][4] for doc in read(tmp_path / name)] == ["x", "x@2"]
    for row_id, left in ("x", ("Cy", "met", "Di")), ("x@2", ("Ada", "met", "Bo")):
        filter_corpus(tmp_path / name, tmp_path / "out" / name, {(row_id, "met")})
        assert triples(read(tmp_path / "out" / name)) == [left]
