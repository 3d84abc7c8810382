"""The German pipes learn through spaCy's own `initialize` and `update`."""

from dataclasses import replace

import pytest
import spacy
import torch
from spacy.tokens import Span
from spacy.training import Example

from spacy_relsel import InputError, novels
from spacy_relsel.novels.characters import training, weights
from spacy_relsel.novels.characters.lessons import Lesson
from spacy_relsel.novels.characters.story import Story
from spacy_relsel.novels.data.keys import Key
from spacy_relsel.novels.network import build_network
from spacy_relsel.novels.training import blank


def trained(name, example, steps):
    torch.manual_seed(0)
    nlp = blank()
    nlp.add_pipe(name)
    optimizer = nlp.initialize(lambda: [example(nlp)])
    before = nlp.evaluate([example(nlp)])
    for _ in range(steps):
        nlp.update([example(nlp)], sgd=optimizer)
    return nlp, before


def test_the_tagger_learns_a_new_kind_of_character(tmp_path):
    def example(nlp):
        text = "Die Lampe sah den Tisch an. Der Tisch schwieg."
        reference = nlp.make_doc(text)
        reference.spans["characters"] = [Span(reference, i, i + 1, "NOUN") for i in (1, 4, 8)]
        return Example(nlp.make_doc(text), reference)

    nlp, before = trained("character_mentions", example, 30)
    nlp.to_disk(tmp_path)
    assert before["mentions_f"] < 0.5
    assert spacy.load(tmp_path).evaluate([example(nlp)])["mentions_f"] == 1


def test_the_finder_learns_whom_a_pronoun_means_and_saves_it(tmp_path):
    def example(nlp):  # against all expectation, "Er" is always the one who was visited
        predicted, reference = (nlp.make_doc("Karl besuchte Fritz. Er lachte. " * 6) for _ in "ab")
        for doc in predicted, reference:
            ids = {"Karl": "Karl", "Fritz": "Fritz", "Er": "Fritz"}
            doc.spans["characters"] = [
                Span(doc, t.i, t.i + 1, "PER", kb_id=ids[t.text] * (doc is reference))
                for t in doc
                if t.text in ids
            ]
        return Example(predicted, reference)

    nlp, before = trained("characters", example, 30)
    nlp.to_disk(tmp_path)
    assert before["characters_f"] < 0.9
    assert spacy.load(tmp_path).evaluate([example(nlp)])["characters_f"] == 1


def test_weights_for_other_rules_are_refused(monkeypatch):
    stored = novels.load().get_pipe("characters").to_bytes()
    monkeypatch.setattr(weights, "RULES", weights.RULES + 1)
    with pytest.raises(InputError, match=f"version {weights.RULES - 1} of the rules"):
        weights.Weights.from_bytes(stored)


def test_a_key_teaches_a_relation_that_no_sentence_states(monkeypatch):
    for part in training.CLASSIFIERS:
        monkeypatch.setitem(
            training.CLASSIFIERS, part, {"steps": 150 if part in ("pairs", "families") else 40}
        )
    monkeypatch.setattr(training, "FOLDS", 2)
    nlp = novels.load()
    text = (
        "Karl Roth küßte Anna. »Komm, Karl«, sagte Anna. Er lachte. Da kam Luise, Annas Mutter. "
        "Fritz sah Luise nicht an. Der Förster schlief. Anna rief ihre Mutter. "
    ) * 4
    patterns = {name: name for name in ("Karl", "Anna", "Luise", "Fritz")}
    relations = {("Fritz", "master", "Karl"), ("Anna", "parent", "Luise")}
    key = Key("garten", "", patterns, {}, {}, relations, set())
    doc = nlp(text)
    assert "hasMaster" not in [label for *_, label in build_network(doc).edges(data="label")]
    doc.spans["characters"] = [
        Span(doc, s.start, s.end, s.label, kb_id=c.name)
        for c in doc._.characters
        for s in c.mentions
    ]
    lessons = []
    for author in "Fontane", "Raabe":  # one in each fold
        lessons.append(Lesson.of_reference(Story.of(doc), doc, "characters", "relations", author))
        lessons += [Lesson.of_key(Story.of(doc), replace(key, author=author), {}) for _ in "ab"]
    nlp.get_pipe("characters").weights, _ = training.train(lessons)
    edges = {(a, label, b[:4]) for a, b, label in build_network(nlp(text)).edges(data="label")}
    assert ("Fritz", "hasMaster", "Karl") in edges
