import pytest
import spacy

from spacy_relsel.entities.references import link_references

NAMES = {
    "Carl Oglesby": "PER",
    "Beth Rimanoczy": "PER",
    "Jack London": "PER",
    "Zbigniew Rau": "PER",
    "John Smith": "PER",
    "Rome": "LOC",
}


def referents(text, lang="en", **further):
    """Each short name and pronoun, with the person for whom it stands."""
    doc = spacy.blank(lang)(text)
    places = [(text.index(n), n, kind) for n, kind in NAMES.items() if n in text]
    places += [(text.rindex(n), n, kind) for n, kind in further.items()]
    names = sorted(doc.char_span(at, at + len(name), kind) for at, name, kind in places)
    linked, references = link_references(doc, names)
    return [(span.text, span.kb_id_) for span in sorted([*linked, *references]) if span.kb_id_]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Carl Oglesby wrote. He died in Rome.", [("He", "Carl Oglesby")]),
        ("Carl Oglesby wrote. Oglesby died in Rome.", [("Oglesby", "Carl Oglesby")]),
        ("Carl Oglesby married Beth Rimanoczy. She died in Rome.", [("She", "Beth Rimanoczy")]),
        ("Zbigniew Rau studied with John Smith. He died in Rome.", [("He", "Zbigniew Rau")]),
        ("Zbigniew Rau left. In 1960, with Prof. John Smith, he won.", [("he", "Zbigniew Rau")]),
        ("Carl Oglesby left. John Smith stayed. He died in Rome.", [("He", "John Smith")]),
        ("Carl Oglesby left. His father, John Smith, stayed. He died.", [("He", "Carl Oglesby")]),
        ("Carl Oglesby wrote. She died in Rome.", []),
        ("Carl Oglesby wrote. Mrs. Oglesby died in Rome.", []),
        ("He died in Rome, as did Carl Oglesby.", []),
        ("He was the son of Carl Oglesby. He died in Rome.", []),
        ("It rained when he left. Carl Oglesby stayed. He died.", [("He", "Carl Oglesby")]),
    ],
)
def test_a_reference_goes_to_the_person_named_before(text, expected):
    assert referents(text) == expected


def test_a_place_is_a_person_s_surname_only_as_the_subject():
    assert referents("Jack London was born in London.", London="LOC") == []
    assert referents("Jack London wrote. London died.", London="LOC") == [("London", "Jack London")]


def test_german_pronouns():
    assert referents("Beth Rimanoczy kam. Sie starb.", "de") == [("Sie", "Beth Rimanoczy")]
