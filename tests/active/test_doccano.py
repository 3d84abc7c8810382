"""Against a real doccano, which is installed into the user's cache on the first run."""

import json
import multiprocessing
import os
import re
import signal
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

    def draw(self, example, labels, backwards=False):
        path = f"examples/{example['id']}"
        self.call("DELETE", f"{path}/relations")
        spans = sorted(self.call("GET", f"{path}/spans"), key=lambda span: span["start_offset"])
        spans = spans[::-1] if backwards else spans
        for name in labels:
            ends = {"from_id": spans[0]["id"], "to_id": spans[1]["id"]}
            self.call("POST", f"{path}/relations", type=self.project.relation_types[name], **ends)

    def answer(self, examples, truth):
        for example in examples:
            self.draw(example, [arc["type"] for arc in truth(example["text"])["relations"]])
            self.toggle(example)


def suggest(rows):
    path = Path("rounds/rounds/0001.json")
    stored = json.loads(path.read_text())
    for sentence in stored["sentences"]:
        sentence["rows"] = rows
    path.write_text(json.dumps(stored))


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
        record["relations"] = [arc for arc in record["relations"] if arc["type"] != "NA"]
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
    assert f'Lost its confirmation: "{" ".join(withdrawn["text"].split())}"' in caplog.text
    assert "1 sentences are still waiting" in label("push")
    assert len(person.examples()) == 3


def test_a_push_cut_off_at_any_request_is_completed_once(login, label, seeded, monkeypatch):
    seeded(2)
    suggest([[0, 1, "spouse", ""]])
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


def test_a_push_that_is_killed_is_completed_once(login, label, seeded):
    seeded(4)

    def push_and_die():
        draw = doccano.Project._draw

        def draw_a_part(project, example, marks, drawn):
            draw(project, example, {"entities": marks["entities"][:1], "relations": []}, drawn)
            os.kill(os.getpid(), signal.SIGKILL)

        doccano.Project._draw = draw_a_part
        label("push")

    child = multiprocessing.get_context("fork").Process(target=push_and_die)
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert "sent 4" in label("push")
    person = Person(login)
    assert [len(person.project.read(each)["entities"]) for each in person.examples()] == [2] * 4


def test_a_server_that_hangs_is_given_up_on(running, label, seeded, truth, monkeypatch, caplog):
    login, process = running
    seeded(2)
    label("push")
    person = Person(login)
    skipped, answered = person.examples()
    person.answer([answered], truth)
    with monkeypatch.context() as patch:
        patch.setattr(doccano, "TIMEOUT", 0.3)
        process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(InputError, match="doesn't answer"):
                label("pull")
        finally:
            process.send_signal(signal.SIGCONT)
    label("pull")
    assert list(pulled()) == [answered["text"]]
    assert f'a later sentence is: "{" ".join(skipped["text"].split())}"' in caplog.text


def test_a_second_annotator_has_her_own_account_and_is_compared(login, label, seeded, truth):
    seeded(6)
    label("push")
    first = Person(login)
    first.answer(first.examples(), truth)
    label("pull")

    told = [re.search(r"password (\w+)", label("push", "--annotator", "Bea"))[1] for _ in range(2)]
    assert told[0] == told[1] != login.password
    bea = Person(server.Login(login.url, "bea", told[0]), "bea")
    assert len(list(bea.project.server.get_all("projects"))) == 1
    with pytest.raises(InputError, match="may not"):
        bea.project.server.get(f"{first.project.path}/examples")
    assert not any(e["is_confirmed"] or bea.project.read(e)["relations"] for e in bea.examples())
    bea.answer(bea.examples(), truth)
    wed = next(each for each in bea.examples() if " married " in each["text"])
    bea.draw(wed, ["spouse"], backwards=True)
    label("pull", "--annotator", "bea")
    report = label("agreement", "rounds/corpus.spacy", "rounds/corpus-bea.spacy")
    assert "6 texts" in report and report.count("1.000") == 8
    names = [project["name"] for project in first.project.server.get_all("projects")]
    assert len(set(names)) == len(names)


IMPORT_AND_EXPORT = """
import importlib.util, sys
sys.path.extend(importlib.util.find_spec("backend").submodule_search_locations)
import django
django.setup()
from data_export.celery_tasks import export_dataset
from data_import.datasets import load_dataset
from data_import.pipeline.catalog import create_file_format
from data_import.pipeline.readers import FileName
from projects.models import Project

project = Project.objects.get(id=sys.argv[1])
files = [FileName("out.jsonl", "out.jsonl", "out.jsonl")]
dataset = load_dataset("RelationExtraction", create_file_format("JSONL"), files, project)
dataset.save(project.created_by)
assert not dataset.errors
for example in project.examples.all()[1:]:
    example.states.create(confirmed_by=project.created_by)
print(export_dataset.run(project.id, "JSONL", confirmed_only=True))
"""


