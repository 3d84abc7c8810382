import unicodedata

import pytest
from openpyxl import Workbook

from spacy_relsel import InputError
from spacy_relsel.active.scheme import Scheme

WORDS = {"mutter": "hasMother", "söhne": "hasSon", "na": "hasSon", "in love": "loves"}
TABLE = "word,label\nMutter,hasMother\nSöhne,hasSon\nNA,hasSon\nin love,loves\n"
VARIANTS = {
    "semicolons and a BOM": TABLE.replace(",", ";").encode("utf-8-sig"),
    "tabs in UTF-16": TABLE.replace(",", "\t").encode("utf-16"),
    "Windows": TABLE.replace("\n", "\r\n").encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", TABLE).encode(),
    "title, loose header, gaps": TABLE.replace(
        "word,label", "My list\n\n Word , LABEL\n,"
    ).encode(),
    "no header": TABLE.partition("\n")[2].encode(),
    "no header, semicolons": TABLE.partition("\n")[2].replace(",", ";").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_word_lists_are_read_as_people_save_them(variant, tmp_path):
    (tmp_path / "words.csv").write_bytes(VARIANTS[variant])
    scheme = Scheme().with_files(None, tmp_path / "words.csv")
    assert scheme.words == WORDS
    assert list(scheme.labels) == ["hasMother", "hasSon", "loves"]


def test_a_workbook_and_a_plain_list_serve_too(tmp_path):
    book = Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "words.xlsx")
    assert Scheme().with_files(None, tmp_path / "words.xlsx").words == WORDS
    (tmp_path / "words.txt").write_text("# kin, mostly\nMutter\n\n1860\n")
    assert Scheme().with_files(None, tmp_path / "words.txt").words == {"mutter": "", "1860": ""}


def test_labels_bring_parents_and_symmetry_but_no_negative(tmp_path):
    (tmp_path / "labels.csv").write_text("label,parent,symmetric\nmother,kin,\nOther,,\nwed,,yes\n")
    scheme = Scheme().with_files(tmp_path / "labels.csv", None)
    assert (scheme.labels, scheme.symmetric) == ({"mother": "kin", "wed": "", "kin": ""}, ["wed"])


@pytest.mark.parametrize(
    "labels, words, message",
    [
        ("", "a", "labels.csv: is empty"),
        ("label\n", "a", "lists no label"),
        ("a,b\nb,a\n", "a", "labels.csv:2: .*own ancestor"),
        ("x" * 101, "a", "at most 100"),
        ("a,,perhaps", "a", "yes or no"),
        ("a\n", "one,a\ntwo,b\n", 'words.csv:2: "b" is not one of the labels'),
    ],
)
def test_mistakes_are_named(labels, words, message, tmp_path):
    (tmp_path / "labels.csv").write_text(labels)
    (tmp_path / "words.csv").write_text(words)
    with pytest.raises(InputError, match=message):
        Scheme().with_files(tmp_path / "labels.csv", tmp_path / "words.csv")
