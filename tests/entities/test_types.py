import pytest

from spacy_relsel.entities.types import ArgumentTypes


@pytest.fixture
def types():
    learned = ArgumentTypes()
    for pair, count in {("PER", "LOC"): 98, ("DATE", "LOC"): 2}.items():
        for _ in range(count):
            learned.observe(pair, ["born_in"])
    learned.observe(("PER", "ORG"), [])
    return ArgumentTypes.from_dict(learned.to_dict())


@pytest.mark.parametrize(
    "head, tail, allowed",
    [
        ("PER", "LOC", True),
        ("PERSON", "GPE", True),
        ("Person", "city", True),
        ("DATE", "LOC", False),
        ("PER", "CARDINAL", False),
        ("PER", "ORG", False),
        ("LOC", "PER", False),
    ],
)
def test_a_label_takes_its_usual_types_under_any_name(types, head, tail, allowed):
    assert types.allows("born_in", head, tail) == allowed


def test_a_strange_type_stands_for_any_and_is_named(types, caplog):
    assert types.allows("born_in", "Hobbit", "LOC")
    assert '"Hobbit"' in caplog.text
