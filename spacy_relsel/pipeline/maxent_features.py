"""From docs to the MaxEnt's features, with the user's word classes and rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from spacy.attrs import DEP, HEAD, IS_PUNCT, ORTH
from spacy.matcher import Matcher
from spacy.strings import StringStore
from spacy.vocab import Vocab

from ..errors import InputError
from ..models.templates import PairColumns, build_features, name_features
from ..sentences import sentence_starts
from .base import Proposal

WordClass = Callable[[str], str | None]
Rules = Mapping[str, Sequence[Sequence[Mapping[str, Any]]]]  # each name's Matcher patterns
WORD_FACTS = "word", "stem", "suffix", "shape", "class", "kind"


class Lexicon:
    """Gives a word's class, whatever its letter case. A class may be written `group/name`."""

    def __init__(self, classes: Mapping[str, Sequence[str]]) -> None:
        self.classes = {word.lower(): name for name, words in classes.items() for word in words}

    def __call__(self, word: str) -> str | None:
        return self.classes.get(word.lower())


class Featurizer:
    def __init__(
        self, vocab: Vocab, *, word_class: WordClass | None = None, rules: Rules | None = None
    ) -> None:
        self.vocab = vocab
        self.word_class = word_class
        self._strings = StringStore()
        self._words: dict[int, list[int]] = {0: [0] * len(WORD_FACTS)}
        self._matcher = Matcher(vocab, validate=True)
        self._patterns: dict[int, tuple[int, int, int]] = {}  # the rule; its head and tail tokens
        for name, patterns in (rules or {}).items():
            for pattern in patterns:
                self._add_pattern(name, pattern)

    def __call__(self, proposals: Sequence[Proposal]) -> csr_array:
        """A row for each pair of each proposal."""
        return build_features(self._arrays(proposals))

    def names(self, proposal: Proposal, row: int) -> dict[int, str]:
        """The columns of one of the proposal's pairs, with their names."""

        def spell(value: int) -> str:
            store: Any = self._strings
            store = store if value in store else proposal.doc.vocab.strings
            return str(value) if value < 200 else store[value]  # small ones are counts

        return name_features(self._arrays([proposal]), row, spell)

    def _add_pattern(self, name: str, pattern: Sequence[Mapping[str, Any]]) -> None:
        roles = [token.get("ROLE") for token in pattern]
        if "head" not in roles or "tail" not in roles:
            raise InputError(f'Rule {name!r}: mark a token with "ROLE": "head", one with "tail".')
        key = f"{name} {len(self._patterns)}"
        tokens = [{k: v for k, v in token.items() if k != "ROLE"} for token in pattern]
        try:
            self._matcher.add(key, [tokens])
        except ValueError as error:
            raise InputError(f"Rule {name!r}: {' '.join(str(error).split())}") from error
        found = self._strings.add(name), roles.index("head"), roles.index("tail")
        self._patterns[self.vocab.strings[key]] = found

    def _rule_hits(self, proposal: Proposal) -> Iterator[tuple[int, int]]:
        """Each pair, by its row, whose mentions hold the head and tail tokens of a rule's match."""
        matches: Any
        try:
            matches = self._matcher(proposal.doc, with_alignments=True) if self._patterns else ()
        except ValueError as error:
            raise InputError(f"A rule needs annotation that the text lacks. {error}") from error
        if not matches:
            return
        rows = {pair: row for row, pair in enumerate(proposal.pairs)}
        holders: dict[int, list[int]] = {}
        for index, mention in enumerate(proposal.mentions):
            for i in range(mention.start, mention.end):
                holders.setdefault(i, []).append(index)
        for key, start, _, alignment in matches:
            rule, *roles = self._patterns[key]
            heads, tails = (
                {
                    m
                    for i, at in enumerate(alignment, start)
                    if at == role
                    for m in holders.get(i, ())
                }
                for role in roles
            )
            yield from ((rows[h, t], rule) for h in heads for t in tails if (h, t) in rows)

    def _describe_word(self, orth: int, vocab: Vocab) -> list[int]:
        if orth not in self._words:
            lexeme = vocab[orth]
            word = lexeme.text.lower()
            name = (self.word_class and self.word_class(lexeme.text)) or ""
            shape = lexeme.shape_[:2] + word[-1] if lexeme.is_lower else lexeme.shape_[:2]
            facts = word, word[:4], word[-3:], shape, name, name.partition("/")[0]
            self._words[orth] = [self._strings.add(fact) for fact in facts]
        return self._words[orth]

    def _arrays(self, proposals: Sequence[Proposal]) -> PairColumns:
        columns, breaks, types, pairs, hits = [], [], [], [], []
        places: list[tuple[int, int]] = []
        n_tokens = n_pairs = 0
        for proposal in proposals:
            pairs.append(np.array(proposal.pairs, np.intp).reshape(-1, 2) + len(places))
            hits += [(n_pairs + row, rule) for row, rule in self._rule_hits(proposal)]
            places += [
                (n_tokens + span.start, n_tokens + span.end - 1) for span in proposal.mentions
            ]
            types += [span.label for span in proposal.mentions]
            columns.append(proposal.doc.to_array([ORTH, IS_PUNCT, DEP, HEAD]))
            breaks.append(np.concatenate([[True], sentence_starts(proposal.doc)[1:]]))
            n_tokens += len(proposal.doc)
            n_pairs += len(proposal.pairs)

        orth, punctuation, dep, offset = np.concatenate(columns).T
        is_first = np.concatenate(breaks)
        place = np.arange(n_tokens) + 2 * (is_first.cumsum() - 1)  # leaves room for the padding

        def padded(values: np.ndarray) -> np.ndarray:
            array = np.zeros(place[-1] + 3, values.dtype)
            array[place] = values
            return array

        distinct, inverse = np.unique(padded(orth), return_inverse=True)
        vocab = proposals[0].doc.vocab
        facts = np.array([self._describe_word(key, vocab) for key in distinct.tolist()], np.uint64)
        tokens = {name: column[inverse] for name, column in zip(WORD_FACTS, facts.T, strict=True)}
        firsts, lasts = place[np.array(places).T]
        kind = tokens["word"].copy()
        for first, last, label in zip(firsts.tolist(), lasts.tolist(), types, strict=True):
            kind[first : last + 1] = label
        tokens["kind"] = np.where(tokens["kind"], tokens["kind"], kind)
        sentence_ends = place[np.roll(is_first, -1)] + 1
        heads, tails = np.concatenate(pairs).T
        return PairColumns(
            tokens=tokens | {"dep": padded(dep)},
            is_punctuation=padded(punctuation.astype(np.int64)),
            sentence_end=padded(sentence_ends[is_first.cumsum() - 1]),
            parent=padded(place[np.arange(n_tokens) + offset.astype(np.int64)]),
            starts=firsts,
            ends=lasts + 1,
            types=np.array(types, np.uint64),
            heads=heads,
            tails=tails,
            rule_hits=np.array(hits, np.uint64).reshape(-1, 2),
        )
