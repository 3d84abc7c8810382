import pytest
import spacy

from spacy_relsel.corpus import distant
from spacy_relsel.corpus.distant import Tally, label_files, label_texts
from spacy_relsel.corpus.facts import Entity, Facts, read_facts, read_triples
from spacy_relsel.corpus.names import NameFinder
from spacy_relsel.entities.references import full_names
from spacy_relsel.errors import InputError
from spacy_relsel.relation import is_complete
from spacy_relsel.sentences import sentence_starts

KNOWN = ["New York", "York", "Apple", "Will", "US", "The Beatles", "aspirin", "O'Hare", "Tom_Lee"]


@pytest.fixture
def label(english, triples):
    return lambda text, facts: triples(label_texts([("t", text)], facts, english))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("New York is not York or Yorkshire.", ["New York", "York"]),
        ("An apple for Apple's staff. APPLE WINS", ["Apple", "APPLE"]),
        ("Will you tell Will about us in the US?", ["Will", "US"]),
        ("Aspirin for the Beatles at O’Hare", ["Aspirin", "the Beatles", "O’Hare"]),
        ("The New\nYork-based Tom Lee", ["New\nYork", "Tom Lee"]),
        ("apple will move to new york .", ["apple", "new york"]),
    ],
)
def test_names_are_found_whole_longest_and_in_a_fitting_case(english, text, found):
    finder = NameFinder((name, "", name) for name in KNOWN)
    assert [span.text for span in finder(english(text))] == found


@pytest.mark.parametrize(
    ("lang", "text", "names", "sentences"),
    [
        ("en", "Acme Inc. is in Leeds.", ["Acme Inc", "Leeds"], 1),
        ("en", "Leeds saw Elizabeth I. She and Ada left.", ["Leeds", "Elizabeth I"], 2),
        ("de", "Sie fuhr Leeds-York.", ["Leeds", "York"], 1),
        ("zh", "李明出生在北京。", ["李明", "北京"], 1),
        ("xx", "田中は東京に住む。", ["田中", "東京"], 1),
        ("xx", "민수는 서울에 산다.", ["민수", "서울"], 1),
    ],
)
def test_names_are_found_whatever_the_tokenizer_joins_them_to(lang, text, names, sentences):
    doc = spacy.blank(lang)(text)
    assert [span.text for span in NameFinder((name, "", name) for name in names)(doc)] == names
    assert (doc.text, sentence_starts(doc).sum()) == (text, sentences)


def test_a_recogniser_s_name_is_linked_although_it_takes_in_a_full_stop(english):
    [name] = NameFinder([("Acme Inc", "", "Q1")]).link([english("Acme Inc. grew.")[:2]])
    assert (name.text, name.kb_id_) == ("Acme Inc.", "Q1")


def test_a_part_of_a_word_or_an_address_is_no_name(english):
    finder = NameFinder((name, "", name) for name in ["T", "Hare", "Leeds", "राम"])
    assert finder(english("AT&T at O'Hare, www.Leeds.org रामायण")) == []


def test_pairs_get_their_facts_or_na_within_a_sentence(label):
    facts = Facts(
        [("Ada", "born_in", "Rome"), ("Ada", "died_in", "Rome"), ("Yo! Inc", "in", "Rome")]
    )
    assert label("Ada left Rome. Ada slept. Yo! Inc is in Rome.", facts) == [
        ("Ada", "born_in", "Rome"),
        ("Ada", "died_in", "Rome"),
        ("Rome", "NA", "Ada"),
        ("Yo! Inc", "in", "Rome"),
        ("Rome", "NA", "Yo! Inc"),
    ]


