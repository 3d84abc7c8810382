import csv
import json
import resource
import shutil
import signal
import subprocess
import sys

import pytest
import spacy

from spacy_relsel import InputError, get_relations, read_corpus, write_corpus

BRIEF = "--set", "training.max_epochs=3", "--reader", "none"
QUICK = *BRIEF, "--fast"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_selection_has_every_positive_row(model_dir, corpus_files):
    rows = [(r["id"], r["relation"]) for r in lines(corpus_files[0]) if r["relation"] != "NA"]
    selection = lines(model_dir / "selection.jsonl")
    assert [(row["id"], row["label"]) for row in selection] == rows
    assert all(row["keep"] == (row["score"] >= 0.5) for row in selection)


def test_a_fresh_process_loads_the_model_and_runs_on_raw_text(python, model_dir, corpus_files):
    row = next(row for row in lines(corpus_files[0]) if row["id"].startswith("right"))
    code = "import sys, spacy; print(spacy.load(sys.argv[1])(sys.argv[2])._.relations[0].label)"
    assert python("-c", code, model_dir, row["text"]).strip() == row["relation"]


def test_the_same_seed_gives_the_same_model(relsel, corpus_files, tmp_path):
    def weights(name, seed):
        relsel("train", corpus_files[0], "-o", tmp_path / name, "--seed", seed, *QUICK)
        stored = spacy.load(tmp_path / name).get_pipe("relation_selector").model
        return stored.get_param("conv").tobytes(), lines(tmp_path / name / "selection.jsonl")

    assert weights("a", 1) == weights("b", 1) != weights("a", 2)


def test_a_label_that_train_lacks_is_reported_and_missed(relsel, world, model_dir, tmp_path):
    docs = world.corpus(40, related=1, verbs={"founded": "founder", "sold": "seller"})
    write_corpus(docs, tmp_path / "dev.spacy")
    printed = relsel("evaluate", model_dir, tmp_path / "dev.spacy", "-o", tmp_path / "scores.json")
    by_label = json.loads((tmp_path / "scores.json").read_text())["rel_per_type"]
    assert '"seller" was not among the training labels' in printed
    assert (by_label["founder"]["r"], by_label["seller"]["r"]) == (1, 0)


def test_training_goes_on_from_a_model_with_a_new_label(relsel, world, model_dir, tmp_path):
    verbs = {"founded": "founder", "bought": "owner"}
    write_corpus(world.corpus(200, verbs=verbs), tmp_path / "new.spacy")
    relsel(
        "train",
        tmp_path / "new.spacy",
        "--base",
        model_dir,
        "-o",
        tmp_path / "model",
        *QUICK,
        "--set",
        "threshold=0.45",
    )
    nlp = spacy.load(tmp_path / "model")
    assert nlp.get_pipe("relation_selector").threshold == 0.45
    assert nlp.get_pipe("relation_selector").labels[-1] == "owner"
    for verb, label in verbs.items():
        found = world.extract(nlp, f"Ada once {verb} there Initech in 1999.")
        assert found == [("Ada", label, "Initech")]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.spacy", "out.doccano.jsonl"])
def test_predictions_are_a_corpus(relsel, model_dir, corpus_files, tmp_path, name):
    def relations(path):
        found = (r for doc in read_corpus(path) for r in get_relations(doc))
        return [(r.head.text, r.label, r.tail.text) for r in found]

    relsel("predict", model_dir, corpus_files[1], "-o", tmp_path / name)
    assert relations(tmp_path / name) == relations(corpus_files[1])


def test_predictions_from_raw_text_point_into_it(relsel, model_dir, corpus_files, tmp_path):
    row = next(row for row in lines(corpus_files[0]) if row["id"].startswith("right"))
    text = f"😀 Nothing here. {row['text']} Nor here."
    (tmp_path / "texts.jsonl").write_text(json.dumps({"id": "t", "text": text}))
    relsel("predict", model_dir, tmp_path / "texts.jsonl", "-o", tmp_path / "out.jsonl")
    (found,) = lines(tmp_path / "out.jsonl")
    assert (found["id"], found["text"], found["relation"]) == ("t", row["text"], row["relation"])
    assert text[found["offset"] :][slice(*found["t"]["pos"])] == row["t"]["name"]


def test_predict_takes_pairs_without_labels_and_docs_without_entities(
    relsel, world, model_dir, corpus_files, tmp_path
):
    row = next(row for row in lines(corpus_files[0]) if row["id"].startswith("right"))
    label = row.pop("relation")
    (tmp_path / "in.jsonl").write_text(json.dumps(row))
    cells = row["text"].replace(row["h"]["name"], "Zoe"), "Zoe", row["t"]["name"], "PER", "ORG"
    (tmp_path / "in.csv").write_text("text,head,tail,head_type,tail_type\n" + ",".join(cells))
    spacy.tokens.DocBin(docs=[world.nlp(row["text"])]).to_disk(tmp_path / "in.spacy")
    for name in "in.jsonl", "in.csv", "in.spacy":
        relsel("predict", model_dir, tmp_path / name, "-o", tmp_path / "out.jsonl")
        assert [found["relation"] for found in lines(tmp_path / "out.jsonl")] == [label]


