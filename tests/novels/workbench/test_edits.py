import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from spacy_relsel import InputError
from spacy_relsel.novels.workbench.analysis import Node
from spacy_relsel.novels.workbench.edits import read_edits
from spacy_relsel.novels.workbench.replay import Replay
from spacy_relsel.novels.workbench.requests import Refused

RELEASED = Path(__file__).parents[2] / "fixtures" / "corrections-1.json"


def replayed(desk, analysis):
    replay = Replay(analysis, desk.folder.read_edits())
    return {edge[:3] for edge in replay.result().relations}, replay


def test_a_merge_joins_mentions_speeches_and_edges_and_what_follows_is_inferred(desk):
    desk.change("merge", "Kalle", "Karl")
    assert {"Kalles", "Kalle"} <= set(desk.words_of("Karl")) and "Kalle" not in desk.analysis.cast
    assert desk.review.networks.conversations["Karl", "Mia"].total() == 2
    assert ("Karl", "hasDaughter", "Mia") in desk.relations
    (mother,) = [edge for edge in desk.analysis.edges if edge[:3] == ("Mia", "hasMother", "Anna")]
    assert len(mother.premises) == 2


def test_a_split_takes_pronouns_and_speeches_along(desk):
    desk.change("split", "Karl", forms=["Herr Brandt"], name="Vater Brandt", gender="m")
    assert desk.words_of("Vater Brandt") == ["Herr Brandt", "er", "Herr Brandt"]
    assert [u.speaker for u in desk.analysis.utterances][::3] == ["Karl", "Vater Brandt"]
    assert desk.analysis.cast["Karl"].forms == ["Karl"]
    assert ("Anna", "hasHusband", "Karl") in desk.relations


def test_namesakes_are_split_by_chapters_and_edges_go_with_their_sentences(desk):
    desk.change("split", "Anna", forms=["Anna"], name="Anna II", chapters=(1, 1))
    assert desk.words_of("Anna II") == ["Anna", "ihrem"]
    assert {("Anna II", "hasHusband", "Karl"), ("Anna", "hasFiance", "Karl")} <= desk.relations
    assert ("Anna", "hasHusband", "Karl") not in desk.relations


def test_naming_a_description_turns_its_statements_into_an_edge(desk):
    desk.change("merge", "Annas Bruder", "Gieshübler")
    assert ("Anna", "hasBrother", "Gieshübler") in desk.relations


def test_an_added_character_gets_mentions_and_speeches(desk):
    desk.change("add", name="Großvater", forms=["Öhi"], gender="m")
    assert desk.words_of("Großvater") == ["Öhi"]
    assert desk.review.networks.conversations["Großvater", "Luise"] == {2: 1}


def test_a_removed_character_leaves_no_trace(desk):
    desk.change("remove", "Kalle")
    assert "'Kalle'" not in repr(replace(desk.analysis, book=None))


def test_a_new_gender_changes_the_models_labels(desk):
    desk.change("rename", "Mia", name="Mio\x01", gender="m")
    assert ("Mio", "hasFather", "Kalle") in desk.relations


def test_verdicts_hold_whichever_way_round_the_edge_is_named(desk):
    desk.change("reject", "Luise", "Anna", label="hasDaughter")
    desk.change("confirm", "Luise", "Gieshübler", label="hasFriend")
    desk.change("relabel", "Kalle", "Mia", label="hasDaughter", new_label="hasUncle", turned=True)
    hers = {
        edge[:3]: (edge.verdict, len(edge.evidence)) for edge in desk.analysis.edges if edge.verdict
    }
    assert hers == {
        ("Luise", "hasDaughter", "Anna"): ("rejected", 1),
        ("Luise", "hasFriend", "Gieshübler"): ("confirmed", 1),
        ("Kalle", "hasDaughter", "Mia"): ("rejected", 1),
        ("Mia", "hasUncle", "Kalle"): ("relabelled", 1),
    }
    assert not {("Anna", "hasMother", "Luise"), ("Kalle", "hasDaughter", "Mia")} & desk.relations


def test_her_edge_overrules_the_models_and_what_was_inferred_from_it(desk, analysis):
    premises = [("Anna", "hasHusband", "Karl"), ("Anna", "hasMother", "Luise")]
    inferred = analysis.edges[0]._replace(head="Karl", label="hasParentInLaw", premises=premises)
    desk.change("relate", "Anna", "Mia", label="hasMother")
    relations, _ = replayed(desk, replace(analysis, edges=[*analysis.edges, inferred]))
    assert ("Anna", "hasMother", "Mia") in relations
    assert not any("Luise" in relation for relation in relations)