def test_a_shared_alias_goes_to_the_one_named_before_or_stays_unknown(english, label):
    marie, pierre = (Entity(f"{name} Curie", "PER", ("Curie",)) for name in ("Marie", "Pierre"))
    facts = Facts([(marie, "born_in", "Warsaw"), (pierre, "born_in", "Paris")])
    assert ("Curie", "born_in", "Warsaw") in label("Marie Curie won. Curie saw Warsaw.", facts)
    assert label("Curie saw Warsaw.", facts) == [("Warsaw", "NA", "Curie")]
    [doc] = label_texts([("t", "Curie saw Warsaw and Paris.")], facts, english)
    assert not is_complete(doc)


@pytest.mark.parametrize(
    ("relation", "mirrored", "symmetric", "reverse"),
    [
        ("likes", [], [], "NA"),
        ("likes", [], ["likes"], "likes"),
        ("likes", ["CD", "DC", "EF", "FE"], [], "likes"),
        ("/person/spouse", [], [], "/person/spouse"),
    ],
)
def test_a_symmetric_fact_gives_no_false_na(label, relation, mirrored, symmetric, reverse):
    facts = Facts([(h, relation, t) for h, t in [("Ada", "Bo"), *mirrored]], symmetric)
    assert label("Ada and Bo", facts)[1] == ("Bo", reverse, "Ada")


def test_a_list_of_names_is_left_out_and_counted(english):
    names, tally = [f"N{i}x" for i in range(200)], Tally()
    facts = Facts((name, "r", names[0]) for name in names)
    assert not list(label_texts([("t", ", ".join(names))], facts, english, tally=tally))
    assert tally.crowded == 1


def test_a_text_of_over_a_million_characters_is_labelled_to_its_end(label):
    text = "Nothing happens here, for a long while. " * 26_000 + "Ada left Rome."
    assert label(text, Facts([("Ada", "left", "Rome")]))[0] == ("Ada", "left", "Rome")


def test_facts_come_with_types_and_aliases_under_usual_headers(save):
    table = (
        "Subject;Predicate;Object;Subject Type;Subject Alias\nNA;founded;1860;ORG;N.A. | Nord A\n"
    )
    assert list(read_facts(save("f.csv", table))) == [
        (Entity("NA", "ORG", ("N.A.", "Nord A")), "founded", Entity("1860"))
    ]


def test_facts_without_a_header_are_read_only_if_the_relation_is_plain(save):
    rows = "Ada\tborn\tRome\nBo\tborn\tOslo\nCy\tborn\tBonn\n"
    assert next(read_triples(save("f.txt", rows))) == ("Ada", "born", "Rome")
    for unclear in "who\thow\twhere\n" + rows, "Ada\tRome\tborn\nBo\tOslo\tborn\n":
        with pytest.raises(InputError, match="header must name head, relation, tail"):
            list(read_triples(save("f.txt", unclear)))


