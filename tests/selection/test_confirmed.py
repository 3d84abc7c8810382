"""Rows that people confirmed outrank the selector."""

from spacy_relsel import Relation, set_relations
from spacy_relsel.relation import CONFIRMED, NA


def test_a_confirmed_pair_is_taught_as_its_person_labelled_it(world):
    def doc(text, *rows):
        doc = world.doc(text)
        set_relations(doc, [Relation(*doc.ents, label, id=row_id) for label, row_id in rows])
        return doc

    docs = [
        doc("Ada today advises there Bdkx in 1.", ("founder", f"{CONFIRMED}odd")),
        doc("Bea today advises there Bdkx in 2.", ("founder", "as odd")),
        doc("Cea today founded there Bdkx in 3.", (NA, f"{CONFIRMED}no"), ("founder", "distant")),
        doc("Dea today founded there Bdkx in 4.", ("founder", "as distant")),
        doc("Eva today founded there Bdkx in 5.", (NA, f"{CONFIRMED}none")),
        doc("Fea today founded there Bdkx in 6.", (NA, "as none")),
    ]
    run = world.train(world.corpus(600, noise=0.25) + docs).get_pipe("relation_selector").run
    keep = {row["id"]: row["keep"] for row in run.decisions()}
    assert keep[f"{CONFIRMED}odd"] and not keep["as odd"]
    assert not keep["distant"] and keep["as distant"]
    assert not {"Cea", "Eva"} & {passage.names[0] for passage, *_ in run.missing()}
    (eva,) = [i for i, each in enumerate(run.corpus.passages) if each.names == ("Eva", "Bdkx")]
    assert run.trainer.selection.weights[eva] == 1
