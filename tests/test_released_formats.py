"""What users stored with format version 1 must open in every later release."""

from pathlib import Path

import pytest
import spacy

from spacy_relsel import get_relations, read_corpus

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_pipeline_finds_the_relations_of_its_corpus_in_raw_text():
    def stated(doc):
        return [(r.head.text, r.label, r.tail.text) for r in get_relations(doc)]

    nlp, docs = spacy.load(FIXTURES / "selector-1"), list(read_corpus(FIXTURES / "corpus-1.spacy"))
    assert [stated(nlp(doc.text)) for doc in docs] == list(map(stated, docs))
    scores = [r.score for doc in docs for r in nlp(doc.text)._.relations]
    assert scores == pytest.approx([0.9669, 0.9678, 0.9699, 0.9695, 0.9691], abs=1e-3)
