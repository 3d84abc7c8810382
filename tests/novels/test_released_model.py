"""A German model that was corrected with 0.1.0 must open, and keep its corrections."""

import shutil
from pathlib import Path

import pytest

from spacy_relsel import novels
from spacy_relsel.novels.correcting import correct

# What `relsel correct` of 0.1.0 wrote, without the tokenizer and the mention tagger, which it
# leaves as they are. To keep it small, the base had learnt only 120 sentences of the summaries.
FIXTURE = Path(__file__).parents[1] / "fixtures" / "german-1"
TEXT = "Da kam sein Steuermann an Bord. Ihr Maler kam. Anna rief ihre Mutter."
CORRECTED = ["hasProvider", "hasGuest", "hasMother"]


@pytest.fixture
def model(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "model")
    shutil.copy(novels.MODEL / "tokenizer", folder)
    shutil.copytree(novels.MODEL / "character_mentions", folder / "character_mentions")
    return folder


def labels(doc):
    return [relation.label for relation in doc._.relations]


def test_it_opens_with_its_corrections_and_finds_characters(model):
    doc = novels.load(model)(TEXT)
    assert labels(doc) == CORRECTED != labels(novels.load()(TEXT))
    assert "Anna" in [character.name for character in doc._.characters]


def test_further_corrections_add_to_the_old_ones(model, tmp_path):
    (tmp_path / "more.txt").write_text("[Sein|a|1] [Müller|b|2] schlief. {1 hasClient 2}", "utf-8")
    correct(tmp_path / "more.txt", model, base=model)
    assert labels(novels.load(model)(f"{TEXT} Sein Müller schlief.")) == [*CORRECTED, "hasClient"]
