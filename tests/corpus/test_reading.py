import json
import logging
import unicodedata
import zipfile

import pytest
from spacy.tokens import DocBin, Span

from spacy_relsel.corpus import is_corpus
from spacy_relsel.corpus.tables import write_table
from spacy_relsel.errors import InputError
from spacy_relsel.relation import get_mentions, get_rows, is_complete
from spacy_relsel.sentences import sentence_starts

BORN = "Ada was born in London. She left for Turin."


def tokens(words, head, tail, relation="r"):
    return {"token": words.split(), "h": {"pos": head}, "t": {"pos": tail}, "relation": relation}


def export(text, spans, relations):
    return {
        "text": text,
        "entities": [
            {"id": i, "label": "X", "start_offset": start, "end_offset": end}
            for i, (start, end) in enumerate(spans)
        ],
        "relations": [{"from_id": h, "to_id": t, "type": label} for h, t, label in relations],
    }


def test_rows_that_share_a_sentence_become_one_partly_labelled_doc(save, read, row):
    rows = [
        row(BORN, "Ada", "London", "born_in", id=7),
        row("Bo met Cy.", "Bo", "Cy", "met"),
        row(BORN, "Ada", "Turin", "NA", id=7),
    ]
    rows[0]["h"].update(type="PER", id="Q1")
    first, second = read(save("train.txt", rows))
    assert [(r.label, r.id) for r in get_rows(first)] == [("born_in", "7"), ("NA", "7@3")]
    assert get_rows(second)[0].id == "2"
    assert [(e.label_, e.kb_id_) for e in first.ents] == [("PER", "Q1"), *[("ENTITY", "")] * 2]
    assert not is_complete(first)
    assert sentence_starts(first).sum() == 1


def test_tokenised_text_gets_the_tokens_of_raw_text(save, read, english):
    words = "`` Ada 's Paris-based firm -LRB- Acme -RRB- ''"
    [doc] = read(save("c.jsonl", [tokens(words, [1, 2], [6, 7])]))
    assert [t.text for t in doc] == [t.text for t in english('"Ada\'s Paris-based firm (Acme)"')]
    assert [e.text for e in doc.ents] == ["Ada", "Acme"]


@pytest.mark.parametrize(
    "text", ["Paris-based Acme", "Paris's Acme", "Acme, Paris/2", "Acme@Paris"]
)
def test_an_entity_may_end_at_punctuation(save, read, row, triples, text):
    docs = read(save("c.jsonl", [row(text, "Acme", "Paris", "in")]))
    assert triples(docs) == [("Acme", "in", "Paris")]
    assert docs[0].text == text


def test_overlapping_arguments_are_both_mentions(save, read, row):
    [doc] = read(save("c.jsonl", [row("Karls Mutter kam.", "Karls Mutter", "Karls", "mother")]))
    assert [m.text for m in get_mentions(doc)] == ["Karls", "Karls Mutter"]


def test_the_annotators_labels_replace_the_distant_one(save, read, row):
    record = row(BORN, "Ada", "London", "NA", anno_relation_list=["born_in", "lived_in"], id="x")
    [doc] = read(save("c.jsonl", [record]))
    assert [(r.label, r.id) for r in get_rows(doc)] == [("born_in", "x"), ("lived_in", "x")]


@pytest.mark.parametrize("name", ["NA", "na", "no_relation", "None", "OTHER"])
def test_negative_labels_are_recognised_and_reported(save, read, row, triples, caplog, name):
    path = save("c.jsonl", [row(BORN, "Ada", "London", "born"), row(BORN, "Ada", "Turin", name)])
    with caplog.at_level(logging.INFO, "spacy_relsel"):
        assert triples(read(path))[1] == ("Ada", "NA", "Turin")
    assert (f'"{name}" (1 row' in caplog.text) == (name != "NA")  # which is our own word