@pytest.mark.parametrize(
    ("reason", "action", "who", "fields"),
    [
        ("stale", "remove", ["Niemand"], {}),
        ("stale", "merge", ["Karl"], {}),
        ("stale", "relate", ["Karl", "Mia"], {"label": "hasDog"}),
        ("samePerson", "merge", ["Karl", "Karl"], {}),
        ("needsName", "rename", ["Karl"], {"name": " \x01"}),
        ("nameTaken", "rename", ["Karl"], {"name": "Anna"}),
        ("notInBook", "add", [], {"name": "Peter", "forms": ["Peter"]}),
        (
            "noMentions",
            "split",
            ["Karl"],
            {"name": "B", "forms": ["Herr Brandt"], "chapters": (0, 1)},
        ),
    ],
)
def test_a_change_that_makes_no_sense_changes_nothing(desk, reason, action, who, fields):
    before = desk.review.replay.result()
    with pytest.raises(Refused, match=reason):
        desk.change(action, *who, **fields)
    assert desk.review.replay.result() == before and not desk.folder.read_edits()


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_replay_to_the_same_and_undo_to_the_start(desk, analysis, seed):
    rng, start = random.Random(seed), desk.analysis
    for step in range(7):
        a, b = rng.sample(desk.analysis.nodes, 2)
        label = rng.choice(["hasFather", "hasSister", "hasWife", "loves"])
        action, who, fields = rng.choice([
            ("merge", [a, b], {}),
            ("remove", [a], {}),
            ("rename", [a], {"name": f"N{step}", "gender": rng.choice("mf")}),
            ("add", [], {"name": f"N{step}", "forms": rng.sample(["Öhi", "Karl", "Mutter"], 1)}),
            ("split", [a], {"name": rng.choice([b.name, f"N{step}"]), "forms": a.forms[-1:]}),
            (rng.choice(["relate", "reject"]), [a, b], {"label": label}),
        ])  # fmt: skip
        try:
            desk.change(action, *(node.name for node in who), **fields)
        except Refused as refusal:
            assert refusal.reason == "noMentions"
        now = desk.analysis
        used = {o.name for o in now.occurrences} | {n for e in now.edges for n in (e.head, e.tail)}
        assert used | {u.speaker for u in now.utterances} <= {"", *(n.name for n in now.nodes)}
    assert Replay(analysis, desk.folder.read_edits()).result() == desk.analysis
    for edit in reversed(desk.folder.read_edits()):
        desk.review.undo(edit.id)
    assert desk.analysis == start


def test_released_edits_survive_other_names_offsets_and_chapters(story):
    marked, nodes, make_analysis = story
    names = {"Anna": "Anna Brandt", "Kalle": "der Kalle", "Annas Bruder": "Bruder (Satz 11)"}
    for old, new in names.items():
        marked = marked.replace(f"|{old}]", f"|{new}]").replace(f"[{old}]", f"[{old}|{new}]")
    nodes = [node._replace(name=names.get(node.name, node.name)) for node in nodes]
    replay = Replay(
        make_analysis(f"Nulltes Kapitel\n\nVorrede.\n\n{marked}", nodes), read_edits(RELEASED)
    )
    after = replay.result()
    assert len(replay.edits) == 10 and not replay.skipped
    assert set(after.cast) == {
        "Karl",
        "Anna Brandt",
        "Frau Luise",
        "Gieshübler",
        "Mia",
        "Brandt",
        "Öhi",
    }
    assert {edge[:3] for edge in after.relations if not edge.premises} == {
        ("Anna Brandt", "hasMother", "Frau Luise"),
        ("Anna Brandt", "hasHusband", "Karl"),
        ("Karl", "hasDaughter", "Mia"),
        ("Karl", "hasFather", "Brandt"),
        ("Gieshübler", "hasMaster", "Frau Luise"),
    }
    assert after.mentions["Brandt"] == 3


def test_an_edit_of_someone_whom_a_new_model_has_swallowed_spares_the_swallower(desk, story):
    marked, nodes, make_analysis = story
    desk.change("remove", "Marzipan")
    nodes = [Node("Karl", "name", "m", ["Karl", "Herr Brandt", "Marzipan"]), *nodes[1:6], nodes[7]]
    swallowed = make_analysis(marked.replace("[Marzipan]", "[Marzipan|Karl]"), nodes)
    after = replayed(desk, swallowed)[1].result()
    assert after.mentions["Karl"] == swallowed.mentions["Karl"] - 1


def test_an_edit_whose_character_is_gone_is_kept_and_named(desk, story):
    marked, nodes, make_analysis = story
    (edit,) = desk.change("relate", "Marzipan", "Mia", label="loves")["edits"]
    desk.folder.write_analysis(
        make_analysis(marked.replace("[Marzipan]", "Brot"), nodes[:6] + nodes[7:])
    )
    edits = desk.change("remove", "Kalle")["edits"]
    assert [(each["id"] == edit["id"], each["skipped"]) for each in edits] == [
        (True, True),
        (False, False),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format": 1, "edits": [{', "is damaged"), (json.dumps({"format": 2}), "format version 2")],
)
def test_a_file_of_edits_that_cant_be_read_is_never_overwritten(desk, content, message):
    desk.review.close()
    (desk.path / "corrections.json").write_text(content)
    with pytest.raises(InputError, match=message):
        desk.change("remove", "Marzipan")
    assert (desk.path / "corrections.json").read_text() == content
