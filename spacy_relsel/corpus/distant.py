"""Distant supervision: a sentence that names both entities of a fact is taken to state it."""

import gc
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, permutations
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training.batchers import minibatch_by_words
from tqdm import tqdm

from ..entities.merging import as_spans, merge
from ..entities.ner import Found
from ..entities.references import link_references
from ..errors import InputError
from ..files import check_not_input
from ..jobs import load_once, run_jobs
from ..pretrained import AUTO
from ..relation import LABEL, NA, Mention, Record, describe, get_mentions, get_records, set_records
from ..sentences import sentence_starts
from .facts import Facts, read_facts
from .formats import encode, output_format, write_parts
from .language import load_language, widen_cache
from .offsets import make_doc, token_array
from .survey import RECOGNISED, SAMPLE, Recogniser, Survey, recognise_sample, survey, take_sample
from .texts import Text, read_texts, split_sections

MAX_NAMES = 50  # in a sentence: more make a list, and their pairs would swamp the corpus
BATCH = 200_000  # characters for a worker at a time
MAX_WORDS = 100_000  # in a worker's vocabulary, which grows with every new word


class Section(NamedTuple):
    """A text, or a part of a long one."""

    id: str
    text: str
    recognised: list[Found] | None  # None if no recogniser has read it


@dataclass
class Tally:
    """What a run has found."""

    texts: int = 0
    sentences: int = 0
    crowded: int = 0  # sentences left out for having over `MAX_NAMES` names
    rows: Counter[str] = field(default_factory=Counter)  # by label, with 0 for those never found
    entities: set[str] = field(default_factory=set)  # the table's that the texts name
    # Of the run as a whole:
    symmetric: set[str] = field(default_factory=set)
    argument_types: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    lookalikes: dict[str, str] = field(default_factory=dict)  # names that were learned, with types
    why_not: dict[str, str] = field(default_factory=dict)  # for each label without a row

    def add(self, other: "Tally") -> None:
        self.texts += other.texts
        self.sentences += other.sentences
        self.crowded += other.crowded
        self.rows.update(other.rows)
        self.entities |= other.entities


def label_doc(
    doc: Doc,
    facts: Facts,
    name: str = "",
    spans_key: str | None = None,
    is_na: Callable[[Mention, Mention], bool] | None = None,
) -> None:
    """Give the pairs of the doc's mentions their facts' labels, going by their `kb_id`.

    A pair without a fact is unknown, unless `is_na`, which is `facts.rules_out` by default.
    """
    is_na = is_na or facts.rules_out
    records: list[Record] = []
    complete = True
    for head, tail in permutations(map(describe, get_mentions(doc, spans_key)), 2):
        (*_, head_id), (*_, tail_id) = head, tail
        labels = facts.labels(head_id, tail_id)
        if not labels and is_na(head, tail):
            labels = [NA]
        complete &= bool(labels)
        for label in labels:
            records.append((head, tail, label, 1.0, f"{name}:{len(records)}"))
    set_records(doc, records, complete=complete)


def label_texts(
    texts: Iterable[Text],
    facts: Facts,
    nlp: Language,
    *,
    ner: bool = False,
    tally: Tally | None = None,
) -> Iterator[Doc]:
    """A labelled Doc for each sentence with a pair of entities, from (id, text) pairs.

    Entities are found by the facts' names and, if `ner`, by the pipeline too.
    """
    for name, text in split_sections(texts):
        ents = nlp(text).ents if ner else ()
        found = [(entity.start_char, entity.end_char, entity.label_) for entity in ents]
        section, types = Section(name, text, found if ner else None), {e.label_ for e in ents}
        yield from label_section(section, facts, nlp, types, tally or Tally())


def label_section(
    section: Section, facts: Facts, nlp: Language, recognised_types: Collection[str], tally: Tally
) -> Iterator[Doc]:
    if section.recognised is None and not facts.finder.may_hold_two(section.text):
        return
    doc = nlp.tokenizer(section.text)
    listed = facts.finder(doc)  # first, as it may split tokens
    recognised = facts.finder.link(as_spans(doc, section.recognised or ()))
    names, references = link_references(doc, merge(recognised, listed, recognised_types))
    tally.entities.update(name.kb_id_ for name in names if name.kb_id_ in facts.roles)
    tokens = token_array(doc)
    for number, sentence, found in _sentences(doc, sorted([*names, *references])):
        if len(found) > MAX_NAMES:
            tally.crowded += 1
            continue
        shift, part = sentence.start_char, tokens[sentence.start : sentence.end].copy()
        part[-1, 1] = False  # no space at the end
        mentions = [
            (start - shift, end - shift, kind, entity_id)
            for start, end, kind, entity_id in map(describe, found)
        ]
        labelled = make_doc(nlp.vocab, part, mentions, sentence=True)
        if recognised_types and section.recognised is None:  # so it may hold further names
            labelled.set_ents(list(labelled.ents), default="missing")
        label_doc(labelled, facts, f"{section.id}:s{number}")
        tally.sentences += 1
        tally.rows.update(record[LABEL] for record in get_records(labelled))
        yield labelled


