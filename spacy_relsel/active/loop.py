"""The loop of Krug et al. (2017): a first round, then learning and picking by turns."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.facts import sounds_symmetric
from ..errors import InputError
from ..pipeline.base import RelationPipe
from ..pipeline.maxent import RelationMaxEnt
from ..pretrained import AUTO
from . import Picking
from .choosing import Chooser
from .guide import explanations
from .model import fresh_config
from .rounds import START, Rounds
from .scheme import Scheme
from .sentence import split
from .wording import Wording


def find_mentions(nlp: Language, texts: Iterable[str]) -> Iterator[Doc]:
    """The texts, through all of the pipeline but its relation pipes."""

    def checked(text: str) -> str:
        if len(text) > nlp.max_length:
            raise InputError(f"A text has over {nlp.max_length:,} characters. Split it into lines.")
        return text

    idle = [name for name, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)]
    return nlp.pipe(map(checked, texts), disable=idle, batch_size=8)


def seed(
    folder: Path,
    docs: Iterable[Doc],
    nlp: Language,
    *,
    labels: Path | None = None,
    words: Path | None = None,
    phrases: Path | None = None,
    lists: Path | None = None,
    reader: str | None = AUTO,
    picking: Picking | None = None,
    spans_key: str | None = None,
    base: str | None = None,
    size: int = 20,
    seed: int = 0,
) -> Rounds:
    """Make a rounds folder, with the docs' sentences as its pool, and pick the first round.

    A relation pipe in `nlp` gives the default labels and span group. If it is a MaxEnt, and
    its labels are among those asked for, the rounds go on from what it has learned: by default
    without the reader, and by uncertainty. `base` is the name by which `nlp` can be loaded again.
    `lists` has a `labels.csv` and `rules.md`, which explain the labels if they are mostly those.
    """
    pipe = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationPipe)), None)
    scheme = _scheme_of(pipe).with_files(labels, words, phrases)
    if not scheme.labels:
        raise InputError("Name the labels: with --labels, --phrases or a second column of --words.")
    if labels is None and pipe is None:
        scheme = scheme._replace(symmetric=list(filter(sounds_symmetric, scheme.labels)))
    spans_key = spans_key or (pipe.spans_key if pipe else None)
    config, start = fresh_config(scheme, spans_key), None
    if isinstance(pipe, RelationMaxEnt) and set(pipe.labels) <= set(scheme.labels):
        config, start = dict(nlp.get_pipe_config(pipe.name)), pipe.to_bytes(exclude=["vocab"])
        reader, picking = None if reader == AUTO else reader, picking or Picking.uncertainty
    wording = Wording.of(scheme, nlp.vocab.lang, reader)

    with Rounds.new(
        folder,
        kind="sentences",
        lang=nlp.lang,
        base=base,
        pipe=config,
        wording=wording and wording._asdict(),
        words=scheme.words,
        picking=(picking or Picking.mixed).value,
        seed=seed,
        **explanations(scheme, lists),
    ) as rounds:
        if start:
            (rounds.folder / START).write_bytes(start)
        rounds.pool.write(sentence for doc in docs for sentence in split(doc, spans_key))
        if not len(rounds.pool):
            raise InputError(
                "No sentence has two mentions. Name a pipeline that finds them with --model, "
                "or the span group that holds them with --spans-key."
            )
        rounds.pool.prepare(rounds.new_model())
        next_round(rounds, size)
    return Rounds(folder)


def next_round(rounds: Rounds, size: int, picking: Picking | None = None) -> None:
    """Retrain on all that is confirmed, and pick: by default in the way that `seed` was told."""
    settings = rounds.settings
    picking = picking or Picking(settings.get("picking", "uncertainty"))  # format 1 knew no other
    chooser = Chooser(rounds.pool, picking, settings["words"], settings["seed"])
    chosen = chooser.next_round(rounds.trained_model(), rounds.taken, size)
    if chosen.numbers:
        rounds.add_round(chosen)


def _scheme_of(pipe: RelationPipe | None) -> Scheme:
    if pipe is None:
        return Scheme()
    parents = getattr(pipe, "hierarchy", {})
    names = [*chain.from_iterable(map(reversed, parents.items())), *pipe.labels]
    return Scheme({name: parents.get(name, "") for name in names}, sorted(pipe.symmetric))
