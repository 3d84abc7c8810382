import numpy as np

from spacy_relsel.active.picking import Outlook, drawn_by_lot, leads, most_telling, pick
from spacy_relsel.active.sentence import Sentence


def outlook(vector, dissent=(0, 0)):
    return Outlook(np.array([vector], float), np.array(dissent), np.array(dissent))


def test_a_round_has_each_kind_of_sentence_the_commonest_first():
    kinds = [0] * 2 + [1] * 5 + [2] * 3
    order = most_telling(dict(enumerate(map(outlook, np.eye(3)[kinds]))), np.zeros(2))
    assert [kinds[number] for number in order][:3] == [1, 2, 0]


def test_dissent_counts_for_more_on_a_rare_label_and_less_once_that_is_picked():
    dissent = {"common": (0.9, 0), "rare": (0, 0.6), "again": (0, 0.59), "none": (0, 0)}
    shortlist = {name: outlook([1], each) for name, each in dissent.items()}
    assert list(most_telling(shortlist, np.array([1, 0]))) == ["rare", "common", "again", "none"]


def test_only_labels_with_few_examples_get_leads():
    cues = np.array([[1, 0, 0], [0, 1, 0], [0, 0.2, 0], [0, 0, 1], [0, 0, 1], [0, 0, 0]])
    related = np.array([1, 1, 1, 0, 1, 1])
    assert leads(cues, related, np.array([3, 2, 0]), np.random.default_rng(0)) == [4, 1]


def test_the_lot_is_fair_among_likely_sentences_and_puts_hopeless_ones_last():
    related = np.repeat([0.99, 0.4, 0.001], 1000)
    surest, likely, hopeless = np.bincount(
        drawn_by_lot(related, np.random.default_rng(0))[:600] // 1000, minlength=3
    )
    assert abs(surest - likely) < 60 and hopeless < 10


def test_near_duplicates_only_fill_up_a_round():
    texts = ["a b c d e f g h", "a b c d e f g X", "p q r s", "p q r s t", "u v w"]
    load = [Sentence("", text.split(), [], [], []) for text in texts].__getitem__
    assert pick(range(5), load, 2, taken=[0]) == [2, 4]
    assert pick(range(5), load, 9, taken=[0]) == [2, 4, 1, 3]
