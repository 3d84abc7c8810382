"""The report of `relsel clean`, from made-up decisions."""

import pytest
import spacy

from spacy_relsel import Relation, get_relations, set_relations
from spacy_relsel.corpus.judgments import read_judgments, row_key
from spacy_relsel.display.page import write_page
from spacy_relsel.display.selection import Claim, explain, report_data
from spacy_relsel.models.proposals import Passage
from spacy_relsel.pipeline.training_run import LabelSummary
from spacy_relsel.selection.data import Finding
from spacy_relsel.sentences import Sentences

READ = Finding(["{head} founded {tail}."], trust=0.9, bar=1.0)
ALONE = Finding(judged=False)


NLP = spacy.blank("xx")


def doc_of(text, label, row_id):
    doc = NLP(text)
    set_relations(doc, [Relation(doc[-3:-2], doc[-1:], label, id=row_id)])
    return doc


def claim(text, label, score, **more):
    """Between the last word but two and the last."""
    head, _, tail = text.split()[-3:]
    ends = [(text.rindex(name), text.rindex(name) + len(name), "", "") for name in (head, tail)]
    doc = doc_of(text, label, "")
    key = row_key(*get_relations(doc), Sentences(doc))
    return Claim(Passage(text, 0, len(text), *ends), label, score, key=key, **more)


CLAIMS = [
    *(claim(f"in {n} Bea sued Bolt", "founder", 0.2, id=f"d{n}", prior=-2) for n in range(250)),
    claim("😀 </script><b>x</b> Zoë visited Köln", "founder", 0.01, id="a", answer=-4, prior=-2),
    claim("Ada advises Acme", "founder", 0.1, id="b", prior=-2, suggestion="adviser"),
    claim("Cleo founded Crux", "founder", 0.9, id="c", answer=5, prior=2),
    claim("Dora started Dyn", "founder", 1.0, id="e", verdict=1),
    claim("Eva founded Eon", "founder", 1.0, answer=5, prior=0),
    claim("Fay counsels Flux", "adviser", 0.8, id="f", prior=1),
]


@pytest.fixture
def report(page, tmp_path):
    findings = {"founder": READ, "adviser": ALONE}
    summaries = [LabelSummary(name, 0, 0, 0, False, found) for name, found in findings.items()]
    data = report_data(CLAIMS, summaries, [])
    write_page("selection.html", tmp_path / "report.html", corpus="in.jsonl", data=data)
    page.goto((tmp_path / "report.html").as_uri())
    return page


@pytest.mark.parametrize(
    "score, seen, finding, words",
    [
        (0.1, {"answer": 0.0, "prior": -1}, READ, "doesn't find “{head} founded {tail}.”"),
        (0.1, {"answer": -5, "prior": 2}, READ, "The reader weighs more"),
        (0.6, {"answer": 0.0, "prior": 2}, READ, "The wording weighs more"),
        (0.2, {"prior": 2}, READ, "wasn't asked, but mostly disagrees"),
        (0.4, {"prior": -0.1}, Finding(), "more likely wrong"),
        (0.0, {"answer": 9, "prior": 2, "verdict": 0}, READ, "A person judged it wrong"),
        (1.0, {"confirmed": True}, ALONE, "A person labelled this pair in a round"),
        (0.6, {"prior": -2}, ALONE, "left alone"),
        (0.3, {}, Finding(), "doesn't fit"),
    ],
)
def test_a_reason_names_what_decided(score, seen, finding, words):
    assert words in explain(claim("Ada met Bo", "founder", score, id="a", **seen), finding)


def test_the_page_opens_on_the_labels_and_finds_any_row(report):
    founder, adviser = report.locator("#labels tr").all_inner_texts()
    assert "99%" in founder and "high" in founder
    assert "unknown" in adviser and "left alone" in adviser and "%" not in adviser
    assert report.inner_text("#count") == "252 listed."
    assert "😀 </script><b>x</b> Zoë" in report.inner_text(".row")
    assert "doesn't find “Zoë founded Köln.”" in report.inner_text(".reason")
    report.click("#more")
    assert report.locator(".row").count() == 252

    def marked():
        return report.locator(".row mark").all_inner_texts()

    for kind, names in ("Relabelled", "Ada Acme"), ("Missing", "Eva Eon"), ("Judged", "Dora Dyn"):
        report.click(f"#kinds [value={kind}]")
        assert marked() == names.split()
    report.click("#kinds [value=All]")
    for words in "KOLN zoe", "visited köln":
        report.fill("#search", words)
        assert marked() == ["Zoë", "Köln"]
    report.fill("#search", "")
    report.click("#labels >> text=adviser")
    assert report.locator(".decision").all_inner_texts() == ["unchecked"]


def test_a_missing_label_takes_a_verdict(report):
    report.click("#kinds [value=Missing]")
    report.keyboard.press("y")
    assert "agree on 1 of 1" in report.inner_text("#labels")
    with report.expect_download() as download:
        report.keyboard.press("s")
    path = download.value.path()
    judgments = read_judgments([path.rename(path.with_suffix(".jsonl"))])
    assert judgments.on_pair(CLAIMS[-2].passage.key) == {"founder": True}


def test_verdicts_by_keyboard_outlast_a_reload_and_are_read_as_judgments(report):
    for key in "nyyuk":
        report.keyboard.press(key)
    report.keyboard.press("/")
    report.keyboard.type("nyny")  # typing gives no verdicts
    report.on("dialog", lambda dialog: dialog.accept())
    report.reload()
    assert "agree on 1 of 2" in report.inner_text("#labels")
    with report.expect_download() as download:
        report.keyboard.press("s")
    path = download.value.path()
    judgments = read_judgments([path.rename(path.with_name(download.value.suggested_filename))])
    for each in CLAIMS[249:254]:
        judgments.find_in(doc_of(each.passage.text, each.label, each.id))
    found = {row_id: judgments.get(row_id, "founder") for row_id in ("a", "b", "c", "e", "d249")}
    assert found == {"a": False, "b": True, "c": None, "e": True, "d249": None}
    assert not judgments.unused
