"""Against a real doccano, which is installed into the user's cache on the first run."""

import json
import socket
import stat
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from playwright.sync_api import expect

from spacy_relsel import InputError, get_relations, read_corpus
from spacy_relsel.active import doccano, exchange, server
from spacy_relsel.active.rounds import Rounds
from spacy_relsel.corpus.doccano import to_record


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELSEL_DOCCANO_HOME", str(tmp_path_factory.mktemp("doccano") / "da ta"))
        with server.serving(0) as started:
            yield started


@pytest.fixture
def login(running):
    return running[0]


class Person:
    """Does through the API what people do in the browser."""

    def __init__(self, login, annotator=""):
        connection = doccano.Server(login)
        rounds = Rounds(Path("rounds"), annotator)
        self.project = exchange.open_project(rounds, connection, create=False)
        self.session = connection.client.client_session
        self.base = f"{login.url}/v1/{self.project.path}"

    def call(self, method, path, **data):
        response = requests.request(
            method,
            f"{self.base}/{path}",
            json=data,
            cookies=self.session.cookies,
            headers=self.session.headers,
            proxies={"http": ""},
        )
        response.raise_for_status()
        return response.json() if response.content else None

    def examples(self):
        return list(self.project.server.get_all(f"{self.project.path}/examples"))

    def toggle(self, example):
        self.call("POST", f"examples/{example['id']}/states")

    def draw(self, example, labels):
        path = f"examples/{example['id']}"
        self.call("DELETE", f"{path}/relations")
        spans = sorted(self.call("GET", f"{path}/spans"), key=lambda span: span["start_offset"])
        for name in labels:
            ends = {"from_id": spans[0]["id"], "to_id": spans[1]["id"]}
            self.call("POST", f"{path}/relations", type=self.project.relation_types[name], **ends)

    def answer(self, examples, truth):
        for example in examples:
            self.draw(example, [arc["type"] for arc in truth(example["text"])["relations"]])
            self.toggle(example)


def pulled():
    return {doc.text: doc for doc in read_corpus("rounds/corpus.spacy")}


def test_two_rounds_bring_back_exactly_what_was_confirmed(login, label, seeded, truth, monkeypatch):
    monkeypatch.setattr(doccano, "PAGE", 7)
    seeded(20)
    assert "sent 20" in label("push")
    person = Person(login)
    first = person.examples()
    assert all(any(mark in e["text"] for e in first) for mark in ("😀", "\r\n", "ö"))
    for example in first:
        drawn = person.project.read(example)["entities"]
        assert sorted((e["start_offset"], e["end_offset"]) for e in drawn) == [
            (e["start_offset"], e["end_offset"]) for e in truth(example["text"])["entities"]
        ]
    person.answer(first[:-1], truth)
    assert "1 sentences are still waiting" in label("push")
    assert first[-1]["text"] not in pulled()

    person.answer(first[-1:], truth)
    assert "Round 2: sent 15" in label("push", "--size", 15)
    second = person.examples()[20:]
    assert any(person.project.read(example)["relations"] for example in second)  # suggestions
    person.answer(second, truth)
    label("pull")
    assert len(pulled()) == 35
    for text, doc in pulled().items():
        record = to_record(doc)
        for arc in record["relations"]:
            del arc["row_id"]
        assert record == record | truth(text)
    assert "0 answers are new" in label("pull")


def test_later_changes_arrive_and_deleted_examples_lose_nothing(
    login, label, seeded, truth, caplog
):
    seeded(5)
    label("push")
    person = Person(login)
    changed, withdrawn, deleted, respanned, skipped = person.examples()
    person.answer([changed, withdrawn, deleted, respanned], truth)
    label("pull")

    person.draw(changed, ["employs", "spouse"])
    person.toggle(withdrawn)
    person.call("DELETE", "examples", ids=[deleted["id"], skipped["id"]])
    end = len(respanned["text"].encode("utf-16-le")) // 2
    place = {"start_offset": end - 3, "end_offset": end - 1}  # half of the year
    kind = person.project.span_types["PER"]
    person.call("POST", f"examples/{respanned['id']}/spans", label=kind, **place)
    label("pull")

    docs = pulled()
    assert set(docs) == {changed["text"], deleted["text"], respanned["text"]}
    assert {r.label for r in get_relations(docs[changed["text"]])} == {"employs", "spouse"}
    assert docs[respanned["text"]].ents[-1].text == respanned["text"][-5:-1]
    assert "2 examples were deleted" in caplog.text
    assert "1 sentences are still waiting" in label("push")
    assert len(person.examples()) == 3


