"""Sentences out and answers in, through a server or through files. Each step can be repeated."""

import json
import logging
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpus import write_corpus
from ..corpus.doccano import to_line
from ..corpus.entries import Entry, Source, dump_object, get_field, line_entries, parse_object
from ..corpus.rows import unlisted_pairs
from ..errors import InputError
from ..files import write_lines
from ..relation import CONFIRMED, get_records, set_records
from .doccano import KEY, Example, Project, Server
from .guide import guideline, renamed
from .judgments import verdicts
from .layout import drawable
from .rounds import Answer, Rounds
from .sentence import Marks, Sentence, name_of
from .server import password_for

GUIDELINE, TYPES = "guideline.md", "relation-types.json"  # for a project made by hand
MOST_NAMED = 10  # sentences in one message

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    """A sentence as it goes to doccano."""

    sentence: Sentence
    marks: Marks
    meta: dict[str, Any]


def open_project(rounds: Rounds, server: Server, *, create: bool) -> Project:
    tag = _tag(rounds, rounds.annotator)
    if project := server.find_project(tag):
        return project
    if not create:
        raise InputError(
            f"{server.url}: has no project for {rounds.folder} that this user can see. What was "
            "pulled before is safe, and push makes a project for the sentences that are left."
        )
    place = "/".join(rounds.folder.resolve().parts[-2:])[-50:]
    name = f"{place} {rounds.settings['id'][:6]} {rounds.annotator}".strip()
    return server.create_project(name, tag, guideline(rounds.settings, rounds.symmetric))


def admit(rounds: Rounds, project: Project, tell: Callable[[str], None]) -> None:
    """Give the second annotator an account for her project alone, and tell how to log in."""
    server, name = project.server, rounds.annotator
    password = password_for(name) if server.is_own else secrets.token_urlsafe(12)
    user = server.find_user(name)
    if user:
        knows_password = server.is_own and not user["is_superuser"]
    elif server.get("me")["is_staff"]:
        user, knows_password = server.create_user(name, password), True
    else:
        logger.warning('Ask the admin of %s for an account "%s", and push again.', server.url, name)
        return
    login = f'{name} logs in as "{user["username"]}"'
    if knows_password:
        login += f" with the password {password}"
    tell(f"{login}, in a browser or private window of their own.")
    if not project.admits(user):
        project.add_annotator(user)
    first = server.find_project(_tag(rounds, ""))
    if first and first.admits(user):
        logger.warning('The account "%s" can see the first annotator\'s answers.', name)


def send(rounds: Rounds, project: Project) -> int:
    """Send the waiting sentences that haven't fully arrived. Returns how many those were."""
    arrived = set(rounds.sent().get(project.key, ()))
    waiting = _tasks(rounds, any_height=project.server.is_own)
    tasks = [task for task in waiting if task.sentence.id not in arrived]
    if not tasks:
        return 0
    span_types = [entity["label"] for task in tasks for entity in task.marks["entities"]]
    drawn_types = [arc["type"] for task in tasks for arc in task.marks["relations"]]
    project.add_types(span_types, [*rounds.types.values(), *drawn_types])
    begun = project.examples()
    for sentence, marks, meta in tasks:
        project.send(marks, meta, begun.get(sentence.id))
        rounds.add_sent(project.key, sentence)
    if any("assignments" in example for example in project.examples().values()):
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
            answers.append(Answer(key, project.key, _as_labels(rounds, project.read(example))))
        elif before.source == project.key:  # Its confirmation was taken back.
            answers.append(Answer(key, project.key, None))
    if gone:
        logger.warning(
            '%d examples were deleted in doccano, such as "%.50s". Labels that were pulled before '
            "are kept, and the examples aren't sent again.",
            len(gone),
            gone[0],
        )
    news = rounds.add_answers(answers)
    _name_unconfirmed(rounds, examples)
    return news


