"""Texts with their answers, and the examples that each model learns from them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from spacy.tokens import Doc

from ...relation import get_records
from ..data.keys import Key
from ..german.mentions import NAME, Mention
from ..network.clues import STATED, TOLD, find_clues
from ..network.grid import FINER, Grid
from ..network.roles import DECIDED, INVERSE, ROLE_OF, coarse
from ..network.support import Support, statement_features
from .cast import Cast, Person
from .classifier import Features, Rows
from .comparison import Comparison, Pairs
from .evidence import person_choices
from .links import Links, follow
from .merging import join
from .ranker import Choices
from .resolver import Linked
from .signs import Signs
from .story import Story
from .tables import best
from .traits import encode, read_traits

NO_ONE = "?"  # someone outside the key
# What examples weigh, beside one from a book whose two people are in its key.
SHORT_MERGES = 2.5  # a pair of forms in a short text, where few mentions give it little weight
SHORT = 0.3  # a role in a short text, whose labels hold only what is stated
OUTSIDE = 0.1  # a role of someone outside the key
HIDDEN_SHARE = 0.3
_VAGUE = "anyone", "child", "young"  # nouns that are better resolved one by one
_CLOSE = "parent", "child", "spouse", "sibling"


@dataclass(eq=False)
class Lesson:
    """A story with its answers. A key knows only the main characters, and only by their forms."""

    story: Story
    entities: dict[Mention, str]
    relations: set[tuple[str, str, str]]  # as `roles.coarse` gives them, between entities
    complete: bool  # every mention has its entity
    is_name: dict[str, bool] = field(default_factory=dict)  # for some forms outside the key

    @classmethod
    def of_reference(cls, story: Story, reference: Doc, spans_key: str, attr: str) -> "Lesson":
        """From a doc whose mentions have their entity as `kb_id`. Mentions match by their ends."""
        ids = {span.end_char: span.kb_id_ for span in reference.spans[spans_key]}
        entities = {m: ids.get(m.span.end_char, "") for m in story.mentions if m.span}
        stated = [
            (ids.get(h[1], ""), label, ids.get(t[1], ""))
            for h, t, label, *_ in get_records(reference, attr)
        ]
        answers = {coarse(head, label, tail) for head, label, tail in stated if head != tail}
        return cls(story, entities, {answer for answer in answers if answer}, complete=True)

    @classmethod
    def of_key(cls, story: Story, key: Key, is_name: dict[str, bool]) -> "Lesson":
        whose = cache(key.whose)
        entities = {m: whose(m.spelling) for m in story.mentions if m.spelling}
        return cls(story, entities, key.relations, complete=False, is_name=is_name)

    def entity(self, mentions: Sequence[Mention | None]) -> str:
        votes = Counter(self.entities.get(m, "") for m in mentions if m)
        return max(votes, key=votes.__getitem__, default="")

    def of_people(self, cast: Cast) -> np.ndarray:
        return np.array([self.entity(person.mentions) for person in cast.people], str)

    def answered(self, cast: Cast) -> Cast:
        """The cast as it would be if all of a character's forms had been joined."""
        forms = Cast.of_forms(self.story)
        own: dict[str, list[Mention]] = defaultdict(list)
        for person, entity in zip(forms.people, self.of_people(forms), strict=True):
            own[entity] += person.mentions if entity else []
        taken = {mention for mentions in own.values() for mention in mentions}
        others = [p for p, e in zip(cast.people, self.of_people(cast), strict=True) if not e]
        rest = [[mention for mention in p.mentions if mention not in taken] for p in others]
        return Cast(self.story, [Person(group) for group in [*own.values(), *rest] if group])

    def of_nodes(self) -> np.ndarray:
        """A turn's own "ich" and "du" give away its roles."""
        entities = dict(self.entities)
        for turn in self.story.turns:
            for role, cues in ((turn.speaker, [turn.inquit]), (turn.addressee, turn.vocatives)):
                own = [mention for mention in turn.inside if mention.person == role.person]
                entities[role] = self.entity(own) or self.entity(cues)
        return np.array([entities.get(node, "") for node in self.story.nodes])


def antecedent_example(lesson: Lesson, vocabulary: dict[str, int]) -> tuple[Choices, np.ndarray]:
    names, gold = Cast.of_forms(lesson.story, nouns=False), lesson.of_nodes()
    choices = Links(names).choices(encode(read_traits(names), vocabulary))
    choices = choices.keep((gold[choices.rows] != "") & (gold[choices.columns] != ""))
    return choices, gold[choices.rows] == gold[choices.columns]


