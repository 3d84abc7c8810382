import pickle
import re

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_relsel import InputError, set_relations
from spacy_relsel.novels.characters.character import get_speeches
from spacy_relsel.novels.characters.corrections import Corrections, read_corrections


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("de")
    nlp.add_pipe("novel_sentences")
    nlp.add_pipe("characters")
    return nlp


def marked(nlp, markup):
    """[Mentions] all get one label. In "[ihre] [Mutter:hasMother]", the one before is the head."""
    text, places = "", []
    for plain, words, label in re.findall(r"([^[]*)(?:\[([^]:]*):?(\w*)\])?", markup):
        text += plain + words
        places += [(len(text) - len(words), len(text), label)] * bool(words)
    doc = nlp.make_doc(text)
    spans = [doc.char_span(start, end, "PER") for start, end, _ in places]
    doc.spans["characters"] = spans
    set_relations(doc, [(spans[i - 1], spans[i], p[2]) for i, p in enumerate(places) if p[2]])
    return doc


def cast(nlp, markup, corrections=None):
    doc = nlp(marked(nlp, markup), component_cfg={"characters": {"corrections": corrections}})
    return {c.name: [mention.text for mention in c.mentions] for c in doc._.characters}


FAMILY = (
    "[Baron Kurt von Wolter] kam. [Wolter] fror. [Frau von Wolter] schwieg. [Wolters] Hut fiel. "
    "[Kurt] lachte. Da dankte [Lotte] dem [Herrn von Wolter]. [Wolter] ging."
)


def test_names_titles_and_genitives_join_but_a_shared_surname_does_not(nlp):
    assert cast(nlp, FAMILY) == {
        "Wolter": [
            "Baron Kurt von Wolter",
            "Wolter",
            "Wolters",
            "Kurt",
            "Herrn von Wolter",
            "Wolter",
        ],
        "Frau von Wolter": ["Frau von Wolter"],
        "Lotte": ["Lotte"],
    }


def test_brothers_stay_apart(nlp):
    found = cast(nlp, "[Karl Roth] kam. [Fritz Roth] blieb. [Karl] rief. [Fritz] schlief.")
    assert sorted(found.values()) == [["Fritz Roth", "Fritz"], ["Karl Roth", "Karl"]]


def test_pronouns_follow_gender(nlp):
    found = cast(
        nlp, "[Anna] traf [Karl] im Garten. [Er] zog [seinen] Hut. [Sie] hob [ihren] Korb."
    )
    assert found == {"Anna": ["Anna", "Sie", "ihren"], "Karl": ["Karl", "Er", "seinen"]}


@pytest.mark.parametrize("marks", ["»«", "„“", "«»", '""'])
def test_mein_is_the_speaker_and_dein_the_addressee(nlp, marks):
    speech = "{}[Karl], wo ist [dein] Hut und wo [mein] Korb?{} fragte [Anna].".format(*marks)
    found = cast(nlp, f"[Karl] trat ein.\n\n{speech}")
    assert found == {"Karl": ["Karl", "Karl", "dein"], "Anna": ["mein", "Anna"]}


@pytest.mark.parametrize(
    "sentence",
    [
        "Da kam [Luise], [Annas] alte [Mutter:hasMother].",
        "[Luise] war [Annas] [Mutter:hasMother].",
        "[Annas] [Mutter:hasMother] hieß [Luise].",
        "[Anna] rief [ihre] [Mutter:hasMother] [Luise].",
    ],
)
def test_appositions_and_copulas_name_a_relative(nlp, sentence):
    found = cast(nlp, f"[Anna] wartete. {sentence}")
    assert sorted(next(found[name] for name in found if "Luise" in name)) == ["Luise", "Mutter"]


LONELY = "[Anna] dachte an [ihre] [Mutter:hasMother]. Lange war [Annas] [Mutter:hasMother] fort."


def test_an_unresolved_end_keeps_its_description(nlp):
    assert cast(nlp, LONELY)["Annas Mutter"] == ["Mutter", "Mutter"]


def test_corrections_merge_split_rename_and_remove(nlp):
    names = {"Frau von Wolter": "Lotte Wolter", "Lotte": "Lotte Wolter", "Wolter": "W.", "Kurt": ""}
    found = cast(nlp, FAMILY, Corrections(names))
    assert found.keys() == {"W.", "Lotte Wolter"}
    assert found["Lotte Wolter"] == ["Frau von Wolter", "Lotte"]
    assert "Kurt" not in found["W."] and "Herrn von Wolter" in found["W."]


