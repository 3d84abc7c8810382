"""`relsel clean`: the kept rows, the suspects, and a page that shows the selector's decisions."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc

from ..corpus import filter_corpus, read_corpus
from ..corpus.judgments import EARLIER, SUSPECTS, Judgments, read_judgments, read_verdicts, row_key
from ..corpus.language import load_language
from ..corpus.tables import write_table
from ..display.selection import write_report
from ..errors import InputError
from ..files import check_output_folder, kind_of, readable
from ..models.proposals import Passage
from ..pipeline.recipes import PIPE
from ..pipeline.training import SELECTION, train
from ..pipeline.training_run import LabelSummary
from ..relation import END, ENTITY_ID, LABEL, NA, START, TYPE, Mention, get_records, get_relations
from ..saving import replacing
from ..sentences import Sentences

MISSING, REPORT = "missing.csv", "report.html"
LONGEST_SIDE = 2000  # characters of a sentence that are written before and after a pair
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
        return self.text[mention[START] : mention[END]]


class Cleaned(NamedTuple):
    kept: int
    rows: int  # the positive ones
    missing: int
    summaries: list[LabelSummary]


def clean_corpus(
    corpus: str | Path,
    output: str | Path,
    *,
    recipe: str = "default",
    overrides: Mapping[str, Any] | None = None,
) -> Cleaned:
    """Write the folder. Verdicts that an earlier run left or was given there count again."""
    corpus, output = Path(corpus), Path(output)
    overrides = {"components.entity_finder.learns": False, **(overrides or {})}
    kept_name = f"kept{kind_of(corpus)}{'.gz' * (corpus.suffix.lower() == '.gz')}"
    check_output_folder(output, SUSPECTS)
    if corpus.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{corpus}: lies in the output folder and would be lost. Name another.")
    files = _judgment_files(output, overrides.get("paths.judgments") or [])
    judgments = read_judgments(files)
    if files and recipe == "default":
        overrides["paths.judgments"] = files
    nlp = load_language(overrides.get("nlp.lang", "en"))
    docs = list(read_corpus(corpus, nlp))
    pipe: Any = train(docs, recipe=recipe, fast=True, overrides=overrides).get_pipe(PIPE)
    selection = list(pipe.selection())
    decisions = list(_decisions(docs, selection))
    suspects = sorted((each for each in decisions if not each.keep), key=lambda each: each.score)
    missing = sorted(pipe.run.missing(), key=lambda each: each[1])
    for doc in docs:
        judgments.find_in(doc)

    with replacing(output) as draft:
        draft.mkdir()
        filter_corpus(corpus, draft / kept_name, {(s.id, s.label) for s in suspects}, nlp)
        srsly.write_jsonl(draft / SELECTION, selection)
        _write_suspects(draft / SUSPECTS, suspects, docs, judgments)
        _write_missing(draft / MISSING, missing)
        if judgments:
            judgments.write(draft / EARLIER)
        write_report(draft / REPORT, readable(corpus.name), pipe.run, docs)
    return Cleaned(len(decisions) - len(suspects), len(decisions), len(missing), pipe.run.summary())


def _judgment_files(output: Path, given: str | Path | Sequence[str | Path]) -> list[str]:
    """Those in the output folder that hold any verdict, and then the given ones."""
    own = [path for path in (output / EARLIER, output / SUSPECTS) if path.is_file()]
    judged = [path for path in own if any(read_verdicts(path))]
    return [*map(str, judged), *map(str, [given] if isinstance(given, str | Path) else given)]


def _write_suspects(
    path: Path, suspects: Sequence[Decision], docs: Sequence[Doc], judgments: Judgments
) -> None:
    keys = dict.fromkeys(((each.id, each.label) for each in suspects), "")
    for doc in docs:
        if dropped := [row for row in get_relations(doc) if (row.id, row.label) in keys]:
            sentences = Sentences(doc)
            keys |= {(row.id, row.label): row_key(row, sentences) for row in dropped}
    answers = {None: "", True: "yes", False: "no"}
    write_table(
        path,
        ["id", "score", "head", "label", "tail", "suggestion", "correct", "sentence", "key"],
        (
            [s.id, round(s.score, 4), s.name(s.head), s.label, s.name(s.tail), s.suggestion]
            + [answers[judgments.get(s.id, s.label)], s.text, keys[s.id, s.label]]
            for s in suspects
        ),
    )


def _write_missing(path: Path, missing: Sequence[tuple[Passage, str, float]]) -> None:
    """A table that is itself a corpus, so that the rows which are right can be added to one."""
    rows = []
    for passage, label, _ in missing:
        start = max(passage.start, min(passage.head[START], passage.tail[START]) - LONGEST_SIDE)
        end = min(passage.end, max(passage.head[END], passage.tail[END]) + LONGEST_SIDE)
        sentence = passage.text[start:end].lstrip()
        offsets = (mention[START] - end + len(sentence) for mention in (passage.head, passage.tail))
        head, tail = passage.names
        rows.append([head, label, tail, sentence, *offsets])
    columns = ["head", "relation", "tail", "sentence", "head_start", "tail_start"]
    write_table(path, columns, rows)


def _decisions(docs: Sequence[Doc], selection: Sequence[dict[str, Any]]) -> Iterator[Decision]:
    decided = {(row["id"], row["label"]): row for row in selection}
    for doc in docs:
        records = [record for record in get_records(doc) if record[LABEL] != NA]
        text = doc.text if records else ""
        for head, tail, label, _, row_id in records:
            start = max(min(head[START], tail[START]) - CONTEXT, 0)
            yield Decision(
                **decided[row_id, label],
                head=(head[START] - start, head[END] - start, head[TYPE], head[ENTITY_ID]),
                tail=(tail[START] - start, tail[END] - start, tail[TYPE], tail[ENTITY_ID]),
                text=text[start : max(head[END], tail[END]) + CONTEXT],
            )
