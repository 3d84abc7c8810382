"""The built wheel, in an environment that has only the dependencies from this one."""

import os
import sysconfig
import venv
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    venv.create(folder / "env")
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run = partial(python, executable=folder / "env" / "bin" / "python", cwd=folder, env=env)
    run("-m", "pip", "install", "--no-deps", "--ignore-installed", *folder.glob("*.whl"))
    return folder, run


def test_the_wheel_holds_every_file_of_the_package(installed):
    def files(folder):
        found = (path for path in folder.rglob("*.*") if "__pycache__" not in path.parts)
        return {path.relative_to(folder) for path in found}

    (copy,) = installed[0].glob("env/lib/*/site-packages/spacy_relsel")
    assert files(copy) == files(ROOT / "spacy_relsel")


def test_it_trains_and_the_packaged_pipeline_loads_with_no_import(installed, corpus_files):
    folder, run = installed
    quick = "--set", "training.max_epochs=3", "--reader", "none", "--fast"
    run(folder / "env" / "bin" / "relsel", "train", corpus_files[0], "-o", "model", *quick)
    (folder / "packages").mkdir()
    run("-m", "spacy", "package", "model", "packages", "--name", "demo", "--build", "none")
    (source,) = (folder / "packages").iterdir()
    assert "spacy-relsel" in (source / "meta.json").read_text().replace("_", "-")
    run("-m", "pip", "install", "--no-deps", source)
    code = """
import sys, spacy
nlp = spacy.load("en_demo")
doc = nlp.make_doc("Ada once founded there Initech in 1999.")
doc.ents = [doc.char_span(0, 3, "PER"), doc.char_span(23, 30, "ORG")]
print(nlp(doc)._.relations[0].label, sys.modules["spacy_relsel"].__file__)
"""
    label, home = run("-c", code).split()
    assert label == "founder" and Path(home).is_relative_to(folder)


def test_it_reads_a_novel(installed):
    folder, run = installed
    (folder / "buch.txt").write_text("Lotte kam heim. Lottes Mutter wartete schon am Tor.")
    run(folder / "env" / "bin" / "relsel", "novel", "buch.txt", "-o", "out")
    assert "hasMother" in (folder / "out" / "buch" / "relations.csv").read_text()


def test_the_pooling_compiles_where_no_cache_can_be_written(python):
    code = """
from numba.core.caching import CacheImpl
CacheImpl._locator_classes = []  # as on a read-only install without a home folder
import numpy as np, torch
from spacy_relsel.models.cnn.pooling import pool
both = np.array([[0, 1]])
print(pool(torch.ones(2, 1), torch.ones(2, 3, 1), both, both).atanh().round().item())
"""
    assert python("-c", code).strip() == "3.0"
