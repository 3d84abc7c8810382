"""Rounds replayed on a labelled pool, with its labels standing in for the person."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..candidates import Pair, SentencePairs
from ..errors import InputError
from ..pipeline.scorer import score_relations
from ..relation import NA, is_complete
from . import Picking
from .choosing import QUESTIONS, Chooser
from .model import Claim, Model, fresh_config
from .pool import Pool
from .scheme import Scheme
from .sentence import Sentence, name_of, split
from .wording import Wording

WAYS = {  # how sentences are picked, and whether a reader helps
    "random": (Picking.random, False),
    "uncertainty": (Picking.uncertainty, False),
    "mixed": (Picking.mixed, False),
    "random, reader": (Picking.random, True),
    "mixed, reader": (Picking.mixed, True),
}


class Gold(NamedTuple):
    sentence: Sentence
    is_complete: bool  # if not, only the pairs with a row are known

    @property
    def labels(self) -> list[str]:
        return [label for _, _, label, _ in self.sentence.rows if label != NA]

    def to_doc(self, vocab: Vocab) -> Doc:
        return self.sentence.to_doc(vocab, complete=self.is_complete)


class Score(NamedTuple):
    sentences: int  # that were labelled
    relations: int  # in those
    f1: float  # on the test sentences, whatever the label
    macro_f1: float  # with labels: the mean over those that the test sentences have


def labelled_sentences(docs: Iterable[Doc], spans_key: str | None = None) -> list[Gold]:
    """Mentions are the docs' entities or, given `spans_key`, that span group."""
    found = {
        sentence.id: Gold(sentence, is_complete(doc))
        for doc in docs
        for sentence in split(doc, spans_key, with_rows=True)
        if sentence.rows or is_complete(doc)
    }
    return list(found.values())


class Simulation:
    """The real rounds, but for one thing: a pair that the corpus leaves unknown is never seen."""

    def __init__(
        self,
        pool: Sequence[Gold],
        test: Sequence[Gold],
        scheme: Scheme,
        lang: str,
        folder: Path,
        questions: int = QUESTIONS,
    ) -> None:
        """`folder` is an empty one to work in."""
        self.gold, self.test, self.lang, self.questions = pool, test, lang, questions
        labels = sorted({label for each in pool for label in each.labels} - {*scheme.labels})
        self.scheme = scheme._replace(labels={**scheme.labels, **dict.fromkeys(labels, "")})
        self._by_id = {each.sentence.id: each for each in [*test, *pool]}
        if not any(each.labels for each in pool):
            raise InputError("The pool needs pairs with a relation, and has none.")
        if not any(each.labels for each in test):
            raise InputError("The test corpus has no relation to find.")
        self.pool = Pool(folder)
        self.pool.write(each.sentence._replace(rows=[]) for each in pool)

    def curves(
        self, wording: Wording | None, size: int, limit: int, seed: int
    ) -> dict[str, list[Score]]:
        """A score after each round, for each of the `WAYS`.

        The reader is slow, so its curves end when they reach the last score of random picking.
        """
        limit = min(limit, len(self.gold))
        stops = [*range(size, limit, size), limit]
        curves: dict[str, list[Score]] = {}
        for name, (picking, has_reader) in WAYS.items():
            if has_reader and wording is None:
                continue
            curves[name] = []
            for labelled, model in self.replay(
                picking, wording if has_reader else None, stops, seed
            ):
                curves[name].append(score := self.score(labelled, model))
                if has_reader and score.macro_f1 >= curves["random"][-1].macro_f1:
                    break
        return curves

    def replay(
        self, picking: Picking, wording: Wording | None, stops: Iterable[int], seed: int
    ) -> Iterator[tuple[list[Gold], Model]]:
        """The labelled sentences and the model, after rounds that end at so many sentences."""
        model = Model(self.lang, fresh_config(self.scheme), None, wording, self.pool.states)
        for pipe in model.maxent, model.best:
            pipe.candidates = self._known_pairs
        chooser = Chooser(self.pool, picking, self.scheme.words, seed, self.questions)
        taken: list[int] = []
        asked: dict[str, Sequence[Claim]] = {}
        for stop in stops:
            picked = chooser.next_round(model, taken, stop - len(taken))
            taken += picked.numbers
            asked |= picked.asked
            labelled = [self.gold[number] for number in taken]
            model.learn([each.to_doc(model.nlp.vocab) for each in labelled], asked)
            yield labelled, model

    def score(self, labelled: Sequence[Gold], model: Model) -> Score:
        vocab, symmetric = model.nlp.vocab, self.scheme.symmetric
        found = model.best.pipe(each.to_doc(vocab) for each in self.test)
        examples = [Example(d, e.to_doc(vocab)) for d, e in zip(found, self.test, strict=True)]
        any_label = score_relations(examples, symmetric=symmetric, coarsen=lambda _: "related")
        return Score(
            len(labelled),
            sum(len(each.labels) for each in labelled),
            any_label["rel_micro_f"],
            score_relations(examples, symmetric=symmetric)["rel_macro_f"],
        )

    def _known_pairs(self, doc: Doc, mentions: Sequence[Span]) -> Sequence[Pair]:
        sentence, is_complete = self._by_id[name_of(doc.text)]
        if is_complete:
            return SentencePairs()(doc, mentions)
        return sorted({(head, tail) for head, tail, *_ in sentence.rows})
