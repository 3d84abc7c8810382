"""Corpora as annotation tools and the field's data sets have them."""

import json
import zipfile

import pyarrow
import pytest
from pyarrow import parquet

from spacy_relsel.corpus import filter_corpus, records
from spacy_relsel.errors import InputError
from spacy_relsel.relation import get_rows, is_complete

TEXT = "Ada Byron met Bo in Rome ."
WORDS = TEXT.split()
PLACES = {"Ada Byron": (0, 9), "Bo": (14, 16), "Rome": (20, 24)}
BOTH = [("Ada Byron", "met", "Bo"), ("Bo", "in", "Rome")]
SPANS = [{"start": start, "end": end, "label": "X"} for start, end in PLACES.values()]

OPENNRE = [
    {"token": WORDS, "h": {"pos": [0, 2]}, "t": {"pos": [3, 4]}, "relation": "met"},
    {"token": WORDS, "h": {"pos": [3, 4]}, "t": {"pos": [5, 6]}, "relation": "in"},
]
TACRED = [
    {"token": WORDS, "relation": label}
    | dict(zip(["subj_start", "subj_end", "obj_start", "obj_end"], offsets, strict=True))
    for label, offsets in [("met", [0, 1, 3, 3]), ("in", [3, 3, 5, 5])]
]
FEWREL = {
    "met": [{"tokens": WORDS, "h": ["ada byron", "Q1", [[0, 1]]], "t": ["bo", "Q2", [[3]]]}],
    "in": [{"tokens": WORDS, "h": ["bo", "Q2", [[3]]], "t": ["rome", "Q3", [[5]]]}],
}
SPERT = {
    "tokens": WORDS,
    "entities": [{"type": "X", "start": a, "end": b} for a, b in [(0, 2), (3, 4), (5, 6)]],
    "relations": [{"type": "met", "head": 0, "tail": 1}, {"type": "in", "head": 1, "tail": 2}],
}
DOCRED = {
    "sents": [["Hello", "."], WORDS],
    "vertexSet": [[{"sent_id": 1, "pos": pos}] for pos in [[0, 2], [3, 4], [5, 6]]],
    "labels": [{"r": "met", "h": 0, "t": 1, "evidence": [1]}, {"r": "in", "h": 1, "t": 2}],
}
PRODIGY = {
    "text": TEXT,
    "spans": SPANS[:2],
    "tokens": [{}] * 5 + [{"start": 20, "end": 24}],
    "relations": [
        {"head_span": SPANS[0], "child_span": SPANS[1], "label": "met"},
        {"head_span": SPANS[1], "child": 5, "label": "in"},
    ],
    "answer": "accept",
}
BRAT = "T1\tX 0 9\tAda Byron\nT2\tX 14 16\tBo\nT3\tX 20 24\tRome\n"
BRAT += "R1\tmet Arg1:T1 Arg2:T2\t\nR2\tin Arg2:T3 Arg1:T2\n"


def task(*arcs, text=TEXT, shift=0, **annotation):
    regions = [
        {"id": name, "value": {"start": a + shift, "end": b + shift, "text": name, "labels": ["X"]}}
        for name, (a, b) in PLACES.items()
    ]
    relations = [
        {"type": "relation", "from_id": start, "to_id": end, "direction": way, "labels": labels}
        for start, way, end, labels in arcs
    ]
    annotations = [{"result": regions + relations, **annotation}]
    return {
        "id": 1,
        "data": {"source": "A long note " * 9, "body": text},
        "annotations": annotations,
    }


LABEL_STUDIO = task(("Ada Byron", "right", "Bo", ["met"]), ("Rome", "left", "Bo", ["in"]))
RECORDS = {
    "opennre": OPENNRE,
    "tacred": TACRED,
    "spert": [SPERT],
    "docred": [DOCRED],
    "prodigy": [PRODIGY],
    "label-studio": [LABEL_STUDIO],
}


