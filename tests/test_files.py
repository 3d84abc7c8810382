import gzip

import pytest

from spacy_relsel import files
from spacy_relsel.errors import InputError
from spacy_relsel.files import decode, read_lines

SHORT = ["", "a", "ä", "Öl", "€ß", "é;à", "„Grüß“ – ÄÖÜ…", "§$%&/()=?´", "charset=cp1252 Ü"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", SHORT)
def test_short_texts_are_decoded(text, encoding):
    assert decode(text.encode(encoding), "f") == text


def test_big_endian_utf_16_is_decoded():
    assert decode("\ufeffKöln 😊".encode("utf-16-be"), "f") == "Köln 😊"


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", "Köln".encode("utf-16-le")])
def test_bytes_that_are_no_text_are_refused(data):
    with pytest.raises(InputError, match="f: not text"):
        decode(data, "f")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_late_umlaut_is_read_right(tmp_path, encoding):
    lines = ["plain text\r\n"] * 20_000 + ["Köln\n"]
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
