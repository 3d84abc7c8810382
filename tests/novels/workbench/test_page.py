"""The report, in a real browser."""

import json
import re
from pathlib import Path

import pytest
from lxml import etree
from playwright.sync_api import expect

import spacy_relsel
from spacy_relsel.novels.books import Book, Chapter
from spacy_relsel.novels.workbench.analysis import Analysis
from spacy_relsel.novels.workbench.measures import Networks
from spacy_relsel.novels.workbench.replay import Replay

TEMPLATES = Path(spacy_relsel.__file__).parent / "display" / "templates" / "workbench"


@pytest.fixture
def report(page, desk):
    address, requests = (desk.path / "report.html").as_uri(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    yield page
    assert [url for url in requests if not url.startswith("blob:")] == [address]


def node(page, name, view="network"):
    return page.locator(f'#{view} g[data-name="{name}"]')


def centre(locator):
    box = locator.bounding_box()
    return pytest.approx((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), abs=1)


def labels(page):
    return page.locator("#network text.edge:visible")


def test_relations_are_labelled_over_the_ties_and_filtered(report):
    expect(report.locator("h1")).to_contain_text("Das Gartentor")
    assert sorted(labels(report).all_text_contents()) == [
        "daughter",
        "fiancé(e)",
        "husband",
        "mother",
    ]
    expect(node(report, "Gieshübler")).to_be_visible()  # who has no relation
    expect(report.locator("#network .tie")).to_have_count(18)
    report.select_option("#ties", "conversations")
    expect(report.locator("#network .tie")).to_have_count(3)
    report.select_option("#sureness", "alsoDoubtful")
    report.uncheck("#types [value=family]")
    expect(labels(report)).to_have_count(2)
    report.select_option("#last", "0")
    expect(labels(report)).to_have_text(["fiancé(e)"])
    expect(node(report, "Mia")).to_have_count(0)
    expect(report.locator("#network .tie")).to_have_count(1)


def test_search_finds_any_form_and_going_back_restores_it_all(report):
    for query, name in (
        ("brandt", "Karl"),
        ("GIESHUEBLER", "Gieshübler"),
        ("anna bru", "Annas Bruder"),
    ):
        report.fill("#search", query)
        expect(report.locator("#panel .row > :first-child")).to_have_text([name])
    report.uncheck("#types [value=love]")
    report.fill("#search", "Anna")
    report.keyboard.press("Enter")
    expect(report.locator("#section-relations .row")).to_have_count(2)
    expect(report.locator("#section-hiddenRelations .row")).to_contain_text("fiancé(e)")
    mother = report.locator("#panel .row", has_text="mother of")
    for go_back in (
        report.locator("#back").click,
        lambda: report.keyboard.press("Escape"),
        report.go_back,
    ):
        mother.press("Enter")
        expect(report.locator(".quote mark")).to_have_text(["ihrer", "Mutter"])
        go_back()
        expect(mother).to_be_focused()
    report.click("#back")
    expect(report.locator("#search")).to_have_value("Anna")
    expect(report.locator("#panel .row")).to_have_count(2)


def test_a_sentence_opens_its_passage_with_speakers_and_a_citation(report):
    labels(report).filter(has_text="husband").click()
    report.click(".quote")
    cited = "Erna Beispiel: Das Gartentor, Erster Band, Zweites Kapitel, paragraph 2"
    expect(report.locator("#citation")).to_have_text(cited)
    sentence = "Im Herbst fuhr Anna mit ihrem Mann in die Stadt <img src=x> </script> & weiter."
    assert "".join(report.locator(".cited").all_text_contents()) == sentence
    expect(report.locator(".speaker").nth(2)).to_have_text("Kalle → Mia")
    expect(report.locator(".mention[title=Kalle]")).to_have_text(["Kalles", "Kalle"])
    report.keyboard.press("Escape")
    expect(report.locator(".quote")).to_be_focused()


def test_dragging_and_zooming_last_through_filters_and_resizing(report):
    def apart():
        anna, karl = (centre(node(report, name)).expected for name in ("Anna", "Karl"))
        return pytest.approx((anna[0] - karl[0], anna[1] - karl[1]), abs=1)

    x, y = apart().expected
    report.click("#zoomOut")
    report.locator("#network").press("-")
    report.wait_for_function("() => scene.scale === networkCanvas.view.k")
    assert (x / 1.4**2, y / 1.4**2) == apart()
    node(report, "Anna").drag_to(report.locator("#network"), target_position={"x": 200, "y": 100})
    report.evaluate("new Promise(requestAnimationFrame)")
    dragged = apart()
    assert (x / 1.4**2, y / 1.4**2) != dragged
    report.select_option("#first", "1")
    report.set_viewport_size({"width": 1100, "height": 700})
    expect(labels(report)).to_have_count(2)
    assert apart().expected == dragged


def test_two_fingers_zoom_on_a_tablet(browser, desk):
    tablet = browser.new_page(viewport={"width": 820, "height": 1100}, has_touch=True)
    tablet.goto((desk.path / "report.html").as_uri())
    expect(labels(tablet)).to_have_count(4)
    before, touch = tablet.evaluate("scene.scale"), tablet.context.new_cdp_session(tablet)
    for kind, reach in ("touchStart", 50), ("touchMove", 75), ("touchMove", 100):
        points = [{"x": 410 + side * reach, "y": 120, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    tablet.wait_for_function(f"() => Math.abs(scene.scale / {before} - 2) < 0.01")


def test_the_tree_has_generations_and_the_timeline_an_order(report):
    report.click("[data-view=tree]")
    luise, anna, karl = (
        centre(node(report, n, "tree")).expected for n in ("Luise", "Anna", "Karl")
    )
    assert luise[1] < anna[1] == karl[1]
    report.click("[data-view=timeline]")
    betrothed, married = (
        report.locator(f"#timeline [data-key*={label}] .dot") for label in ("Fiance", "Husband")
    )
    assert all(
        a < b for a, b in zip(centre(betrothed).expected, centre(married).expected, strict=True)
    )
    expect(node(report, "Luise", "timeline").locator(".presence")).to_have_count(2)
    married.click()
    expect(report.locator("#citation")).to_contain_text("Zweites Kapitel")


def test_the_pages_measures_are_those_of_the_exports(report, analysis):
    networks = Networks(analysis)
    report.click("[data-view=measures]")
    for name in ("density", "clustering"):
        expect(report.locator(f"#figure-{name}")).to_have_text(f"{networks.of_book[name]:.3f}")
    for choice, network in ("meetings",) * 2, ("conversations",) * 2, ("noTies", "relations"):
        report.select_option("#ties", choice)
        expect(report.locator("#measures tbody tr")).to_have_count(len(networks.graphs[network]))
        for row in report.locator("#measures tbody tr").all_inner_texts():
            name, *_, degree, strength, betweenness = row.split("\t")
            own = [
                networks.of_characters[name][f"{network}_{m}"]
                for m in ("degree", "strength", "betweenness")
            ]
            assert [int(degree), int(strength), float(betweenness)] == pytest.approx(own, abs=6e-4)


def test_a_saved_picture_stands_alone(report):
    report.click("#theme")
    node(report, "Luise").click()
    with report.expect_download() as download:
        report.click("#saveSvg")
    assert download.value.suggested_filename == "Das Gartentor - Network.svg"
    picture = etree.parse(download.value.path())
    words = {text.text: text.get("opacity") for text in picture.iter("{*}text")}
    assert {"Das Gartentor", "family", "love", "Meetings"} <= words.keys()
    assert float(words["Kalle"]) < float(words["Luise"])
    assert picture.find("{*}rect").get("fill") == "rgb(22, 25, 31)"
    with report.expect_download() as download:
        report.click("#savePng")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_book_without_characters_or_chapters_has_every_view(page, desk):
    empty = Analysis(Book("Regen", "Es regnete.", [Chapter("", 0)]), [], [], [], [], [])
    desk.review.close()
    desk.folder.publish(Networks(empty), Replay(empty).log())
    page.goto((desk.path / "report.html").as_uri())
    expect(page.locator("#empty")).to_contain_text("No characters")
    expect(page.locator("#range")).to_be_hidden()
    for view in ("tree", "timeline", "measures"):
        page.click(f"[data-view={view}]")
    expect(page.locator("#figure-density")).to_have_text("0.000")


def test_the_page_speaks_one_language_at_a_time(report):
    words = json.loads((TEMPLATES / "words.json").read_text("utf-8"))
    for english, german in words.values():
        assert set(re.findall("{.*?}", english)) == set(re.findall("{.*?}", german))
    node(report, "Anna").click()
    report.click("#language")
    expect(report.locator("#panel")).to_contain_text("Luise – Mutter von Anna")
    shown = report.locator("body").inner_text()
    assert [
        en for en, de in words.values() if en != de and re.search(rf"\b{re.escape(en)}\b", shown)
    ] == []


def test_all_text_has_enough_contrast_in_both_themes():
    def luminance(colour):
        channels = (value / 255 for value in bytes.fromhex(colour))
        red, green, blue = (
            c / 12.92 if c < 0.04 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    themes = re.findall(r":root.*?}", (TEMPLATES / "theme.css").read_text("utf-8"), re.DOTALL)
    assert len(themes) == 2
    for theme in themes:
        light = {name: luminance(value) for name, value in re.findall(r"--(\w+): #(\w+)", theme)}
        inks = ["ink", "muted", "accent", "family", "love", "professional", "social", "other"]
        pairs = [(ink, ground) for ink in inks for ground in ("paper", "panel", "hover", "lit")]
        for pair in [*pairs, ("ink", "head"), ("ink", "tail")]:
            assert max(map(light.get, pair)) / min(map(light.get, pair)) >= 4.5, pair


def test_every_correction_can_be_made_and_undone_in_the_page(page, server, desk):
    def submit(section, **fields):
        form = page.locator(f"#section-{section}")
        if form.get_attribute("open") is None:
            form.locator("summary").click()
        for name, value in fields.items():
            field = form.locator(f"[name={name}]")
            if name == "forms":
                form.get_by_label(value).check()
            elif name in ("other", "label"):
                field.select_option(value)
            else:
                field.fill(value)
        form.get_by_role("button", name="Save").click()

    def is_saved(words):
        expect(page.locator("#status")).to_contain_text(f"Saved. {words}")

    page.goto(server.url)
    page.locator(".doubt", has_text="fiancé(e)").locator("[data-action=confirm]").click()
    is_saved("Confirmed")
    expect(labels(page).filter(has_text="✓")).to_have_text(["fiancé(e) ✓"])
    node(page, "Kalle").click()
    submit("rename", name="Anna")
    expect(page.locator("#status")).to_contain_text("There already is a character called Anna")
    submit("merge", other="Karl")
    expect(page.locator("#panel h2")).to_have_text("Karl")
    submit("splitOff", forms="Herr Brandt", name="Brandt")
    is_saved("Split")
    submit("relate", other="Brandt", label="hasFather")
    is_saved("Added: Brandt – father of Karl")
    submit("rename", name="<b>Carl")
    expect(node(page, "<b>Carl")).to_be_visible()
    page.locator("#panel .row", has_text="daughter of").click()
    submit("relabel", label="hasNiece")
    expect(page.locator("#panel h2")).to_have_text("Mia – niece of <b>Carl")
    page.click("[data-action=reject]")
    is_saved("Rejected")
    page.click("#home")
    submit("add", name="Großvater", formsInText="Öhi")
    expect(page.locator("#panel h2")).to_have_text("Großvater")
    page.click("[data-action=remove]")
    is_saved("Removed")
    page.keyboard.press("Control+z")
    expect(node(page, "Großvater")).to_be_visible()

    page.reload()
    expect(page.locator("#section-edits summary")).to_have_text("Your changes 8")
    assert len(desk.folder.read_edits()) == 8
    page.route("**/undo", lambda route: route.abort())
    page.click("#undo")
    expect(page.locator("#status")).to_contain_text("Not saved")


def test_the_index_compares_books_and_leads_to_each(page, desk):
    output, other = (
        type(desk.folder)(desk.path.parent),
        type(desk.folder)(desk.path.parent / "alt #1"),
    )
    other.note(source="alt.txt", row={"title": "Von 0.1.0", "words": 5000, "edges": 1})
    output.write_overview({"kaputt": "holds no text"})
    page.goto((output.path / "index.html").as_uri())
    page.get_by_role("button", name="Words").click()
    titles = page.locator("tbody td:first-child")
    expect(titles).to_contain_text(["Von 0.1.0", "Das Gartentor", "kaputtholds no text"])
    assert page.get_by_role("link").first.get_attribute("href") == "alt%20%231/report.html"
    page.get_by_role("link", name="Das Gartentor").click()
    expect(node(page, "Anna")).to_be_visible()
