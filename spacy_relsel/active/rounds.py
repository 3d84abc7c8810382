"""The rounds folder. Each file is replaced whole, so a killed command leaves it in order.

rounds.json        the format version and the settings
pool.jsonl         the sentences to pick from
start.bin          the trained pipe that the rounds go on from, if there is one
rounds/0001.json   a round's sentences and suggestions, and what the reader was asked;
                   written before any is sent
answers.jsonl      every version of every answer; the last one counts
sent.json          for each doccano project, the sentences that have fully arrived
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from filelock import FileLock, Timeout
from spacy.tokens import Doc

from ..corpus.entries import Source, dump_object, line_entries, parse_object
from ..corpus.facts import sounds_symmetric
from ..errors import InputError, check_format
from ..files import check_output_folder, replacing, write_lines
from .choosing import Round
from .model import Model
from .pool import Pool
from .sentence import Marks, Sentence
from .wording import Wording, is_at_hand

FORMAT = 2  # 1 had no reader, and one way of picking
SETTINGS, START = "rounds.json", "start.bin"
ROUND_FILES = "rounds/[0-9][0-9][0-9][0-9].json"


class Answer(NamedTuple):
    id: str
    source: str  # a project's key, or "file"
    marks: Marks | None  # None: the confirmation was taken back, or the example deleted
    deleted: bool = False


class Rounds:
    """With an `annotator`, that person's own answers to the same sentences."""

    def __init__(self, folder: Path, annotator: str = "") -> None:
        if not (folder / SETTINGS).is_file():
            raise InputError(f"{folder}: is no rounds folder. `relsel label seed` makes one.")
        if not re.fullmatch(r"[\w-]{0,40}", annotator):
            raise InputError(f'"{annotator}": write a name with letters, digits and hyphens only.')
        self.folder = folder
        self.annotator = annotator.lower()
        self.settings = _read(folder / SETTINGS)
        check_format(f"The rounds folder {folder}", self.settings.get("format"), FORMAT)
        self.is_judging = self.settings["kind"] == "judgments"
        self.pool = Pool(folder)
        self.rounds = [_read_round(path) for path in sorted(folder.glob(ROUND_FILES))]
        self._log = self.own("answers.jsonl")
        self._history = _read_answers(self._log) if self._log.exists() else []

    @classmethod
    @contextmanager
    def new(cls, folder: Path, **settings: Any) -> Iterator["Rounds"]:
        """Rounds that appear in `folder` if the block succeeds. They never replace any."""
        if (folder / SETTINGS).exists():
            raise InputError(
                f"{folder}: already holds rounds. Go on with push, or name a new folder."
            )
        check_output_folder(folder, SETTINGS)
        with replacing(folder) as draft:
            _write(draft / SETTINGS, {"format": FORMAT, "id": uuid4().hex, **settings})
            yield cls(draft)

    @classmethod
    @contextmanager
    def locked(cls, folder: Path, annotator: str = "") -> Iterator["Rounds"]:
        """The rounds, for a command that changes them."""
        cls(folder, annotator)  # Leave no lock file in a wrong folder.
        try:
            with FileLock(folder / ".lock", timeout=0):
                yield cls(folder, annotator)
        except Timeout:
            raise InputError(f"{folder}: another push or pull is at work. Let it end.") from None

    def own(self, name: str) -> Path:
        """Where this annotator's version of a file lies."""
        path = self.folder / name
        return path.with_stem(f"{path.stem}-{self.annotator}") if self.annotator else path

    def files(self) -> list[Path]:
        """Those that no output may replace."""
        patterns = SETTINGS, "pool.jsonl", START, ROUND_FILES, "answers*.jsonl", "sent*.json"
        return [self._log, *(path for each in patterns for path in self.folder.glob(each))]

    @property
    def types(self) -> dict[str, str]:
        """Each label's name in doccano."""
        return self.settings.get("types") or {label: label for label in self.settings["labels"]}

    @property
    def symmetric(self) -> list[str]:
        if "symmetric" in self.settings:
            return self.settings["symmetric"]
        named = filter(sounds_symmetric, self.settings["labels"])  # in a folder of format 1
        return [*self.settings["pipe"].get("symmetric", ()), *named]

    @property
    def sentences(self) -> dict[str, Sentence]:
        return {sentence.id: sentence for each in self.rounds for sentence in each.sentences}

    @property
    def taken(self) -> list[int]:
        return [number for each in self.rounds for number in each.numbers]

    @property
    def answers(self) -> dict[str, Answer]:
        return {answer.id: answer for answer in self._history}

    @property
    def confirmed(self) -> dict[str, Marks]:
        return {key: answer.marks for key, answer in self.answers.items() if answer.marks}

    @property
    def waiting(self) -> list[Sentence]:
        """The sentences that are neither confirmed nor deleted."""
        done = {key for key, answer in self.answers.items() if answer.marks or answer.deleted}
        return [sentence for key, sentence in self.sentences.items() if key not in done]

    @property
    def withdrawn(self) -> set[str]:
        """The waiting sentences that were confirmed at an earlier pull."""
        once = {answer.id for answer in self._history if answer.marks}
        return once & {sentence.id for sentence in self.waiting}

    def add_round(self, new: Round) -> None:
        fields = new._asdict() | {"sentences": [sentence._asdict() for sentence in new.sentences]}
        if not new.asked:
            del fields["asked"]  # A folder of format 1 stays one.
        last = max((int(path.stem) for path in self.folder.glob(ROUND_FILES)), default=0)
        _write(self.folder / "rounds" / f"{last + 1:04}.json", fields)
        self.rounds.append(new)

    def add_answers(self, answers: list[Answer]) -> list[Answer]:
        """Store those that say something new, and return them."""
        known = self.answers
        if news := [answer for answer in answers if answer != known.get(answer.id)]:
            self._history += news
            lines = (dump_object(answer._asdict()) for answer in self._history)
            write_lines(self._log, lines, internal=True)
        return news

    def sent(self) -> dict[str, list[str]]:
        path = self.own("sent.json")
        return _read(path) if path.exists() else {}

    def add_sent(self, project: str, sentence: Sentence) -> None:
        sent = self.sent()
        sent.setdefault(project, []).append(sentence.id)
        _write(self.own("sent.json"), sent)

    def new_model(self, wording: Wording | None = None) -> Model:
        """The model as it was before the first round. Without `wording` it has no reader."""
        path = self.folder / START
        start = path.read_bytes() if path.exists() else None
        return Model(self.settings["lang"], self.settings["pipe"], start, wording, self.pool.states)

    def trained_model(self) -> Model:
        """The model with its reader, if that can be had, after all that is confirmed."""
        stored = self.settings.get("wording")
        model = self.new_model(
            Wording(**stored) if stored and is_at_hand(stored["reader"]) else None
        )
        asked = {key: claims for each in self.rounds for key, claims in each.asked.items()}
        model.learn(chain.from_iterable(self.labelled(model)), asked)
        return model

    def labelled(self, model: Model) -> list[list[Doc]]:
        """Each round's confirmed sentences."""
        marks = self.confirmed
        return [
            [model.doc(s, marks[s.id]) for s in each.sentences if s.id in marks]
            for each in self.rounds
        ]


def _read_answers(path: Path) -> list[Answer]:
    lines = Source(path).parse(line_entries(path), lambda entry: parse_object(entry.value))
    return [Answer(**fields) for _, fields in lines]


def _read_round(path: Path) -> Round:
    fields = _read(path)
    fields["sentences"] = [Sentence(**each) for each in fields["sentences"]]
    return Round(**fields)


def _read(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path}: is damaged ({error}). Restore it from a copy.") from None


def _write(path: Path, fields: Mapping[str, Any]) -> None:
    write_lines(path, [dump_object(dict(fields))], internal=True)
