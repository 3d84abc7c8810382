"""`relsel clean`: the kept rows, the suspects, and a page that shows the selector's decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc

from ..corpus import filter_corpus, read_corpus
from ..corpus.language import load_language
from ..corpus.tables import Table, write_table
from ..display.page import write_page
from ..errors import InputError
from ..files import check_output_folder, kind_of, replacing
from ..pipeline.recipes import PIPE
from ..pipeline.training import SELECTION, train
from ..relation import NA, Mention, get_records

SUSPECTS, REPORT = "suspects.csv", "report.html"
CONTEXT = 200  # characters shown before and after a pair


class Decision(NamedTuple):
    id: str
    label: str
    keep: bool
    score: float
    suggestion: str
    head: Mention  # by offsets into `text`
    tail: Mention
    text: str

    def name(self, mention: Mention) -> str:
        return self.text[mention[0] : mention[1]]


def clean_corpus(
    corpus: Path, output: Path, *, recipe: str, overrides: Mapping[str, Any]
) -> tuple[int, int]:
    """Write the folder, and return how many of how many positive rows were kept."""
    kept_name = f"kept{kind_of(corpus)}{'.gz' * (corpus.suffix.lower() == '.gz')}"
    check_output_folder(output, SUSPECTS)
    if corpus.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{corpus}: lies in the output folder and would be lost. Name another.")
    if (output / SUSPECTS).exists() and any(
        entry.value["correct"] for entry in Table(output / SUSPECTS, {"correct": []}, {}).entries()
    ):
        raise InputError(f"{output / SUSPECTS}: its verdicts would be lost. Name another folder.")
    nlp = load_language(overrides["nlp.lang"])
    docs = list(read_corpus(corpus, nlp))
    pipe: Any = train(docs, recipe=recipe, fast=True, overrides=overrides).get_pipe(PIPE)
    selection = list(pipe.selection())
    decisions = list(_decisions(docs, selection))
    suspects = sorted((each for each in decisions if not each.keep), key=lambda each: each.score)

    with replacing(output) as draft:
        draft.mkdir()
        filter_corpus(corpus, draft / kept_name, {(s.id, s.label) for s in suspects}, nlp)
        srsly.write_jsonl(draft / SELECTION, selection)
        write_table(
            draft / SUSPECTS,
            ["id", "score", "head", "label", "tail", "suggestion", "correct", "sentence"],
            (
                [s.id, round(s.score, 4), s.name(s.head), s.label, s.name(s.tail)]
                + [s.suggestion, "", s.text]
                for s in suspects
            ),
        )
        data = {**_bags(decisions), "episodes": pipe.run.episodes}
        write_page("selection.html", draft / REPORT, corpus=corpus.name, data=data)
    return len(decisions) - len(suspects), len(decisions)


def _decisions(docs: Sequence[Doc], selection: Sequence[dict[str, Any]]) -> Iterator[Decision]:
    decided = {(row["id"], row["label"]): row for row in selection}
    for doc in docs:
        records = [record for record in get_records(doc) if record[2] != NA]
        text = doc.text if records else ""
        for head, tail, label, _, row_id in records:
            start = max(min(head[0], tail[0]) - CONTEXT, 0)
            yield Decision(
                **decided[row_id, label],
                head=(head[0] - start, head[1] - start, head[2], head[3]),
                tail=(tail[0] - start, tail[1] - start, tail[2], tail[3]),
                text=text[start : max(head[1], tail[1]) + CONTEXT],
            )


def _bags(decisions: Sequence[Decision]) -> dict[str, Any]:
    """The page's data: each text once, and each bag with its rows, the largest first."""
    texts: dict[str, int] = {}
    bags: dict[tuple[str, ...], list[Decision]] = defaultdict(list)
    for each in decisions:
        names = (mention[3] or each.name(mention) for mention in (each.head, each.tail))
        bags[(*map(str.casefold, names), each.label)].append(each)
    listed = [
        {
            "head": rows[0].name(rows[0].head),
            "tail": rows[0].name(rows[0].tail),
            "label": rows[0].label,
            "rows": [
                [texts.setdefault(r.text, len(texts)), *r.head[:2], *r.tail[:2]]
                + [int(r.keep), round(r.score, 2), r.suggestion]
                for r in rows
            ],
        }
        for rows in sorted(bags.values(), key=len, reverse=True)
    ]
    return {"bags": listed, "texts": list(texts)}