def test_a_name_that_differs_from_its_offsets_is_reported(save, read, caplog):
    record = tokens("Ada Byron left Turin", [0, 1], [3, 4])
    record["h"]["name"] = "Ada Byron"
    read(save("c.jsonl", [record]))
    assert 'c.jsonl:1: an entity\'s "name" is not the text' in caplog.text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"t": {"pos": [16, 19]}}, 'inside the word "London."'),
        ({"t": {"pos": [16, 99]}}, "mark nothing"),
        ({"t": {"pos": [16]}}, "must be .start, end."),
        ({"t": {"pos": [None, 3]}}, "whole number"),
        ({"h": "Ada"}, "must be an object"),
        ({"relation": " "}, "relation is empty"),
        ({"token": ["Ada", 3]}, "must all be strings"),
        ({"token": ["Ada", "left"]}, "marks nothing in 2 tokens"),
        ({"text": "Ada \ud83d"}, "not valid JSON"),
    ],
)
def test_a_bad_row_is_named_by_file_line_and_cause(save, read, row, change, cause):
    good = row(BORN, "Ada", "London", "born_in")
    path = save("c.jsonl", f"{json.dumps(good)}\n\n{json.dumps(good | change)}\n")
    with pytest.raises(InputError, match=f"c.jsonl:3: .*{cause}"):
        read(path)
    errors = []
    assert len(get_rows(read(path, on_error=errors.append)[0])) == len(errors) == 1


@pytest.mark.parametrize("counted", ["NFC", "NFD"])
def test_decomposed_umlauts_keep_their_offsets(save, read, row, triples, counted):
    text, head, tail = (
        unicodedata.normalize(counted, s) for s in ("Jörg sah Köln", "Jörg", "Köln")
    )
    opennre = row(text, head, tail, "saw")
    for record in opennre, export(text, [opennre[end]["pos"] for end in "ht"], [(0, 1, "saw")]):
        line = unicodedata.normalize("NFD", json.dumps(record, ensure_ascii=False))
        assert triples(read(save("c.jsonl", line))) == [("Jörg", "saw", "Köln")]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_riedel_names_lose_their_underscores(save, read, triples, separator):
    sentence = "new_york_city lies in new_york -lrb- the state -rrb- . ###END###"
    line = separator.join(["m.1", "m.2", "new_york", "new_york_city", "/contains", sentence])
    [doc] = read(save("train.txt", line))
    assert doc.text == "new york city lies in new york ( the state ) ."
    assert [(e.start, e.kb_id_) for e in doc.ents] == [(0, "m.2"), (5, "m.1")]
    assert triples([doc]) == [("new york", "/contains", "new york city")]


def test_semeval_s_direction_decides_head_and_tail(save, read, triples):
    text = (
        '1\t"The <e1>smoke</e1> came from a <e2>fire</e2>."\r\n'
        "Cause-Effect(e2,e1)\r\nComment:\r\n\r\n"
        '2\t"A <e1>cat</e1> saw the<e2>dog</e2>."\r\nOther\r\nComment: none\r\n'
    )
    assert triples(read(save("TRAIN.TXT", text))) == [
        ("fire", "Cause-Effect", "smoke"),
        ("smoke", "NA", "fire"),
        ("cat", "NA", "dog"),
        ("dog", "NA", "cat"),
    ]
    with pytest.raises(InputError, match="TEST.TXT:1: .*relation on the next line"):
        read(save("TEST.TXT", text.splitlines()[0]))


def test_a_table_s_names_are_found_as_whole_words_closest_to_each_other(save, read):
    table = "Text;Subject;Object;Label\nAnn told Anna that Ann loves rome;Ann;Rome;loves\n"
    [relation] = get_rows(read(save("c.csv", table))[0])
    assert (relation.head.start, relation.tail.text, relation.id) == (4, "rome", "2")
    with pytest.raises(InputError, match='c.csv:3: "Bo" is not in the sentence'):
        read(save("c.csv", table + "Ann left;Ann;Bo;met\n"))


