"""From probabilities to characters: who each node is, and what to call those outside the cast."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..german.mentions import NOUN
from ..german.naming import in_sentence, relative, uninflected
from ..labels import TAIL_GENDER, main_type, role_of
from ..network.family import Fact, fact
from .cast import Cast, Person
from .character import Character, Speech
from .resolver import Resolution
from .story import Arc
from .tables import best, scaled

KINDS = ["name", "narrator", "title", "description"]
CHAIN = 0.3  # the probability from which a node outside the cast joins an earlier one
CONCEIVABLE = 0.1  # the belief from which a known relation settles who a noun is
PASSAGE = 100  # words to either side of its sentence, in which "Gast (Satz 12)" is followed
_ONLY_ONE = "hasParent", "hasSpouse"  # of each gender


@dataclass(eq=False)
class Group:
    """Nodes that are one character, each with its probability. Pronouns alone have no name."""

    name: str = ""
    person: Person | None = None
    gender: str = ""
    forms: list[str] = field(default_factory=list)
    members: dict[int, float] = field(default_factory=dict)


class Roster:
    """A node joins one of the cast from a probability of `threshold`, and else a chain."""

    def __init__(self, cast: Cast, resolution: Resolution, threshold: float) -> None:
        self.cast, self.story, self.beliefs = cast, cast.story, resolution.beliefs
        self.people = [
            Group(name, person, person.gender, person.forms)
            for name, person in zip(cast.names, cast.people, strict=True)
        ]
        self.group_of: list[Group] = []
        self._described: dict[str, Group] = {}
        unnamed = scaled(resolution.chains.T, cast.anchor < 0).T
        tables = resolution.beliefs, resolution.links, unnamed
        likeliest = (array.tolist() for table in tables for array in best(table))
        for i, (person, p, antecedent, q, root, r) in enumerate(zip(*likeliest, strict=True)):
            if p >= threshold and person >= 0:
                group, confidence = self.people[person], p
            elif q >= CHAIN and not self.group_of[antecedent].person:
                group = self.group_of[antecedent]
                confidence = q * group.members[antecedent]
            elif r >= CHAIN and root < i and not self.group_of[root].person:
                group, confidence = self.group_of[root], r
            else:
                group, confidence = Group(), 1 - p
            group.members[i] = min(confidence, 1.0)
            self.group_of.append(group)

    def confidence(self, node: int) -> float:
        return self.group_of[node].members[node]

    def identify_relatives(self, facts: Mapping[Fact, float]) -> None:
        """Once Luise is known to be Effi's mother, "ihre Mutter" of Effi's is she."""
        ties = defaultdict(list)
        by_name = {group.name: (number, group) for number, group in enumerate(self.people)}
        for known in facts:
            ties[known.head].append(known.tail)
            ties[known.tail].append(known.head)
        for head, tail, label, _ in self._relatives():
            owner, now = self.group_of[head].name, self.group_of[tail]
            gender = TAIL_GENDER.get(label) or self.story.nodes[tail].gender
            holders = []  # each with the belief that the tail is she, and in the relation
            for number, group in map(by_name.__getitem__, dict.fromkeys(ties[owner])):
                known = fact(owner, label, group.name)
                if known in facts and gender in ("", group.gender):
                    holders.append((float(self.beliefs[tail, number]), facts[known], group))
            if not holders or now in [group for *_, group in holders]:
                continue
            belief, p, holder = max(holders, key=lambda holder: holder[:2])
            only = len(holders) == 1 and main_type(label) == "hasFamilyRelation"
            overrules = only and role_of(label) in _ONLY_ONE
            if overrules or (not now.person and (only or belief > CONCEIVABLE)):
                self._move(holder, {tail: p / len(holders)})

    def describe_the_rest(self) -> None:
        """Others count if a statement names them: as "Effis Mutter", or by noun and sentence."""
        for forms, tail in list(self._relative_forms()):
            group = self.group_of[tail]
            if not group.person:
                self._move(self._description(forms, tail), group.members | {tail: 1.0})
        start, taken = self.story.column("start"), {f for p in self.cast.people for f in p.forms}
        for i in dict.fromkeys(end for arc in self.story.arcs for end in arc[:2]):
            group, node = self.group_of[i], self.story.nodes[i]
            if not group.name and node.kind == NOUN and node.word not in taken:
                near = {
                    j: p for j, p in group.members.items() if abs(start[j] - start[i]) < PASSAGE
                }
                self._move(self._description([self._noun_in_sentence(i)] * 2, i), near)

    def descriptions(self) -> Iterator[tuple[str, str, list[int]]]:
        """Each form that a table may list for a noun, its name there, and the nodes meant."""
        for (shown, *forms), tail in self._relative_forms():
            yield from ((form, shown, [tail]) for form in (shown, *forms))
        nouns = defaultdict(list)
        for i, node in enumerate(self.story.nodes):
            if node.kind == NOUN:
                group = self.group_of[i]
                nouns[i if group.person else group].append(i)
        for nodes in nouns.values():
            yield from ((form, form, nodes) for form in map(self._noun_in_sentence, nodes))

    def groups(self) -> list[Group]:
        return list(dict.fromkeys(self.group_of))

    def characters(self) -> list[Character]:
        characters, nodes = [], self.story.nodes
        for group in self.groups():
            own = sorted((i for i in group.members if nodes[i].span), key=lambda i: nodes[i].start)
            if group.name and own:
                spellings = [nodes[i].spelling for i in own]
                characters.append(
                    Character(
                        group.name,
                        [span for i in own if (span := nodes[i].span)],
                        [round(group.members[i], 3) for i in own],
                        group.person.kind if group.person else "description",
                        group.gender,
                        group.forms,
                        [form if form in group.forms else "" for form in spellings],
                    )
                )
        return sorted(characters, key=lambda c: (KINDS.index(c.kind), -len(c.mentions), c.name))

    def speeches(self) -> list[Speech]:
        story, speeches = self.story, []
        for turn, speaker, addressee in zip(
            story.turns, story.speakers, story.addressees, strict=False
        ):
            first, last = (story.text.tokens[at] for at in (turn.speaker.start, turn.speaker.end))
            who, whom = (self.group_of[node].name or None for node in (speaker, addressee))
            confidence = round(self.confidence(speaker), 3)
            speeches.append(
                Speech(story.doc[first : last + 1], who, whom if whom != who else None, confidence)
            )
        return speeches

    def _relatives(self) -> Iterator[Arc]:
        """The statements whose head is one of the cast, and whose tail is a noun that says it."""
        for arc in self.story.arcs:
            noun, owner = self.story.nodes[arc.tail].noun, self.group_of[arc.head]
            says_it = noun and noun.label and main_type(noun.label) == main_type(arc.label)
            if says_it and owner.person and owner.name and self.cast.anchor[arc.tail] < 0:
                yield arc

    def _relative_forms(self) -> Iterator[tuple[list[str], int]]:
        """Each such tail's description by its owner's name, and then by each of the forms."""
        for head, tail, label, _ in self._relatives():
            owner, noun = self.group_of[head], self.story.nodes[tail]
            kind = owner.person.kind if owner.person else ""
            names = [owner.name, *owner.forms]
            yield [relative(self.story.text, noun, label, name, kind) for name in names], tail

    def _noun_in_sentence(self, node: int) -> str:
        noun = uninflected(self.story.text, self.story.nodes[node])
        return in_sentence(noun, self.story.sentence[node])

    def _description(self, forms: list[str], node: int) -> Group:
        name, form, *_ = forms
        gender = self.story.nodes[node].gender
        return self._described.setdefault(name, Group(name, None, gender, [form]))

    def _move(self, target: Group, members: dict[int, float]) -> None:
        for i, confidence in list(members.items()):
            del self.group_of[i].members[i]
            target.members[i], self.group_of[i] = confidence, target
