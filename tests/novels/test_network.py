import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_relsel import Relation, set_relations
from spacy_relsel.novels.characters.character import Character, set_characters
from spacy_relsel.novels.network import build_network

GENDERS = {"Anna": "f", "Luise": "f", "Berta": "f", "Karl": "m", "Fritz": "m"}


def network(*statements, sure=1.0):
    words = [word for statement in statements for word in [*statement.split(), "."]]
    doc = Doc(Vocab(), words)
    spans = {name: [doc[t.i : t.i + 1] for t in doc if t.text == name] for name in GENDERS}
    set_characters(
        doc, [Character(n, s, [sure] * len(s), "name", GENDERS[n], [n]) for n, s in spans.items()]
    )
    starts = range(0, len(doc), 4)
    set_relations(
        doc, [Relation(doc[i : i + 1], doc[i + 2 : i + 3], words[i + 1], 0.8) for i in starts]
    )
    return {f"{h} {e['label']} {t}": e for h, t, e in build_network(doc).edges(data=True)}


@pytest.mark.parametrize(
    ("stated", "other", "edge"),
    [
        ("Anna hasMother Luise", "Luise hasDaughter Anna", None),
        ("Anna hasParent Luise", "Luise hasChild Anna", "Anna hasMother Luise"),
        ("Karl hasWife Anna", "Anna hasSpouse Karl", None),
        ("Karl hasSister Anna", "Anna hasBrother Karl", None),
        ("Luise hasNephew Karl", "Karl hasAunt Luise", None),
        ("Luise hasServant Karl", "Karl hasMaster Luise", None),
        ("Fritz hasFriend Karl", "Karl hasFriend Fritz", None),
        ("Karl hasCousin Anna", "Anna hasFamilyRelation Karl", None),
    ],
)
def test_inverse_and_more_general_statements_merge(stated, other, edge):
    edges = network(stated, other, stated)
    assert {name: e["count"] for name, e in edges.items()} == {edge or stated: 3}


@pytest.mark.parametrize(
    "contrary",
    ["Luise hasMother Anna", "Anna hasSister Luise", "Luise loves Anna", "Anna hasMother Berta"],
)
def test_contradictions_go_to_the_heavier_evidence_and_cost_confidence(contrary):
    stated = "Anna hasMother Luise"
    edges = network(contrary, stated, stated)
    assert list(edges) == [stated]
    assert edges[stated]["confidence"] < network(stated, stated)[stated]["confidence"]


def test_compatible_relations_stand_side_by_side():
    statements = ["Karl hasCousin Anna", "Karl loves Anna", "Anna loves Karl", "Karl ownLabel Anna"]
    assert network(*statements).keys() == set(statements)


def test_no_edge_to_oneself_to_the_unknown_or_against_gender():
    assert not network("Anna hasFriend Anna", "Anna hasFriend jemand", "Anna hasMother Karl")


def test_an_edge_has_its_type_and_evidence_and_unsure_ends_lower_its_confidence():
    edge = network("Karl loves Anna", sure=0.5)["Karl loves Anna"]
    assert (edge["main_type"], edge["confidence"]) == ("hasLoveRelation", 0.2)
    assert edge["evidence"][0].sentence.text == "Karl loves Anna ."


def test_a_second_marriage_needs_weight_of_its_own():
    first, second = "Karl hasWife Anna", "Karl hasWife Berta"
    assert network(first, first, second).keys() == {first, second}
    assert network(*[first] * 5, second).keys() == {first}