def person_example(lesson: Lesson, cast: Cast, linked: Linked) -> tuple[Choices, np.ndarray]:
    choices = person_choices(cast, *linked, follow(cast, linked.links))
    gold, people = lesson.of_nodes(), lesson.of_people(cast)
    choices = choices.keep(gold[choices.rows] != "")
    return choices, gold[choices.rows] == people[choices.columns]


def relatives_example(lesson: Lesson, cast: Cast, linked: Linked) -> tuple[Choices, np.ndarray]:
    """From a book with a key: "ihre Mutter" is whom the key says, if "ihre" is surely known."""
    chains, people = follow(cast, linked.links), lesson.of_people(cast)
    owners, sureness = best(chains @ cast.known)
    genders = dict(zip(people.tolist()[::-1], cast.genders.tolist()[::-1], strict=True))
    holders = defaultdict(list)
    for head, role, tail in lesson.relations:
        holders[head, role, genders.get(tail)].append(tail)
        holders[tail, INVERSE[role], genders.get(head)].append(head)
    gold = [lesson.entities.get(node, "") for node in lesson.story.nodes]
    for clue in find_clues(cast):
        owner, role = people[owners[clue.head]], ROLE_OF.get(clue.label, "")
        if (
            owner
            and sureness[clue.head] > 0.8
            and role in _CLOSE
            and clue.way != TOLD
            and clue.gender in ("m", "f")
        ):
            own = holders[owner, role, clue.gender]
            if len(own) == 1 and clue.weight > 0.5:
                gold[clue.tail] = own[0]
            elif not own and clue.way == STATED:
                gold[clue.tail] = NO_ONE
    answers, choices = np.array(gold), person_choices(cast, *linked, chains)
    choices = choices.keep(answers[choices.rows] != "")
    return choices, answers[choices.rows] == people[choices.columns]


def hide_cues(cast: Cast, words: int = 50_000) -> tuple[Cast, np.ndarray]:
    """The story's start without some of the names in "sagte Effi" and »Komm, Effi!«.

    Gives its cast, and for each speaker and addressee so hidden, the number of their person.
    """
    story, random, hidden = cast.story, np.random.default_rng(0), {}
    for turn in story.turns:
        called = [mention for mention in turn.vocatives if mention.kind == NAME]
        for role, cues in (
            (turn.speaker, [turn.inquit] if turn.inquit else []),
            (turn.addressee, called),
        ):
            meant = {cast.anchor[story.index[cue]] for cue in cues}
            if len(meant) == 1 and min(meant) >= 0 and random.random() < HIDDEN_SHARE:
                hidden[role.kind, role.start] = min(meant), cues
    gone = {cue for _, cues in hidden.values() for cue in cues}
    kept = [m for m in story.mentions if m not in gone and m.twin not in gone and m.start < words]
    blind = Story(story.doc, [m.span for m in kept if m.span], get_records(story.doc))
    at = {(m.start, m.end): m for m in blind.mentions if m.spelling}
    mentions = [
        [at[m.start, m.end] for m in p.mentions if (m.start, m.end) in at] for p in cast.people
    ]
    people = {number: Person(own) for number, own in enumerate(mentions) if own}
    blind_cast = Cast(blind, list(people.values()))
    numbers = {number: blind_cast.people.index(person) for number, person in people.items()}
    answers = [
        hidden.get((n.kind, n.start), [-1])[0] if n.start < words else -1 for n in blind.nodes
    ]
    return blind_cast, np.array([numbers.get(answer, -1) for answer in answers])


def speakers_example(cast: Cast, answers: np.ndarray, linked: Linked) -> tuple[Choices, np.ndarray]:
    choices = person_choices(cast, *linked, follow(cast, linked.links))
    choices = choices.keep(answers[choices.rows] >= 0)
    return choices, answers[choices.rows] == choices.columns


def alike_examples(lesson: Lesson, forms: Cast, signs: Signs) -> list[Rows]:
    return _joining_examples(lesson, forms, signs, Comparison.alike, rounds=3)


def unlike_examples(lesson: Lesson, cast: Cast, signs: Signs) -> list[Rows]:
    return _joining_examples(lesson, cast, signs, Comparison.unlike, rounds=2)


