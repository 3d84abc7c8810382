import csv
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from spacy_relsel.corpus.tables import read_table, write_table
from spacy_relsel.errors import InputError

PLAIN = 'name,home town\nJörg,"Köln, Rhein"\nNA,1860\n'
EXPECTED = [("Jörg", "Köln, Rhein"), ("NA", "1860")]


def cells(path):
    return [(row["name"], row["home_town"]) for _, row in read_table(path, ["name", "home_town"])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "name;home town\nJörg;Köln, Rhein\nNA;1860",
        "Home_Town\t NAME \nKöln,\xa0Rhein\tJörg\n\t\n1860\tNA\n",
        'People, by name\n\n,Name,HomeTown,\n,Jörg, "Köln, Rhein",\n,,,\n,NA,1860,\n',
    ],
)
def test_tables_as_people_save_them_give_the_same_rows(save, text, encoding):
    assert cells(save("t.csv", text, encoding)) == EXPECTED


def test_decomposed_umlauts_are_composed(save):
    assert cells(save("t.csv", unicodedata.normalize("NFD", PLAIN))) == EXPECTED


def test_a_workbook_s_table_is_found_on_any_sheet(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in [["Title"], [], ["Name", "Home Town"], EXPECTED[0], ["NA", 1860.0]]:
        sheet.append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx") == EXPECTED


def test_every_sheet_with_the_header_is_read_and_the_others_are_named(tmp_path, caplog):
    workbook = Workbook()
    sheets = {
        "A": [["Name", "Home Town"], EXPECTED[0]],
        "Notes": [["Hello"]],
        "B": [["home town", "name"], [*EXPECTED[1][::-1], "a note"]],
    }
    for name, rows in sheets.items():
        for row in rows:
            (workbook[name] if name in workbook else workbook.create_sheet(name)).append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert cells(tmp_path / "t.xlsx") == EXPECTED
    assert 'sheet "Notes" is left out' in caplog.text


@pytest.mark.parametrize("name", ["t.xls", "t.ods", "t.html", "t"])
def test_a_table_is_never_written_under_another_format_s_name(tmp_path, name):
    with pytest.raises(InputError, match="a table is written as"):
        write_table(tmp_path / name, ["a"], [])


def test_long_cells_are_read_without_changing_the_csv_module_s_limit(save):
    usual = csv.field_size_limit()
    assert cells(save("t.csv", f"name,home town\nBo,{'x' * 200_000}")) == [("Bo", "x" * 200_000)]
    assert csv.field_size_limit() == usual == 131_072


def test_quotes_in_an_unquoted_tsv_are_text(save):
    path = save("t.tsv", 'name\thome town\n"Bo" Li\t"Rome\nAl\tOslo\n')
    assert cells(path) == [('"Bo" Li', '"Rome'), ("Al", "Oslo")]


def test_a_single_column_may_hold_commas(save):
    assert list(read_table(save("t.csv", "Text\nYes, he did\n"), ["text"], ["id"])) == [
        (2, {"text": "Yes, he did", "id": ""})
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("name,city\nBo,Rome", 'no column "home_town".*line 1 has name, city'),
        ("name,home town,Name\n", ':1: two columns are named "name"'),
        ("name,home town\nBo,Köln, Rhein", ":2: 3 cells under 2 columns"),
        ('name,home town\nBo,"Rome\nAl,Oslo\n', ":2: a cell's quotes don't pair up"),
    ],
)
def test_an_ambiguous_table_gets_its_cause(save, text, cause):
    with pytest.raises(InputError, match=cause):
        cells(save("t.csv", text))


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text("=+-@'\",;|\t\n aü1", max_size=6).map(str.strip), min_size=1, max_size=5))
def test_a_written_table_reads_back_unchanged(tmp_path, values):
    rows = [(value, "x") for value in values]
    for name in "t.csv", "t.tsv", "t.xlsx", "t.parquet":
        write_table(tmp_path / name, ["name", "home town"], rows)
        assert cells(tmp_path / name) == rows


def test_no_string_becomes_a_formula(tmp_path):
    row = ["=1+1", "+a", " -b", "@c", -2]
    write_table(tmp_path / "t.csv", list("abcde"), [row])
    assert (tmp_path / "t.csv").read_bytes() == b"\xef\xbb\xbfa,b,c,d,e\r\n'=1+1,'+a,'-b,'@c,-2\r\n"
    write_table(tmp_path / "t.xlsx", list("abcde"), [row])
    assert [c.data_type for c in load_workbook(tmp_path / "t.xlsx").active[2]] == list("ssssn")
