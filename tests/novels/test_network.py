import pytest
from spacy.tokens import Doc

from spacy_relsel import novels
from spacy_relsel.novels.network import build_network
from spacy_relsel.novels.reading import read, reread


@pytest.fixture(scope="module")
def nlp():
    return novels.load()


def edges(doc, **options):
    graph = build_network(doc, **options)
    return {f"{head} {e['label']} {tail}": e for head, tail, e in graph.edges(data=True)}


def test_a_statement_and_its_inverse_are_one_edge_with_both_sentences(nlp):
    found = edges(nlp("Anna saß da. Luise war Annas Mutter. Ja, Anna war Luises Tochter."))
    assert list(found) == ["Anna hasMother Luise"]
    edge = found["Anna hasMother Luise"]
    assert (edge["main_type"], edge["count"], edge["inferred"]) == ("hasFamilyRelation", 2, False)
    assert {each.relation.label for each in edge["evidence"]} == {"hasMother", "hasDaughter"}


def test_no_edge_says_that_annas_uncle_is_her_uncle(nlp):
    doc = nlp("Anna dachte an ihren Onkel. Karl schlief.")
    assert "Annas Onkel" in [character.name for character in doc._.characters]
    assert not edges(doc)


def test_the_network_survives_serialisation(nlp):
    doc = nlp("Anna saß im Garten. Da kam Luise, Annas Mutter, aus dem Haus.")
    copy = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert edges(doc) and repr(edges(copy)) == repr(edges(doc))


def test_a_part_of_a_doc_has_none_of_the_wholes_characters(nlp):
    part = nlp("Es regnete. Luise war Annas Mutter.")[3:].as_doc(copy_user_data=True)
    assert part._.characters == [] and not edges(part)


FAMILY = (
    "Anna saß im Garten. Luise war Annas Mutter. Fritz war Annas Bruder. "
    "Anna rief ihre Mutter Luise. Da kam Fritz, Annas Bruder. Karl schlief."
)


def test_what_follows_is_marked_as_inferred_with_its_reasons(nlp):
    found = edges(nlp(FAMILY), threshold=0.1)
    edge = found["Fritz hasMother Luise"]
    assert edge["inferred"] and edge["confidence"] < found["Anna hasMother Luise"]["confidence"]
    assert set(edge["reasons"]) == {("Anna", "hasBrother", "Fritz"), ("Anna", "hasMother", "Luise")}


def test_a_summary_adds_its_relations_and_each_is_borne_out_or_not(nlp):
    summary = "Luise ist Annas Mutter. Karl ist Luises Mann. Berta ist Karls Schwester."
    doc = read(nlp, FAMILY, summary=summary)
    claims = {claim[:3]: claim.borne_out for claim in build_network(doc).graph["summary"]}
    assert claims[("Anna", "hasMother", "Luise")] is True
    assert claims[("Karl", "hasWife", "Luise")] is claims[("Berta", "hasBrother", "Karl")] is False
    assert edges(doc)["Karl hasWife Luise"]["in_summary"]
    assert "Karl hasWife Luise" not in edges(reread(nlp, doc))


@pytest.mark.parametrize("summary", [" ", "Es regnet.", "Er liebt sie.", "Otto liebt Berta."])
def test_a_summary_of_no_one_in_the_book_changes_no_edge(nlp, summary):
    assert edges(read(nlp, FAMILY, summary=summary)).keys() == edges(nlp(FAMILY)).keys()


def test_a_rank_in_a_name_makes_no_superior(nlp):
    assert not edges(nlp("Anna las. Karl kannte ihren König von Siam nicht. Anna schlief."))
