"""A story's people, each with the mentions that are known to be theirs."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..german.mentions import NAME, NOUN, PRON, Mention
from ..german.names import gender_votes, is_neuter
from ..german.naming import choose_name, in_sentence
from .story import Story
from .tables import from_pairs

MIN_NOUNS = 3  # times that a noun must stand alone to be considered as a character
GENDER_LEAD = 1.5  # times as many votes as the next gender


@dataclass(frozen=True, eq=False)
class Person:
    mentions: list[Mention]
    corrected_name: str | None = None  # a reader's
    corrected_gender: str = ""

    @cached_property
    def votes(self) -> Counter[str]:
        return gender_votes(self.mentions)

    @cached_property
    def gender(self) -> str:
        (first, most), (_, rest) = (self.votes.most_common(2) + [("", 0)] * 2)[:2]
        return self.corrected_gender or (first if most > GENDER_LEAD * rest else "")

    @cached_property
    def forms(self) -> list[str]:
        """The most frequent first."""
        return [form for form, _ in Counter(m.spelling for m in self.mentions).most_common()]

    @cached_property
    def name(self) -> str:
        own = choose_name(self.mentions, self.gender)
        return own if self.corrected_name is None else self.corrected_name

    @cached_property
    def kind(self) -> str:
        kinds = {mention.kind for mention in self.mentions}
        if NAME in kinds or self.name != choose_name(self.mentions, self.gender):
            return "name"
        return "narrator" if PRON in kinds else "title"


class Cast:
    """`anchor` has each node's person, or -1. `known` is the same as a table (nodes, people)."""

    def __init__(self, story: Story, people: Sequence[Person]) -> None:
        self.story = story
        self.people = sorted(people, key=lambda person: -len(person.mentions))
        self.anchor = np.full(len(story.nodes), -1)
        for number, person in enumerate(self.people):
            self.anchor[[story.index[mention] for mention in person.mentions]] = number
        nouns, names = story.twins.T  # "Mutter" is as known as the "Luise" beside it.
        self.anchor[nouns] = np.where(
            self.anchor[nouns] < 0, self.anchor[names], self.anchor[nouns]
        )
        nodes = np.flatnonzero(self.anchor >= 0)
        shape = len(story.nodes), len(people)
        self.known = from_pairs(np.stack([nodes, self.anchor[nodes]], axis=1), shape)

    @classmethod
    def of_forms(cls, story: Story, nouns: bool = True) -> "Cast":
        """A person for each name, for the narrator, and for each noun that often stands alone."""
        alike: dict[Hashable, list[Mention]] = defaultdict(list)
        for m in story.mentions:
            if m.spelling:
                alike[m.name if m.kind == NAME else (m.spelling, m.gender)].append(m)
        least = MIN_NOUNS if nouns else np.inf
        kept = [group for group in alike.values() if group[0].kind != NOUN or len(group) >= least]
        return cls(story, [Person(group) for group in kept])

    @cached_property
    def names(self) -> list[str]:
        """Each person's name. One that is taken gets the number of a sentence."""
        names: dict[str, None] = {}
        for person in self.people:
            name = person.name
            while name in names:
                name = in_sentence(name, self.story.text.sentence[person.mentions[0].start])
            names[name] = None
        return list(names)

    @cached_property
    def is_open(self) -> np.ndarray:
        """For each node, whether it remains to be found out who it is."""
        is_open = self.anchor < 0
        is_open[[self.story.index[mention] for mention in self.story.excluded]] = False
        return is_open

    @cached_property
    def genders(self) -> np.ndarray:
        return np.array([person.gender for person in self.people], "U1")

    @cached_property
    def grammatical_genders(self) -> np.ndarray:
        """The genders that pronouns must agree with. A neuter name goes with "sein" and "ihr"."""
        neuter = [p.kind == "name" and is_neuter(p.mentions) for p in self.people]
        return np.where(np.array(neuter, bool), "", self.genders)

    @cached_property
    def node_genders(self) -> np.ndarray:
        """Each node's gender: its person's if that is known, or its cue's for a speaker."""
        story = self.story
        of_person = np.append(self.grammatical_genders, "")[self.anchor]
        genders = np.where(self.anchor >= 0, of_person, story.column("gender"))
        for turn in story.turns:
            called = next((m for m in turn.vocatives if m.kind == NAME), None)
            for role, cue in (turn.speaker, turn.inquit), (turn.addressee, called):
                if cue:
                    genders[story.index[role]] = genders[story.index[cue]]
        return genders
