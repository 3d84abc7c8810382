import pytest
from spacy.training import Example

from spacy_relsel import Relation, get_relations, set_relations
from spacy_relsel.pipeline.scorer import score_relations

TEXT = "Ada wed Bo near Cleo."


def counts(world, predicted, gold, complete=True, **options):
    reference = world.doc(TEXT, *gold)
    set_relations(reference, get_relations(reference), complete=complete)
    scores = score_relations([Example(world.doc(TEXT, None, *predicted), reference)], **options)
    return scores["rel_micro_p"], scores["rel_micro_r"]


@pytest.mark.parametrize("complete, precision", [(True, 0.5), (False, 1)])
def test_a_prediction_on_an_unknown_pair_is_not_counted(world, complete, precision):
    gold = [("Ada", "spouse", "Bo")]
    assert counts(world, [*gold, ("Bo", "spouse", "Cleo")], gold, complete) == (precision, 1)


def test_a_prediction_on_a_pair_labelled_na_is_wrong(world):
    reference, doc = world.doc(TEXT), world.doc(TEXT, ("Ada", "spouse", "Bo"))
    set_relations(reference, [Relation(*reference.ents[:2], "NA")], complete=False)
    assert score_relations([Example(doc, reference)])["rel_per_type"]["spouse"]["found"] == 1


@pytest.mark.parametrize("symmetric, expected", [([], (0, 0)), (["spouse"], (1, 1))])
def test_symmetric_labels_match_either_way_round(world, symmetric, expected):
    predicted, gold = [("Bo", "spouse", "Ada")], [("Ada", "spouse", "Bo")]
    assert counts(world, predicted, gold, symmetric=symmetric) == expected


def test_labels_can_be_compared_coarsely(world):
    predicted, gold = [("Ada", "kin.wife", "Bo")], [("Ada", "kin.son", "Bo")]
    assert counts(world, predicted, gold, coarsen=lambda label: label[:3]) == (1, 1)
