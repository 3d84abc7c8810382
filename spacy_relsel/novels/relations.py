"""`character_relations`: `relation_maxent` on the pairs and features of the German rules."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..candidates import Pair
from ..errors import InputError
from ..models.templates import WIDTH
from ..pipeline.base import Proposal, Scored
from ..pipeline.gold import align_gold
from ..pipeline.maxent import RelationMaxEnt, known_pairs
from ..pipeline.maxent_features import Featurizer
from ..relation import get_mentions
from .data.standoff import KEY
from .german.rules import find_features, find_wordings
from .labelled import recall, remember
from .labels import LABELS, SYMMETRIC

# The version of the rules, and of the features' names. A stored model keeps its pairs as hashed
# names, so a change to what a name means needs a new version, and a migration.
RULES = 1

FindFeatures = Callable[[Doc, Sequence[Span]], dict[Pair, list[str]]]


class RuleFeaturizer(Featurizer):
    """The rules' features of any pairs, whether the rules propose them or not."""

    def __init__(self, vocab: Vocab, find: FindFeatures) -> None:
        super().__init__(vocab)
        self.find = find

    def __call__(self, proposals: Sequence[Proposal]) -> csr_array:
        return _hashed([names for each in proposals for names in self._names(each)])

    def names(self, proposal: Proposal, row: int) -> dict[int, str]:
        return {_column(name): name for name in self._names(proposal)[row]}

    def _names(self, proposal: Proposal) -> list[list[str]]:
        found = self.find(proposal.doc, proposal.mentions)
        return [found.get(pair, ["no rule"]) for pair in proposal.pairs]


class CharacterRelations(RelationMaxEnt):
    def __init__(self, vocab: Vocab, name: str, **settings: Any) -> None:
        super().__init__(
            vocab,
            name,
            spans_key=KEY,
            candidates=self.find_pairs,
            symmetric=sorted(SYMMETRIC),
            label_types={},
            hierarchy={name: label.parent for name, label in LABELS.items() if label.parent},
            rules={},
            word_class=None,
            **settings,
        )
        self.featurize = RuleFeaturizer(vocab, self.find_features)
        self.cfg.update(rules=RULES, wordings=[], labelled={})

    def find_features(self, doc: Doc, mentions: Sequence[Span]) -> dict[Pair, list[str]]:
        return find_features(doc, mentions, set(self.cfg["wordings"]))

    def find_pairs(self, doc: Doc, mentions: Sequence[Span]) -> list[Pair]:
        return sorted(self.find_features(doc, mentions))

    def predict(self, docs: Iterable[Doc]) -> Scored:
        """One pass of the rules gives the pairs and their features, where the base makes two."""
        proposals, names = [], []
        for doc in docs:
            mentions = get_mentions(doc, self.spans_key)
            found = self.find_features(doc, mentions)
            proposals.append(Proposal(doc, mentions, pairs := sorted(found)))
            names += [found[pair] for pair in pairs]
        return Scored(proposals, self.score_features(_hashed(names)), self.labels)

    def set_annotations(self, docs: Iterable[Doc], scored: Scored) -> None:
        if self.cfg["rules"] > RULES:
            raise InputError(
                f"{self.name} was trained with version {self.cfg['rules']} of the rules, and this "
                f"release has version {RULES}. Upgrade spacy-relsel."
            )
        docs = list(docs)
        super().set_annotations(docs, scored)
        for doc in docs if self.cfg["labelled"] else ():
            recall(doc, self.cfg["labelled"], self.attr)

    def teach(self, docs: Sequence[Doc], times: int) -> None:
        """Learn a user's labels as if each pair had been seen so many times, and keep them.

        Each related pair's wording is proposed from now on, whether a rule knows it or not.
        """
        wordings = set(self.cfg["wordings"])
        for doc in docs:
            self.cfg["labelled"].update(remember(doc))
            gold = align_gold(Example(doc, doc), KEY, self.candidates)
            found = find_wordings(doc, gold.mentions)
            wordings.update(wording for pair, wording in found.items() if gold.pairs.get(pair))
        self.cfg["wordings"] = sorted(wordings)
        for doc in docs:
            gold = align_gold(Example(doc, doc), KEY, self.candidates)
            known = known_pairs(gold, self.symmetric)
            features = self.featurize([Proposal(doc, gold.mentions, list(known))])
            for copy in range(times):
                keys = [get_string_id(f"{doc.text} {pair} {copy}") for pair in known]
                self.learner.observe(keys, features, list(known.values()))


def _hashed(names: Sequence[list[str]]) -> csr_array:
    """A row for each pair, from the names of its features."""
    rows = [sorted(set(map(_column, own))) for own in names]
    columns = np.array([column for row in rows for column in row], np.int32)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(columns), bool), columns, ends), shape=(len(rows), WIDTH))


def _column(name: str) -> int:
    return crc32(name.encode(errors="replace")) % WIDTH
