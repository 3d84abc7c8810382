"""Running a pipeline over texts or a corpus, as a stream, here or in several workers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Generic, TypeVar

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training.batchers import minibatch_by_words
from tqdm import tqdm

from ..corpus import docbin, is_corpus, read_corpus, read_texts
from ..corpus.language import load_language
from ..corpus.texts import texts_beside_corpus
from ..errors import InputError
from ..jobs import load_once, run_jobs
from ..pipeline.annotation import annotate, relation_pipe, relation_pipes
from ..relation import discard_records, get_records, set_records

BATCH = 100_000  # characters
CHARACTERS_IN_A_TOKEN = 5

Part = TypeVar("Part")
Finish = Callable[[Sequence[tuple[str, Doc]]], Part]  # takes a batch's docs with their ids


@dataclass
class Extraction(Generic[Part]):
    """Iterating it gives `finish`'s result for each batch, in order."""

    model: str
    source: Path
    finish: Finish[Part]
    jobs: int = 1
    scheduler: str | None = None
    text_per: str | None = None  # as for `read_texts`

    def __post_init__(self) -> None:
        self.source = Path(self.source)
        self.nlp = load_language("", self.model)
        relation_pipe(self.nlp)
        self.counts: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Part]:
        results: Iterable[tuple[Part, Counter[str]]]
        if self.jobs == 1 and self.scheduler is None:
            results = (_extract(self.nlp, self.finish, batch) for batch in self._batches())
        else:
            work = partial(_in_worker, self.model, self.finish)
            results = run_jobs(work, map(_pack, self._batches()), self.jobs, self.scheduler)
        with tqdm(unit=" texts", leave=False, disable=None, delay=2) as progress:
            for part, counts in results:
                self.counts += counts
                progress.update(counts["texts"])
                yield part

    def why_nothing(self) -> str:
        """At which step a run came to find no relation."""
        texts, names, pairs = (self.counts[key] for key in ("texts", "names", "pairs"))
        if not names:
            advice = "Are they in the language and of the kind that the model was trained on?"
            return f"The pipeline found no names in the {texts:,} texts. {advice}"
        labels = ", ".join(relation_pipes(self.nlp)[0].labels[:8])
        if not pairs:
            return f"Of the {names:,} names, no two of the types for {labels} share a sentence."
        return (
            f"{pairs:,} pairs of names have fitting types, but no sentence states any of {labels}."
        )

    def _batches(self) -> Iterator[Sequence[Any]]:
        """A folder may hold both Docs and raw texts."""
        has_docs = is_corpus(self.source, labelled=False)
        if has_docs:
            docs = read_corpus(self.source, self.nlp, labelled=False)
            yield from minibatch_by_words(docs, BATCH // CHARACTERS_IN_A_TOKEN)
        if self.source.is_dir() or not has_docs:
            texts = (texts_beside_corpus if has_docs else read_texts)(self.source, self.text_per)
            yield from minibatch_by_words(texts, BATCH, get_length=lambda text: len(text[1]))


def _pack(batch: Sequence[Any]) -> Any:
    return docbin.pack(batch) if isinstance(batch[0], Doc) else batch


def _in_worker(model: str, finish: Finish[Part], batch: Any) -> tuple[Part, Counter[str]]:
    nlp = load_once(load_language, "", model)
    docs_or_texts = docbin.unpack(batch, nlp.vocab) if isinstance(batch, DocBin) else batch
    return _extract(nlp, finish, docs_or_texts)


def _extract(
    nlp: Language, finish: Finish[Part], batch: Sequence[Any]
) -> tuple[Part, Counter[str]]:
    """`batch` holds Docs that may bring their entities, or (id, text) pairs."""
    if isinstance(batch[0], Doc):
        docs = list(batch)
        row_ids = [
            {(h[:2], t[:2]): row_id for h, t, *_, row_id in get_records(doc)} for doc in docs
        ]
        text_ids = [next(iter(rows.values()), "") for rows in row_ids]
        _annotate_docs(nlp, docs)
    else:
        text_ids, row_ids = [text_id for text_id, _ in batch], [{} for _ in batch]
        docs = _annotate_texts(nlp, batch)
    attr = relation_pipe(nlp).attr
    for doc, text_id, known in zip(docs, text_ids, row_ids, strict=True):
        named = [
            (head, tail, label, score, known.get((head[:2], tail[:2]), text_id))
            for head, tail, label, score, _ in get_records(doc, attr)
        ]
        set_records(doc, named)
    return finish(list(zip(text_ids, docs, strict=True))), _count(nlp, docs)


def _annotate_docs(nlp: Language, docs: Sequence[Doc]) -> None:
    raw = [not (doc.has_annotation("ENT_IOB") or any(doc.spans.values())) for doc in docs]
    for doc in compress(docs, raw):
        discard_records(doc)
    list(nlp.pipe(compress(docs, raw)))
    annotate(nlp, [doc for doc, is_raw in zip(docs, raw, strict=True) if not is_raw])


def _annotate_texts(nlp: Language, texts: Sequence[tuple[str, str]]) -> list[Doc]:
    for text_id, text in texts:
        if len(text) > nlp.max_length:
            raise InputError(
                f"Text {text_id} has over {nlp.max_length:,} characters, this pipeline's limit. "
                "Split it into paragraphs."
            )
    return list(nlp.pipe(text for _, text in texts))


def _count(nlp: Language, docs: Sequence[Doc]) -> Counter[str]:
    """Names and pairs matter, and are counted, only where there is no relation."""
    counts = Counter(texts=len(docs), relations=sum(len(get_records(doc)) for doc in docs))
    if not counts["relations"]:
        pipe = relation_pipes(nlp)[0]
        proposals = list(map(pipe.propose, docs))
        counts["names"] = sum(len(proposal.mentions) for proposal in proposals)
        if with_pairs := [proposal for proposal in proposals if proposal.pairs]:
            counts["pairs"] = int(pipe.fitting(with_pairs).any(axis=1).sum())
    return counts
