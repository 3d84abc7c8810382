"""What a corpus holds, and what in it will hurt training."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy.attrs import IDX, LENGTH
from spacy.language import Language
from spacy.tokens import Doc

from ..candidates import SentencePairs
from ..errors import InputError
from ..relation import NA, Mention, Record, get_mentions, get_records, is_complete
from .entries import letters
from .formats import read_corpus
from .offsets import Place, place_of, sentence_edges

Bag = tuple[str, str, str]  # head, tail, label

RARE = 10  # rows of a label

# Each kind of problem. The first two stop training.
BAD = "bad or misaligned rows, which stop training"
ONLY_NA = "no relation to learn: every row is NA"
NO_NA = "no NA rows: nothing shows the model a real pair without a relation"
DUPLICATE = "duplicate rows"
REPEATED = "duplicate texts"
CONFLICT = "pairs labelled both NA and with a relation"
MISALIGNED = "misaligned spans, which start or end inside one of the tokenizer's tokens"
UNREACHABLE = "relations that the candidate generator can't reach"
FEW = f"labels with fewer than {RARE} rows"
ALIKE = "labels that differ only in case or punctuation"
SHARED = "sentences shared by train and dev, which flatter the score"
UNSEEN = "labels that train lacks, which will count as missed"


@dataclass
class Report:
    path: Path
    texts: int = 0
    complete: int = 0  # texts in which a pair without a row has no relation
    labels: Counter[str] = field(default_factory=Counter)  # rows; for NA, all negative pairs
    bags: Counter[Bag] = field(default_factory=Counter)  # rows, without NA
    problems: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the cases
    sentences: dict[int, str] = field(default_factory=dict)  # a row's id, by its sentence's hash

    @property
    def usable(self) -> bool:
        return BAD not in self.problems and ONLY_NA not in self.problems


def check_corpus(
    path: Path, nlp: Language, spans_key: str | None = None, train: Report | None = None
) -> Report:
    """Report on a corpus. With the report on `train`, it is checked as the dev set for that."""
    report = Report(path)
    problems = report.problems
    seen: set[int] = set()
    for doc in _docs(report, nlp):
        text = doc.text
        report.texts += 1
        report.complete += is_complete(doc)
        if hash(text) in seen:
            problems[REPEATED].append(f"{text:.60}")
        seen.add(hash(text))
        _count_rows(report, text, get_records(doc))
        _check_pairs(report, doc, spans_key)
        _check_tokens(report, doc, text, nlp)
        _note_sentences(report, doc, text)

    positive = {label: rows for label, rows in report.labels.items() if label != NA}
    spellings = Counter(map(letters, positive))
    found = {ALIKE: [label for label in positive if spellings[letters(label)] > 1]}
    if train is None:
        found[FEW] = [label for label, rows in positive.items() if rows < RARE]
    else:
        found[UNSEEN] = [label for label in positive if label not in train.labels]
        found[SHARED] = [row for key, row in report.sentences.items() if key in train.sentences]
    problems.update((kind, cases) for kind, cases in found.items() if cases)
    if not positive and report.texts:
        problems[ONLY_NA] = []
    elif positive and not report.labels[NA] and train is None:
        problems[NO_NA] = []
    return report


def _docs(report: Report, nlp: Language) -> Iterator[Doc]:
    def note(error: InputError) -> None:
        report.problems[BAD].append(str(error))

    try:
        yield from read_corpus(report.path, nlp, on_error=note)
    except InputError as error:
        if BAD not in report.problems:
            raise
        note(error)


def _count_rows(report: Report, text: str, records: Sequence[Record]) -> None:
    def entity(mention: Mention) -> str:
        start, end, _, entity_id = mention
        return entity_id or text[start:end]

    pairs: dict[tuple[Place, Place], set[str]] = defaultdict(set)
    for head, tail, label, _, row_id in records:
        report.labels[label] += 1
        if label != NA:
            report.bags[entity(head), entity(tail), label] += 1
        labels = pairs[place_of(head), place_of(tail)]
        if label in labels:
            report.problems[DUPLICATE].append(f"row {row_id}")
        elif labels and (label == NA or labels == {NA}):
            report.problems[CONFLICT].append(f"row {row_id}")
        labels.add(label)


def _check_pairs(report: Report, doc: Doc, spans_key: str | None) -> None:
    spans = get_mentions(doc, spans_key)
    places = [(span.start_char, span.end_char) for span in spans]
    reachable = {(places[head], places[tail]) for head, tail in SentencePairs()(doc, spans)}
    listed = set()
    for head, tail, label, _, row_id in get_records(doc):
        listed.add(pair := (place_of(head), place_of(tail)))
        if label != NA and pair not in reachable:
            report.problems[UNREACHABLE].append(f"row {row_id}")
    if is_complete(doc):
        report.labels[NA] += len(reachable - listed)


def _check_tokens(report: Report, doc: Doc, text: str, nlp: Language) -> None:
    """Find the entities that could not be marked in the same text at run time."""
    unspaced = {
        (start, end): row_id
        for head, tail, *_, row_id in get_records(doc)
        for start, end, *_ in (head, tail)
        if (text[start - 1 : start] + text[end : end + 1]).strip()
    }
    if not unspaced:
        return
    starts, lengths = nlp.tokenizer(text).to_array([IDX, LENGTH]).T
    edges = {*starts.tolist(), *(starts + lengths).tolist()}
    for (start, end), row_id in unspaced.items():
        if not {start, end} <= edges:
            report.problems[MISALIGNED].append(f'row {row_id} ("{text[start:end]:.40}")')


def _note_sentences(report: Report, doc: Doc, text: str) -> None:
    """Remember the sentences that hold a row, so that case and tokenisation don't hide them."""
    edges = [*sentence_edges(doc), len(text)]
    first_rows: dict[int, str] = {}  # by the edge at which their sentence ends
    for (head_start, *_), *_, row_id in get_records(doc):
        first_rows.setdefault(bisect_right(edges, head_start), row_id)
    for i, row_id in first_rows.items():
        report.sentences.setdefault(hash(letters(text[edges[i - 1] : edges[i]])), f"row {row_id}")