def test_a_description_can_be_named_even_if_its_owner_is_renamed(nlp):
    found = cast(nlp, LONELY, Corrections({"Anna": "Änne", "Annas Mutter": "Luise"}))
    assert found == {"Änne": ["Anna", "ihre", "Annas"], "Luise": ["Mutter", "Mutter"]}


def test_a_table_from_a_german_spreadsheet_is_read(tmp_path):
    table = "Meine Figuren\r\n\r\nName;Gender; Forms\r\nJörg;M;Jörg | Herr Roß\r\n;;\r\nNA;w;NA\r\n"
    (tmp_path / "t.csv").write_bytes(table.encode("cp1252"))
    assert read_corrections(tmp_path / "t.csv") == Corrections(
        {"Jörg": "Jörg", "Herr Roß": "Jörg", "NA": "NA"}, {"Jörg": "m", "NA": "f"}
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [("A,x,A", 't.csv:2: the gender "x"'), ("A,,A|B\nB,,B", 't.csv:3: "B" is also a form of "A"')],
)
def test_mistakes_in_a_table_name_their_line(tmp_path, rows, message):
    (tmp_path / "t.csv").write_text(f"name,gender,forms\n{rows}")
    with pytest.raises(InputError, match=message):
        read_corrections(tmp_path / "t.csv")


def test_characters_survive_serialisation_and_so_does_the_pipe(nlp):
    doc = pickle.loads(pickle.dumps(nlp.get_pipe("characters")))(marked(nlp, LONELY))
    copy = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert len(doc._.characters) == 2
    assert repr(copy._.characters) == repr(doc._.characters)


WORDS = [
    *"»«„“\",.!:'",
    "\n\n",
    "ich",
    "du",
    "Sie",
    "seine",
    "Anna",
    "Karls",
    "Frau",
    "von",
    "sagte",
]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.integers(0, 2)), max_size=14))
def test_any_spans_are_taken_and_each_has_at_most_one_character(nlp, tokens):
    doc = Doc(nlp.vocab, [word for word, _ in tokens])
    spans = [doc[i : i + length] for i, (_, length) in enumerate(tokens) if length]
    doc.spans["characters"] = spans
    set_relations(doc, [(a, b, "hasMother") for a, b in zip(spans, spans[1:], strict=False)])
    characters = nlp(doc)._.characters
    places = [(span.start, span.end) for character in characters for span in character.mentions]
    assert len(set(places)) == len(places) and set(places) <= {(s.start, s.end) for s in spans}
    assert len({character.name for character in characters}) == len(characters)


def test_a_town_that_was_marked_as_a_name_is_no_character(nlp):
    assert cast(nlp, "[Anna] fuhr nach Lindow. " * 4 + "[Lindow] schlief.").keys() == {"Anna"}


def test_the_whole_book_names_a_relative_who_is_named_elsewhere(nlp):
    named = "Da kam [Luise], [Annas] [Mutter:hasMother]. " * 3
    between = "[Berta] ging zu [Karl]. [Fritz] kam auch. " * 30
    found = cast(nlp, f"{named}{between}Davon wußte [Annas] [Mutter:hasMother] nichts.")
    assert found["Luise"].count("Mutter") == 4


def test_a_title_that_stands_for_a_name_is_one_character(nlp):
    found = cast(nlp, "Der [Förster] kam zu [Anna]. Der [Major] lachte. [Major Roth] ging. " * 3)
    assert (len(found["Förster"]), len(found["Major Roth"])) == (3, 6)


@pytest.mark.xfail(strict=True, reason="The classifier wants more than one late mention.")
def test_a_title_joins_a_name_that_stands_only_once_and_after_it(nlp):
    found = cast(
        nlp, "Der [Förster] kam zu [Anna]. Der [Major] lachte. " * 5 + "[Major Roth] ging."
    )
    assert (len(found["Förster"]), len(found["Major Roth"])) == (5, 6)


