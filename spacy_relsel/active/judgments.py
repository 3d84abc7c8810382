"""Rounds in which people judge the distant labels that the selector is least sure of.

A row goes out as its sentence with one arc. Keeping the arc says that the label is right.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config

from ..corpus.entries import Entry, Source, get_field, get_name, line_entries, parse_object
from ..corpus.facts import sounds_symmetric
from ..corpus.judgments import row_key
from ..errors import InputError
from ..pipeline.recipes import PIPE
from ..relation import Relation, get_relations
from ..sentences import Sentences
from .choosing import Round
from .guide import explanations
from .model import fresh_config
from .picking import pick
from .rounds import Rounds
from .scheme import Scheme
from .sentence import Sentence, cut, name_of

Scores = dict[tuple[str, str], float]  # by row id and label


def seed_judgments(
    folder: Path,
    docs: Iterable[Doc],
    nlp: Language,
    selection: Path,
    size: int = 20,
    labels: Path | None = None,
) -> Rounds:
    """Make a rounds folder for a corpus and the `selection.jsonl` that training on it wrote."""
    scores = _read_scores(selection)
    rows = [row for doc in docs for row in _rows(doc) if _key(row) in scores]
    names = sorted({label for _, label in scores})
    scheme = Scheme().with_files(labels)
    symmetric = {*scheme.symmetric, *_symmetric_in_model(selection)}
    symmetric.update(name for name in names if name not in scheme.labels and sounds_symmetric(name))
    scheme = scheme._replace(labels=dict.fromkeys(names, ""), symmetric=sorted(symmetric))
    settings = {"lang": nlp.lang, "pipe": fresh_config(Scheme()), **explanations(scheme)}
    with Rounds.new(folder, kind="judgments", **settings) as rounds:
        rounds.pool.write(sorted(rows, key=lambda row: abs(scores[_key(row)] - 0.5)))
        if not len(rounds.pool):
            raise InputError(f"{selection}: names no row of the corpus. Name the one trained on.")
        next_judgments(rounds, size)
    return Rounds(folder)


def next_judgments(rounds: Rounds, size: int, selection: Path | None = None) -> None:
    """Pick the rows whose scores are closest to a half: in a newer selection, if one is given."""
    pool = rounds.pool
    order: Iterable[int] = range(len(pool))  # It was written in the order of the first selection.
    if selection:
        scores = _read_scores(selection)
        doubt = np.array([abs(scores.get(_key(row), np.inf) - 0.5) for row in pool])
        if np.isinf(doubt).all():
            raise InputError(f"{selection}: is about another corpus than {rounds.folder}.")
        order = doubt.argsort(kind="stable")
    if numbers := pick(order, pool.__getitem__, size, rounds.taken):
        rounds.add_round(Round(numbers, [pool[number] for number in numbers], None))


def verdicts(rounds: Rounds) -> Iterator[dict[str, Any]]:
    """The confirmed rows, as `relsel train --judgments` takes them.

    The arc counts as kept if its ends still overlap the row's mentions, for a symmetric label
    either way round.
    """
    model, sentences = rounds.new_model(), rounds.sentences
    for key, marks in rounds.confirmed.items():
        (row,) = get_relations(model.doc(sentences[key]))
        arcs = get_relations(model.doc(sentences[key], marks))
        if row.label in rounds.symmetric:
            arcs += [arc._replace(head=arc.tail, tail=arc.head) for arc in arcs]
        yield {
            "id": row.id,
            "label": row.label,
            "correct": any(_same(row, arc) for arc in arcs),
            "key": row_key(row, Sentences(row.head.doc)),
        }


def _same(row: Relation, arc: Relation) -> bool:
    ends = (row.head, arc.head), (row.tail, arc.tail)
    overlap = all(a.start_char < b.end_char and b.start_char < a.end_char for a, b in ends)
    return overlap and row.label == arc.label


def _symmetric_in_model(selection: Path) -> list[str]:
    """What the pipeline that holds the selection was told to be symmetric, or found to be."""
    folder = selection if selection.is_dir() else selection.parent
    if not (folder / PIPE / "cfg").is_file():
        return []
    told = load_config(folder / "config.cfg")["components"][PIPE].get("symmetric", ())
    return [*told, *srsly.read_json(folder / PIPE / "cfg").get("both_ways", ())]


def _rows(doc: Doc) -> Iterator[Sentence]:
    sentences = Sentences(doc)
    for row in get_relations(doc):
        mentions = sorted([row.head, row.tail], key=lambda span: (span.start, span.end))
        passage = sentences.around(row.head, row.tail)
        sentence = cut(doc, passage.start, passage.end, mentions, [row])
        yield sentence._replace(id=name_of(f"{row.id}\n{row.label}"))


def _key(sentence: Sentence) -> tuple[str, str]:
    ((_, _, label, row_id),) = sentence.rows
    return row_id, label


def _read_scores(path: Path) -> Scores:
    def parse(entry: Entry) -> tuple[tuple[str, str], float]:
        row = parse_object(entry.value)
        if not isinstance(row.get("score"), int | float):
            raise InputError('has no "score". Name the selection.jsonl that relsel train wrote.')
        return (get_name(row, "id"), get_field(row, "label", str)), row["score"]

    path = path / "selection.jsonl" if path.is_dir() else path
    return dict(scored for _, scored in Source(path).parse(line_entries(path), parse))
