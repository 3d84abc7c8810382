"""`relsel facts`: the statements of some texts, added up to a row for each fact."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..corpus.entries import dump_object
from ..corpus.facts import Facts, read_facts
from ..corpus.records import JSON, write_records
from ..corpus.tables import check_table_name, write_table
from ..files import check_not_input, kind_of
from ..pipeline.annotation import relation_pipes
from .extraction import Extraction
from .statements import Statement, get_statements

EVIDENCE = 3  # sentences that are shown for a fact
FURTHER_SENTENCE = 0.5  # how much each counts beside the best, as their mistakes are alike


@dataclass
class Fact:
    head: str
    relation: str
    tail: str
    count: int = 0  # of its statements
    best: list[Statement] = field(default_factory=list)  # with different sentences
    is_known: bool | None = None  # None without a table

    @property
    def confidence(self) -> float:
        first, *others = (statement.score for statement in self.best)
        return round(1 - (1 - first) * prod(1 - FURTHER_SENTENCE * score for score in others), 4)

    def add(self, statement: Statement) -> None:
        self.count += 1
        ranked = sorted([*self.best, statement], key=lambda each: each.score)
        self.best = [*{each.sentence: each for each in ranked}.values()]
        self.best = sorted(self.best, key=lambda each: -each.score)[:EVIDENCE]


class Findings(NamedTuple):
    facts: list[Fact]  # the surest first
    why_nothing: str  # empty if there are any


def find_facts(
    model: str,
    texts: str | Path,
    output: str | Path,
    *,
    known: str | Path | None = None,
    text_per: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Findings:
    """Write the facts as a table or as JSON lines. Those in the table `known` are marked."""
    texts, output = Path(texts), Path(output)
    check_not_input(output, texts, *([Path(known)] if known else []))
    if kind_of(output) not in JSON:
        check_table_name(output)
    table = None if known is None else Facts(read_facts(known))
    extraction = Extraction(model, texts, _statements, jobs, scheduler, text_per)
    pipes = relation_pipes(extraction.nlp)
    both_ways = {x for pipe in pipes for x in (*pipe.symmetric, *pipe.cfg.get("both_ways", ()))}
    facts = add_up((statement for batch in extraction for statement in batch), both_ways)
    if table is not None:
        for fact in facts:
            fact.is_known = _is_listed(fact, table)

    rows = [_row(fact) for fact in facts]
    if kind_of(output) in JSON:
        write_records(output, map(dump_object, rows))
    else:
        columns = ["head", "relation", "tail", "confidence", "count"]
        if table is not None:
            columns.append("known")
        columns += [f"{name}_{i + 1}" for i in range(EVIDENCE) for name in ("sentence", "text")]
        write_table(output, columns, ([row.get(name, "") for name in columns] for row in rows))
    return Findings(facts, "" if facts else extraction.why_nothing())


def add_up(statements: Iterable[Statement], both_ways: Collection[str] = ()) -> list[Fact]:
    """One fact for the statements with the same label and full names, in any case and spacing."""
    facts: dict[tuple[str, ...], Fact] = {}
    for statement in statements:
        head, tail = (" ".join(end.full_name.split()) for end in (statement.head, statement.tail))
        names = [head.casefold(), tail.casefold()]
        if names[0] != names[1]:
            key = statement.label, *(sorted(names) if statement.label in both_ways else names)
            facts.setdefault(key, Fact(head, statement.label, tail)).add(statement)
    return sorted(facts.values(), key=lambda fact: -fact.confidence)


def _statements(docs: Sequence[tuple[str, Doc]]) -> list[Statement]:
    return [statement for _, doc in docs for statement in get_statements(doc)]


def _is_listed(fact: Fact, table: Facts) -> bool:
    heads, tails = (table.finder.lookup(name) for name in (fact.head, fact.tail))
    return any(fact.relation in table.labels(h, t) for *_, h in heads for *_, t in tails)


def _row(fact: Fact) -> dict[str, Any]:
    row = {"head": fact.head, "relation": fact.relation, "tail": fact.tail}
    figures: dict[str, Any] = {"confidence": fact.confidence, "count": fact.count}
    if fact.is_known is not None:
        figures["known"] = "yes" if fact.is_known else "no"
    for number, statement in enumerate(fact.best, 1):
        figures |= {f"sentence_{number}": statement.sentence, f"text_{number}": statement.id}
    return row | figures
