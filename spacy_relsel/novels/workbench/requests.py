"""From a change as the page asks for it, by names and chapters, to an edit that lasts."""

import uuid
from datetime import datetime, timezone

from ...errors import InputError
from ..labels import LABELS
from .edits import Change, Edit, Quote
from .replay import Replay

_CHARACTERS = {"add": [0], "split": [1], "rename": [1], "remove": [1], "dismiss": [1, 2]}


class Request(Change):
    who: list[str] = []
    chapters: tuple[int, int] | None = None  # the first and last index, for a split


class Refused(InputError):
    """A change that can't be made. `reason` is the key of the page's words for it."""

    def __init__(self, reason: str, name: str = "") -> None:
        super().__init__(f"{reason} {name}")
        self.reason, self.name = reason, name


def as_edit(request: Request, replay: Replay) -> Edit:
    _check(request, replay)
    book, within = replay.analysis.book, None
    if request.chapters:
        bounds = [*(chapter.start for chapter in book.chapters), len(book.text)]
        first, last = sorted(request.chapters)
        if first < 0 or last >= len(book.chapters):
            raise Refused("stale")
        within = Quote.at(book.text, bounds[first]), Quote.at(book.text, bounds[last + 1])
    return Edit(
        **request.model_dump(exclude={"who", "chapters"}),
        id=uuid.uuid4().hex[:12],
        time=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        who=[replay.cast.anchor(name) for name in request.who],
        within=within,
    )


def _check(request: Request, replay: Replay) -> None:
    action, who, name, nodes = request.action, request.who, request.name, replay.cast.nodes
    if len(who) not in _CHARACTERS.get(action, [2]) or not all(each in nodes for each in who):
        raise Refused("stale")
    if len(set(who)) < len(who) or (action == "split" and name in who):
        raise Refused("samePerson")
    if action in ("add", "split", "rename") and not name:
        raise Refused("needsName")
    if action in ("add", "rename") and name in nodes and name not in who:
        raise Refused("nameTaken", name)
    for form in request.forms if action == "add" else ():
        if not form or form not in replay.analysis.book.text:
            raise Refused("notInBook", form)
    if action in ("confirm", "reject", "relate", "relabel"):
        known = {*LABELS, *(statement.label for statement in replay.analysis.statements)}
        labels = [request.label, request.new_label] if action == "relabel" else [request.label]
        if not set(labels) <= known:
            raise Refused("stale")
