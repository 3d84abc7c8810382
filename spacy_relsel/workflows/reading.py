"""`relsel distant --phrases`: a corpus from texts and phrases alone, labelled by the reader."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..candidates import SentencePairs
from ..corpus import read_texts, write_corpus
from ..corpus.distant import Section, Tally, label_section
from ..corpus.facts import Facts
from ..corpus.formats import output_format
from ..corpus.language import load_language
from ..corpus.survey import RECOGNISED, SAMPLE, Recogniser, recognise_sample, take_sample
from ..corpus.texts import split_sections
from ..entities.types import TypePair, usual_name
from ..errors import InputError
from ..models.cnn.classifier import CNNClassifier
from ..models.cues import CUE_WEIGHT, Cues
from ..models.phrases import read_phrases
from ..models.proposals import Passage, Proposal
from ..models.reader import QUESTIONS, YES, Reader
from ..pretrained import AUTO
from ..relation import LABEL, NA, TYPE, Record, get_mentions, get_records, set_records

TYPES_TRIED, PAIRS_FOR_A_TYPE = 12, 16  # to find out which types a label takes
CONTROLS, FALSE_ALARMS = 60, 0.15  # unpromising pairs, and the share that may pass the bar
FITTING = 0.6  # how often the reader says yes to those, beside the best types
AT_RANDOM = 0.2  # share of the questions that go to any pair of those types
NO = -1.0  # the reader's log-odds; between this and a yes, a pair stays unknown
WRONG_TYPES, NOT_ASKED = -np.inf, np.nan  # in the place of an answer


class Sample(NamedTuple):
    passages: Sequence[Passage]
    types: dict[TypePair, np.ndarray]  # the pairs of each, the commonest types first
    closeness: np.ndarray  # [P]
    cues: Cues


def label_by_reading(
    texts: Path,
    phrases: Path,
    output: Path,
    *,
    format: str | None = None,
    lang: str = "en",
    ner: str | None = AUTO,
    reader: str = AUTO,
    questions: int = QUESTIONS,
    text_per: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Tally:
    """Ask about the pairs that most probably state each phrase. Those not asked stay unknown."""
    format, wordings = output_format(output, format), read_phrases(phrases)
    asked = Reader(Reader.name_for(lang, reader), scheduler=scheduler)
    budget = int(questions / asked.size()) // sum(map(len, wordings.values()))
    tally = Tally()
    docs = _sentences_with_names(texts, text_per, lang, ner, jobs, scheduler, tally)
    candidates = list(map(_propose, docs))
    if not any(proposal.pairs for proposal in candidates):
        raise InputError(f"No sentence in {texts} has two names. Try another --ner.")
    pairs = _describe(candidates, asked, lang)

    answers = np.full((len(pairs.passages), len(wordings)), WRONG_TYPES)
    for column, (label, options) in enumerate(wordings.items()):
        promise = CUE_WEIGHT * pairs.cues(label, options) + pairs.closeness
        bar = _bar(pairs, promise, options, asked)
        tally.argument_types[label] = _fitting_types(pairs, promise, options, asked, bar)
        fitting = [i for types in sorted(tally.argument_types[label]) for i in pairs.types[types]]
        chosen = _choose(sorted(fitting, key=lambda pair: -promise[pair]), budget)
        passages = [pairs.passages[pair] for pair in chosen]
        answers[fitting, column] = NOT_ASKED
        answers[chosen, column] = asked.read(passages, [options] * len(passages)) - bar

    _set_labels(candidates, pairs, answers, list(wordings))
    tally.rows = Counter(dict.fromkeys(wordings, 0))
    tally.rows.update(record[LABEL] for doc in docs for record in get_records(doc))
    tally.why_not = {
        x: "the reader found no sentence that states it" for x in wordings if not tally.rows[x]
    }
    if len(tally.why_not) == len(wordings):
        raise InputError(f"The reader found no sentence in {texts} that states one of the phrases.")
    write_corpus(docs, output, format)
    return tally


def _sentences_with_names(
    texts: Path,
    text_per: str | None,
    lang: str,
    ner: str | None,
    jobs: int,
    scheduler: str | None,
    tally: Tally,
) -> list[Doc]:
    recogniser = Recogniser.choose(lang, ner)
    if recogniser is None:
        raise InputError("Without a table, names come from an NER. Name a spaCy pipeline in --ner.")
    sample = take_sample(lambda: split_sections(read_texts(texts, text_per)), SAMPLE)
    size = SAMPLE if recogniser.is_spacy else RECOGNISED
    recognised = recognise_sample(sample, recogniser, size, jobs, scheduler)
    passages = [Section(*sample[number], found) for number, found in recognised.items()]
    tally.texts, nlp, no_facts = len(passages), load_language(lang), Facts([])
    return [doc for each in passages for doc in label_section(each, no_facts, nlp, (), tally)]


def _propose(doc: Doc) -> Proposal:
    mentions = get_mentions(doc)
    return Proposal(doc, mentions, SentencePairs()(doc, mentions))


def _describe(candidates: Sequence[Proposal], reader: Reader, lang: str) -> Sample:
    passages = [passage for proposal in candidates for passage in proposal.passages()]
    by_types = defaultdict(list)
    for number, (*_, head, tail) in enumerate(passages):
        by_types[usual_name(head[TYPE]), usual_name(tail[TYPE])].append(number)
    commonest = sorted(by_types, key=lambda types: -len(by_types[types]))
    tokens = CNNClassifier().encode(candidates, mask_entities=True, type_of=usual_name)
    norms = {token.norm_ for each in candidates for token in each.doc if token.is_alpha}
    return Sample(
        passages,
        {types: np.array(by_types[types]) for types in commonest},
        -np.log1p(tokens.gaps()),
        Cues(tokens, reader.word_vectors(sorted(norms)), lang),
    )


def _bar(pairs: Sample, promise: np.ndarray, phrases: Sequence[str], reader: Reader) -> float:
    """The log-odds that a lenient reader gives even to pairs with little promise."""
    lower_half = promise.argsort()[: len(promise) // 2].tolist()
    if len(lower_half) < CONTROLS:
        return 0.0
    sample = [pairs.passages[pair] for pair in Random(0).sample(lower_half, CONTROLS)]
    answers = reader.read(sample, [phrases] * CONTROLS)
    return max(float(np.quantile(answers, 1 - FALSE_ALARMS)), 0.0)


def _fitting_types(
    pairs: Sample, promise: np.ndarray, phrases: Sequence[str], reader: Reader, bar: float
) -> set[TypePair]:
    """The types of head and tail whose most promising pairs the reader mostly agrees with."""
    agreement = {}
    for types, own in islice(pairs.types.items(), TYPES_TRIED):
        sample = [pairs.passages[i] for i in own[promise[own].argsort()[-PAIRS_FOR_A_TYPE:]]]
        agreement[types] = (reader.read(sample, [phrases] * len(sample)) > bar + YES).sum()
    least = max(FITTING * max(agreement.values()), 1)
    return {types for types, count in agreement.items() if count >= least}


def _choose(ranked: list[int], budget: int) -> list[int]:
    """The most promising pairs, and some of the others, which show the CNN what is usual."""
    best = int((1 - AT_RANDOM) * budget)
    return ranked[:best] + Random(0).sample(ranked[best:], min(budget - best, len(ranked[best:])))


def _set_labels(
    candidates: Sequence[Proposal], pairs: Sample, answers: np.ndarray, labels: Sequence[str]
) -> None:
    """A pair is NA if the reader denied a label, and was in no doubt about any."""
    in_doubt = ((answers > NO) & (answers <= YES)).any(axis=1)
    is_na = ~in_doubt & (np.isfinite(answers).any(axis=1) | np.isneginf(answers).all(axis=1))
    first = 0
    for number, proposal in enumerate(candidates):
        records: list[Record] = []
        for i in range(first, first + len(proposal.pairs)):
            *_, head, tail = pairs.passages[i]
            stated = list(compress(labels, answers[i] > YES))
            for label in [NA] if is_na[i] and not stated else stated:
                records.append((head, tail, label, 1.0, f"s{number}:{len(records)}"))
        set_records(proposal.doc, records, complete=False)
        first += len(proposal.pairs)
