import spacy

from spacy_relsel import pretrained
from spacy_relsel.pipeline.training import train


def test_an_encoder_learns_the_direction_and_loads_without_a_download(world, tmp_path, monkeypatch):
    settings = {"training.max_epochs": 2, "training.batcher.size": 8, "reader": None}
    settings |= {"learn_types": False}
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    train(world.corpus(90), tmp_path / "model", encoder=encoder, overrides=settings)
    monkeypatch.setattr(pretrained, "load", None)
    nlp = spacy.load(tmp_path / "model")
    for verb, found in ("founded", ["founder"]), ("advises", ["adviser"]), ("sued", []):
        relations = world.extract(nlp, f"Ada today {verb} there Initech in 1999.")
        assert relations == [("Ada", label, "Initech") for label in found]
