import re

import pytest

from spacy_relsel import get_relations, novels
from spacy_relsel.novels.summaries import read_summaries

OVERRULED = pytest.mark.xfail(strict=True, reason="The MaxEnt overrules a rule that is right.")


@pytest.fixture(scope="module")
def nlp():
    return novels.load(exclude=["character_mentions", "characters"])


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Da kam [seine] liebe, alte [Mutter].", "seine hasMother Mutter"),
        ("Die [Frau] des jungen [Kanzlers] schwieg.", "Kanzlers hasWife Frau"),
        ("[Peter's] [Frau] schwieg.", "Peter's hasWife Frau"),
        (
            "Es war ein [Freund] von [Lottes] [Vater].",
            "Lottes hasFather Vater; Vater hasFriend Freund",
        ),
        ("Dort saßen [ihr] [Vater] und [Bruder].", "ihr hasBrother Bruder; ihr hasFather Vater"),
        ("[Ich] habe ein [Töchterchen].", "Ich hasDaughter Töchterchen"),
        ("[Ihn] liebte [Anna] längst.", "Anna loves Ihn"),
        ("Als [Anna] [sich] mit [Paul] verlobte, schneite es.", "Anna hasFiance Paul"),
        ("[Paul] warb um [Anna].", "Anna hasSuitor Paul"),
        ("[Paul] machte [ihr] den Hof.", "ihr hasSuitor Paul"),
        ("[Ich] bete [dich] an.", "Ich loves dich"),
        ("[Ich] hab' [dich] lieb.", "Ich loves dich"),
        ("[Er] nahm [Anna] zur Frau.", "Er hasSpouse Anna"),
        ("[Anna] war dem [Grafen] verlobt.", "Anna hasFiance Grafen"),
        ("Da kam [seine] geliebte [Anna].", "seine loves Anna"),
        ("[Anna] verließ [ihn] und heiratete [Paul].", "Anna hasSpouse Paul"),
        pytest.param(
            "[Paul], [den] [sie] erzog, heiratete [Anna].", "Paul hasSpouse Anna", marks=OVERRULED
        ),
        ("Nach dem Tod der [Gräfin] heiratete [Paul] die [Magd].", "Paul hasSpouse Magd"),
        ("Wie geht es [Ihrer] [Frau] [Mutter]?", "Ihrer hasMother Mutter"),
        ("[Vater] und [Sohn] hatten Hunger.", ""),
        ("[Anna] hatte keine [Kinder].", ""),
        ("[Ich] gehe mit [dir].", ""),
        pytest.param("Man hielt [sie] für [seine] [Tochter].", "", marks=OVERRULED),
        ("[Mein] [Gott], wie spät!", ""),
        ("Guten Abend, [mein] [Herr]!", ""),
        ("[Er] liebt [sie] nicht.", ""),
        ("Wenn [er] [sie] heiratete, wäre es gut.", ""),
        ("Werde [meine] [Frau]!", ""),
    ],
)
def test_the_shipped_classifier_finds_what_a_sentence_states(nlp, tmp_path, sentence, expected):
    (tmp_path / "one.txt").write_text(re.sub(r"\]", "|x]", sentence), "utf-8")
    (doc,) = read_summaries(tmp_path, nlp)
    found = [f"{r.head} {r.label} {r.tail}" for r in get_relations(nlp(doc))]
    assert "; ".join(sorted(found)) == expected


def test_tokens_keep_apostrophes_and_abbreviations(nlp):
    tokens = nlp("»Effi's Mutter, Frau v. Briest (geb. Belling), hab' ich's gesagt...«")
    expected = "» Effi's Mutter , Frau v. Briest ( geb. Belling ) , hab' ich's gesagt ... «"
    assert " ".join(token.text for token in tokens) == expected
