import random

import spacy
from spacy.tokens import Span
from spacy.training import Example

from spacy_relsel.entities import ner
from spacy_relsel.entities.merging import as_spans, merge


def test_the_tagger_finds_new_names_by_their_context_and_survives_saving():
    rng, nlp = random.Random(0), spacy.blank("en")
    finder = nlp.add_pipe("entity_finder", config={"ner": None})

    def example():
        drug, other = ("".join(rng.choices("bdklmnaeiou", k=7)) for _ in range(2))
        doc = nlp.make_doc(f"we gave a dose of {drug} daily while {other} rested")
        doc.ents = [Span(doc, 5, 6, "DRUG")]
        return Example(doc, doc)

    spacy.util.fix_random_seed(0)
    finder.initialize(lambda: [example() for _ in range(200)])
    copy = spacy.blank("en")
    copy.add_pipe("entity_finder", config={"ner": None}).from_bytes(finder.to_bytes())
    ents = copy("we gave a dose of zoxifen daily while grandma rested").ents
    assert [(entity.text, entity.label_) for entity in ents] == [("zoxifen", "DRUG")]


def test_the_ner_reads_a_long_text_to_its_end():
    text = "Nothing happened for a long while. " * 60 + "Then Angela Merkel flew to Hamburg."
    (found,) = ner.recognise(ner.DEFAULTS["en"], [text])
    names = [(text[start:end], kind) for start, end, kind in found]
    assert names == [("Angela Merkel", "PER"), ("Hamburg", "LOC")]


def test_an_organisation_s_pieces_are_joined_and_other_neighbours_are_not():
    text = "In Rome Ada left Saint Xavier College"
    found = [(3, 7, "LOC"), (8, 11, "PER"), (17, 22, "ORG"), (23, 29, "PER"), (30, 37, "ORG")]
    names = [text[start:end] for start, end, _ in ner.join_fragments(text, found)]
    assert names == ["Rome", "Ada", "Saint Xavier College"]


def test_a_recogniser_s_slips_are_trimmed_or_left_out():
    doc = spacy.blank("en")("Dr. K. left the University of Paris and the US for The Hague")
    slips = "Dr.", "K.", "University of Paris and", "the US", "The"
    found = [(doc.text.index(name), doc.text.index(name) + len(name), "ORG") for name in slips]
    assert [span.text for span in as_spans(doc, found)] == ["University of Paris", "the US"]


def test_a_listed_phrase_of_a_type_that_the_ner_lacks_beats_its_longer_name():
    doc = spacy.blank("en")("a Master of Arts in Law from the University of New York")
    recognised = [Span(doc, 1, 6, "ORG"), Span(doc, 8, 12, "ORG")]
    listed = [Span(doc, 1, 4, "DEGREE", kb_id="MA"), Span(doc, 10, 12, "LOC", kb_id="NY")]
    merged = merge(recognised, listed, ner.TYPES)
    assert [span.text for span in merged] == ["Master of Arts", "University of New York"]
