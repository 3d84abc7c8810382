"""The model of the rounds as a spaCy pipeline."""

from pathlib import Path

from spacy.language import Language

from ..corpus.survey import Recogniser
from ..errors import InputError
from ..files import check_output_folder
from ..pipeline.base import RelationPipe
from ..pretrained import AUTO
from ..saving import replacing
from .rounds import Rounds


def add_default_finder(nlp: Language) -> None:
    """Let a blank pipeline mark names and references to people, if its language has an NER."""
    if not nlp.pipeline and Recogniser.choose(nlp.vocab.lang, AUTO):
        nlp.add_pipe("entity_finder", config={"learns": False})


def export_model(rounds: Rounds, nlp: Language, output: Path) -> None:
    """Save `nlp`, which finds the mentions, with the rounds' model for its relation pipes."""
    check_output_folder(output, "config.cfg")
    if rounds.is_judging:
        raise InputError(f"{rounds.folder}: holds judgments. Give them to `relsel train`.")
    model = rounds.trained_model()
    if not model.best.labels:
        raise InputError(f"{rounds.folder}: has no relation to learn from yet. Label and pull.")
    if not model.best.spans_key:
        add_default_finder(nlp)
    config = dict(model.nlp.get_pipe_config(model.best.name))
    factory = config.pop("factory")
    old = [name for name, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)]
    for name in old[1:]:
        nlp.remove_pipe(name)
    if old:
        pipe = nlp.replace_pipe(old[0], factory, config=config)
    else:
        pipe = nlp.add_pipe(factory, config=config)
    assert isinstance(pipe, RelationPipe)
    pipe.from_bytes(model.best.to_bytes(exclude=["vocab"]))
    nlp.meta["requirements"] = sorted({*nlp.meta.get("requirements", ()), "spacy-relsel"})
    with replacing(output) as draft:
        nlp.to_disk(draft)
