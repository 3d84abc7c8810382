import json
import stat
import time
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from spacy_relsel import InputError
from spacy_relsel.novels.workbench.server import ReviewServer, browser_on

REMOVAL = {"action": "remove", "who": ["Marzipan"]}


def test_only_its_own_page_is_answered(server, desk, ask):
    change = server.url.replace("report.html", "change")
    assert server.socket.getsockname()[0] == "127.0.0.1"
    for url, content in (server.url, None), (change, REMOVAL):
        assert ask(url.replace(server.secret, "guess"), content)[0] == 403
        assert ask(url, content, Origin="https://other.invalid")[0] == 403
        assert ask(url, content, Host="other.invalid")[0] == 403
    assert ask(change, REMOVAL, **{"Content-Type": "text/plain"})[0] == 415
    assert ask(server.url.replace("report.html", "text.txt"))[0] == 404
    assert ask(change, {"action": "explode"})[0] == 400
    assert not desk.folder.read_edits()
    assert ask(change, REMOVAL)[0] == 200 and len(desk.folder.read_edits()) == 1


def test_the_secret_reaches_neither_the_folder_nor_a_command_line(server, desk, ask, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    with browser_on(server.url):
        while not opened:
            time.sleep(0.01)
        door = Path(urlsplit(opened[0]).path)
        assert server.url in door.read_text() and stat.S_IMODE(door.parent.stat().st_mode) == 0o700
    assert server.secret not in opened[0] and not door.exists()
    ask(server.url.replace("report.html", "change"), REMOVAL)
    server.review("gartentor").close()
    assert not any(server.secret.encode() in path.read_bytes() for path in desk.path.iterdir())


def test_two_reviews_of_one_book_lose_nothing_of_each_other(server, desk, ask):
    desk.change("merge", "Kalle", "Karl")
    _, body = ask(server.url.replace("report.html", "change"), REMOVAL)
    assert [edit["action"] for edit in json.loads(body)["edits"]] == ["merge", "remove"]
    desk.review.close()
    server.review("gartentor").close()
    assert desk.folder.is_published(desk.folder.read_edits()) and not [*desk.path.glob("*yours*")]


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no results"):
        ReviewServer(tmp_path, lambda folder: None)
