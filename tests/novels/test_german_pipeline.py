import pickle
import random
import textwrap
import unicodedata

import pytest
import spacy
import torch
from spacy.tokens import Doc, Span

from spacy_relsel import InputError, novels
from spacy_relsel.novels.correcting import correct
from spacy_relsel.novels.mentions import training as tagger_training
from spacy_relsel.novels.mentions.pipe import WINDOW, CharacterMentions
from spacy_relsel.novels.mentions.vectors import count_vectors
from spacy_relsel.novels.training import blank

TEXT = (
    "Am Abend öffnete Agathe's Oheim die Thür. Herr v. Wendlingen küßte seine müde Tochter. "
    "»Ich liebe dich«, sagte der Kutscher des Grafen zu ihr."
)
ARCS = [
    ("Agathe's", "hasUncle", "Oheim"),
    ("seine", "hasDaughter", "Tochter"),
    ("Ich", "loves", "dich"),
    ("Grafen", "hasServant", "Kutscher"),
]


@pytest.fixture(scope="module")
def nlp():
    return novels.load(exclude=["characters"])


def arcs(doc):
    return [(r.head.text, r.label, r.tail.text) for r in doc._.relations]


def test_mentions_and_relations_come_from_raw_text(nlp):
    doc = nlp(TEXT)
    kinds = {span.text: span.label_ for span in doc.spans["characters"]}
    assert {"Herr v. Wendlingen": "NAME", "Oheim": "NOUN", "seine": "PRON"}.items() <= kinds.items()
    assert "Thür" not in kinds
    assert arcs(doc) == ARCS


def test_the_package_stays_small():
    assert sum(path.stat().st_size for path in novels.MODEL.rglob("*")) < 12_000_000


@pytest.mark.parametrize("text", ["", " \n", "Anna", "\xad", "»«"])
def test_a_text_without_a_pair_has_no_relation(nlp, text):
    assert nlp(text)._.relations == []


@pytest.mark.parametrize(
    "text",
    [
        textwrap.fill(TEXT, 12),
        TEXT.replace("»", "„").replace("«", "“"),
        unicodedata.normalize("NFD", TEXT),
    ],
    ids=["wrapped", "quotes", "decomposed"],
)
def test_layout_changes_nothing(nlp, text):
    assert [(r.label, round(r.score, 4)) for r in nlp(text)._.relations] == [
        (r.label, round(r.score, 4)) for r in nlp(TEXT)._.relations
    ]


@pytest.mark.parametrize("label", ["", "PER"])
def test_own_tokens_and_mentions_score_the_same(nlp, label):
    ours = nlp(TEXT)
    doc = Doc(nlp.vocab, [token.text for token in ours])
    doc.spans["characters"] = [Span(doc, s.start, s.end, label) for s in ours.spans["characters"]]
    doc = nlp(doc, disable=["character_mentions"])
    assert [r[2:4] for r in doc._.relations] == [r[2:4] for r in ours._.relations]


def test_windows_leave_no_seams(nlp):
    repeats = 3 * WINDOW // len(nlp(TEXT))
    assert arcs(nlp(" ".join([TEXT] * repeats))) == ARCS * repeats


def test_a_text_may_pass_a_million_characters(nlp):
    assert arcs(nlp(f"{TEXT}{' ' * 1_000_000}{TEXT}")) == ARCS * 2


def test_the_pipeline_survives_pickle_and_bytes(nlp):
    assert arcs(pickle.loads(pickle.dumps(nlp))(TEXT)) == ARCS
    assert (
        arcs(spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())(TEXT)) == ARCS
    )


def test_a_decision_can_be_explained(nlp):
    head, tail, *_ = nlp(TEXT)._.relations[1]
    assert dict(nlp.get_pipe("character_relations").explain(head, tail))["possessive & noun"] > 0


def test_a_correction_is_learnt_and_the_rest_is_kept(nlp, tmp_path):
    (tmp_path / "mine.txt").write_text(
        "Da kam [sein|a|1] [Steuermann|b|2] an Bord. {1 hasProvider 2}\n"
        "[Ihr|a|1] [Steuermann|b|2] schlief. {1 hasProvider 2}\n"
    )
    text = "Der Kapitän rief seinen Steuermann."
    assert arcs(nlp(text)) == []
    correct(tmp_path / "mine.txt", tmp_path / "model")
    mine = novels.load(tmp_path / "model")
    assert arcs(mine(text)) == [("seinen", "hasProvider", "Steuermann")]
    assert arcs(mine(TEXT)) == ARCS


def test_a_correction_replaces_no_other_folder(tmp_path):
    (tmp_path / "mine.txt").write_text("[Ihr|a|1] [Sohn|b|2] kam. {1 hasSon 2}")
    with pytest.raises(InputError, match="holds other files"):
        correct(tmp_path / "mine.txt", tmp_path)


def test_an_untrained_tagger_says_so():
    with pytest.raises(InputError, match="untrained"):
        CharacterMentions("character_mentions")(blank()("Anna kam."))


def test_the_tagger_learns_from_counted_vectors():
    torch.manual_seed(0)
    nlp, rng = blank(), random.Random(0)
    things = [f"Ding{a}{b}" for a in "abcdefghijklm" for b in "abcdefghij"]

    def story():
        doc = nlp(" ".join(f"Die Magd holte das {rng.choice(things)} ." for _ in range(700)))
        doc.spans["characters"] = [doc[i : i + 1] for i in range(1, len(doc), 6)]
        return doc

    docs = [story(), story()]
    pipe = CharacterMentions("character_mentions")
    pipe.vectors = count_vectors(docs)
    tagger_training.pretrain(pipe.tagger, pipe.vectors, docs)
    tagger_training.train(pipe.tagger, pipe.vectors, docs, epochs=4)
    doc = pipe(nlp("Die Magd holte das Dingab ."))
    assert [span.text for span in doc.spans["characters"]] == ["Magd"]
