"""What a reader's corrections in the page are worth, with an answer key standing in for her.

    relsel novel BOOKS --output OUT
    python benchmarks/corrections.py OUT corpora/keys/train

Her changes go through the same checks and replay as those from the page. OUT isn't changed.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from spacy_relsel.novels.data.keys import Answer, Key, read_keys
from spacy_relsel.novels.network.roles import PLAIN_LABEL, coarse
from spacy_relsel.novels.workbench.analysis import Analysis, Edge, Node
from spacy_relsel.novels.workbench.doubts import Doubt, find_doubts
from spacy_relsel.novels.workbench.folder import Folder
from spacy_relsel.novels.workbench.measures import Networks
from spacy_relsel.novels.workbench.replay import Replay
from spacy_relsel.novels.workbench.report import findings
from spacy_relsel.novels.workbench.requests import Refused, Request, as_edit

MOST_QUESTIONS = 40  # that she looks at in search of her corrections


class Reader:
    """She knows the key's characters and relations, and nothing else."""

    def __init__(self, analysis: Analysis, key: Key) -> None:
        self.key, self.replay = key, Replay(analysis)
        self._look()

    def make(self, request: Request) -> bool:
        with suppress(Refused):
            self.replay.apply(as_edit(request, self.replay))
            self._look()
            return True
        return False

    def _look(self) -> None:
        """A key's character is the largest node whose name fits its pattern."""
        self.analysis = analysis = self.replay.result()
        nodes = sorted(analysis.nodes, key=lambda node: -analysis.mentions[node.name])
        self.node_of = {}
        for character, pattern in self.key.patterns.items():
            if own := next((node for node in nodes if _is_called(node, pattern)), None):
                self.node_of[character] = own.name
        self.scored = {name: character for character, name in self.node_of.items()}
        self.found = {answer for edge in analysis.relations if (answer := self.as_answer(edge))}

    def score(self) -> Counter[str]:
        key, found = self.key, self.found
        return Counter(
            found=len(found),
            right=len(found & key.relations),
            gold=len(key.relations),
            core=len(key.core),
            hit=len(found & key.core),
        )

    def as_answer(self, edge: Edge) -> Answer | None:
        head, tail = self.scored.get(edge.head), self.scored.get(edge.tail)
        return coarse(head, edge.label, tail) if head and tail and head != tail else None

    def whose(self, name: str) -> str:
        return self.scored.get(name) or self.key.whose(name)

    def answer(self, doubt: Doubt) -> Request | None:
        """None if the key can't tell."""
        characters = [self.whose(name) for name in doubt.who]
        if not all(characters):
            return None
        if doubt.topic == "two":
            return next(self._splits(doubt.who[0]), _dismissal(doubt))
        for name, character in zip(doubt.who, characters, strict=True):
            if self.node_of.get(character, name) != name:  # the same person, split
                return Request(action="merge", who=[name, self.node_of[character]])
        if doubt.topic == "same":
            return _dismissal(doubt)
        if doubt.topic == "unrelated":
            missing = self._missing(*characters)
            return self._relate(missing[0]) if missing else _dismissal(doubt)
        claim = coarse(characters[0], doubt.label, characters[1])
        if claim in self.key.relations:
            return Request(action="confirm", who=list(doubt.who), label=doubt.label)
        return claim and self._overrule(doubt.who[0], doubt.label, doubt.who[1])

    def own_corrections(self) -> Iterator[Request | None]:
        """What she sees to be wrong, the gravest first."""
        wrong = [
            self._overrule(*edge[:3])
            for edge in self.analysis.relations
            if self.as_answer(edge) not in {None, *self.key.relations}
        ]
        yield from (request for request in wrong if request.action == "relabel")
        yield from map(self._relate, sorted(self.key.core - self.found))
        yield from wrong
        yield from map(self._relate, sorted(self.key.relations - self.found))

    def _missing(self, *pair: str) -> list[Answer]:
        theirs = (each for each in self.key.relations - self.found if {*each[::2]} == {*pair})
        return sorted(theirs, key=lambda answer: (answer not in self.key.core, answer))

    def _overrule(self, head: str, label: str, tail: str) -> Request:
        for right, role, _ in self._missing(self.whose(head), self.whose(tail)):
            new = {"new_label": PLAIN_LABEL[role], "turned": right != self.whose(head)}
            return Request(action="relabel", who=[head, tail], label=label, **new)
        return Request(action="reject", who=[head, tail], label=label)

    def _relate(self, answer: Answer) -> Request | None:
        """If one of the two has no node, that has to be mended first."""
        head, role, tail = answer
        for character in {head, tail} - self.node_of.keys():
            return self._introduce(character)
        who = [self.node_of[head], self.node_of[tail]]
        return Request(action="relate", who=who, label=PLAIN_LABEL[role])

    def _introduce(self, character: str) -> Request | None:
        key, text = self.key, self.analysis.book.text
        forms = key.forms.get(character, [])
        name = self._name(character)
        words = [form for form in forms or [name] if form in text and key.whose(form) == character]
        return Request(action="add", name=name, forms=words, gender=key.genders.get(character, ""))

    def _splits(self, name: str) -> Iterator[Request]:
        forms = self.replay.cast.nodes[name].forms
        for other in sorted({self.key.whose(form) for form in forms} - {"", self.whose(name)}):
            theirs = [form for form in forms if self.key.whose(form) == other]
            new_name = self.node_of.get(other) or self._name(other)
            yield Request(action="split", who=[name], forms=theirs, name=new_name)

    def _name(self, character: str) -> str:
        pattern = self.key.patterns[character]
        words = re.findall(r"[A-ZÄÖÜ]\w+(?: \w+)*", pattern.replace("\\b", ""))
        names = chain(self.key.forms.get(character, []), [character], words)
        return next((name for name in names if re.search(pattern, name)), character)


