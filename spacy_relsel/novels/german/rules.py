"""The German rules on a doc: the pairs that they propose to the MaxEnt, and their features."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np
from spacy.lang.de.stop_words import STOP_WORDS
from spacy.tokens import Doc, Span

from ...candidates import Pair
from ...sentences import sentence_starts
from ..labels import main_type
from .clauses import Argument, Match, Sentence, classify
from .marks import get_words
from .noun_rules import noun_matches
from .spelling import normalize
from .verb_rules import clause_pairs, verb_matches

_FARTHEST = 30  # mentions from one end of a taught pair to the other
_LONGEST_WORDING = 5


def read_sentences(doc: Doc, mentions: Sequence[Span]) -> Iterator[Sentence]:
    """The sentences with two mentions or more.

    Spelling is normalised, line breaks are gone, and a mention's kind follows from its words,
    so neither the layout of a text nor a user's own span labels change a prediction.
    """
    if len(mentions) < 2:
        return
    tokens = get_words(doc)
    is_word = np.array([not token.isspace() for token in tokens])
    words = [normalize(token) for token in tokens if not token.isspace()]
    place = [0, *is_word.cumsum().tolist()]
    is_first = sentence_starts(doc)
    bounds = [0, *(place[i] for i in is_first.nonzero()[0].tolist()), len(words)]
    numbers = is_first.cumsum()[[span.start for span in mentions]].tolist()
    for number, indices in groupby(range(len(mentions)), key=numbers.__getitem__):
        start, end = bounds[number : number + 2]
        places = ((i, place[mentions[i].start], place[mentions[i].end]) for i in indices)
        own = [
            Argument(i, a - start, b - start, words[b - 1].lower(), *classify(tuple(words[a:b])))
            for i, a, b in places
            if a < b
        ]
        if len(own) > 1:
            yield Sentence(words[start:end], own)


def find_features(
    doc: Doc, mentions: Sequence[Span], wordings: Collection[str] = ()
) -> dict[Pair, list[str]]:
    """The pairs that a rule proposes, that share a clause, or that have one of the `wordings`.

    Each comes with its features' names.
    """
    features: dict[Pair, list[str]] = {}
    for sentence in read_sentences(doc, mentions):
        for match in (*noun_matches(sentence), *verb_matches(sentence)):
            names = features.setdefault((match.head.number, match.tail.number), [])
            names += _rule_features(match) + _context_features(sentence, match)
        for subject, other, words in clause_pairs(sentence):
            for head, tail, role in (subject, other, "subject"), (other, subject, "object"):
                names = [f"head is {role}", *(f"head is {role} & {word[:7]}" for word in words)]
                features.setdefault((head.number, tail.number), names)
        for pair, wording in _wordings(sentence) if wordings else ():
            if wording in wordings:
                features.setdefault(pair, []).extend(["taught", f"taught {wording}"])
    return features


def find_wordings(doc: Doc, mentions: Sequence[Span]) -> dict[Pair, str]:
    """What stands for any pair in a sentence, so that one that no rule proposes can be taught."""
    return dict(each for sentence in read_sentences(doc, mentions) for each in _wordings(sentence))


def _wordings(sentence: Sentence) -> Iterator[tuple[Pair, str]]:
    """The words between two mentions, or if that says too little or too much, their own."""
    for index, first in enumerate(sentence.mentions):
        for second in sentence.mentions[index + 1 : index + 1 + _FARTHEST]:
            gap = sentence.words[first.end : second.start]
            between = [word.lower() for word in gap if word.isalpha()]
            if len(between) > _LONGEST_WORDING or STOP_WORDS.issuperset(between):
                between = [first.word, *between[:_LONGEST_WORDING], second.word]
            words = " ".join(between)
            yield (first.number, second.number), f"head {words} tail"
            yield (second.number, first.number), f"tail {words} head"


def _rule_features(match: Match) -> list[str]:
    """From general to particular, so that a rare word shares the weights of its like."""
    pattern, cue, label = match.pattern, match.cue, match.label
    noun = match.tail.noun if match.tail.noun and match.tail.noun.lemma == cue else None
    if label is None:
        sort = "other noun" if noun else "unknown word"
        return [sort, f"{pattern} & {sort}", f"{pattern} & {cue}", f"cue {cue}"]
    sort = "verb" if noun is None else "weak noun" if noun.weak else "noun"
    state = "doubted" if set(match.doubts) - {"weak"} else "clear"
    names = [
        f"{sort} & {state}",
        f"{pattern} & {sort}",
        f"{pattern} & {sort} & {state}",
        f"{pattern} & {cue}",
        f"{cue} & {state}",
        f"cue {cue}",
        label,
        f"{label} & {sort}",
        f"{label} & {state}",
        f"under {main_type(label)}",
        f"under {main_type(label)} & {sort}",
    ]
    if noun and match.head.kind == "possessive":
        names.append(f"{re.sub('e[mnrs]?$', '', match.head.word)} & {cue}")
    if noun and noun.compound:
        names.append(f"compound & {sort}")
    return names + [f"{doubt} & {each}" for doubt in match.doubts for each in (sort, cue)]


def _context_features(sentence: Sentence, match: Match) -> list[str]:
    head, tail = match.head, match.tail
    first, second = sorted([head, tail])
    between = sentence.words[first.end : second.start]
    return [
        f"before {sentence.word(first.start - 1).lower()}",
        f"after {sentence.word(second.end)}",
        f"head {head.word}",
        f"tail {tail.word}",
        f"{match.pattern} & {min(len(between), 6)} between",
        f"{match.pattern} & {head.kind} to {tail.kind}",
        *(f"between {word}" for word in between[:6]),
    ]