def test_clean_writes_kept_rows_suspects_and_a_page(relsel, world, corpus_files, tmp_path, page):
    hostile = "=1 😀 </script><b>x</b> "
    rows = lines(corpus_files[0])
    for row in rows:
        row["text"] = hostile + row["text"]
        for end in "ht":
            row[end]["pos"] = [place + len(hostile) for place in row[end]["pos"]]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    out = tmp_path / "out"
    relsel("clean", tmp_path / "in.jsonl", "-o", out, *BRIEF)

    suspects = table(out / "suspects.csv")
    dropped = {row["id"] for row in suspects}
    assert lines(out / "kept.jsonl") == [row for row in rows if row["id"] not in dropped]
    assert sum(i.startswith("wrong") for i in dropped) > 0.9 * len(dropped) > 30
    assert sorted(suspects, key=lambda row: float(row["score"])) == suspects
    assert not suspects[0]["sentence"].startswith("=")

    page.goto((out / "report.html").as_uri())
    assert page.locator("#curves polyline").count() == 3
    assert page.inner_text("#count") == f"{len(dropped)} listed."
    page.fill("#search", suspects[0]["head"])
    assert page.locator(".row mark").all_inner_texts() == [suspects[0]["head"], suspects[0]["tail"]]
    assert hostile in page.inner_text(".row")
    assert "The wording is unlike" in page.inner_text(".reason")
    page.click(".row >> text=Yes")
    with page.expect_download() as download:
        page.click("#save")
    saved = json.loads(download.value.path().read_text())
    assert (saved["key"], saved["correct"]) == (suspects[0]["key"], True)


def test_mistakes_are_named_and_nothing_is_lost(relsel, world, model_dir, corpus_files, tmp_path):
    corpus, model = corpus_files[0], shutil.copytree(model_dir, tmp_path / "model")
    (model / "notes.txt").write_text("mine")
    (model / "relation_selector" / "model").write_bytes(b"\x85cut")
    write_corpus(world.corpus(5, related=0), tmp_path / "na.jsonl")
    write_corpus(world.corpus(9, verbs={"sold": "seller"}), tmp_path / "other.jsonl")
    new = "-o", tmp_path / "new"
    for message, arguments in {
        "holds other files": ["train", corpus, "-o", tmp_path],
        "other than NA": ["train", tmp_path / "na.jsonl", *new],
        "none of the model's labels": ["train", corpus, "--dev", tmp_path / "other.jsonl", *new],
        "setting is wrong": ["train", corpus, "--set", "thresold=1", *new],
        "no such setting": ["train", corpus, "--set", "training.max_epoch=3", *new],
        "max_epochs": ["train", corpus, "--set", "training.max_epochs=ten", *new],
        "2 folds": ["train", corpus, "--set", "critics.folds=1", *new],
        "trained already": ["train", corpus, "--base", model_dir, "--set", "model.width=8", *new],
        "is damaged": ["evaluate", model, corpus],
        "no such spaCy pipeline": ["evaluate", tmp_path / "missing", corpus],
        "also an input": ["predict", model, corpus, "-o", corpus],
    }.items():
        with pytest.raises(InputError, match=message):
            relsel(*arguments)
    assert (model / "notes.txt").exists() and not (tmp_path / "new").exists()


def test_ctrl_c_leaves_the_best_epoch_beside_an_earlier_model(
    world, model_dir, corpus_files, tmp_path
):
    output = shutil.copytree(model_dir, tmp_path / "model")
    command = ["train", corpus_files[0], "-o", output, "--set", "training.max_epochs=9999"]
    command += ["--reader", "none", "--fast"]
    process = subprocess.Popen(
        [sys.executable, "-m", "spacy_relsel", *command], stderr=subprocess.PIPE, text=True
    )
    assert any(line.startswith("Training for ") for line in process.stderr)
    assert any(line.startswith("Epoch 4") for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1] and process.returncode != 0
    weights = "relation_selector/model"
    assert (output / weights).read_bytes() == (model_dir / weights).read_bytes()
    found = world.extract(spacy.load(output / "checkpoint"), "Ada once founded there Initech.")
    assert found == [("Ada", "founder", "Initech")]


def test_a_full_disk_gets_one_line_and_keeps_the_old_output(model_dir, corpus_files, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("old")
    result = subprocess.run(
        [sys.executable, "-m", "spacy_relsel", "predict", model_dir, corpus_files[0], "-o", output],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert result.returncode == 1 and result.stderr.splitlines()[-1] == "Error: File too large"
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "old"