@pytest.fixture
def check(read, triples, tmp_path):
    """The corpus has both relations, and filtering takes one away."""

    def check(path):
        docs = read(path)
        assert triples(docs) == BOTH
        out = tmp_path / "out" / path.name
        filter_corpus(path, out, {(get_rows(docs[0])[0].id, "met")})
        assert triples(read(out)) == BOTH[1:]

    return check


@pytest.mark.parametrize("name", RECORDS)
def test_records_are_read_and_filtered_as_lines_and_as_an_array(save, check, name):
    check(save("lines.jsonl", RECORDS[name]))
    check(save("array.json", json.dumps(RECORDS[name], indent=2), "utf-16"))


@pytest.mark.parametrize("indent", [None, 2])
def test_fewrel_lists_its_rows_by_relation(save, check, indent):
    check(save("c.json", json.dumps(FEWREL, indent=indent)))


def test_parquet_holds_a_table_or_records_with_numbered_classes(tmp_path, check):
    rows = [{"text": TEXT, "head": h, "relation": label, "tail": t} for h, label, t in BOTH]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "flat.parquet")
    check(tmp_path / "flat.parquet")
    about = {"info": {"features": {"relation": {"_type": "ClassLabel", "names": ["met", "in"]}}}}
    rows = [row | {"relation": number} for number, row in enumerate(OPENNRE)]
    table = pyarrow.Table.from_pylist(rows, metadata={"huggingface": json.dumps(about)})
    parquet.write_table(table, tmp_path / "nested.parquet")
    check(tmp_path / "nested.parquet")


def test_tacred_with_exclusive_ends_is_told_from_the_original(save, read, triples):
    rows = [row | {end: row[end] + 1 for end in ("subj_end", "obj_end")} for row in TACRED]
    assert triples(read(save("c.jsonl", rows))) == BOTH
    row = {"token": ["Ada", "Byron", "left", "New", "York", "."], "relation": "left"}
    row |= {"subj_start": 0, "subj_end": 1, "obj_start": 3, "obj_end": 4}
    assert set(triples(read(save("c.jsonl", [row] * 60)))) == {("Ada Byron", "left", "New York")}


def test_brat_is_read_from_a_folder_or_one_file(save, check):
    save("brat/a.txt", TEXT)
    path = save("brat/a.ann", BRAT + "#1\tAnnotatorNotes R1\tSure?\n")
    check(path)
    check(path.parent)


def test_brat_s_equivalences_gaps_and_line_ends(save, read, triples):
    save("a.txt", "Hi\r\nAda Byron met Bo.")
    lines = "T1\tX 3 6;7 12\tAda Byron\nT2\tX 17 19\tBo\n*\tAlias T1 T2\n"
    lines += "N1\tReference T2 Wiki:Q2\tBo\n"
    [doc] = read(save("a.ann", lines))
    assert triples([doc]) == [("Ada Byron", "Alias", "Bo"), ("Bo", "Alias", "Ada Byron")]
    assert doc.ents[1].kb_id_ == "Wiki:Q2"
    with pytest.raises(InputError, match='a.ann.* mark "met", not "Bo"'):
        read(save("a.ann", "T1\tX 14 17\tBo"))


def test_what_annotators_turned_down_is_left_out_and_counted(save, read, triples, caplog):
    answers = [PRODIGY | {"answer": answer} for answer in ("reject", "ignore", "accept")]
    assert triples(read(save("c.jsonl", answers))) == BOTH
    assert "rejected or ignored is left out (2 in all)" in caplog.text
    with pytest.raises(InputError, match='not "accepted"'):
        read(save("c.jsonl", [PRODIGY | {"answer": "accepted"}]))
    tasks = [task(was_cancelled=True), LABEL_STUDIO | {"annotations": []}, LABEL_STUDIO]
    assert len(read(save("c.jsonl", tasks))) == 1


def test_label_studio_s_ground_truth_counts_with_each_label_and_direction(save, read, triples):
    truth = task(("Ada Byron", "bi", "Bo", ["met", "knows"]), ground_truth=True)
    truth["annotations"] += LABEL_STUDIO["annotations"]
    path = save("c.jsonl", [truth])
    found = triples(read(path))
    assert len(found) == 4 and found[:2] == [BOTH[0], BOTH[0][::-1]]
    filter_corpus(path, path.with_name("out.jsonl"), {("1:r3:reverse", "met")})
    assert set(triples(read(path.with_name("out.jsonl")))) == set(found) - {found[1]}


