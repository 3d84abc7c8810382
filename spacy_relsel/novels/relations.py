"""`character_relations`: `relation_maxent` on the pairs and features of the German rules."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..candidates import Pair
from ..models.templates import WIDTH
from ..pipeline.base import Proposal
from ..pipeline.gold import align_gold
from ..pipeline.maxent import RelationMaxEnt, known_pairs
from ..pipeline.maxent_features import Featurizer
from .data.standoff import KEY
from .german.rules import find_features
from .labels import LABELS, SYMMETRIC


class RulePairs(list[Pair]):
    """A doc's candidate pairs. Finding them yields their features too, so they come along."""

    def __init__(self, doc: Doc, mentions: Sequence[Span]) -> None:
        self.features = find_features(doc, mentions)
        super().__init__(sorted(self.features))


class RuleFeaturizer(Featurizer):
    def __call__(self, proposals: Sequence[Proposal]) -> csr_array:
        rows = [set(map(_column, names)) for each in proposals for names in _feature_names(each)]
        columns = np.array([column for row in rows for column in sorted(row)], np.int32)
        ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return csr_array((np.ones(len(columns), bool), columns, ends), shape=(len(rows), WIDTH))

    def names(self, proposal: Proposal, row: int) -> dict[int, str]:
        return {_column(name): name for name in list(_feature_names(proposal))[row]}


class CharacterRelations(RelationMaxEnt):
    def __init__(self, vocab: Vocab, name: str, **settings: Any) -> None:
        super().__init__(
            vocab,
            name,
            spans_key=KEY,
            candidates=RulePairs,
            symmetric=sorted(SYMMETRIC),
            label_types={},
            hierarchy={name: label.parent for name, label in LABELS.items() if label.parent},
            rules={},
            word_class=None,
            **settings,
        )
        self.featurize = RuleFeaturizer(vocab)

    def insist(self, docs: Iterable[Doc], times: int) -> None:
        """Learn the docs' relations as if each pair had been seen so many times."""
        for doc in docs:
            gold = align_gold(Example(doc, doc), KEY, self.candidates)
            known = known_pairs(gold, self.symmetric)
            features = self.featurize([Proposal(doc, gold.mentions, list(known))])
            for copy in range(times):
                keys = [get_string_id(f"{doc.text} {pair} {copy}") for pair in known]
                self.learner.observe(keys, features, list(known.values()))


def _feature_names(proposal: Proposal) -> Iterator[list[str]]:
    doc, mentions, pairs = proposal
    found = pairs if isinstance(pairs, RulePairs) else RulePairs(doc, mentions)
    return (found.features.get(pair, ["no rule"]) for pair in pairs)


def _column(name: str) -> int:
    return crc32(name.encode(errors="replace")) % WIDTH
