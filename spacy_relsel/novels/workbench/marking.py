"""What a reader's `characters.csv` has changed, found by comparing with the model's own reading."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from .analysis import NOBODY, Analysis, Node


def mark_changes(corrected: Analysis, own: Analysis, listed: Collection[str]) -> Analysis:
    """Mark the characters, mentions and speeches as the same edits in the page would.

    `own` is the book as the model reads it alone, and `listed` has the names in her table. A row
    that she left as it was marks nothing.
    """
    before = {node.name: node for node in own.nodes}
    was_mention = {(each.start, each.end): each.name for each in own.occurrences}
    sources: dict[str, Counter[str]] = defaultdict(Counter)  # whose her names and nouns were
    for each in corrected.occurrences:
        if each.form:
            sources[each.name][was_mention.get((each.start, each.end), NOBODY)] += 1
    parted = _parted(own, corrected)

    nodes, continues = [], {}  # for each of the characters, the one of the model's that she is
    for node in corrected.nodes:
        others = [name for name, _ in sources[node.name].most_common() if name in before]
        origin = node.name if node.name in before or not others else others[0]
        edits = _edits(node, before.get(origin), others, parted) if node.name in listed else ()
        nodes.append(node._replace(from_table=node.name in listed, edits=edits))
        continues[node.name] = origin if "split" not in edits or origin == node.name else node.name
    changed = {node.name for node in nodes if set(node.edits) - {"renamed"}}

    def has_moved(name: str, earlier: str) -> bool:
        return name in changed and continues[name] != earlier

    was_speech = {each.start: each for each in own.utterances}
    utterances = []
    for speech in corrected.utterances:
        old = was_speech.get(speech.start, speech)
        roles = (speech.speaker, old.speaker), (speech.addressee, old.addressee)
        utterances.append(speech._replace(edited=any(has_moved(*role) for role in roles)))
    occurrences = [
        each._replace(edited=has_moved(each.name, was_mention.get((each.start, each.end), NOBODY)))
        for each in corrected.occurrences
    ]
    return replace(corrected, nodes=nodes, occurrences=occurrences, utterances=utterances)


def _parted(own: Analysis, corrected: Analysis) -> set[str]:
    """The model's characters whose names and nouns no longer all belong to one."""
    now = {(each.start, each.end): each.name for each in corrected.occurrences}
    heirs = defaultdict(set)
    for each in own.occurrences:
        if each.form:
            heirs[each.name].add(now.get((each.start, each.end), NOBODY))
    return {name for name, names in heirs.items() if len(names) > 1}


def _edits(
    node: Node, origin: Node | None, sources: list[str], parted: set[str]
) -> tuple[str, ...]:
    if origin is None:
        return ("added",)
    is_merged = len(sources) > 1 or not set(node.forms) <= set(origin.forms)
    is_split = not parted.isdisjoint(sources)
    has_new_name = node.name != origin.name and not is_split
    has_new_gender = node.gender != origin.gender and not (is_merged or is_split)
    edits = {"merged": is_merged, "split": is_split, "renamed": has_new_name or has_new_gender}
    return tuple(edit for edit, was_made in edits.items() if was_made)
