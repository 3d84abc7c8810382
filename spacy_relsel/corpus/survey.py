"""A first look at a sample of the texts, to learn what kinds of names a table of facts has."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import is_package, minibatch
from tqdm import tqdm

from .. import pretrained
from ..entities import ner
from ..entities.merging import as_spans, merge
from ..entities.ner import Found
from ..jobs import load_once, run_jobs
from .facts import Facts
from .language import load_language
from .lookalikes import find_lookalikes
from .names import Name
from .roles import Role, Votes
from .texts import Text

SAMPLE = 3_000_000  # characters, spread evenly over the texts
RECOGNISED = 600_000  # of those, which a transformer reads in about a minute on two cores
BATCH = 64  # sections
SAME_NAME = 0.6  # share of its characters that a table's name has in common with a recognised one

Sample = dict[int, Text]  # sections by their number

logger = logging.getLogger("spacy_relsel")


class Recogniser(NamedTuple):
    """A spaCy pipeline, which is quick enough for all texts, or a transformer, which isn't."""

    model: str
    is_spacy: bool

    @staticmethod
    def choose(lang: str, model: str | None) -> "Recogniser | None":
        """The default is done without if it can't be had. One that was named is not."""
        name = ner.name_for(lang, model)
        if not name:
            return None
        folder = Path(name)
        if is_package(name) or (folder / "config.cfg").exists() or "/" not in name:
            return Recogniser(str(folder.resolve()) if folder.exists() else name, is_spacy=True)
        try:
            pretrained.fetch(name)
        except pretrained.Unavailable as error:
            if model != pretrained.AUTO:
                raise
            logger.warning("Going on without an NER: %s.", error)
            return None
        return Recogniser(name, is_spacy=False)

    def recognise(self, texts: Sequence[str]) -> list[list[Found]]:
        if not self.is_spacy:
            return ner.recognise(self.model, texts)
        docs = load_once(load_language, "", self.model).pipe(texts, batch_size=BATCH)
        return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]


class Survey(NamedTuple):
    votes: dict[Role, Votes]
    lookalikes: list[Name]
    recognised_types: set[str]


def take_sample(sections: Callable[[], Iterable[Text]], size: int) -> Sample:
    """About `size` characters, spread evenly over the sections, which are read twice."""
    share = size / max(sum(len(text) for _, text in sections()), size)
    sample, credit = {}, 0.0
    for number, section in enumerate(sections()):
        credit += share * len(section[1])
        if credit > 0:
            credit -= len(section[1])
            sample[number] = section
    return sample


def recognise_sample(
    sample: Sample, recogniser: Recogniser, size: int, jobs: int, scheduler: str | None
) -> dict[int, list[Found]]:
    """The names in about `size` characters of the sample, by each section's number."""
    numbers, part = list(sample), take_sample(sample.values, size)
    batches = minibatch((text for _, text in part.values()), BATCH)
    found = chain.from_iterable(run_jobs(recogniser.recognise, batches, jobs, scheduler))
    progress = tqdm(found, "Names", len(part), leave=False, disable=None, delay=2)
    return {numbers[place]: names for place, names in zip(part, progress, strict=True)}


def survey(sample: Sample, recognised: dict[int, list[Found]], facts: Facts, lang: str) -> Survey:
    """Compare the table's names with a recogniser's, and look for others like those it lacks."""
    tokenize = load_language(lang).tokenizer
    docs = {number: tokenize(text) for number, (_, text) in sample.items()}
    votes = _count_votes([(docs[number], found) for number, found in recognised.items()], facts)
    facts.learn(votes)

    types = {kind for found in recognised.values() for _, _, kind in found}
    own_types = sorted(set(facts.types.values()) - types)
    marked = []
    for number, doc in docs.items() if own_types else ():
        listed = facts.finder(doc)
        marked.append((doc, merge(as_spans(doc, recognised.get(number, ())), listed, types)))
    lookalikes = [
        (word, kind, facts.abbreviated_by(word, kind) if word.isupper() else "")
        for kind in own_types
        for word in find_lookalikes(marked, kind)
    ]
    return Survey(votes, lookalikes, types)


def _count_votes(docs: Sequence[tuple[Doc, list[Found]]], facts: Facts) -> dict[Role, Votes]:
    """Each entity votes once, for the type that most of its mentions get."""
    by_entity: dict[str, Votes] = defaultdict(Counter)
    for doc, found in docs:
        for name in (name for name in facts.finder(doc) if name.kb_id_):
            by_entity[name.kb_id_][_type_at(name, found)] += 1
    votes: dict[Role, Votes] = defaultdict(Counter)
    for entity, types in by_entity.items():
        votes[facts.roles[entity]][types.most_common(1)[0][0]] += 1
    return dict(votes)


def _type_at(name: Span, found: Sequence[Found]) -> str:
    shared: Counter[str] = Counter()
    for start, end, kind in found:
        shared[kind] += max(min(end, name.end_char) - max(start, name.start_char), 0)
    return next((k for k, n in shared.most_common(1) if n >= SAME_NAME * len(name.text)), "")
