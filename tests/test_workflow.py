"""`spacy project`, in a copy of the project's folder."""

import json
import os
import shlex
import shutil
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_relsel import read_corpus
from spacy_relsel.cli import unquoted

ROOT = Path(__file__).parents[1]


@pytest.fixture
def project(tmp_path, python):
    folder = tmp_path / "a project"
    shutil.copytree(ROOT / "assets" / "starter", folder / "assets" / "starter")
    shutil.copy(ROOT / "project.yml", folder)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return folder, partial(python, "-m", "spacy", "project", cwd=folder, env=env)


def test_train_goes_from_texts_and_facts_to_a_model_and_skips_finished_steps(project, small_reader):
    folder, command = project
    for name, lines in ("texts.txt", 200), ("dev.jsonl", 50):  # the reader is slow
        path = folder / "assets" / "starter" / name
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:lines]))
    train = "run", "train", ".", "--vars.reader", small_reader
    assert "Rosalind Franklin --born_in--> London" in command(*train)
    assert json.loads((folder / "metrics" / "scores.json").read_text())["rel_micro_f"] > 0.6
    doc = spacy.load(folder / "training" / "model")("Marie Curie was born in Warsaw.")
    assert [(r.head.text, r.label) for r in doc._.relations] == [("Marie Curie", "born_in")]
    assert command(*train).count("Skipping") == 4


def test_no_script_hands_on_its_quotes_on_windows():
    """There, weasel splits a script without taking its quotes away, and only `relsel` does that."""
    commands = srsly.read_yaml(ROOT / "project.yml")["commands"]
    for script in (script for command in commands for script in command["script"]):
        arguments = shlex.split(script, posix=False)
        if arguments[:3] == ["python", "-m", "spacy_relsel"]:
            arguments = list(map(unquoted, arguments))
        assert arguments == shlex.split(script)


def test_nyt10m_is_an_optional_download(project, tmp_path):
    folder, command = project
    row = {"text": "Ada left Rome.", "h": {"pos": [0, 3]}, "t": {"pos": [9, 13]}, "relation": "NA"}
    for part in "train", "val", "test":
        (tmp_path / f"nyt10m_{part}.txt").write_text(json.dumps(row))
    settings = srsly.read_yaml(folder / "project.yml")
    settings["assets"] = [asset for asset in settings["assets"] if "nyt10m" in asset["dest"]]
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        settings["vars"]["nyt10m"] = f"http://127.0.0.1:{web.server_port}"
        srsly.write_yaml(folder / "project.yml", settings)
        command("assets")
        assert not list(folder.glob("assets/downloads/*"))
        command("assets", "--extra")
        web.shutdown()
    files = sorted(folder.glob("assets/downloads/*"))
    assert [doc.text for file in files for doc in read_corpus(file)] == [row["text"]] * 3
