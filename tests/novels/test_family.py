import pytest

from spacy_relsel.novels.network.deciding import Verdict, make_consistent
from spacy_relsel.novels.network.family import as_edge, contradict, fact, infer

GENDERS = {"Anna": "f", "Luise": "f", "Berta": "f", "Karl": "m", "Fritz": "m"}


def known(edge):
    return fact(*edge.split())


@pytest.mark.parametrize(
    ("edge", "other"),
    [
        ("Anna hasMother Luise", "Luise hasDaughter Anna"),
        ("Anna hasMother Luise", "Anna hasParent Luise"),
        ("Anna hasHusband Karl", "Karl hasWife Anna"),
        ("Anna hasBrother Karl", "Karl hasSister Anna"),
        ("Karl hasAunt Luise", "Luise hasNephew Karl"),
        ("Karl hasMaster Luise", "Luise hasServant Karl"),
        ("Fritz hasFriend Karl", "Karl hasFriend Fritz"),
    ],
)
def test_a_statement_and_its_inverse_are_one_fact(edge, other):
    assert " ".join(as_edge(known(other), GENDERS)) == edge
    assert known(edge) == known(other)


@pytest.mark.parametrize(
    "contrary",
    ["Luise hasMother Anna", "Anna hasSister Luise", "Luise loves Anna", "Anna hasMother Berta"],
)
def test_the_likelier_of_two_contrary_facts_stands(contrary):
    first, second = known("Anna hasMother Luise"), known(contrary)
    settled = make_consistent({second: Verdict(0.7), first: Verdict(0.75)}, GENDERS)
    assert (settled[first].probability, settled[second].probability) == (0.75, 0.25)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Karl hasCousin Anna", "Karl loves Anna"),
        ("Karl hasSister Anna", "Karl hasWife Anna"),
        ("Karl hasWife Anna", "Karl hasWife Berta"),
        ("Anna hasMother Luise", "Anna hasFather Karl"),
        ("Karl ownLabel Anna", "Anna ownLabel Karl"),
    ],
)
def test_compatible_facts_stand_side_by_side(first, second):
    assert not contradict(known(first), known(second), GENDERS)


@pytest.mark.parametrize(
    ("first", "second", "third"),
    [
        ("Anna hasBrother Fritz", "Luise hasSon Fritz", "Anna hasMother Luise"),
        ("Anna hasFather Karl", "Karl hasWife Luise", "Anna hasMother Luise"),
        ("Anna hasMother Luise", "Luise hasBrother Fritz", "Anna hasUncle Fritz"),
        ("Anna hasHusband Karl", "Luise hasSon Karl", "Anna hasParentInLaw Luise"),
        ("Karl hasServant Berta", "Karl hasWife Luise", "Berta hasMaster Luise"),
    ],
)
def test_a_third_fact_follows_from_two_with_them_as_its_reasons(first, second, third):
    inferred = infer({known(first): 0.5, known(second): 0.5}, GENDERS)
    assert inferred[known(third)] == (0.25, (known(first), known(second)))
