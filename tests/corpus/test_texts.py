import gzip

import pytest

from spacy_relsel.corpus import read_texts
from spacy_relsel.errors import InputError


def test_a_line_is_a_text(save):
    path = save("t.txt", "Ada met Bo\r\n\r\nCy left Rome\r\nDi stayed\r\n")
    assert list(read_texts(path)) == [
        ("1", "Ada met Bo"),
        ("3", "Cy left Rome"),
        ("4", "Di stayed"),
    ]


def test_a_hard_wrapped_paragraph_is_a_text(save):
    path = save("t.txt", "It was Ada\nByron who\nmet Bo.\n\nCy left\nfor Rome.\n")
    assert list(read_texts(path)) == [
        ("1", "It was Ada Byron who met Bo."),
        ("5", "Cy left for Rome."),
    ]


@pytest.mark.parametrize(
    "posts",
    [
        ["Bo has a new book", "sunny in Rome now", "Cy wins again", "just left Acme"],
        ["Bo has a new book out. Go and get it from any good shop", "lol", "rain", "so tired."] * 5,
    ],
)
def test_posts_are_not_taken_for_wrapped_lines(save, posts):
    assert [text for _, text in read_texts(save("t.txt", "\n".join(posts)))] == posts


@pytest.mark.parametrize(("per", "count"), [("line", 4), ("paragraph", 2), ("file", 1)])
def test_the_user_can_say_what_a_text_is(save, per, count):
    assert len(list(read_texts(save("t.txt", "It was\nour Ada.\n\nCy left\nus."), per))) == count


def test_a_folder_s_files_are_read_in_order(save, tmp_path):
    save("a.jsonl", [{"text": "One", "id": 9}, {"text": "Two"}])
    save("b/c.csv", "Year,Text\n1860,Three")
    save("d.png", "no text")
    save(".hidden.txt", "no text")
    (tmp_path / "e.txt.gz").write_bytes(gzip.compress(b"Four"))
    assert dict(read_texts(tmp_path)) == {
        "9": "One",
        "a.jsonl:2": "Two",
        "b/c.csv:2": "Three",
        "e.txt.gz:1": "Four",
    }


@pytest.mark.parametrize(
    ("content", "cause"), [("", "holds no text"), ('{"body": "x"}', ':1: the field "text"')]
)
def test_missing_text_is_an_error(save, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_texts(save("t.jsonl", content)))