def _is_called(node: Node, pattern: str) -> bool:
    if node.kind == "description":
        return bool(re.search(f"(?:{pattern})$", re.sub(r" \(Satz \d+\)", "", node.name)))
    return any(re.search(pattern, part.strip()) for part in re.split("[()]", node.name))


def _dismissal(doubt: Doubt) -> Request:
    return Request(action="dismiss", who=list(doubt.who), label=doubt.topic)


def follow_doubts(
    reader: Reader, corrections: int, questions: int, rng: random.Random | None = None
) -> Counter[str]:
    """She answers the first doubt, or a random one. Agreeing with the model is no correction."""
    asked: set[tuple] = set()
    made = 0
    while made < corrections and len(asked) < questions:
        doubts = find_doubts(Networks(reader.analysis), reader.replay.dismissed)
        doubts = [doubt for doubt in doubts if (doubt.topic, doubt.who, doubt.label) not in asked]
        if not doubts:
            break
        doubt = rng.choice(doubts) if rng else doubts[0]
        asked.add((doubt.topic, doubt.who, doubt.label))
        is_shown = (doubt.who[0], doubt.label, doubt.who[-1]) in {
            edge[:3] for edge in reader.analysis.relations
        }
        if (request := reader.answer(doubt)) and reader.make(request):
            made += request.action not in ("dismiss", "confirm" if is_shown else "reject")
    return Counter(questions=len(asked), corrections=made)


def correct_freely(reader: Reader, corrections: int) -> Counter[str]:
    tried: list[Request | None] = [None]
    made = 0
    while made < corrections:
        request = next((each for each in reader.own_corrections() if each not in tried), None)
        if request is None:
            break
        tried.append(request)
        made += reader.make(request)
    return Counter(corrections=made)


def do_both(reader: Reader) -> Counter[str]:
    effort = follow_doubts(reader, 10, 10)
    return effort + correct_freely(reader, 10 - effort["corrections"])


WAYS = {
    "no corrections": lambda reader: Counter(),
    "10 doubts, at random": lambda reader: follow_doubts(reader, 10, 10, random.Random(0)),
    "the first 10 doubts": lambda reader: follow_doubts(reader, 10, 10),
    "doubts until 10 corrections": lambda reader: follow_doubts(reader, 10, MOST_QUESTIONS),
    "the first 10 doubts, then her own up to 10": do_both,
    "10 corrections of her own": lambda reader: correct_freely(reader, 10),
}


def time_undo(replay: Replay) -> float:
    """CPU seconds for the server's slowest answer, which replays all the edits."""
    start = time.process_time()
    again = Replay(replay.analysis, replay.edits[:-1])
    json.dumps(findings(Networks(again.result()), again.log()))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("keys", type=Path)
    arguments = parser.parse_args()
    keys = [key for key in read_keys(arguments.keys) if (arguments.out / key.work).is_dir()]
    totals = {way: Counter[str]() for way in WAYS}
    slowest = 0.0, ""
    for key in keys:
        analysis = Folder(arguments.out / key.work).read_analysis()
        for way, correct in WAYS.items():
            reader = Reader(analysis, key)
            totals[way] += correct(reader) + reader.score()
        slowest = max(slowest, (time_undo(reader.replay), key.work))
    print(f"| {len(keys)} books | Doubts read | Corrections | Precision | Core found | All found |")
    for way, n in totals.items():
        effort = (f"{n[name] / len(keys):.1f}" for name in ("questions", "corrections"))
        ratios = (("right", "found"), ("hit", "core"), ("right", "gold"))
        shares = (f"{n[part] / max(n[whole], 1):.0%}" for part, whole in ratios)
        print("|", " | ".join([way, *effort, *shares]), "|")
    print("The slowest undo took {:.2f} s, in {}.".format(*slowest))


if __name__ == "__main__":
    main()