def write_file(rounds: Rounds, path: Path) -> int:
    """Write the waiting sentences for doccano's import. Returns how many those are."""
    lines = [to_line(marks | meta) for _, marks, meta in _tasks(rounds, any_height=False)]
    if path.exists() and path.read_bytes() != "".join(lines).encode():
        raise InputError(f"{path}: exists, and may hold someone's work. Name a new file.")
    write_lines(path, lines)
    write_lines(rounds.folder / GUIDELINE, [guideline(rounds.settings, rounds.symmetric)])
    write_lines(rounds.folder / TYPES, [json.dumps([{"text": t} for t in rounds.types.values()])])
    return len(lines)


def read_file(rounds: Rounds, path: Path, *, confirmed: bool) -> list[Answer]:
    """Store the answers in doccano's export. `confirmed` vouches for lines that don't say."""
    sentences = rounds.sentences

    def parse(entry: Entry) -> Answer | None:
        record = parse_object(entry.value)
        marks = _as_labels(rounds, _checked(record))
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
        docs = chain.from_iterable(rounds.labelled(rounds.new_model()))
        write_corpus((_as_confirmed(doc, rounds.symmetric) for doc in docs), path)
    return path


def _as_confirmed(doc: Doc, symmetric: Collection[str]) -> Doc:
    """The doc with the row ids by which training knows people's labels, in any format."""
    records = list(get_records(doc))
    mirrors = {(tail, head) for head, tail, label, *_ in records if label in symmetric}
    records += [row for row in unlisted_pairs(doc, records, "") if row[:2] not in mirrors]
    name = f"{CONFIRMED}{name_of(doc.text)}"
    set_records(doc, [(*row[:4], f"{name}-{n}") for n, row in enumerate(records)])
    return doc


def _tag(rounds: Rounds, annotator: str) -> str:
    return f"[{rounds.settings['id']} {annotator or '-'}]"


def _as_labels(rounds: Rounds, marks: Marks) -> Marks:
    """The marks with our labels in the place of doccano's names for them."""
    return renamed(marks, {name: label for label, name in rounds.types.items()})


def _name_unconfirmed(rounds: Rounds, examples: Mapping[str, Example]) -> None:
    """A second Enter takes a confirmation back, often before any pull has seen it."""
    last = max((each["id"] for each in examples.values() if each["is_confirmed"]), default=0)
    withdrawn = rounds.withdrawn
    waiting = [sentence for sentence in rounds.waiting if sentence.id in examples]
    lost = [each for each in waiting if each.id in withdrawn]
    skipped = [each for each in waiting if each not in lost and examples[each.id]["id"] < last]
    for sentences, what in (
        (lost, "Lost its confirmation"),
        (skipped, "Not confirmed, although a later sentence is"),
    ):
        for sentence in sentences[:MOST_NAMED]:
            logger.warning('%s: "%.80s"', what, " ".join(sentence.text.split()))
        if len(sentences) > MOST_NAMED:
            logger.warning("%s: %d more.", what, len(sentences) - MOST_NAMED)


def _tasks(rounds: Rounds, *, any_height: bool) -> Iterator[Task]:
    """The waiting sentences. A second annotator gets no suggestions, which would lead both.

    `any_height` says that the server can draw a sentence however many arcs it has.
    """
    vocab, is_blind = Vocab(), rounds.annotator and not rounds.is_judging
    number = {s.id: n for n, each in enumerate(rounds.rounds, 1) for s in each.sentences}
    for sentence in rounds.waiting:
        marks = (sentence._replace(rows=[]) if is_blind else sentence).to_marks(vocab)
        if not (any_height or rounds.is_judging):
            marks = drawable(marks)
        meta = {KEY: sentence.id, "round": number[sentence.id]}
        yield Task(sentence, renamed(marks, rounds.types), meta)


def _checked(record: dict[str, Any]) -> Marks:
    """The marks in a line of an export."""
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