def test_names_merge_in_steps_even_after_signs_against_it(nlp):
    markup = "[Kurt Roth] kam. " * 3 + "[Herr Kurt Roth] ging. " * 2 + "[Kurt] lachte. " * 9
    found = cast(nlp, f"{markup}[Kurt Roth] sah [Herrn Kurt Roth] im Spiegel.")
    assert list(found) == ["Kurt"]


def test_a_badly_cut_mention_makes_no_surname_of_a_womans_name(nlp):
    markup = "[Nele] hob [ihren] Korb. [Luise] nahm [ihren] Hut. " * 6 + "Da gab [Luise Nele] nach."
    assert cast(nlp, markup).keys() == {"Nele", "Luise"}


def test_a_speech_has_its_speaker_and_addressee(nlp):
    doc = nlp(marked(nlp, "[Karl] trat ein.\n\n»Komm, [Karl]«, rief [Anna], »es regnet.«"))
    ((span, speaker, addressee, confidence),) = get_speeches(doc)
    assert (span.text[:5], span.text[-8:]) == ("»Komm", "regnet.«")
    assert (speaker, addressee) == ("Anna", "Karl") and confidence > 0.5


def test_a_girl_with_neuter_grammar_is_no_man(nlp):
    text = "Da nahm das [Stineli] [seinen] Korb. [Karl] lachte. [Stineli] ging. "
    doc = nlp(marked(nlp, text * 6))
    assert {c.name: c.gender for c in doc._.characters} == {"Stineli": "f", "Karl": "m"}


def test_a_form_can_be_added_whether_it_was_marked_or_not(nlp):
    corrections = Corrections({"der Ähni": "Großvater", "Graubart": "Großvater"})
    found = cast(nlp, "[Anna] rief. Der [Ähni] kam. Da lachte der Graubart.", corrections)
    assert found["Großvater"] == ["Ähni", "Graubart"]


def test_a_description_that_an_older_table_names_applies_to_one_who_now_goes_by_a_noun(nlp):
    markup = "Der [Förster] kam zu [Anna]. Da sagte der [Förster] nichts. " * 4
    assert "Förster" in cast(nlp, markup)
    found = cast(nlp, markup, Corrections({"Förster (Satz 1)": "Herr Roth"}))
    assert found["Herr Roth"] == ["Förster"] * 8


def test_the_narrators_ich_is_a_character_but_not_one_in_a_speech(nlp):
    told = "[Ich] ging zu [Karl]. [Er] gab [mir] Brot. »[Ich] bleibe«, sagte [Karl].\n\n"
    found = cast(nlp, told * 4)
    assert found["Ich (Erzählfigur)"] == ["Ich", "mir"] * 4
    assert found["Karl"].count("Ich") == 4


def test_a_speechs_pronouns_and_calls_go_with_its_speaker_and_addressee(nlp):
    first = "»[Karl], gib [mir] [deinen] Hut«, rief [Anna]."
    second = "»[Ich] folge [dir], [Kind]«, sagte [Karl]."
    doc = nlp(marked(nlp, f"[Karl] trat zu [Anna].\n\n{first}\n\n{second}"))
    speech = get_speeches(doc)[1]
    found = {
        mention.text: (c.name, confidence)
        for c in doc._.characters
        for mention, confidence in zip(c.mentions, c.confidences, strict=True)
    }
    assert (speech.speaker, speech.addressee) == ("Karl", "Anna")
    assert found["Ich"] == ("Karl", speech.confidence)
    assert found["dir"] == found["Kind"] and found["Kind"][0] == "Anna"


def test_a_vague_noun_does_not_join_the_two_who_go_by_it(nlp):
    scenes = ("[Berta] kam. Das [Mädchen] lachte. " * 5, "[Lotte] kam. Das [Mädchen] weinte. " * 5)
    doc = nlp(marked(nlp, "\n\n".join(scenes)))
    assert {c.name: c.forms for c in doc._.characters if c.kind == "name"} == {
        "Berta": ["Berta"],
        "Lotte": ["Lotte"],
    }


def test_a_relative_is_whoever_bears_the_title_beside_her(nlp):
    text = "Die [Gräfin] kam zu [Karl]. Da sagte die [Gräfin] nichts. " * 4
    found = cast(nlp, f"{text}[Anna] kam. [Karl] rief [seine] [Schwester:hasSister], die [Gräfin].")
    assert "Schwester" in found["Gräfin"]
