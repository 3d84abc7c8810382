"""Texts with their answers, which the `characters` pipe learns from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from spacy.tokens import Doc

from ...relation import get_records
from ..data.keys import Key
from ..german.mentions import Mention
from ..network.roles import coarse
from .cast import Cast, Person
from .story import Story


@dataclass(eq=False)
class Lesson:
    """A story with its answers. A key knows only the main characters, and only by their forms."""

    story: Story
    entities: dict[Mention, str]
    relations: set[tuple[str, str, str]]  # as `roles.coarse` gives them, between entities
    complete: bool  # every mention has its entity
    author: str = ""  # Lessons by one author are learnt, or held out, together.
    is_name: dict[str, bool] = field(default_factory=dict)  # for some forms outside the key

    @classmethod
    def of_reference(
        cls, story: Story, reference: Doc, spans_key: str, attr: str, author: str = ""
    ) -> "Lesson":
        """From a doc whose mentions have their entity as `kb_id`. Mentions match by their ends."""
        ids = {span.end_char: span.kb_id_ for span in reference.spans[spans_key]}
        entities = {m: ids.get(m.span.end_char, "") for m in story.mentions if m.span}
        stated = [
            (ids.get(h[1], ""), label, ids.get(t[1], ""))
            for h, t, label, *_ in get_records(reference, attr)
        ]
        answers = {coarse(head, label, tail) for head, label, tail in stated if head != tail}
        return cls(
            story, entities, {answer for answer in answers if answer}, complete=True, author=author
        )

    @classmethod
    def of_key(cls, story: Story, key: Key, is_name: dict[str, bool]) -> "Lesson":
        whose = cache(key.whose)
        entities = {m: whose(m.spelling) for m in story.mentions if m.spelling}
        return cls(
            story, entities, key.relations, complete=False, author=key.author, is_name=is_name
        )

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
