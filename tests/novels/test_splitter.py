import pytest
import spacy
from spacy.tokens import Doc


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("de")
    nlp.add_pipe("novel_sentences")
    return nlp


@pytest.mark.parametrize(
    "sentences",
    [
        ["»Kommt Herr v. Wolter?« fragte sie.", "»Ja.", "Am 3. Mai.«", "Er ging zur Thür.", "Aus."],
        ["„Ach! wie schön!“ rief Dr. Roth.", "„Nicht wahr?“", "„Doch ...“", "Sie schwieg."],
        ["«Ja», sagte er.", "«Nein!»", "Dann ging Mrs. Roth."],
        ['"Gut."', '"Wie?" rief er.', "Sie sagte: ‚Nie!‘", "Dann ging\nsie."],
        ["Erstes Kapitel\n\n", "Es war spät"],
        ["Ja"],
    ],
)
def test_speech_and_abbreviations_stay_in_their_sentence(nlp, sentences):
    doc = nlp(" ".join(sentences).replace("\n ", "\n"))
    assert [sentence.text for sentence in doc.sents] == sentences


def test_tokens_without_their_spacing_are_split_alike(nlp):
    doc = nlp(Doc(nlp.vocab, ["»", "Geh", "!", "«", "»", "Zu", "Mr", ".", "Roth", "?", "«"]))
    assert [sentence.start for sentence in doc.sents] == [0, 4]


def test_existing_sentences_are_left_alone(nlp):
    doc = Doc(nlp.vocab, ["Ja", ".", "Nein", "."], sent_starts=[True, False, False, True])
    assert [sentence.start for sentence in nlp(doc).sents] == [0, 3]
