"""`relsel predict`: texts or a corpus in, a row for each relation out, as a stream."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import nlargest
from itertools import compress
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.training.batchers import minibatch_by_words

from ..corpus import is_corpus, read_corpus, read_texts
from ..corpus.entries import dump_object
from ..corpus.formats import encode, output_format, write_parts
from ..corpus.language import load_language
from ..corpus.tables import TABLES, write_table
from ..errors import InputError
from ..files import kind_of, write_lines
from ..jobs import load_once, run_jobs
from ..relation import get_records, get_relations, set_records
from ..sentences import Sentences
from .evaluation import annotate, relation_pipe

COLUMNS = [
    *("id", "head", "relation", "tail", "score", "sentence"),
    *("head_type", "tail_type", "head_start", "head_end", "tail_start", "tail_end", "offset"),
]
BATCH = 100_000  # characters

Finding = tuple[float, str, str, str, str]  # score, head, label, tail, sentence
Result = tuple[list[Finding], Any]  # of a batch, with its part of the output


def predict_file(
    model: str,
    source: Path,
    output: Path,
    *,
    show: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> tuple[int, list[Finding]]:
    """Write the relations in the format that the output's name says.

    Returns their number, and the `show` surest.
    """
    format = "table" if kind_of(output) in TABLES else output_format(output)
    nlp = load_language("", model)
    relation_pipe(nlp)
    batches: Iterable[Any]
    if is_corpus(source, labelled=False):
        batches = minibatch_by_words(read_corpus(source, nlp, labelled=False), BATCH // 5)
    else:
        batches = minibatch_by_words(read_texts(source), BATCH, get_length=lambda t: len(t[1]))
    results: Iterable[Result]
    if jobs == 1 and scheduler is None:
        results = (_predict(nlp, format, batch) for batch in batches)
    else:
        results = run_jobs(partial(_in_worker, model, format), map(_pack, batches), jobs, scheduler)
    total = 0
    surest: list[Finding] = []

    def parts() -> Iterator[Any]:
        nonlocal total
        for found, part in results:
            total += len(found)
            surest[:] = nlargest(show, [*surest, *found])
            yield part

    if format == "table":
        write_table(output, COLUMNS, (_cells(row) for part in parts() for row in part))
    elif format == "opennre":
        write_lines(output, (dump_object(row) for part in parts() for row in part))
    else:
        write_parts(parts(), output, format)
    return total, surest


def _pack(batch: Sequence[Any]) -> Any:
    return DocBin(store_user_data=True, docs=batch) if isinstance(batch[0], Doc) else batch


def _in_worker(model: str, format: str, batch: Any) -> Result:
    nlp = load_once(load_language, "", model)
    return _predict(
        nlp, format, [*batch.get_docs(nlp.vocab)] if isinstance(batch, DocBin) else batch
    )


def _predict(nlp: Language, format: str, batch: Sequence[Any]) -> Result:
    """`batch` holds Docs that bring their entities, or (id, text) pairs."""
    attr = relation_pipe(nlp).attr
    if isinstance(batch[0], Doc):
        docs = list(batch)
        ids = [{(h[:2], t[:2]): row_id for h, t, *_, row_id in get_records(doc)} for doc in docs]
        names = [next(iter(rows.values()), "") for rows in ids]
        raw = [not (doc.has_annotation("ENT_IOB") or any(doc.spans.values())) for doc in docs]
        list(nlp.pipe(compress(docs, raw)))
        annotate(nlp, [doc for doc, is_raw in zip(docs, raw, strict=True) if not is_raw])
    else:
        names, ids = [name for name, _ in batch], [{} for _ in batch]
        for name, text in batch:
            if len(text) > nlp.max_length:
                raise InputError(
                    f"Text {name} has over {nlp.max_length:,} characters, this pipeline's limit. "
                    "Split it into paragraphs."
                )
        docs = list(nlp.pipe(text for _, text in batch))
    for doc, name, known in zip(docs, names, ids, strict=True):
        records = get_records(doc, attr)
        set_records(doc, [(*r[:4], known.get((r[0][:2], r[1][:2]), name)) for r in records])
    rows = [row for doc in docs for row in _rows(doc)]
    found = [(r["score"], r["h"]["name"], r["relation"], r["t"]["name"], r["text"]) for r in rows]
    if format in ("table", "opennre"):
        return found, rows
    return found, encode(list(zip(names, docs, strict=True)), format)


def _rows(doc: Doc) -> Iterator[dict[str, Any]]:
    """OpenNRE's rows, each with its own sentence, which starts at `offset` in the text."""
    sentences = Sentences(doc)
    for head, tail, label, score, row_id in get_relations(doc):
        sentence = sentences.around(head, tail)
        yield {
            "id": row_id,
            "text": sentence.text,
            "offset": sentence.start_char,
            "h": _argument(head, sentence.start_char),
            "t": _argument(tail, sentence.start_char),
            "relation": label,
            "score": round(score, 4),
        }


def _argument(span: Span, offset: int) -> dict[str, Any]:
    place = [span.start_char - offset, span.end_char - offset]
    return {"name": span.text, "type": span.label_, "pos": place}


def _cells(row: dict[str, Any]) -> list[Any]:
    head, tail = row["h"], row["t"]
    return [
        *(row["id"], head["name"], row["relation"], tail["name"], row["score"], row["text"]),
        *(head["type"], tail["type"], *head["pos"], *tail["pos"], row["offset"]),
    ]
