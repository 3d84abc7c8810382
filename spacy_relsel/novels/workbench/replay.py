"""An analysis with a reader's edits applied, one after the other and without the model."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from .analysis import NOBODY, Analysis
from .edits import Edit
from .judging import Judging
from .recasting import Match, Move, Recasting

_VERDICTS = {"confirm": "confirmed", "reject": "rejected", "relate": "added"}


class Log(NamedTuple):
    edits: list[Edit]
    skipped: set[str]  # the ids of those whose characters the book no longer has
    dismissed: list[tuple[str, set[str]]]  # a doubt's topic and characters


class Replay:
    def __init__(self, analysis: Analysis, edits: Iterable[Edit] = ()) -> None:
        self.analysis = analysis
        self.cast, self._judging = Recasting(analysis), Judging(analysis)
        self._claims = analysis.claims
        self._recast: set[str] = set()  # those whose mentions an edit has changed
        self.edits: list[Edit] = []
        self.skipped: set[str] = set()
        self.dismissed: list[tuple[str, set[str]]] = []
        for edit in edits:
            self.apply(edit)

    def apply(self, edit: Edit) -> None:
        self.edits.append(edit)
        found = [match for anchor in edit.who if (match := self.cast.find(anchor))]
        if len(found) < len(edit.who) or not self._carry_out(edit, found):
            self.skipped.add(edit.id)

    def log(self) -> Log:
        return Log(list(self.edits), set(self.skipped), list(self.dismissed))

    def result(self) -> Analysis:
        cast = self.cast
        nodes = sorted(
            cast.nodes.values(),
            key=lambda node: (node.kind == "description", -len(cast.occurrences[node.name])),
        )
        genders = {node.name: node.gender for node in nodes}
        return replace(
            self.analysis,
            nodes=nodes,
            occurrences=sorted(chain.from_iterable(cast.occurrences.values())),
            utterances=list(cast.utterances),
            statements=self._judging.statements,
            edges=self._judging.settle(genders, self._recast),
            claims=self._claims,
        )

    def _carry_out(self, edit: Edit, who: list[Match]) -> bool:
        """Whether the edit could be applied."""
        names = [match.name for match in who]
        match edit.action:
            case "merge":
                self.cast.enter(names[1], None, "merged")
                return self._move(who[0], names[1])
            case "remove":
                return self._move(who[0], NOBODY)
            case "rename":
                return self._rename(edit, who[0])
            case "split":
                return self._split(edit, names[0])
            case "add":
                self.cast.enter(edit.name, edit.gender, "added")
                for move in self.cast.claim(edit.name, edit.forms):
                    self._recast |= {move.source, move.target}
                    self._follow(move, is_news=True)
            case "dismiss":
                self.dismissed.append((edit.label, set(names)))
            case _ if names[0] == names[1]:
                return False
            case "relabel":
                old = self._judging.judge((names[0], edit.label, names[1]), "rejected")
                head, tail = reversed(names) if edit.turned else names
                self._judging.judge((head, edit.new_label, tail), "relabelled", old.evidence)
            case _:
                self._judging.judge((names[0], edit.label, names[1]), _VERDICTS[edit.action])
        return True

    def _rename(self, edit: Edit, who: Match) -> bool:
        cast, node = self.cast, self.cast.nodes[who.name]
        if node.from_table and node.name not in (edit.who[0].name, edit.name):
            return True  # She has since given another name in characters.csv.
        if edit.name not in cast.nodes and who.forms is None:
            kind = "name" if node.kind == "description" else node.kind
            cast.nodes[edit.name] = node._replace(name=edit.name, kind=kind, from_table=False)
        return self._move_to_new(who, edit, "renamed")

    def _split(self, edit: Edit, source: str) -> bool:
        text = self.cast.text
        start, end = [quote.find(text) for quote in edit.within or ()] or (0, len(text))
        if start is None or end is None:
            return False
        return self._move_to_new(Match(source, edit.forms), edit, "split", (start, end))

    def _move_to_new(
        self, who: Match, edit: Edit, note: str, within: tuple[int, int] | None = None
    ) -> bool:
        """Move to the character that the edit names, who may be there from an earlier run."""
        was_there = edit.name in self.cast.nodes
        self.cast.enter(edit.name, edit.gender, note)
        if self._move(who, edit.name, within, edited=note != "renamed") or was_there:
            return True
        del self.cast.nodes[edit.name]
        return False

    def _move(
        self, who: Match, target: str, within: tuple[int, int] | None = None, edited: bool = True
    ) -> bool:
        if who.name == target:
            return True
        if edited or who.name in self._recast:
            self._recast |= {who.name, target}
        if who.forms is None:
            was_unknown = self.cast.nodes[who.name].kind == "description"
            self._follow(self.cast.move_all(who.name, target, edited), is_news=was_unknown)
            return True
        start, end = within or (0, len(self.cast.text))
        if move := self.cast.move_forms(who.name, target, who.forms, start, end):
            self._follow(move, is_news=True)
        return move is not None

    def _follow(self, move: Move, is_news: bool) -> None:
        self._judging.follow(move, is_news)
        if move.follows is None:
            now = {move.source: move.target}
            self.dismissed = [
                (topic, {now.get(name, name) for name in names}) for topic, names in self.dismissed
            ]
            self._claims = [
                c._replace(head=now.get(c.head) or c.head, tail=now.get(c.tail) or c.tail)
                for c in self._claims
            ]
