"""Rebuilds the shipped pipeline: `python -m spacy_relsel.novels.training STEP`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed

from ..relation import ATTR
from . import MAX_LENGTH, load
from .books import read_book
from .characters.lessons import Lesson
from .characters.pipe import CharacterFinder
from .characters.story import Story
from .characters.training import train as train_characters
from .correcting import save
from .data import eltec
from .data.datasets import by_work, join_sentences, split_sentences
from .data.droc import read_droc
from .data.keys import read_keys, read_names
from .data.standoff import KEY, WORK
from .mentions import training as tagger_training
from .mentions.pipe import CharacterMentions
from .mentions.vectors import count_vectors
from .summaries import read_summaries

PIPES = "novel_sentences", "character_mentions", "character_relations", "characters"
# The `characters` pipe learns from no summary of the authors and works that it is scored on.
HELD_OUT = (
    *("Conrad Ferdinand Meyer", "E. Marlitt", "Marie von Ebner-Eschenbach", "Arthur Schnitzler"),
    *("Eduard von Keyserling", "Franz Kafka", "Johanna Spyri", "Ludwig Tieck"),
    "Johann Wolfgang Goethe: Die Leiden",
)
META = {
    "name": "novels",
    "version": "1.0.0",
    "spacy_version": ">=3.8.7,<3.9.0",
    "description": "Characters and their relations in German novels. See novels/MODEL_CARD.md.",
    "license": "CC BY 4.0",
    "sources": [
        {"name": "DROC (Krug et al. 2018)", "license": "CC BY 3.0"},
        {"name": "ELTeC-deu", "license": "CC BY 4.0"},
        {"name": "Model-written summaries and model-labelled relations", "license": "MIT"},
    ],
}


def blank() -> Language:
    """German with the novels' tokenizer, and no pipes."""
    tokenizer = {"@tokenizers": "spacy_relsel.novel_tokenizer.v1"}
    nlp = spacy.blank("de", config={"nlp": {"tokenizer": tokenizer}})
    nlp.max_length = MAX_LENGTH
    return nlp


def pretrain(eltec_folder: Path, output: Path, seed: int = 0) -> None:
    """Count the word vectors and pretrain the mention tagger on ELTeC's unlabelled text."""
    fix_random_seed(seed)
    nlp = blank()
    paths = eltec.find_works(eltec_folder).values()

    def works() -> Iterator[Doc]:
        return (nlp.make_doc(eltec.read_text(path)) for path in paths)

    pipe = CharacterMentions("character_mentions")
    pipe.vectors = count_vectors(works())
    tagger_training.pretrain(pipe.tagger, pipe.vectors, works())
    pipe.to_disk(output)


def train(
    pretrained: Path,
    droc_source: Path,
    eltec_folder: Path,
    output: Path,
    corpora: Path = Path("corpora"),
    summaries: Path = Path("assets/summaries"),
    seed: int = 0,
) -> None:
    """Train mentions and relations on DROC, the ELTeC rounds and the summaries."""
    fix_random_seed(seed)
    nlp = blank()
    nlp.meta.update(META)
    pipes: list[Any] = [nlp.add_pipe(name) for name in PIPES]
    _, mentions, relations, _ = pipes
    fragments = read_droc(droc_source, nlp.vocab, corpora / "droc-train.jsonl")
    plots = list(read_summaries(summaries, nlp))
    rounds = list(eltec.read_eltec(eltec_folder, nlp, corpora / "eltec.jsonl"))

    mentions.from_disk(pretrained)
    whole_plots = list(map(join_sentences, by_work(plots).values()))
    tagger_training.train(mentions.tagger, mentions.vectors, fragments + whole_plots)
    sentences = [sentence for doc in fragments for sentence in split_sentences(doc)]
    relations.initialize(lambda: (Example(doc, doc) for doc in sentences + rounds + plots))
    save(nlp, output)


def characters(
    droc_source: Path,
    books: Path,
    model: Path,
    corpora: Path = Path("corpora"),
    summaries: Path = Path("assets/summaries"),
    seed: int = 0,
    folds: Path | None = None,
) -> None:
    """Train the `characters` pipe of a model on DROC, the summaries and the books with keys.

    The folder `folds` gets the weights that are learnt without each fold, to cross-validate with.
    """
    nlp, finder = load(model, exclude=["characters"]), CharacterFinder()
    lessons = [
        *short_lessons(nlp, droc_source, corpora, summaries),
        *book_lessons(nlp, books, corpora),
    ]
    finder.weights, held_out = train_characters(lessons, seed)
    finder.to_disk(model / "characters")
    if folds:
        for fold, weights in enumerate(held_out):
            finder.weights = weights
            finder.to_disk(folds / str(fold))


def short_lessons(
    nlp: Language, droc_source: Path, corpora: Path, summaries: Path
) -> Iterator[Lesson]:
    """Texts with coreference, as the pipes before `characters` read them."""
    fragments = read_droc(droc_source, nlp.vocab, corpora / "droc-train.jsonl")
    plots = by_work(read_summaries(summaries, nlp))
    references = {doc.user_data[WORK]: doc for doc in fragments} | {
        work: join_sentences(own) for work, own in plots.items() if not work.startswith(HELD_OUT)
    }
    for work, reference in references.items():
        words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
        story = Story.of(nlp(Doc(nlp.vocab, words, spaces)))
        yield Lesson.of_reference(story, reference, KEY, ATTR, author=work.partition(":")[0])


def book_lessons(nlp: Language, books: Path, corpora: Path) -> Iterator[Lesson]:
    names = read_names(corpora / "keys" / "names.jsonl")
    for key in read_keys(corpora / "keys" / "train"):
        story = Story.of(nlp(read_book(books / key.file).text))
        yield Lesson.of_key(story, key, names.get(key.work, {}))


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(pretrain)
    app.command()(train)
    app.command()(characters)
    app()
