import gzip
import os
import re

import pytest

from spacy_relsel import files
from spacy_relsel.errors import InputError
from spacy_relsel.files import assume_encoding, decode, read_lines

GERMAN = "name,forms\nJörg,Jörg | Jörgs\nKäthe Müller,Fräulein Müller\n"
POLISH = "Łukasz urodził się w Łodzi, a mieszka w Gdańsku.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["", "a", "ä", "Öl", "€ß", "„Grüß“ – ÄÖÜ…", "charset=cp1252 Ü"])
def test_unicode_is_read_without_a_guess_or_a_choice(text, encoding, caplog):
    with assume_encoding("cp1250"):
        assert decode(text.encode(encoding), "f") == text
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GERMAN, "cp1252"),
        (GERMAN, "mac-roman"),
        (POLISH, "cp1250"),
        ("Анна живёт в Москве.", "cp1251"),
    ],
)
def test_another_encoding_is_guessed_and_reported_once(text, encoding, caplog):
    assert [decode(text.encode(encoding), "once.txt") for _ in "12"] == [text, text]
    assert caplog.text.count("once.txt: read as") == 1
    assert re.search(r'gives "(Jörg Jörgs|Łukasz urodził|Анна живёт) ', caplog.text)


def test_a_chosen_encoding_overrides_the_guess_in_any_command(relsel, tmp_path):
    path, output = tmp_path / "a.csv", tmp_path / "a.jsonl"
    path.write_bytes("sentence,head,tail,relation\nÞura met Bo,Þura,Bo,met".encode("mac-iceland"))
    relsel("convert", path, output, "--encoding", "mac-iceland")
    assert "Þura" in output.read_text("utf-8")
    assert "--encoding" in relsel("label", "seed", "--help")
    with pytest.raises(InputError, match='no encoding "ansi-9"'):
        relsel("check", path, "--encoding", "ansi-9")


def test_a_console_without_a_name_s_letters_gets_escapes(python, tmp_path):
    (tmp_path / "a.csv").write_text("sentence,head,tail,relation\nA met B,A,B,żyje_w", "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    quoted = f'"{tmp_path / "a.csv"}"'  # as `spacy project` passes it on Windows
    assert r"\u017cyje_w" in python("-m", "spacy_relsel", "check", quoted, env=env)


def test_a_file_that_changes_its_encoding_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(GERMAN.encode() * 5000 + GERMAN.encode("cp1252"))
    with pytest.raises(InputError, match="not all of it is in utf-8"):
        list(read_lines(tmp_path / "f"))


def test_big_endian_utf_16_is_decoded():
    assert decode("\ufeffKöln 😊".encode("utf-16-be"), "f") == "Köln 😊"


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", "Köln".encode("utf-16-le")])
def test_bytes_that_are_no_text_are_refused(data):
    with pytest.raises(InputError, match="f: not text"):
        decode(data, "f")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_late_umlaut_is_read_right(tmp_path, encoding):
    lines = ["plain text\r\n"] * 20_000 + ["Jörg wohnt in Köln.\n"]
    (tmp_path / "f.gz").write_bytes(gzip.compress("".join(lines).encode(encoding)))
    assert list(read_lines(tmp_path / "f.gz")) == lines


def test_utf_16_is_read_whatever_bytes_its_characters_have(tmp_path):
    lines = ["😊" * 9 + "\n"] * 5000  # Each of these holds a byte that looks like a line feed.
    (tmp_path / "f").write_bytes("".join(lines).encode("utf-16"))
    assert list(read_lines(tmp_path / "f")) == lines


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 100)
    (tmp_path / "f").write_text("ok\n" + "x" * 200)
    with pytest.raises(InputError, match="f:2: a line of over 100"):
        list(read_lines(tmp_path / "f"))


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    files.write_lines(tmp_path / "f.zip", ["x" * 200])
    monkeypatch.setattr(files, "MAX_UNPACKED", 100)
    with pytest.raises(InputError, match="unpacks to over 100"):
        list(read_lines(tmp_path / "f.zip"))


def test_a_gzip_file_that_breaks_off_is_an_error(tmp_path):
    (tmp_path / "f.gz").write_bytes(gzip.compress(b"line\n" * 1000)[:-12])
    with pytest.raises(InputError, match="damaged"):
        list(read_lines(tmp_path / "f.gz"))


def test_an_output_among_the_inputs_of_a_folder_is_refused(tmp_path):
    files.check_not_input(tmp_path / "texts.csv", tmp_path / "texts")
    with pytest.raises(InputError, match="lies in the input folder"):
        files.check_not_input(tmp_path / "texts" / "out.csv", tmp_path / "texts")