def label_files(
    texts: Path,
    facts: Path,
    output: Path,
    *,
    format: str | None = None,
    lang: str = "en",
    ner: str | None = AUTO,
    symmetric: Collection[str] = (),
    text_per: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Tally:
    """From files to a file: survey a sample of the texts, then stream them all through workers."""
    texts, facts, output = Path(texts), Path(facts), Path(output)
    check_not_input(output, texts, facts)
    format, table = output_format(output, format), Facts(read_facts(facts), symmetric)
    if unknown := [label for label in symmetric if label not in table.counts]:
        raise InputError(f'{facts}: has no relation "{unknown[0]}" to be symmetric.')

    def sections() -> Iterator[Text]:
        return split_sections(read_texts(texts, text_per))

    recogniser = Recogniser.choose(lang, ner)
    sample = take_sample(sections, SAMPLE)
    recognised = (
        recognise_sample(sample, recogniser, RECOGNISED, jobs, scheduler) if recogniser else {}
    )
    findings = survey(sample, recognised, table, lang)
    job = _Job(facts.resolve(), tuple(symmetric), lang, recogniser, findings, format)
    numbered = (Section(*text, recognised.get(number)) for number, text in enumerate(sections()))
    batches = minibatch_by_words(numbered, BATCH, get_length=lambda each: len(each.text) + 1)
    total = Tally(
        rows=Counter(dict.fromkeys(table.counts, 0)),
        symmetric=table.symmetric,
        argument_types=table.argument_types,
        lookalikes={name: kind for name, kind, _ in findings.lookalikes},
    )

    def parts() -> Iterator[Any]:
        with tqdm(unit=" texts", disable=None, delay=2, leave=False) as progress:
            for part, tally in run_jobs(job, batches, jobs, scheduler):
                total.add(tally)
                progress.update(tally.texts)
                yield part
        total.why_not = {x: _why_not(x, table, total) for x in table.counts if not total.rows[x]}
        if len(total.why_not) == len(table.counts):
            raise InputError(
                f"No sentence in {texts} names both entities of a fact in {facts}. "
                "Write the names as the texts do, or add head_aliases and tail_aliases."
            )

    write_parts(parts(), output, format)
    return total


@dataclass(frozen=True)
class _Job:
    """Labels a batch of sections, in whichever process it is called."""

    facts: Path
    symmetric: tuple[str, ...]
    lang: str
    recogniser: Recogniser | None
    findings: Survey = field(compare=False)
    format: str

    def __call__(self, sections: list[Section]) -> tuple[Any, Tally]:
        worker, tally = load_once(_Worker, self), Tally(texts=len(sections))
        if len(worker.nlp.vocab) > MAX_WORDS:  # `memory_zone` would turn off the tokenizer's cache.
            worker.renew_tokenizer()
        if self.recogniser and self.recogniser.is_spacy:
            found = iter(
                self.recogniser.recognise([p.text for p in sections if p.recognised is None])
            )
            sections = [
                p._replace(recognised=next(found)) if p.recognised is None else p for p in sections
            ]
        types = self.findings.recognised_types
        docs = (
            d for p in sections for d in label_section(p, worker.facts, worker.nlp, types, tally)
        )
        return encode([("", doc) for doc in docs], self.format), tally


class _Worker:
    def __init__(self, job: _Job) -> None:
        self.job, self.facts = job, Facts(read_facts(job.facts), job.symmetric)
        self.facts.learn(job.findings.votes, job.findings.lookalikes)
        self.renew_tokenizer()

    def renew_tokenizer(self) -> None:
        recogniser = self.job.recogniser
        own = recogniser.model if recogniser and recogniser.is_spacy else None
        self.nlp = load_language(self.job.lang, own)
        widen_cache(self.nlp)
        gc.collect()  # The old pipeline refers to itself.


def _why_not(label: str, facts: Facts, tally: Tally) -> str:
    heads, tails = ({fact[end] for fact in facts if fact[1] == label} for end in (0, 2))
    for side, entities in ("heads", heads), ("tails", tails):
        if entities.isdisjoint(tally.entities):
            return f'none of its {side}, such as "{min(entities)}", stands beside another name'
    return "its heads and tails are found, but no fact's two in one sentence"


def _sentences(doc: Doc, spans: Sequence[Span]) -> Iterator[tuple[int, Span, list[Span]]]:
    """The sentences with two or more of the spans, numbered. None ends within a span."""
    if len(spans) < 2:
        return
    edges = [*sentence_starts(doc, spans).nonzero()[0].tolist(), len(doc)]
    for number, group in groupby(spans, lambda span: bisect_right(edges, span.start)):
        if len(found := list(group)) > 1:
            start, end = edges[number - 1], edges[number]
            start += doc[start].is_space and start < found[0].start
            end -= doc[end - 1].is_space and end > found[-1].end
            yield number, doc[start:end], found
