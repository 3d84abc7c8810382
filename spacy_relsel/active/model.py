"""The model of the rounds: a MaxEnt and, with a reader, a second one that the reader informs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.language import load_language
from ..models.maxent import MaxEnt
from ..pipeline.base import Proposal, RelationPipe, Scored
from ..pipeline.gold import align_gold
from ..pipeline.maxent import RelationMaxEnt, known_pairs
from ..pipeline.maxent_reader import Lesson, RelationMaxEntReader
from ..relation import get_mentions, get_relations
from .picking import Block, Outlook
from .scheme import Scheme
from .sentence import Marks, Sentence, name_of
from .wording import Wording

C = 0.3  # a few hundred sentences want smaller weights than a whole corpus does
INFORMED = "relation_maxent_reader"

Claim = tuple[int, int, int, int, str]  # the head's first and end token, the tail's, and a label


class Opinion(NamedTuple):
    """What the model makes of a sentence."""

    sentence: Sentence  # with the relations that it suggests
    asked: list[Claim]  # what the reader was asked
    outlook: Outlook | None  # None if its mentions are too far apart to make a pair


def fresh_config(scheme: Scheme, spans_key: str | None = None) -> dict[str, Any]:
    """The MaxEnt's config, for rounds that start from nothing."""
    return {
        "factory": "relation_maxent",
        "spans_key": spans_key,
        "c": C,
        **scheme.maxent_settings(),
    }


class Model:
    def __init__(
        self,
        lang: str,
        config: dict[str, Any],
        start: bytes | None = None,
        wording: Wording | None = None,
        cache: Path | None = None,
    ) -> None:
        """`start` is a trained MaxEnt of that config, and `cache` is for the reader's states."""
        self.nlp, self.wording = load_language(lang), wording
        self.counts: Counter[str] = Counter()  # the relations learned, by label
        settings = {key: value for key, value in config.items() if key != "factory"}
        self.maxent = cast(RelationMaxEnt, self.nlp.add_pipe(config["factory"], config=settings))
        if start:
            self.maxent.from_bytes(start)
        self.informed: RelationMaxEntReader | None = None
        if wording:
            shared = {key: settings[key] for key in ("spans_key", "symmetric", "word_class")}
            pipe = self.nlp.add_pipe(INFORMED, config=shared | {"reader": wording.reader})
            self.informed = cast(RelationMaxEntReader, pipe)
            self.informed.states.cache = cache
            self.informed.name_labels(wording.first_phrases(lang), wording.cues)

    @property
    def best(self) -> RelationPipe:
        return self.informed or self.maxent

    @property
    def detector(self) -> MaxEnt | None:
        """The MaxEnt's. None until it has seen pairs both with and without a relation."""
        detector = self.maxent.learner.classifiers()[0]
        return detector if len(detector.classes) == 2 else None

    def doc(self, sentence: Sentence, marks: Marks | None = None) -> Doc:
        """The sentence, as a person marked it if they did, with mentions where the pipes look."""
        doc = sentence.with_marks(marks, self.nlp) if marks else sentence.to_doc(self.nlp.vocab)
        if self.maxent.spans_key:
            doc.spans[self.maxent.spans_key] = list(get_mentions(doc))
        return doc

    def block(self, sentences: Sequence[Sentence]) -> Block:
        proposals = [self.maxent.propose(self.doc(sentence)) for sentence in sentences]
        counts = np.array([len(proposal.pairs) for proposal in proposals])
        return Block(self.maxent.featurize(proposals), counts)

    def learn(self, docs: Iterable[Doc], asked: Mapping[str, Sequence[Claim]]) -> None:
        """`docs` are all labelled sentences, and `asked` their claims, by sentence id."""
        examples = [Example(doc, doc) for doc in docs]
        self.counts = Counter(r.label for each in examples for r in get_relations(each.reference))
        self.maxent.update(examples)
        if self.informed and self.wording:
            wording = self.wording.with_labels([*self.counts])
            lesson = self._lesson(examples, asked, [*wording.names])
            if lesson.proposals:
                self.informed.name_labels(wording.fit(lesson, self.nlp.vocab.lang), wording.cues)
                self.informed.learn(lesson)

    def consider(self, sentences: Sequence[Sentence]) -> list[Opinion]:
        if not sentences:
            return []
        docs, labels = list(map(self.doc, sentences)), self.best.labels
        plain = self.maxent.predict(docs)
        proposals, chances = plain.proposals, _by_labels(plain, labels)
        if self.informed and len(chances):
            states, answers, verdict = self.informed.read(proposals)
            chances, dissent, is_asked = verdict, abs(verdict - chances), ~np.isnan(answers)
        else:  # With no one to disagree with, every likely relation is news.
            states, dissent = self.maxent.featurize(proposals), chances
            is_asked = np.zeros(chances.shape, bool)
        self.best.set_annotations(docs, Scored(proposals, chances, labels))

        opinions, first = [], 0
        for sentence, proposal in zip(sentences, proposals, strict=True):
            rows = slice(first, first + len(proposal.pairs))
            first = rows.stop
            places = _places(proposal)
            claims = [(*places[row], labels[x]) for row, x in np.argwhere(is_asked[rows]).tolist()]
            outlook = Outlook.of(states[rows], chances[rows], dissent[rows]) if places else None
            opinions.append(
                Opinion(self._with_suggestions(sentence, proposal.doc), claims, outlook)
            )
        return opinions

    def _with_suggestions(self, sentence: Sentence, doc: Doc) -> Sentence:
        at = {(start, end): i for i, (start, end, _) in enumerate(sentence.mentions)}
        found = get_relations(doc, self.best.attr)
        rows = [(at[h.start, h.end], at[t.start, t.end], label, "") for h, t, label, *_ in found]
        return sentence._replace(rows=rows)

    def _lesson(
        self, examples: Sequence[Example], asked: Mapping[str, Sequence[Claim]], names: list[str]
    ) -> Lesson:
        proposals, stated, is_asked = [], [], []
        for example in examples:
            gold = align_gold(example, self.maxent.spans_key, self.maxent.candidates)
            if pairs := known_pairs(gold, self.maxent.symmetric):
                proposal = Proposal(gold.doc, gold.mentions, list(pairs))
                claims = set(map(tuple, asked.get(name_of(gold.doc.text), ())))
                proposals.append(proposal)
                stated += [[name in labels for name in names] for labels in pairs.values()]
                is_asked += [[(*p, name) in claims for name in names] for p in _places(proposal)]
        return Lesson(proposals, np.array(stated), np.array(is_asked))


def _by_labels(scored: Scored, labels: Sequence[str]) -> np.ndarray:
    """The scores with a column for each of `labels`, and zeros for those that they lack."""
    padded = np.pad(scored.scores, ((0, 0), (0, 1)))
    return padded[:, [scored.labels.index(x) if x in scored.labels else -1 for x in labels]]


def _places(proposal: Proposal) -> list[tuple[int, int, int, int]]:
    edges = [(mention.start, mention.end) for mention in proposal.mentions]
    return [(*edges[head], *edges[tail]) for head, tail in proposal.pairs]