def test_a_push_cut_off_at_any_request_is_completed_once(login, label, seeded, monkeypatch):
    rounds = Rounds(seeded(2))
    path = rounds.folder / "rounds/0001.json"
    stored = json.loads(path.read_text())
    for sentence in stored["sentences"]:
        sentence["rows"] = [[0, 1, "spouse", ""]]
    path.write_text(json.dumps(stored))
    send = doccano._Checked.send

    def die_after_a_write(self, request, *args, **kwargs):
        response = send(self, request, *args, **kwargs)
        if request.method == "POST" and "login" not in request.url:
            raise InputError("killed")
        return response

    with monkeypatch.context() as patch:
        patch.setattr(doccano._Checked, "send", die_after_a_write)
        for _ in range(1 + 3 + 2 * 4):  # the project, its types, and each example's parts
            with pytest.raises(InputError, match="killed"):
                label("push")
        label("push")
    person = Person(login)
    drawn = [person.project.read(example) for example in person.examples()]
    assert [(len(each["entities"]), len(each["relations"])) for each in drawn] == [(2, 1), (2, 1)]


def test_a_second_annotator_works_apart_and_is_compared(login, label, seeded, truth):
    seeded(6)
    for name in "", "Bea":
        label("push", "--annotator", name)
        person = Person(login, name)
        assert not any(example["is_confirmed"] for example in person.examples())
        person.answer(person.examples(), truth)
        label("pull", "--annotator", name)
    report = label("agreement", "rounds/corpus.spacy", "rounds/corpus-bea.spacy")
    assert "6 texts" in report and report.count("1.000") == 8


def test_a_correction_in_the_browser_is_pulled(login, label, seeded, page):
    seeded(1)
    label("push")
    person = Person(login)
    (example,) = person.examples()
    person.draw(example, ["spouse"])
    page.set_default_timeout(30_000)
    page.route(lambda url: not url.startswith(login.url), lambda route: route.abort())
    page.goto(f"{login.url}/auth")
    page.fill("input[name=username]", login.username)
    page.fill("input[name=password]", login.password)
    page.keyboard.press("Enter")
    page.wait_for_url("**/projects")
    page.goto(person.project.link())
    page.locator("svg text", has_text="spouse").click()
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.locator(".menuable__content__active .v-list-item", has_text="employs").click()
    expect(page.locator("svg text", has_text="employs")).to_be_visible()
    with page.expect_response("**/states"):
        page.keyboard.press("Enter")
    label("pull")
    assert [r.label for r in get_relations(pulled()[example["text"]])] == ["employs"]


def test_a_teams_server_takes_credentials_from_the_environment(login, label, seeded, monkeypatch):
    folder = seeded(1)
    with pytest.raises(InputError, match="set DOCCANO_USERNAME"):
        label("push", "--url", login.url)
    monkeypatch.setenv("DOCCANO_USERNAME", login.username)
    monkeypatch.setenv("DOCCANO_PASSWORD", "wrong")
    with pytest.raises(InputError, match="wrong user name or password"):
        label("push", "--url", login.url)
    monkeypatch.setenv("DOCCANO_PASSWORD", login.password)
    with pytest.raises(InputError, match="no project"):
        label("pull", "--url", login.url)
    for path in "/projects/1", "/v1":
        with pytest.raises(InputError, match="not doccano's address"):
            label("push", "--url", login.url + path)
    output = label("push", "--url", f"{login.url}/")
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert login.password not in output and login.password.encode() not in stored


def test_a_voided_token_is_named(login, label, seeded, monkeypatch):
    seeded(1)
    session = requests.Session()
    session.trust_env = False
    credentials = {"username": login.username, "password": login.password}
    token = session.post(f"{login.url}/v1/auth/login/", json=credentials).json()["key"]
    monkeypatch.setenv("DOCCANO_TOKEN", token)
    assert "sent 1" in label("push", "--url", login.url)
    session.post(
        f"{login.url}/v1/auth/logout/", headers={"X-CSRFToken": session.cookies["csrftoken"]}
    )
    with pytest.raises(InputError, match="voided by a logout"):
        label("pull", "--url", login.url)


def test_the_server_is_private(running):
    login, process = running
    listening = [c.laddr for c in psutil.Process(process.pid).net_connections() if not c.raddr]
    assert listening == [("127.0.0.1", urlsplit(login.url).port)]
    assert stat.S_IMODE((server.home() / "server.json").stat().st_mode) == 0o600
    assert login.password not in " ".join(map(str, [*process.args, login]))
    with pytest.raises(InputError, match="already running"), server.serving(0):
        pass


def test_a_server_that_is_down_is_named_and_keeps_its_data(label, seeded, monkeypatch, tmp_path):
    monkeypatch.setenv("RELSEL_DOCCANO_HOME", str(tmp_path / "doccano"))
    seeded(2)
    with server.serving(0) as (before, _):
        label("push")
    with pytest.raises(InputError, match="No doccano is running"):
        label("pull")
    with socket.socket() as ours:  # bound and not listening, so it refuses
        ours.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DOCCANO_TOKEN", "token")
        with pytest.raises(InputError, match="doesn't answer"):
            label("pull", "--url", f"http://127.0.0.1:{ours.getsockname()[1]}")
    with server.serving(0) as (after, _):
        assert after.password == before.password
        assert "2 sentences are still waiting" in label("push")
