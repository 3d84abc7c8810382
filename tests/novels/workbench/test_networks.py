import random

import pytest

from spacy_relsel.novels.books import Book, Chapter
from spacy_relsel.novels.workbench.analysis import Analysis
from spacy_relsel.novels.workbench.doubts import find_doubts
from spacy_relsel.novels.workbench.measures import Networks
from spacy_relsel.novels.workbench.networks import PASSAGE, find_passages


def test_someone_who_is_only_talked_about_meets_nobody(analysis):
    networks = Networks(analysis)
    assert networks.passages[0].present == ["Anna", "Karl", "Luise"]
    assert networks.meetings["Anna", "Karl"] == {0: 1, 1: 1, 2: 1}
    assert networks.meetings["Gieshübler", "Karl"] == {2: 1}


def test_conversations_run_from_speaker_to_addressee(analysis):
    assert Networks(analysis).conversations == {
        ("Karl", "Anna"): {0: 1},
        ("Anna", "Karl"): {0: 1},
        ("Kalle", "Mia"): {1: 1},
        ("Karl", "Mia"): {2: 1},
    }


def test_measures_are_those_counted_on_paper(analysis):
    networks = Networks(analysis)
    karl, book = networks.of_characters["Karl"], networks.of_book
    # The conversations are the path Anna - Karl - Mia - Kalle.
    assert (karl["conversations_degree"], karl["conversations_strength"]) == (2, 3)
    assert karl["conversations_betweenness"] == pytest.approx(2 / 3, abs=1e-4)
    # Six meet in the last chapter, and Kalle meets three of them.
    assert (book["size"], book["ties"], book["density"]) == (7, 18, round(18 / 21, 4))
    assert book["clustering"] == round((4 + 3 * 12 / 15) / 7, 4)
    assert (book["female_share"], book["love_share"]) == (round(3 / 7, 4), 0.25)


@pytest.mark.parametrize("seed", range(20))
def test_passages_cover_the_book_and_keep_to_its_chapters(seed):
    rng = random.Random(seed)
    pieces = rng.choices(
        ["Wort ", "Ende. ", "\n\n"], [200, rng.choice([0, 9]), rng.random()], k=4000
    )
    text = "".join(pieces)
    starts = [0, *sorted(rng.sample(range(1, len(text)), rng.randrange(4)))]
    book = Book("", text, [Chapter("", start) for start in starts])
    passages = find_passages(Analysis(book, [], [], [], [], []))
    assert "".join(text[start:end] for start, end, _ in passages) == text
    assert set(starts) <= {passage.start for passage in passages}
    assert all(0 < end - start < 2 * PASSAGE for start, end, _ in passages)


def test_doubts_begin_with_the_main_characters_and_end_when_answered(desk):
    def doubts():
        found = find_doubts(desk.review.networks, desk.review.replay.dismissed)
        return [(doubt.topic, *doubt.who, doubt.label) for doubt in found]

    betrothal, friendship = (
        ("edge", "Anna", "Karl", "hasFiance"),
        ("edge", "Gieshübler", "Luise", "hasFriend"),
    )
    assert doubts().index(betrothal) < doubts().index(friendship)
    assert ("two", "Karl", "") in doubts()
    desk.change("confirm", "Anna", "Karl", label="hasFiance")
    desk.change("dismiss", "Karl", label="two")
    desk.change("rename", "Karl", name="Carl")
    assert not [d for d in doubts() if d[0] == "two" or d[-1] == "hasFiance"]
