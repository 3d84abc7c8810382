import json
from pathlib import Path

import pytest

from spacy_relsel import InputError, read_corpus, write_corpus
from spacy_relsel.active.agreement import measure_agreement


def test_simulated_uncertainty_finds_more_relations_than_chance_and_repeats(label, corpus):
    write_corpus(read_corpus(corpus("pool.jsonl", 400)), Path("pool.spacy"))
    command = "simulate", "pool.spacy", "--test", corpus("test.jsonl", 150, seed=1)
    for name in "first", "again":
        label(
            *command,
            "--output",
            f"{name}.json",
            "--size",
            20,
            "--sentences",
            90,
            "--reader",
            "none",
        )
    assert Path("first.json").read_text() == Path("again.json").read_text()
    curves = json.loads(Path("first.json").read_text())
    for curve in curves.values():
        assert [point["sentences"] for point in curve] == [20, 40, 60, 80, 90]
    ours, chance = curves["uncertainty"][-1], curves["random"][-1]
    assert ours["relations"] > chance["relations"] and ours["f1"] >= chance["f1"] > 0


def test_a_pool_without_relations_cannot_be_simulated(label, corpus, truth, jsonl, tmp_path):
    pool = jsonl(tmp_path / "pool.jsonl", [truth("Ada saw Finn.")])
    with pytest.raises(InputError, match="needs pairs with a relation"):
        label("simulate", pool, "--test", corpus("test.jsonl", 20), "--output", "out.json")


def test_agreement_matches_a_count_by_hand(truth, jsonl, tmp_path):
    def person(name, *arcs):
        records = [
            truth(f"Ada saw Finn in {year}.")
            | {
                "relations": [dict(zip(("from_id", "to_id", "type"), arc, strict=True))]
                if arc
                else []
            }
            for year, arc in enumerate(arcs)
        ]
        return list(read_corpus(jsonl(tmp_path / name, records)))

    first = person("a.jsonl", (0, 1, "x"), (0, 1, "x"), (0, 1, "y"), (0, 1, "x"), (0, 1, "x"))
    second = person("b.jsonl", (0, 1, "x"), (0, 1, "y"), (1, 0, "y"), None)
    found = measure_agreement(first, second)
    assert found.texts == 4
    assert found.labelled[:3] == pytest.approx((1 / 3, 1 / 4, 2 / 7))
    # Of 8 pairs they agree on 5. By chance they would on (4 * 3 + 4 * 5) / 64, a half.
    assert found.unlabelled == pytest.approx((2 / 3, 2 / 4, 4 / 7, 0.25))
    assert measure_agreement(first, second, {"y"}).labelled.recall == pytest.approx(2 / 4)
