import os
from pathlib import Path

import pytest

from spacy_relsel import InputError
from spacy_relsel.files import write_lines
from spacy_relsel.saving import discard, is_edited, replacing


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def write_folder(folder, files, meanwhile=lambda: None):
    with replacing(folder) as draft:
        for name, text in files.items():
            write_lines(draft / name, [text])
        meanwhile()


def test_our_own_output_is_replaced_and_an_edited_one_is_kept(tmp_path):
    path = tmp_path / "a.doccano.jsonl"
    write_lines(path, ["first"])
    write_lines(path, ["second"])
    assert (contents(tmp_path), is_edited(path)) == ({path.name: "second"}, False)
    for note in "note 1", "note 2":
        path.write_text(note)
        assert is_edited(path)
        write_lines(path, ["new"])
    assert path.read_text() == "new"
    assert [(copy.name, copy.read_text()) for copy in sorted(tmp_path.glob("*.yours-*"))] == [
        ("a.yours-1.doccano.jsonl", "note 1"),
        ("a.yours-2.doccano.jsonl", "note 2"),
    ]


def test_a_file_that_we_never_wrote_is_kept(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("hers")
    write_lines(tmp_path / "a.csv", ["ours"])
    assert contents(tmp_path) == {"a.csv": "ours", "a.yours-1.csv": "hers"}
    assert "kept as a.yours-1.csv" in caplog.text


def test_a_folder_loses_only_our_untouched_files(tmp_path):
    out = tmp_path / "out"
    write_folder(out, {"a.csv": "1", "b.csv": "1", "old/c": "1", "d.csv": "1", "sub/e": "1"})
    (out / "b.csv").write_text("edited")
    (out / "d.csv").write_text("edited")
    new = {"a.csv": "2", "b.csv": "2", "sub/e": "2"}
    write_folder(out, new, lambda: (out / "sub" / "notes").write_text("saved during the run"))
    hers = {"b.yours-1.csv": "edited", "d.csv": "edited", "sub/notes": "saved during the run"}
    assert contents(out) == new | hers
    assert not (out / "old").exists()
    write_lines(out / "scores.json", ["another command's"])
    hers["scores.json"] = "another command's"
    write_folder(out, new)
    assert contents(out) == new | hers
    discard(out)
    assert contents(out) == hers


def test_the_working_folder_can_be_an_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for text in "12":
        write_folder(Path(), {"a": text})
    assert contents(Path.cwd()) == {"a": "2"}


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a device or a pipe"):
        write_lines(tmp_path / "pipe", ["ours"])
    assert (tmp_path / "pipe").is_fifo()


def test_a_failed_run_changes_nothing(tmp_path):
    write_folder(tmp_path, {"a": "1"})
    with pytest.raises(ZeroDivisionError):
        write_folder(tmp_path, {"a": "2"}, lambda: 1 / 0)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".relsel-written.json", "a"]
    assert contents(tmp_path) == {"a": "1"}
