import json

import pytest

from spacy_relsel import InputError, write_corpus
from spacy_relsel.workflows.prediction import predict_file


def test_a_folder_s_docs_and_raw_texts_are_both_read(model_dir, world, known_sentence, tmp_path):
    write_corpus([world.doc("Ada once founded there Acmex.")], tmp_path / "in" / "old.spacy")
    (tmp_path / "in" / "a.txt").write_text(known_sentence)
    predict_file(str(model_dir), str(tmp_path / "in"), str(tmp_path / "out.json"))
    rows = json.loads((tmp_path / "out.json").read_text())
    assert [row["text"] for row in rows] == ["Ada once founded there Acmex.", known_sentence]


def test_output_on_text_without_punctuation_grows_in_step_with_it(
    model_dir, known_sentence, tmp_path
):
    sizes = []
    for repeats in 100, 300:
        (tmp_path / "a.txt").write_text(f"{known_sentence[:-1]} " * repeats)
        predict_file(str(model_dir), tmp_path / "a.txt", tmp_path / "out.jsonl")
        sizes.append((tmp_path / "out.jsonl").stat().st_size)
    assert 0 < sizes[1] < 4 * sizes[0]


def test_text_per_says_what_one_text_is(relsel, model_dir, known_sentence, tmp_path):
    (tmp_path / "a.txt").write_text(known_sentence.replace(" ", "\n", 2))
    arguments = "predict", model_dir, tmp_path / "a.txt", "-o", tmp_path / "out.csv", "--text-per"
    assert "Wrote 0 rel" in relsel(*arguments, "line")
    assert "Wrote 1 rel" in relsel(*arguments, "paragraph")


@pytest.mark.parametrize("name", ["x.xls", "x.ods", "x.html"])
@pytest.mark.parametrize("command", ["predict", "facts", "evaluate"])
def test_no_output_goes_under_another_format_s_name(
    relsel, model_dir, corpus_files, tmp_path, command, name
):
    with pytest.raises(InputError, match=name):
        relsel(command, model_dir, corpus_files[1], "-o", tmp_path / name)
    assert not list(tmp_path.iterdir())
