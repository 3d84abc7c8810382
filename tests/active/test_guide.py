"""What annotators are shown, and how their answers are taken. No server is needed."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_relsel import read_corpus
from spacy_relsel.active.guide import SHOWN, type_names
from spacy_relsel.active.layout import drawable
from spacy_relsel.novels.labels import LABELS
from spacy_relsel.relation import CONFIRMED, NA, get_relations, get_rows


def lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def turned(task):
    arcs = [a | {"from_id": a["to_id"], "to_id": a["from_id"]} for a in task["relations"]]
    return task | {"relations": arcs}


def test_long_labels_show_the_part_that_differs():
    labels = ["spouse", "/people/person/children", "per:stateorprovince_of_birth"]
    labels += ["per:stateorprovince_of_death", "headquartered_in"]
    names = type_names(labels, {})
    shown = [name[:SHOWN].strip() for name in names.values()]
    assert shown == ["spouse", "children", "per…birth", "per…death", "headquartere"]
    assert all(label in name for label, name in names.items())


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sets(st.lists(st.sampled_from(["a", "b", "/", "person"]), min_size=1).map("".join)))
def test_any_labels_are_told_apart(labels):
    names = type_names(sorted(labels), {}).values()
    assert len({name[:SHOWN] for name in names}) == len(labels)


def test_novels_get_german_names_and_a_german_guideline(label, corpus):
    label("seed", corpus("pool.jsonl", 5), "--labels", "novels", "--lang", "de", "--reader", "none")
    label("push", "--file", "out.jsonl")
    names = [each["text"] for each in json.loads(Path("rounds/relation-types.json").read_text())]
    assert len({name[:SHOWN] for name in names}) == len(LABELS)
    assert all(name.endswith(f"[{each}]") for name, each in zip(names, LABELS, strict=True))
    assert [name[-15:] for name in names if "Schwiegermutter" in name] == ["hasParentInLaw]"]
    guideline = Path("rounds/guideline.md").read_text("utf-8")
    assert "Rechtsklick" in guideline and "Regeln für Figuren" in guideline
    assert "| Freund(in) | hasFriend | Freundin, Vertraute, befreundet | beliebig |" in guideline


def test_a_meaning_stays_text_in_the_guideline(label, corpus):
    Path("labels.csv").write_text("label,meaning\nborn_in,<b>where</b> | born\n")
    label("seed", corpus("pool.jsonl", 5), "--labels", "labels.csv", "--reader", "none")
    label("push", "--file", "out.jsonl")
    assert r"| born\_in | \<b\>where\</b\> \| born |" in Path("rounds/guideline.md").read_text()


def test_a_sentence_gets_the_suggestions_that_doccano_can_draw():
    entities = [{"id": i, "start_offset": 21 * i} for i in range(15)]
    arcs = [{"from_id": head, "to_id": tail} for head in (0, 1) for tail in range(2, 15)]
    marks = {"text": "x" * 317, "entities": entities, "relations": arcs}
    kept = drawable(marks)["relations"]
    assert arcs[0] in kept and arcs[-1] not in kept and len(kept) >= 8
    assert drawable(marks | {"relations": arcs[:5]})["relations"] == arcs[:5]


def test_only_a_symmetric_arc_is_right_the_other_way_round(label, corpus, jsonl, tmp_path):
    rows = [r for doc in read_corpus(corpus("distant.jsonl", 60)) for r in get_relations(doc)]
    jsonl(tmp_path / "selection.jsonl", [{"id": r.id, "label": r.label, "score": 1} for r in rows])
    label("seed", "distant.jsonl", "--selection", "selection.jsonl")
    label("push", "--file", "out.jsonl")
    jsonl(tmp_path / "in.jsonl", map(turned, lines("out.jsonl")))
    label("pull", "--file", "in.jsonl", "--confirmed")
    verdicts = {(each["label"], each["correct"]) for each in lines("rounds/judgments.jsonl")}
    assert verdicts == {("spouse", True), ("employs", False)}


@pytest.mark.parametrize("name", ["c.spacy", "c.jsonl", "c.doccano.jsonl"])
def test_pulled_rows_are_marked_as_peoples(name, label, seeded, truth, jsonl, tmp_path):
    seeded(3)
    label("push", "--file", "out.jsonl")
    jsonl(tmp_path / "in.jsonl", [task | truth(task["text"]) for task in lines("out.jsonl")])
    label("pull", "--file", "in.jsonl", "--confirmed", "--output", name)
    rows = [row for doc in read_corpus(name) for row in get_rows(doc)]
    marked = sorted(row.label for row in rows if row.id.startswith(CONFIRMED))
    assert marked == [NA] * 3 + ["employs", "spouse"]  # no NA against the symmetric "spouse"
    if "doccano" in name:
        assert NA not in [arc["type"] for line in lines(name) for arc in line["relations"]]
