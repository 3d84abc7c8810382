"""Distant supervision: a sentence that names both entities of a fact is taken to state it."""

import gc
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, permutations
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training.batchers import minibatch_by_words
from tqdm import tqdm

from ..errors import InputError
from ..jobs import load_once, run_jobs
from ..relation import NA, Record, describe, get_mentions, get_records, set_records
from ..sentences import sentence_starts
from .facts import Facts, read_facts
from .formats import encode, output_format, write_parts
from .language import load_language, widen_cache
from .offsets import make_doc, token_array
from .texts import read_texts

MAX_NAMES = 50  # in a sentence: more make a list, and their pairs would swamp the corpus
BATCH = 200_000  # characters for a worker at a time
MAX_WORDS = 100_000  # in a worker's vocabulary, which grows with every new word

# Up to 50,000 characters, ending with a sentence if possible: as much as an NER takes with ease.
_PASSAGE = re.compile(r".{1,50000}\Z|.{1,50000}[.!?]\s|.{1,50000}\s|.{1,50000}", re.DOTALL)

Text = tuple[str, str]  # id and text


@dataclass
class Tally:
    """What a run has found."""

    texts: int = 0
    sentences: int = 0
    crowded: int = 0  # sentences left out for having over `MAX_NAMES` names
    rows: Counter[str] = field(default_factory=Counter)  # by label, with 0 for those never found
    symmetric: set[str] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.texts += other.texts
        self.sentences += other.sentences
        self.crowded += other.crowded
        self.rows.update(other.rows)
        self.symmetric |= other.symmetric


def label_doc(doc: Doc, facts: Facts, name: str = "", spans_key: str | None = None) -> None:
    """Give every pair of the doc's mentions its facts' labels or NA, going by their `kb_id`.

    The facts say nothing about a head without an id, so its pairs stay unknown. So do those of a
    name that might be any of several entities.
    """
    spans = get_mentions(doc, spans_key)
    mentions = [describe(span) for span in spans]
    doubtful = {describe(s) for s in spans if not (s.kb_id or s.id) and facts.finder.lookup(s.text)}
    records: list[Record] = []
    for head, tail in permutations(mentions, 2):
        if head[3] and tail not in doubtful:
            for label in facts.labels(head[3], tail[3]) or [NA]:
                records.append((head, tail, label, 1.0, f"{name}:{len(records)}"))
    set_records(doc, records, complete=all(mention[3] for mention in mentions))


def label_texts(
    texts: Iterable[Text],
    facts: Facts,
    nlp: Language,
    *,
    ner: bool = False,
    tally: Tally | None = None,
) -> Iterator[Doc]:
    """A labelled Doc for each sentence with a pair of entities, from (id, text) pairs.

    Entities are found by the facts' names or, if `ner`, by the pipeline.
    """
    tally = Tally() if tally is None else tally
    widen_cache(nlp)
    passages = (
        (match[0], f"{text_id}+{match.start()}" if match.start() else text_id)
        for text_id, text in texts
        for match in _PASSAGE.finditer(text)
        if ner or facts.finder.may_hold_two(match[0])
    )
    docs = (
        nlp.pipe(passages, as_tuples=True, batch_size=64)
        if ner
        else ((nlp.tokenizer(text), name) for text, name in passages)
    )
    for doc, name in docs:
        spans = facts.finder.link(doc.ents) if ner else facts.finder(doc)
        tokens = token_array(doc)
        for number, sentence, found in _sentences(doc, spans):
            if len(found) > MAX_NAMES:
                tally.crowded += 1
                continue
            shift, part = sentence.start_char, tokens[sentence.start : sentence.end].copy()
            part[-1, 1] = False  # no space at the end
            mentions = [(m[0] - shift, m[1] - shift, m[2], m[3]) for m in map(describe, found)]
            labelled = make_doc(nlp.vocab, part, mentions, sentence=True)
            label_doc(labelled, facts, f"{name}:{number}")
            if records := get_records(labelled):
                tally.sentences += 1
                tally.rows.update(record[2] for record in records)
                yield labelled


def label_files(
    texts: Path,
    facts: Path,
    output: Path,
    *,
    format: str | None = None,
    lang: str = "en",
    ner: str | None = None,
    symmetric: Collection[str] = (),
    jobs: int = 1,
    scheduler: str | None = None,
) -> Tally:
    """`label_texts` from files to a file, streaming the texts through one or more workers."""
    format = output_format(output, format)
    facts.stat()  # A missing file is better noticed here than by each worker.
    if ner is not None and Path(ner).exists():
        ner = str(Path(ner).resolve())
    work = partial(_label_batch, (facts.resolve(), tuple(symmetric), lang, ner), format)
    batches = minibatch_by_words(read_texts(texts), BATCH, get_length=lambda text: len(text[1]) + 1)
    total = Tally()

    def parts() -> Iterator[Any]:
        with tqdm(unit=" texts", disable=None, delay=2, leave=False) as progress:
            for part, tally in run_jobs(work, batches, jobs, scheduler):
                total.add(tally)
                progress.update(tally.texts)
                yield part
        if total.rows.total() == total.rows[NA]:
            raise InputError(
                f"No sentence in {texts} names both entities of a fact in {facts}. "
                "Write the names as the texts do, or add head_aliases and tail_aliases."
            )

    write_parts(parts(), output, format)
    return total


class _Worker:
    def __init__(self, path: Path, symmetric: Sequence[str], lang: str, ner: str | None) -> None:
        self.load = partial(load_language, lang, ner)
        self.nlp, self.ner = self.load(), ner is not None
        self.facts = Facts(read_facts(path), symmetric)
        if unknown := [label for label in symmetric if label not in self.facts.counts]:
            raise InputError(f'{path}: has no relation "{unknown[0]}" to be symmetric.')


def _label_batch(settings: tuple, format: str, texts: list[Text]) -> tuple[Any, Tally]:
    worker = load_once(_Worker, *settings)
    if len(worker.nlp.vocab) > MAX_WORDS:  # `memory_zone` would turn off the tokenizer's cache.
        worker.nlp = worker.load()
        gc.collect()  # The old pipeline refers to itself.
    facts = worker.facts
    tally = Tally(
        len(texts), rows=Counter(dict.fromkeys(facts.counts, 0)), symmetric=facts.symmetric
    )
    docs = label_texts(texts, facts, worker.nlp, ner=worker.ner, tally=tally)
    return encode([("", doc) for doc in docs], format), tally


def _sentences(doc: Doc, spans: Sequence[Span]) -> Iterator[tuple[int, Span, list[Span]]]:
    """The sentences with two or more of the spans, numbered. None ends within a span."""
    if len(spans) < 2:
        return
    starts = sentence_starts(doc)
    for span in spans:
        starts[span.start + 1 : span.end] = False
    edges = [*starts.nonzero()[0].tolist(), len(doc)]
    for number, group in groupby(spans, lambda span: bisect_right(edges, span.start)):
        if len(found := list(group)) > 1:
            start, end = edges[number - 1], edges[number]
            start += doc[start].is_space and start < found[0].start
            end -= doc[end - 1].is_space and end > found[-1].end
            yield number, doc[start:end], found
