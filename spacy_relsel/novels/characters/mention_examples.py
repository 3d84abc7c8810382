"""What the two rankers learn from a lesson: whom its mentions and speakers refer to."""

from collections import defaultdict

import numpy as np

from ...relation import get_records
from ..german.mentions import NAME, Mention
from ..network.clues import STATED, TOLD, find_clues
from ..network.roles import INVERSE, ROLE_OF
from .cast import Cast, Person
from .evidence import person_choices
from .lessons import Lesson
from .links import Links, follow
from .ranker import Choices
from .resolver import Linked
from .story import Story
from .tables import best
from .traits import encode, read_traits

NO_ONE = "?"  # someone outside the key
KNOWN_OWNER = 0.8  # the probability from which "ihre" in "ihre Mutter" counts as known
HIDDEN_SHARE = 0.4  # of the names that give a speaker or an addressee away
HIDDEN_WORDS = 80_000  # from the start of a book
_CLOSE = "parent", "child", "spouse", "sibling"

Example = tuple[Choices, np.ndarray]  # and for each pair, whether it is right


def antecedents(lesson: Lesson, vocabulary: dict[str, int]) -> list[Example]:
    """Only a text with coreference has any."""
    if not lesson.complete:
        return []
    names, gold = Cast.of_forms(lesson.story, nouns=False), lesson.of_nodes()
    choices = Links(names).choices(encode(read_traits(names), vocabulary))
    choices = choices.keep((gold[choices.rows] != "") & (gold[choices.columns] != ""))
    return [(choices, gold[choices.rows] == gold[choices.columns])]


def people(lesson: Lesson, cast: Cast, linked: Linked) -> Example:
    choices = person_choices(cast, *linked, follow(cast, linked.links))
    return _answered(choices, lesson.of_nodes(), lesson.of_people(cast))


def relatives(lesson: Lesson, cast: Cast, linked: Linked) -> Example:
    """From a book with a key: "ihre Mutter" is whom the key says, if "ihre" is surely known."""
    chains, entities = follow(cast, linked.links), lesson.of_people(cast)
    owners, sureness = best(chains @ cast.known)
    holders = _holders(lesson, cast)
    gold = [lesson.entities.get(node, "") for node in lesson.story.nodes]
    for clue in find_clues(cast):
        owner, role = entities[owners[clue.head]], ROLE_OF.get(clue.label, "")
        is_known = owner and sureness[clue.head] > KNOWN_OWNER
        if is_known and role in _CLOSE and clue.way != TOLD and clue.gender in ("m", "f"):
            own = holders[owner, role, clue.gender]
            if len(own) == 1 and clue.weight > 0.5:
                gold[clue.tail] = own[0]
            elif not own and clue.way == STATED:
                gold[clue.tail] = NO_ONE
    return _answered(person_choices(cast, *linked, chains), np.array(gold), entities)


def _holders(lesson: Lesson, cast: Cast) -> dict[tuple[str, str, str], list[str]]:
    """Who is a character's female parent, say, by the key."""
    genders: dict[str, str] = {}
    for entity, gender in zip(lesson.of_people(cast), cast.genders, strict=True):
        genders.setdefault(entity, gender)  # that of her most frequent part
    holders = defaultdict(list)
    for head, role, tail in lesson.relations:
        holders[head, role, genders.get(tail, "")].append(tail)
        holders[tail, INVERSE[role], genders.get(head, "")].append(head)
    return holders


def _answered(choices: Choices, of_nodes: np.ndarray, of_people: np.ndarray) -> Example:
    choices = choices.keep(of_nodes[choices.rows] != "")
    return choices, of_nodes[choices.rows] == of_people[choices.columns]


def speakers(blind: Cast, answers: np.ndarray, linked: Linked) -> Example:
    """From what `hide_cues` gives."""
    choices = person_choices(blind, *linked, follow(blind, linked.links))
    choices = choices.keep(answers[choices.rows] >= 0)
    return choices, answers[choices.rows] == choices.columns


def hide_cues(cast: Cast) -> tuple[Cast, np.ndarray]:
    """The story's start without some of the names in "sagte Effi" and »Komm, Effi!«.

    Gives its cast, and for each of its nodes the person who was hidden there, or -1.
    """
    story, hidden = cast.story, _draw_cues(cast)
    gone = {cue for cues in hidden.values() for cue in cues}
    kept = [m for m in story.mentions if m not in gone and m.twin not in gone]
    spans = [m.span for m in kept if m.span and m.start < HIDDEN_WORDS]
    blind_story = Story(story.doc, spans, get_records(story.doc))

    at = {(m.start, m.end): m for m in blind_story.mentions if m.spelling}
    left = {}  # of each person, by her number in the whole story's cast
    for number, person in enumerate(cast.people):
        if mentions := [at[m.start, m.end] for m in person.mentions if (m.start, m.end) in at]:
            left[number] = Person(mentions)
    blind = Cast(blind_story, list(left.values()))

    answers = {}
    for role, cues in hidden.items():
        if role.start < HIDDEN_WORDS and (own := left.get(cast.anchor[story.index[cues[0]]])):
            answers[role.kind, role.start] = blind.people.index(own)
    return blind, np.array([answers.get((n.kind, n.start), -1) for n in blind_story.nodes])


def _draw_cues(cast: Cast) -> dict[Mention, list[Mention]]:
    """Some speakers and addressees, each with the mentions that say which of the cast it is."""
    random, drawn = np.random.default_rng(0), {}
    for turn in cast.story.turns:
        said = [turn.inquit] if turn.inquit else []
        called = [mention for mention in turn.vocatives if mention.kind == NAME]
        for role, cues in (turn.speaker, said), (turn.addressee, called):
            meant = {cast.anchor[cast.story.index[cue]] for cue in cues}
            if len(meant) == 1 and min(meant) >= 0 and random.random() < HIDDEN_SHARE:
                drawn[role] = cues
    return drawn
