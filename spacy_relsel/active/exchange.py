"""Sentences out and answers in, through a server or through files. Each step can be repeated."""

import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from ..corpus import write_corpus
from ..corpus.doccano import to_line
from ..corpus.entries import Entry, Source, dump_object, get_field, line_entries, parse_object
from ..errors import InputError
from ..files import write_lines
from .doccano import KEY, Project, Server
from .judgments import verdicts
from .rounds import Answer, Rounds
from .sentence import Marks, Sentence, name_of

GUIDELINES = {
    "sentences": "Correct the marked mentions and the suggested relations, and draw those that "
    "are missing. Confirm with Enter, also where a sentence has no relation.",
    "judgments": "Does the sentence itself state the relation? If so keep the arc, and if not "
    "delete it. Confirm with Enter either way.",
}

logger = logging.getLogger(__name__)


def open_project(rounds: Rounds, server: Server, *, create: bool) -> Project:
    tag = f"[{rounds.settings['id']} {rounds.annotator or '-'}]"
    if project := server.find_project(tag):
        return project
    if not create:
        raise InputError(
            f"{server.url}: has no project for {rounds.folder} that this user can see. What was "
            "pulled before is safe, and push makes a project for the sentences that are left."
        )
    name = f"{rounds.folder.resolve().name} {rounds.annotator}".strip()
    return server.create_project(name, tag, GUIDELINES[rounds.settings["kind"]])


def send(rounds: Rounds, project: Project) -> int:
    """Send the waiting sentences that haven't fully arrived. Returns how many those were."""
    arrived = set(rounds.sent().get(project.key, ()))
    tasks = [task for task in _tasks(rounds) if task[0].id not in arrived]
    project.add_types(
        (entity["label"] for _, marks, _ in tasks for entity in marks["entities"]),
        [
            *rounds.settings["labels"],
            *(r["type"] for _, marks, _ in tasks for r in marks["relations"]),
        ]
        if tasks
        else (),
    )
    begun = project.examples()
    for sentence, marks, meta in tasks:
        project.send(marks, meta, begun.get(sentence.id))
        rounds.add_sent(project.key, sentence)
    if tasks and any("assignments" in example for example in project.examples().values()):
        logger.warning("This doccano shows annotators only what is assigned to them: assign these.")
    return len(tasks)


def receive(rounds: Rounds, project: Project) -> list[Answer]:
    """Store what is confirmed, also if it changed since. Returns the answers that are new."""
    examples, known = project.examples(), rounds.answers
    arrived = set(rounds.sent().get(project.key, ()))
    answers, gone = [], []
    for key, sentence in rounds.sentences.items():
        example, before = examples.get(key), known.get(key, Answer(key, "", None))
        if example is None:
            if key in arrived and not before.deleted:
                answers.append(before._replace(deleted=True))
                gone.append(sentence.text)
        elif example["is_confirmed"]:
            answers.append(Answer(key, project.key, project.read(example)))
        elif before.source == project.key:
            answers.append(Answer(key, project.key, None))
    if gone:
        logger.warning(
            '%d examples were deleted in doccano, such as "%.50s". Labels that were pulled before '
            "are kept, and the examples aren't sent again.",
            *(len(gone), gone[0]),
        )
    return rounds.add_answers(answers)


def write_file(rounds: Rounds, path: Path) -> int:
    """Write the waiting sentences for doccano's import. Returns how many those are."""
    lines = [to_line(marks | meta) for _, marks, meta in _tasks(rounds)]
    if path.exists() and path.read_bytes() != "".join(lines).encode():
        raise InputError(f"{path}: exists, and may hold someone's work. Name a new file.")
    write_lines(path, lines)
    return len(lines)


def read_file(rounds: Rounds, path: Path, *, confirmed: bool) -> list[Answer]:
    """Store the answers in doccano's export. `confirmed` vouches for lines that don't say."""
    sentences = rounds.sentences

    def parse(entry: Entry) -> Answer | None:
        record = parse_object(entry.value)
        marks = _checked(record)
        key = str(record.get(KEY) or name_of(marks["text"].strip()))
        if key not in sentences:
            logger.warning("%s:%d: not a sentence of these rounds; left out", path, entry.line)
            return None
        if "is_confirmed" not in record and not confirmed:
            raise InputError(
                "an export doesn't say what was confirmed, and an unread sentence would count as "
                'one without relations. Export "only approved documents", and add --confirmed.'
            )
        return Answer(key, "file", marks) if record.get("is_confirmed", True) is True else None

    answers = {a.id: a for _, a in Source(path).parse(line_entries(path), parse) if a}
    if not answers:
        raise InputError(f"{path}: holds no confirmed sentence of {rounds.folder}.")
    return rounds.add_answers(list(answers.values()))


def write_result(rounds: Rounds, path: Path | None = None) -> Path | None:
    """Write all that is confirmed, as a corpus or as judgments. None if there is nothing yet."""
    path = path or rounds.own("judgments.jsonl" if rounds.is_judging else "corpus.spacy")
    if not rounds.answers:
        return None
    if rounds.is_judging:
        write_lines(path, map(dump_object, verdicts(rounds)))
    else:
        write_corpus(chain.from_iterable(rounds.labelled(rounds.new_model())), path)
    return path


def _tasks(rounds: Rounds) -> Iterator[tuple[Sentence, Marks, dict[str, Any]]]:
    """The waiting sentences. A second annotator gets no suggestions, which would lead both."""
    vocab = Vocab()
    number = {s.id: n for n, each in enumerate(rounds.rounds, 1) for s in each.sentences}
    for sentence in rounds.waiting:
        blind = rounds.annotator and not rounds.is_judging
        marks = (sentence._replace(rows=[]) if blind else sentence).to_marks(vocab)
        yield sentence, marks, {KEY: sentence.id, "round": number[sentence.id]}


def _checked(record: dict[str, Any]) -> Marks:
    text = get_field(record, "text", str)

    def items(name: str, **kinds: type) -> list[dict[str, Any]]:
        listed = get_field(record, name, list)
        return [{key: get_field(item, key, kind) for key, kind in kinds.items()} for item in listed]

    entities = items("entities", id=int, start_offset=int, end_offset=int, label=str)
    relations = items("relations", from_id=int, to_id=int, type=str)
    length = len(text.encode("utf-16-le")) // 2
    if not all(0 <= e["start_offset"] < e["end_offset"] <= length for e in entities):
        raise InputError("an entity's offsets lie outside the text.")
    ends = {arc[end] for arc in relations for end in ("from_id", "to_id")}
    if missing := ends - {entity["id"] for entity in entities}:
        raise InputError(f"a relation ends at id {min(missing)}, which is no entity.")
    return {"text": text, "entities": entities, "relations": relations}