def test_the_user_s_ner_and_the_table_find_the_entities_together(save, read, triples, tmp_path):
    nlp = spacy.blank("en")
    patterns = [{"label": "THING", "pattern": name} for name in ("Ada", "the Alps", "Bo")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(tmp_path / "ner")
    facts = save("f.csv", "head,relation,tail\nAda,climbed,Alps\nAda,saw,Rome")
    texts = save("t.txt", "Ada took Bo from Rome to the Alps.")
    label_files(texts, facts, tmp_path / "c.spacy", ner=str(tmp_path / "ner"))
    [doc] = read(tmp_path / "c.spacy")
    assert [entity.label_ for entity in doc.ents] == ["THING", "THING", "SAW_TAIL", "THING"]
    assert ("Ada", "saw", "Rome") in triples([doc])
    assert ("Ada", "climbed", "the Alps") in triples([doc])
    assert [row for row in triples([doc]) if row[0] == "Bo"] == [] and not is_complete(doc)


def test_workers_write_what_one_process_writes(save, tmp_path, monkeypatch):
    monkeypatch.setattr(distant, "BATCH", 100)
    monkeypatch.setattr(distant, "MAX_WORDS", 0)
    facts = save("f.csv", "head,relation,tail\nAda,left,Rome")
    texts = save("t.txt", "".join(f"Ada left Rome in {year}.\n" for year in range(1800, 1812)))
    tallies = [label_files(texts, facts, tmp_path / f"{n}.jsonl", ner=None, jobs=n) for n in (1, 2)]
    assert tallies[0] == tallies[1] and tallies[0].rows == {"left": 12, "NA": 12}
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


def test_texts_without_any_fact_write_nothing(save, tmp_path):
    facts = save("f.csv", "head,relation,tail\nAda,left,Rome")
    with pytest.raises(InputError, match="No sentence"):
        label_files(save("t.txt", "Ada slept."), facts, tmp_path / "c.jsonl", ner=None)
    assert not (tmp_path / "c.jsonl").exists()


def test_a_fact_that_the_table_lacks_is_unknown_unless_it_says_na(label):
    facts = Facts([("Ada", "born_in", "Rome"), ("Carl", "born_in", "Oslo"), ("Carl", "NA", "Rome")])
    assert label("Ada was born in Oslo.", facts) == [("Oslo", "NA", "Ada")]
    assert ("Carl", "NA", "Rome") in label("Carl saw Rome.", facts)


def test_a_pronoun_and_a_surname_get_their_person_s_facts(label):
    facts = Facts([("Carl Oglesby", "died_in", "Rome")])
    rows = label("Carl Oglesby wrote. He died in Rome. Oglesby loved Rome.", facts)
    assert [head for head, name, _ in rows if name == "died_in"] == ["He", "Oglesby"]


def test_roles_with_like_names_share_a_type():
    places = {"born_in": ["Rome", "Oslo", "Bonn"], "died_in": ["Oslo", "Rome"], "holds": ["MBA"]}
    facts = Facts(
        (f"Anna {label}{i}", label, tail)
        for label in places
        for i, tail in enumerate(places[label])
    )
    born, died, holds = (facts.argument_types[label] for label in places)
    assert born == died == {("PER", "BORN_IN_TAIL")} and holds == {("PER", "HOLDS_TAIL")}


def test_words_that_stand_where_the_table_s_names_do_become_names(save, tmp_path):
    degrees = {"Anna": "MBA", "Carl": "BSc", "Emma": "MSc", "Hugo": "PhD", "Rosa": "PhD"}
    lines = [
        f"{name} earned a {degree} at school, and a prize." for name, degree in degrees.items()
    ]
    rows = [f"{name},holds,{degree}" for name, degree in list(degrees.items())[:3]]
    facts = save("f.csv", "\n".join(["head,relation,tail", *rows]))
    tally = label_files(save("t.txt", "\n".join(lines)), facts, tmp_path / "c.spacy", ner=None)
    assert tally.lookalikes == {"PhD": "HOLDS_TAIL"}


def test_a_learned_abbreviation_stands_for_the_table_s_name(save, read, triples, tmp_path):
    degrees = {"Anna": "Master of Arts", "Carl": "BSc", "Emma": "MSc", "Hugo": "MA", "Rosa": "MA"}
    lines = [f"{name} earned a {degree} at school." for name, degree in degrees.items()]
    rows = [
        "Anna,holds,Master of Arts",
        "Carl,holds,BSc",
        "Emma,holds,MSc",
        "Rosa,holds,Master of Arts",
    ]
    facts = save("f.csv", "\n".join(["head,relation,tail", *rows]))
    label_files(save("t.txt", "\n".join(lines)), facts, tmp_path / "c.spacy", ner=None)
    docs = read(tmp_path / "c.spacy")
    assert ("Rosa", "holds", "MA") in triples(docs)
    assert "Master of Arts" in full_names(docs[-1]).values()


def test_roles_that_share_entities_are_one_type_without_an_ner():
    made = [(firm, "makes", f"{firm.lower()}ware") for firm in ("Acme", "Hooli", "Globex")]
    based = [(firm, "based_in", "Leeds") for firm in ("Initech", "Acme", "Hooli")]
    types = Facts([*made, *based]).argument_types
    assert len({head for label in types for head, _ in types[label]}) == 1
