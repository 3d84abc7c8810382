from pathlib import Path

import pytest

from spacy_relsel.active.scheme import Scheme
from spacy_relsel.novels import LISTS
from spacy_relsel.novels.german.lexicon import lookup, nouns
from spacy_relsel.novels.labels import LABELS, MAIN_TYPES, SYMMETRIC, inverse, lineage, main_type

ROOT = Path(__file__).parents[2]


def test_57_labels_hang_under_four_types():
    assert (len(LABELS), len(MAIN_TYPES)) == (57, 4)
    assert lineage("hasMother") == ["hasMother", "hasParent", "hasFamilyRelation"]
    assert {main_type(label) for label in LABELS} == set(MAIN_TYPES)


def test_turning_a_label_twice_gives_it_back_or_a_coarser_one():
    assert all(inverse(inverse(label)) in lineage(label) for label in LABELS)
    assert all(inverse(label) == label for label in SYMMETRIC)


def test_gender_narrows_an_inverse():
    assert [inverse("hasMother", sex) for sex in ("f", None)] == ["hasDaughter", "hasChild"]
    assert inverse("hasUncle", "f") == "hasNiece"


def test_the_lists_for_labelling_rounds_match_the_labels():
    scheme = Scheme().with_files(LISTS / "labels.csv", LISTS / "words.csv")
    assert scheme.labels == {name: label.parent or "" for name, label in LABELS.items()}
    assert set(scheme.symmetric) == SYMMETRIC
    assert {main_type(label) for label in scheme.words.values()} == set(MAIN_TYPES)


def test_the_guideline_names_every_label():
    page = (ROOT / "docs/german-labels.md").read_text("utf-8")
    assert [label for label in LABELS if f"`{label}`" not in page] == []


def test_the_lexicon_lists_a_word_once_and_with_a_known_label():
    lemmas = [noun.lemma for noun in nouns()]
    assert sorted(word for word in set(lemmas) if lemmas.count(word) > 1) == []
    assert {noun.label for noun in nouns()} <= {None, *LABELS}


@pytest.mark.parametrize(
    ("word", "gender", "label"),
    [
        ("Töchterlein", "f", "hasDaughter"),
        ("Wirthinn", "f", "hasHost"),
        ("Jugendfreundes", "m", "hasFriend"),
        ("Collegen", "m", "hasColleague"),
        ("Großmutter", "f", "hasGrandmother"),
        ("Gräfin", "f", None),
        ("Forstmann", "m", None),
    ],
)
def test_the_lexicon_derives_forms(word, gender, label):
    assert (lookup(word).gender, lookup(word).label) == (gender, label)