@pytest.mark.parametrize(
    "columns",
    [
        {"head": "Ann", "tail": "Rome", "head_start": 0, "head_end": 3, "tail_start": 23},
        {"head": "Ann", "tail": "Rome", "head_start": 1, "tail_start": 24},  # from 1
        {"subj": "Ann", "obj": "Rome", "subj_start": 0, "obj_start": 6},  # tokens
        {"term1": "Ann", "b1": 0, "e1": 3, "term2": "Rome", "b2": 23, "e2": 27},
        {"e1": 17, "e2": 18, "entity1": "Ann", "entity2": "Rome", "h_pos": "[0, 3]"},
        {"head_start": 0, "head_end": 3, "tail_start": 23, "tail_end": 27},
        {"head": "Ann Lee", "tail": "Rome", "head_span": "0-3"},
    ],
)
def test_a_table_s_offsets_say_which_mention_is_meant(tmp_path, read, columns):
    row = {"sentence": "Ann told Bo, Ann loves Rome", "relation": "loves", **columns}
    write_table(tmp_path / "c.csv", list(row), [row.values()])
    [(head, tail, *_)] = get_rows(read(tmp_path / "c.csv")[0])
    assert (head.start, head.text, tail.text) == (0, "Ann", "Rome")


def test_doccano_s_zip_counts_utf_16_units_and_is_complete(tmp_path, read, triples):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        record = export("😊😊 Ada met Bo", [(5, 9), (13, 15)], [(0, 1, "met")])
        archive.writestr("all.jsonl", json.dumps(record))
    [doc] = read(tmp_path / "export.zip")
    assert triples([doc]) == [("Ada", "met", "Bo")]
    assert is_complete(doc)


def test_a_doccano_relation_must_end_at_an_entity(save, read):
    with pytest.raises(InputError, match='c.jsonl:1: a "met" relation ends at id "4"'):
        read(save("c.jsonl", [export("Ada met Bo", [(0, 3)], [(0, 4, "met")])]))


def test_the_rel_component_tutorial_s_corpora_are_read(tmp_path, read, triples, english):
    doc = english("Ada Byron met Bo")
    doc.ents = [Span(doc, 0, 2, "PER"), Span(doc, 3, 4, "PER")]
    doc.spans["mine"] = [doc[1:2]]
    doc.user_data["._.", "rel", None, None] = {
        (0, 3): {"met": 1.0, "sued": 0.0},
        (3, 0): {"met": 0},
    }
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "c.spacy")
    [loaded] = read(tmp_path / "c.spacy")
    assert triples([loaded]) == [("Ada Byron", "met", "Bo")]
    assert is_complete(loaded) and loaded.spans["mine"][0].text == "Byron"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("c.jsonl", "\n", "is empty"),
        ("c.jsonl", '[{"h": 1}', "not valid JSON"),
        ("c.jsonl", '{"text": "Hello"}', "has neither"),
        ("c.txt", "Just a sentence.", "not a corpus"),
        ("c.csv", "sentence,head,tail,relation\n", "no usable rows"),
        ("c.csv", "sentence,head,tail\na,b,c\n", 'no column "relation"'),
        ("c.spacy", "text", "damaged"),
        ("c.jsonl.gz", "text", "damaged"),
        ("c.xlsx", "text", "damaged"),
    ],
)
def test_a_file_that_is_no_corpus_gets_its_cause(save, read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(save(name, content))


def test_corpora_are_told_from_raw_texts(save, row):
    assert is_corpus(save("a.txt", [row(BORN, "Ada", "London", "born_in")]))
    assert is_corpus(save("b.csv", "sentence,head,tail,relation\n"))
    texts = {"c.txt": BORN, "d.jsonl": [{"text": BORN}], "e.csv": "id,text\n1,Hello"}
    assert not any(is_corpus(save(*item)) for item in texts.items())
