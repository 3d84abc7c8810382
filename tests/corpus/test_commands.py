from typer.testing import CliRunner

from spacy_relsel.cli.corpus import app
from spacy_relsel.corpus import check

TEXT = "Ada met Bo in Rome."


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_check_finds_each_kind_of_problem(save, row, english):
    train = [
        row(TEXT, "Ada", "Bo", "met"),
        row(TEXT, "Ada", "Bo", "met"),
        row(TEXT, "Ada", "Bo", "NA"),
        row("Ada " + "very " * 120 + "Bo", "Ada", "Bo", "Met"),
        row("Ada@Rome", "Ada", "Rome", "in"),
        row("Adam met Bo", "Ada", "Bo", "met"),
    ]
    report = check.check_corpus(save("train.jsonl", train), english)
    assert report.labels == {"met": 2, "NA": 1, "Met": 1, "in": 1}
    assert report.bags["Ada", "Bo", "met"] == 2
    assert "train.jsonl:6" in report.problems.pop(check.BAD)[0]
    assert report.problems == {
        check.DUPLICATE: ["row 2"],
        check.CONFLICT: ["row 3"],
        check.UNREACHABLE: ["row 4"],
        check.MISALIGNED: ['row 5 ("Ada")', 'row 5 ("Rome")'],
        check.ALIKE: ["met", "Met"],
        check.FEW: ["met", "Met", "in"],
    }
    dev = [row("Cy sued Di.", "Cy", "Di", "sued"), row("ada met bo in rome .", "ada", "bo", "met")]
    report = check.check_corpus(save("dev.jsonl", dev), english, train=report)
    assert report.problems == {check.UNSEEN: ["sued"], check.SHARED: ["row 2"]}


def test_check_fails_on_a_corpus_that_can_t_be_trained_on(save, row):
    result = run("check", save("c.jsonl", [row(TEXT, "Ada", "Bo", "Other")]))
    assert result.exit_code == 1 and "every row is NA" in result.output


def test_texts_and_facts_become_a_corpus_that_converts_and_checks(save, tmp_path):
    facts = save("f.csv", "head,relation,tail\nAda,met,Bo\nCy,born_in,Rome")
    result = run("distant", save("t.txt", TEXT), facts, "--output", tmp_path / "c.spacy")
    assert "Wrote 6 rows" in result.output
    assert "6 rows" in run("convert", tmp_path / "c.spacy", tmp_path / "c.doccano.jsonl").output
    result = run("check", tmp_path / "c.doccano.jsonl")
    assert result.exit_code == 0 and "NA share 83.3%" in result.output


def test_convert_skips_bad_rows_only_if_told_to_and_lists_them(save, row, tmp_path):
    path = save("c.jsonl", [row(TEXT, "Ada", "Bo", "met"), row(TEXT, "Ada", "Ro", "in")])
    assert "c.jsonl:2" in str(run("convert", path, tmp_path / "c.spacy").exception)
    result = run("convert", path, tmp_path / "c.spacy", "--skip-bad-rows")
    assert result.exit_code == 0 and "c.jsonl:2" in result.output


def test_an_input_is_never_overwritten(save, row):
    path = save("c.jsonl", [row(TEXT, "Ada", "Bo", "met")])
    assert "is also an input" in str(run("convert", path, path).exception)
