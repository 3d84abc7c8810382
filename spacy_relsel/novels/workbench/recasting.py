"""Edits of the characters. Each comes down to moving mentions from one character to another."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from .analysis import NOBODY, Analysis, End, Evidence, Node, Occurrence, Utterance
from .edits import Anchor, Quote

QUOTES = 9  # in an anchor
SWALLOWED = 3  # A character with this many times an anchor's mentions is someone else too.
_INQUIT = re.compile(r",? [a-zäöü]+ (\w+ ){0,2}")  # between a speech and "Öhi": ", sagte der "

Follows = Callable[[int], bool]  # whether what stands at an offset goes to the new character


class Match(NamedTuple):
    """Who an anchor is today. If she is only a part of that character, `forms` says which."""

    name: str
    forms: list[str] | None = None


class Move(NamedTuple):
    source: str
    target: str
    follows: Follows | None = None  # None if all of the source moves

    def name_at(self, name: str, offset: int) -> str:
        moves = name == self.source and (self.follows is None or self.follows(offset))
        return self.target if moves else name

    def evidence(self, evidence: Evidence) -> Evidence:
        if self.source not in (evidence.head.name, evidence.tail.name):
            return evidence
        head, tail = (
            End(start, end, self.name_at(name, start))
            for start, end, name in (evidence.head, evidence.tail)
        )
        return evidence._replace(head=head, tail=tail)


class Recasting:
    """The characters of an analysis, and what they say, while edits change them."""

    def __init__(self, analysis: Analysis) -> None:
        self.text = analysis.book.text
        self.nodes = {node.name: node for node in analysis.nodes}
        self.utterances = list(analysis.utterances)
        self.occurrences: dict[str, list[Occurrence]] = defaultdict(list)  # each in text order
        for occurrence in analysis.occurrences:
            self.occurrences[occurrence.name].append(occurrence)
        self._ending_at = {occurrence.end: occurrence for occurrence in analysis.occurrences}

    def anchor(self, name: str) -> Anchor:
        own = self.occurrences[name]
        sure = [occurrence for occurrence in own if occurrence.form] or own
        sample = sure[:: len(sure) // QUOTES + 1]
        quotes = [Quote.at(self.text, occurrence.end) for occurrence in sample]
        return Anchor(name=name, forms=self.nodes[name].forms, mentions=len(own), quotes=quotes)

    def find(self, anchor: Anchor) -> Match | None:
        """The character of that name if the quotes agree, or else the one who has most of them."""
        ends = [end for quote in anchor.quotes if (end := quote.find(self.text)) is not None]
        votes = Counter(self._ending_at[end].name for end in ends if end in self._ending_at)
        if anchor.name in self.nodes and (votes[anchor.name] or not votes):
            return Match(anchor.name)
        for name, count in votes.most_common(1):
            if 2 * count > len(ends):
                is_part = len(self.occurrences[name]) > SWALLOWED * anchor.mentions
                return Match(name, anchor.forms if is_part else None)
        return None

    def enter(self, name: str, gender: str | None, edit: str, like: Node | None = None) -> None:
        """Note an edit of the character `name`, who is made if she is new."""
        node = self.nodes.get(name) or Node(name, "name", "", [], edits=like.edits if like else ())
        edits = tuple(dict.fromkeys([*node.edits, edit]))
        self.nodes[name] = node._replace(gender=gender or node.gender, edits=edits)

    def move_all(self, source: str, target: str, edited: bool = True) -> Move:
        self._add_forms(target, self.nodes.pop(source).forms)
        move = Move(source, target)
        self._carry_out(move, edited)
        return move

    def move_forms(
        self, source: str, target: str, forms: Collection[str], start: int, end: int
    ) -> Move | None:
        own = self.occurrences[source]
        chosen = {o.start for o in own if o.form in forms and start <= o.start < end}
        if not chosen:
            return None
        move = Move(source, target, self._following(source, chosen))
        self._carry_out(move)
        gone = set(forms) - {occurrence.form for occurrence in self.occurrences[source]}
        node = self.nodes[source]
        self._add_forms(target, [form for form in node.forms if form in forms])
        self.nodes[source] = node._replace(forms=[form for form in node.forms if form not in gone])
        self.enter(source, None, "split")
        return move

    def claim(self, name: str, forms: Collection[str]) -> list[Move]:
        """Give a character every place where the text has one of these words, or its genitive."""
        self._add_forms(name, forms)
        found: dict[int, Occurrence] = {}
        for form in sorted(forms, key=len):
            for match in re.finditer(rf"{re.escape(form)}(?:e?s)?(?!\w)", self.text):
                if not self.text[match.start() - 1 : match.start()].isalnum():
                    found[match.end()] = Occurrence(*match.span(), name, form, 1.0, True)
        taken: dict[str, set[int]] = defaultdict(set)
        for end in found.keys() & self._ending_at.keys():
            taken[self._ending_at[end].name].add(self._ending_at[end].start)
        moves = [Move(old, name, self._following(old, taken[old])) for old in taken if old != name]
        for move in moves:
            self._carry_out(move)
            self.enter(move.source, None, "split")
            node = self.nodes[move.source]
            self.nodes[move.source] = node._replace(forms=[f for f in node.forms if f not in forms])
        own = {occurrence.end: occurrence for occurrence in self.occurrences[name]}
        self._place(name, list((own | found).values()))
        starts = sorted(occurrence.start for occurrence in found.values())
        self.utterances = [self._with_inquit(each, name, starts) for each in self.utterances]
        return [*moves, Move(NOBODY, name, set(starts).__contains__)]

    def _following(self, source: str, chosen: set[int]) -> Follows:
        """A pronoun goes with the last name before it, and a speech with the nearest one."""
        names = [o.start for o in self.occurrences[source] if o.form or o.start in chosen]
        speeches = [each for each in self.utterances if each.speaker == source]
        speech_starts = [speech.start for speech in speeches]

        def follows(offset: int) -> bool:
            latest = max(bisect_right(names, offset) - 1, 0)
            turn = bisect_right(speech_starts, offset) - 1
            if names[latest] == offset or turn < 0 or speeches[turn].end <= offset:
                return names[latest] in chosen
            start, end, *_ = speeches[turn]
            first = bisect_left(names, start)
            near = names[max(first - 1, 0) : first + 1]
            return min(near, key=lambda name: max(start - name, name - end)) in chosen

        return follows

    def _carry_out(self, move: Move, edited: bool = True) -> None:
        staying, moving = [], []
        for each in self.occurrences.pop(move.source, []):
            if move.name_at(each.name, each.start) == move.source:
                staying.append(each)
            else:
                self._ending_at.pop(each.end, None)
                moving.append(each._replace(name=move.target, edited=edited or each.edited))
        self.occurrences[move.source] = staying
        if move.target != NOBODY:
            self._place(move.target, self.occurrences[move.target] + moving)
        for index, each_turn in enumerate(self.utterances):
            start, end, speaker, addressee, confidence, was_edited = each_turn
            if move.source in (speaker, addressee):
                names = move.name_at(speaker, start), move.name_at(addressee, start)
                is_edited = was_edited or (edited and names != (speaker, addressee))
                self.utterances[index] = Utterance(start, end, *names, confidence, is_edited)

    def _place(self, name: str, occurrences: list[Occurrence]) -> None:
        self.occurrences[name] = sorted(occurrences)
        self._ending_at.update((occurrence.end, occurrence) for occurrence in occurrences)

    def _add_forms(self, name: str, forms: Collection[str]) -> None:
        if node := self.nodes.get(name):
            self.nodes[name] = node._replace(forms=list(dict.fromkeys([*node.forms, *forms])))

    def _with_inquit(self, utterance: Utterance, name: str, starts: list[int]) -> Utterance:
        """The speech as hers, if "sagte" and her name follow it."""
        following = bisect_left(starts, utterance.end)
        for start in starts[following : following + 1]:
            if _INQUIT.fullmatch(self.text, utterance.end, start):
                return utterance._replace(speaker=name, edited=True)
        return utterance