def test_a_round_goes_through_doccanos_own_import_and_export(login, label, corpus, python):
    Path("labels.csv").write_text("label,name,meaning\nspouse,Ehe,vermählt\n", "utf-8")
    label(
        "seed", corpus("pool.jsonl", 20), "--labels", "labels.csv", "--size", 8, "--reader", "none"
    )
    suggest([[0, 1, "spouse", ""]])
    label("push", "--file", "out.jsonl")
    project = doccano.Server(login).create_project("by hand", "", "")
    env = os.environ | {
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
        "DATABASE_URL": f"sqlite:///{server.home() / 'db.sqlite3'}",
        "MEDIA_ROOT": str(Path.cwd()),
    }
    arguments = "-I", "-c", IMPORT_AND_EXPORT, project.api.id
    export = python(*arguments, executable=server.install(), env=env).splitlines()[-1]
    assert "7 sentences are confirmed" in label("pull", "--file", export, "--confirmed")
    assert any("😀" in text for text in pulled())
    for doc in pulled().values():
        assert [tuple(r[:3]) for r in get_relations(doc)] == [(*doc.ents, "spouse")]
        assert all(span.text.isalpha() for span in doc.ents)


@pytest.fixture
def editor(page, login):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.set_default_timeout(30_000)
    page.route(lambda url: not url.startswith(login.url), lambda route: route.abort())
    page.goto(f"{login.url}/auth")
    page.fill("input[name=username]", login.username)
    page.fill("input[name=password]", login.password)
    page.keyboard.press("Enter")
    page.wait_for_url("**/projects")
    return page


def test_what_the_guideline_says_works_in_the_browser(login, label, corpus, editor):
    label(
        "seed",
        corpus("pool.jsonl", 9),
        "--labels",
        "novels",
        "--lang",
        "de",
        "--size",
        2,
        "--reader",
        "none",
    )
    suggest([[0, 1, "hasFriend", ""]])
    link = re.search(r"http\S+", label("push"))[0]
    first, second = Person(login).examples()
    editor.goto(link)
    with editor.expect_response(lambda response: response.request.method == "DELETE"):
        editor.locator("svg text", has_text="Freund(in)").click(button="right")
    editor.click(".v-input--switch")
    for end in 1, 0:
        editor.locator("svg text", has_text="PER").nth(end).click()
    expect(editor.locator(".menuable__content__active input[type=text]")).to_be_focused()
    editor.keyboard.type("oheim")
    with editor.expect_response(lambda response: response.request.method == "POST"):
        editor.locator(".v-autocomplete__content .v-list-item", has_text="Oheim").click()
    expect(editor.locator("svg text", has_text="Onkel")).to_be_visible()
    expect(editor.locator("input:focus")).to_have_count(0)  # The menu has the keys until it fades.
    editor.keyboard.press("Enter")
    expect(editor.locator("#container")).to_contain_text(second["text"][-5:], timeout=30_000)
    label("pull")
    doc = pulled()[first["text"]]
    assert [tuple(r[:3]) for r in get_relations(doc)] == [(*doc.ents[::-1], "hasUncle")]

    editor.click(".v-navigation-drawer >> text=Relations")
    editor.wait_for_url("**/labels")


def test_a_tall_sentence_keeps_all_its_mentions(login, editor):
    names = [f"Person{number:02} Surname" for number in range(24)]
    entities = [
        {"id": i, "label": "PER", "start_offset": 18 * i, "end_offset": 18 * i + 16}
        for i in range(24)
    ]
    arcs = [{"from_id": 0, "to_id": i, "type": "child"} for i in range(7, 24)]
    marks = {"text": ", ".join(names), "entities": entities, "relations": arcs}
    project = doccano.Server(login).create_project("tall", "", "")
    project.add_types(["PER"], ["child"])
    project.send(marks, {}, None)
    editor.goto(project.link())
    editor.locator("svg text", has_text="child").first.wait_for()
    last_line = editor.locator(".vue-recycle-scroller__item-view", has_text="Person23")
    editor.wait_for_timeout(500)  # doccano would have put the line away by now
    assert last_line.bounding_box()["y"] > 1600
    expect(editor.locator("svg text", has_text=re.compile(r"^\s*PER\s*$"))).to_have_count(24)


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
