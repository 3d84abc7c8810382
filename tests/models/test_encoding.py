import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_relsel.models.cnn.encoding import MASK, PADDING, encode, word_keys
from spacy_relsel.models.cnn.pairs import NORM_KEY, Pairs
from spacy_relsel.models.cnn.vocabulary import BUCKETS, look_up
from spacy_relsel.models.proposals import Proposal

nlp = spacy.blank("en")


def shown(words, mentions, pairs, mask_entities=True, context=2):
    """For each pair, the norms of its window, and those of its head and tail."""
    doc = Doc(nlp.vocab, words.split("|"))
    proposal = Proposal(doc, [Span(doc, *each, "PER") for each in mentions], pairs)
    # Two docs, since the second one's places count on from the first's.
    encoded = encode([proposal] * 2, mask_entities=mask_entities, type_of=str, context=context)
    norms = [*(token.norm_ for token in doc), "("]
    spelling = dict(zip(word_keys(norms), norms, strict=True)) | {MASK: "#", PADDING: "_"}
    tokens = [spelling[key] for key in encoded.keys[:, NORM_KEY]]
    return [
        [" ".join(tokens[first : last + 1]) for first, last in place.reshape(3, 2)]
        for place in encoded.places[len(pairs) :]
    ]


def test_a_window_stays_within_its_sentence_and_shows_no_white_space():
    words, mentions = "Yes|.|Then|Ada|King|\n|met|-lrb-|Bo|in|a|park", [(3, 5), (8, 9)]
    assert shown(words, mentions, [(1, 0)]) == [["then # met ( # in a", "#", "#"]]
    assert shown(words, mentions, [(1, 0)], mask_entities=False, context=9) == [
        ["then ada king met ( bo in a park", "bo", "ada king"]
    ]


def test_a_mask_keeps_what_surrounds_a_nested_mention():
    found = shown("the|Bank|of|New|York|Trust|Ltd|fell", [(1, 7), (3, 5)], [(0, 1)])
    assert found == [["the # # # fell", "# # #", "#"]]


def test_a_pair_of_mentions_that_the_doc_lacks_is_an_error():
    with pytest.raises(IndexError):
        shown("Ada|met|Bo", [(0, 1), (2, 3)], [(0, 7)])


@pytest.mark.parametrize("size", [1, 2, 7, 64])
def test_known_keys_get_their_own_rows_and_others_a_bucket(size):
    vocabulary = np.arange(size, dtype="i") * 2 - 5
    keys = np.arange(-8, 2 * size, dtype="i").reshape(-1, 2)
    own = {key: row for row, key in enumerate(vocabulary)}
    rows = look_up(vocabulary, Pairs(keys, None, None)).keys
    assert rows.ravel().tolist() == [own.get(key, size + key % BUCKETS) for key in keys.ravel()]