def _joining_examples(
    lesson: Lesson, cast: Cast, signs: Signs, candidates: Callable[[Comparison], Pairs], rounds: int
) -> list[Rows]:
    """The pairs of casts that the answers have joined more and more."""
    random, examples = np.random.default_rng(0), []
    for _ in range(rounds):
        comparison, gold = Comparison(signs, cast), lesson.of_people(cast)
        first, second = candidates(comparison)
        answered = (gold[first] != "") | (gold[second] != "")
        first, second = pairs = first[answered], second[answered]
        features, same = comparison.pairs(pairs), gold[first] == gold[second]
        weights = np.sqrt(comparison.counts[second].clip(max=30))
        # A key doesn't list every noun or variant, so those that it lacks may be its people's.
        unlisted = (gold[first] == "") | (gold[second] == "")
        weights[unlisted & (features["fits by the word"] + features["fits by the title"] > 0)] *= (
            0.15
        )
        nouns = features["first: noun"] + features["second: noun"] > 0.5
        vague = sum(features[f"{side}: {name}"] for side in ("first", "second") for name in _VAGUE)
        weights[unlisted & nouns & (vague < 0.5)] *= 0.1
        examples.append(Rows(features, same, weights * (SHORT_MERGES if lesson.complete else 1)))
        cast = join(cast, pairs, same * random.random(len(same)), 0.5)
    return examples


def character_examples(lesson: Lesson, cast: Cast, features: Features) -> list[Rows]:
    """A name counts unless it is a variant of a more frequent one.

    A noun counts if it is its character's most frequent form, and he has no name to speak of.
    """
    gold, seen = lesson.of_people(cast).tolist(), set()
    names = {
        e: len(p.mentions)
        for p, e in zip(cast.people[::-1], gold[::-1], strict=True)
        if p.kind == "name"
    }
    right, weights = np.zeros(len(gold), bool), np.zeros(len(gold))
    for k, (person, entity) in enumerate(zip(cast.people, gold, strict=True)):
        variant, first = features["word of a more frequent one"][k] > 0, entity not in seen
        seen.add(entity)
        if entity and person.kind == "title":
            purity = np.mean([lesson.entities[m] == entity for m in person.mentions])
            named = names.get(entity, 0) > len(person.mentions) / 4
            right[k], weights[k] = first and purity > 0.8 and not named, 1
        elif entity:
            right[k], weights[k] = first or not variant, 1
        elif person.kind == "title":
            weights[k] = 0.5
        elif person.forms[0] in lesson.is_name:
            right[k], weights[k] = lesson.is_name[person.forms[0]], 1
        elif features["listed name"][k] + features["title"][k] > 0.5 and not variant:
            right[k], weights[k] = True, 0.2
        weights[k] *= min(len(person.mentions), 20) ** 0.5
    return [Rows(features, right, weights).keep(weights > 0)]


def role_examples(lesson: Lesson, grid: Grid, cast: Cast, features: Features) -> list[Rows]:
    gold = lesson.of_people(cast)[: grid.size].tolist()
    right = np.zeros(grid.shape, bool)
    for head, role, tail in lesson.relations:
        cells = np.outer(np.equal(gold, head), np.equal(gold, tail))
        right[DECIDED.index(role)] |= cells | (cells.T & (INVERSE[role] == role))
    # Of someone outside the key, nothing is known. But what no clue names is mostly false.
    known = np.not_equal(gold, "")
    pairs = np.select([known[:, None] & known, known[:, None] | known], [1, OUTSIDE])
    # The rarer parts of a split character have little of its evidence.
    first = np.array([not entity or entity not in gold[:k] for k, entity in enumerate(gold)])
    pairs *= np.outer(first, first) * (1 - np.eye(grid.size))
    weights = np.stack([pairs] * len(DECIDED))
    for cell, support in grid.support.items():
        if weights[cell] < 1 and sum(support.values()) > FINER:
            weights[cell] = 0
    rows = Rows(features, right.ravel(), weights.ravel() * (SHORT if lesson.complete else 1))
    return [_thinned(rows, weights.ravel() < 1, 0.2)]


def statement_examples(lesson: Lesson, cast: Cast, stated: Support) -> list[Rows]:
    gold = dict(zip(cast.names, lesson.of_people(cast).tolist(), strict=True))
    answers = [coarse(gold[head], kind, gold[tail]) for head, kind, tail in stated]
    right = np.array([answer in lesson.relations for answer in answers], bool)
    known = np.array([bool(answer and all(answer)) for answer in answers], bool)
    if not stated:
        return []
    return [Rows(statement_features(cast, stated), right, np.ones(len(right))).keep(known)]


def _thinned(rows: Rows, plain: np.ndarray, share: float) -> Rows:
    """Only a share of the plain rows, each standing for those left out."""
    kept = (~plain | (np.random.default_rng(0).random(len(plain)) < share)) & (rows.weights > 0)
    return rows._replace(weights=rows.weights / np.where(plain, share, 1)).keep(kept)
