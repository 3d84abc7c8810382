import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_relsel.candidates import SentencePairs
from spacy_relsel.relation import get_records, get_relations, is_complete, set_relations
from spacy_relsel.sentences import Sentences

nlp = spacy.blank("en")
BOTH = [("Ada", "Rome"), ("Bob", "Oslo")]


@pytest.fixture
def doc():
    doc = nlp("Ada left Rome. Bob left Oslo.")
    set_relations(doc, [(doc[0:1], doc[2:3], "left"), (doc[4:5], doc[6:7], "left")])
    return doc


def pairs(doc):
    return [(relation.head.text, relation.tail.text) for relation in get_relations(doc)]


def cut(span):
    return span.as_doc(copy_user_data=True)


def test_a_cut_out_doc_has_the_relations_inside_it(doc):
    assert [pairs(cut(part)) for part in (doc[:4], doc[4:], doc[1:6])] == [BOTH[:1], BOTH[1:], []]
    assert is_complete(cut(doc[4:]))


def test_joined_docs_keep_their_relations_also_once_stored(doc):
    joined = Doc.from_docs([doc, doc])
    [stored] = DocBin(store_user_data=True, docs=[joined]).get_docs(nlp.vocab)
    assert is_complete(joined) and pairs(stored) == BOTH * 2
    assert pairs(joined) == pairs(Doc(nlp.vocab).from_bytes(joined.to_bytes())) == BOTH * 2
    unlabelled = Doc.from_docs([nlp("Hello there."), doc])
    assert pairs(unlabelled) == BOTH and not is_complete(unlabelled)
    set_relations(joined, [])
    assert pairs(joined) == []


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 8)), min_size=1, max_size=3))
def test_no_cutting_and_joining_makes_a_false_relation(cuts):
    doc = nlp("Ada left Rome. Bob left Oslo.")
    set_relations(doc, [(doc[0:1], doc[2:3], "left"), (doc[4:5], doc[6:7], "left")])
    joined = Doc.from_docs([cut(doc[start : start + length]) for start, length in cuts])
    for head, tail, *_ in get_relations(joined):
        assert joined[head.start : tail.end].text in ("Ada left Rome", "Bob left Oslo")


def test_a_relation_goes_when_its_ends_are_merged(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:3])
        retokenizer.merge(doc[4:6])
    assert pairs(doc) == [("Bob left", "Oslo")]


def test_format_1_is_read_unless_it_reaches_past_the_text(doc):
    rows = get_records(doc)
    doc.user_data = {"relsel:relations": {"format": 1, "complete": True, "rows": rows}}
    assert pairs(doc) == BOTH and is_complete(doc)
    assert pairs(cut(doc[4:])) == []


@pytest.mark.parametrize("as_entities", [True, False])
def test_a_sentence_break_within_a_mention_parts_no_pair(as_entities):
    words = ["Ada", "left", "St.", "Louis", ",", "Missouri"]
    doc = Doc(nlp.vocab, words, sent_starts=[word in ("Ada", "Louis") for word in words])
    mentions = [Span(doc, *place, "X") for place in [(0, 1), (2, 4), (5, 6)]]
    doc.ents = mentions if as_entities else []
    assert len(SentencePairs()(doc, mentions)) == 6


def test_text_without_punctuation_is_quoted_only_around_its_pair():
    doc = nlp("word " * 5000)
    assert len(Sentences(doc).around(doc[2000:2001], doc[2009:2010])) == 110