@pytest.mark.parametrize("shift", [2, 3])
def test_label_studio_s_quotes_tell_how_an_emoji_was_counted(save, read, triples, shift):
    record = task(("Ada Byron", "right", "Bo", ["met"]), text=f"😊 {TEXT}", shift=shift)
    assert triples(read(save("c.jsonl", [record]))) == BOTH[:1]


def test_docred_labels_the_evidence_and_leaves_the_pair_s_other_sentences_unknown(save, read):
    def entity(position, *sentences):
        return [{"name": "x", "sent_id": n, "pos": [position, position + 1]} for n in sentences]

    record = {
        "sents": [["Ada", "met", "Bo"], ["Ada", "loves", "Bo"], ["Cy", "slept"]],
        "vertexSet": [entity(0, 0, 1), entity(2, 0, 1), entity(0, 2)],
        "labels": [{"r": "spouse", "h": 0, "t": 1, "evidence": [1]}, {"r": "son", "h": 1, "t": 2}],
    }
    [doc] = read(save("c.json", json.dumps([record])))
    rows = [(row.head.start, row.label, row.tail.start) for row in get_rows(doc)]
    assert rows == [(3, "spouse", 5), (5, "son", 6), (2, "NA", 0), (5, "NA", 3)]
    assert not is_complete(doc) and len(list(doc.sents)) == 3


def test_doccano_s_export_by_member_counts_each_text_once(tmp_path, check):
    def export(first_id, is_labelled):
        entities = [
            {"id": first_id + i, "start_offset": a, "end_offset": b}
            for i, (a, b) in enumerate(PLACES.values())
        ]
        relations = [
            {"from_id": first_id + i, "to_id": first_id + i + 1, "type": label}
            for i, label in enumerate(["met", "in"])
        ]
        labels = {"entities": entities * is_labelled, "relations": relations * is_labelled}
        return json.dumps({"id": 1, "text": TEXT, **labels})

    members = {"admin": "\n", "idle": export(0, False), "a": export(0, True), "b": export(7, True)}
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.jsonl", content)
    check(tmp_path / "export.zip")


def test_a_part_of_a_word_that_an_annotator_marked_is_kept(save, read, triples):
    entities = [
        {"id": i, "start_offset": a, "end_offset": b} for i, (a, b) in enumerate([(0, 3), (5, 9)])
    ]
    record = {
        "text": "Adas Sohn",
        "entities": entities,
        "relations": [{"from_id": 0, "to_id": 1, "type": "son"}],
    }
    assert triples(read(save("c.jsonl", [record]))) == [("Ada", "son", "Sohn")]


@pytest.mark.parametrize("text", [TEXT[1:], f" {TEXT}"])
def test_offsets_that_have_all_slipped_are_a_bad_row(save, read, text):
    with pytest.raises(InputError, match="fall inside the word"):
        read(save("c.jsonl", [PRODIGY | {"text": text}]))


def test_an_endless_record_in_an_array_is_refused(save, read, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE", 200_000)
    assert len(get_rows(read(save("c.json", json.dumps(OPENNRE * 2000)))[0])) == 4000
    with pytest.raises(InputError, match="a record of over"):
        read(save("c.json", json.dumps([{"text": "x" * 300_000}])))


@pytest.mark.parametrize("name", RECORDS)
def test_a_damaged_field_is_a_bad_row_and_no_crash(save, read, name):
    def variants(value):
        yield from (None, "x", -1, [], [[]], {})
        if isinstance(value, dict):
            yield from (value | {k: new} for k in value for new in variants(value[k]))
        elif isinstance(value, list) and value:
            yield from ([*value[:-1], new] for new in variants(value[-1]))

    errors = []
    assert read(
        save("c.jsonl", RECORDS[name] * 20 + [*variants(RECORDS[name][0])]), on_error=errors.append
    )
    assert errors
