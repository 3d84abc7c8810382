"""From probabilities to the cast: who gets a name, and what the others are called."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scipy.sparse import csr_array
from spacy.tokens import Doc

from ..labels import LABELS, TAIL_GENDER, main_type
from .character import Character, Speech
from .corrections import Corrections
from .evidence import best
from .mentions import NAME, NOUN, PLURAL, Mention
from .names import Person
from .resolver import Resolution
from .roles import Roles, role_of
from .story import NARRATOR, Story

KINDS = ["name", "narrator", "title", "description"]
CHAIN = 0.3  # the probability from which an unnamed mention joins an earlier one
_GENTRY = {"Herr", "Baron", "Baronin", "Graf", "Gräfin", "Prinz", "Prinzessin", "Fürst", "Fürstin"}


@dataclass(eq=False)
class Group:
    """Nodes that are one character, each with its probability. Pronouns alone have no name."""

    name: str = ""
    kind: str = "description"
    gender: str = ""
    forms: list[str] = field(default_factory=list)
    members: dict[int, float] = field(default_factory=dict)


class Cast:
    def __init__(
        self, story: Story, resolution: Resolution, threshold: float, corrections: Corrections
    ) -> None:
        self.story, self.corrections = story, corrections
        people = [_named_group(person) for person in story.people]
        chains: dict[int, Group] = defaultdict(Group)
        self.group_of: list[Group] = []
        found = (array.tolist() for table in resolution for array in best(table))
        for i, (person, p, root, q, antecedent, r) in enumerate(zip(*found, strict=True)):
            if p >= threshold and person >= 0:
                group, confidence = people[person], p
            elif r >= CHAIN and not self.group_of[antecedent].forms:
                group, confidence = self.group_of[antecedent], r
                confidence *= group.members[antecedent]
            elif q >= CHAIN and (root == i or not self.group_of[root].forms):
                group, confidence = chains[i] if root == i else self.group_of[root], q
            else:
                group, confidence = chains[i], 1 - p
            group.members[i] = min(confidence, 1.0)
            self.group_of.append(group)
        self.named: dict[str, Group] = {}
        for group in people:
            if group.name and group.name in self.named:
                group.name += f" (Satz {self._sentence(min(group.members))})"
            self.named[group.name] = group
        self._describe_relatives(people, resolution.people)
        self._name_the_rest(list(chains.values()))

    def groups(self) -> list[Group]:
        return list(dict.fromkeys(self.group_of))

    def characters(self) -> list[Character]:
        characters = []
        for group in self.groups():
            nodes = sorted(group.members, key=lambda i: self.story.nodes[i].start)
            found = [(span, group.members[i]) for i in nodes if (span := self.story.nodes[i].span)]
            if group.name and found:
                spans, confidences = [s for s, _ in found], [round(p, 3) for _, p in found]
                characters.append(
                    Character(group.name, spans, confidences, group.kind, group.gender, group.forms)
                )
        return sorted(characters, key=lambda c: (KINDS.index(c.kind), -len(c.mentions), c.name))

    def speeches(self, doc: Doc) -> list[Speech]:
        speeches, tokens = [], self.story.text.tokens
        for turn in self.story.turns:
            nodes = [self.story.index[role] for role in (turn.speaker, turn.addressee)]
            speaker, addressee = (self.group_of[node] for node in nodes)
            span = doc[tokens[turn.speaker.start] : tokens[turn.speaker.end] + 1]
            confidence = round(speaker.members[nodes[0]], 3)
            speeches.append(Speech(span, speaker.name or None, addressee.name or None, confidence))
        return speeches

    def _describe_relatives(self, people: list[Group], probabilities: csr_array) -> None:
        """Call an open end "Effis Mutter", or by her name if the book as a whole gives it."""
        roles = Roles(self.story, probabilities)
        numbers = {group: number for number, group in enumerate(people)}
        for head, tail, label in self.story.arcs:
            owner, group, node = self.group_of[head], self.group_of[tail], self.story.nodes[tail]
            said = node.noun.label if node.noun else None
            if not said or main_type(said) != main_type(label) or owner not in numbers:
                continue
            role = numbers[owner], role_of(label), node.gender
            if not owner.name or node.anchor >= 0:
                continue
            if group in numbers and not roles.speak_against(role, numbers[group]):
                continue
            if holder := roles.holder(*role):
                self._move(group, people[holder[0]], {tail: holder[1]})
                continue
            if _implausible(self.story.people[numbers[owner]], label, node):
                if self.story.nodes[head].anchor < 0:
                    self._move(owner, Group(), {head: 0})
                continue
            # Gatte, Gemahl and Mann are one man.
            one = label in TAIL_GENDER and node.gender != PLURAL
            word = LABELS[label].german if one else self._noun(node)
            forms = [_belonging(word, form, owner.kind) for form in owner.forms]
            name = _belonging(word, owner.name, owner.kind)
            members = {tail: 1.0} if group.forms else group.members | {tail: 1.0}
            self._move(group, self._named(name, forms, node.gender), members)

    def _name_the_rest(self, chains: list[Group]) -> None:
        """Others count if a relation names them, and go by their noun and its sentence."""
        ends = {self.group_of[end] for arc in self.story.arcs for end in arc[:2]}
        for group in chains:
            if group in ends and not group.name and (node := self._main_noun(group)):
                name = f"{self._noun(node)} (Satz {self._sentence(self.story.index[node])})"
                self._move(group, self._named(name, [name], node.gender), group.members)

    def _named(self, name: str, forms: list[str], gender: str) -> Group:
        """The group with a description, or with the name that the corrections give it."""
        form = next((form for form in forms if form in self.corrections.names), forms[0])
        corrected, kind = self.corrections.names.get(form, form), "description"
        if corrected not in (form, name):
            name, kind = corrected, "name"
        gender = self.corrections.genders.get(name, gender)
        group = self.named.setdefault(name, Group(name, kind, gender))
        if form not in group.forms:
            group.forms.append(form)
        return group

    def _move(self, source: Group, target: Group, members: dict[int, float]) -> None:
        for i, confidence in list(members.items()):
            del source.members[i]
            target.members[i], self.group_of[i] = confidence, target

    def _main_noun(self, group: Group) -> Mention | None:
        nouns = [node for i in group.members if (node := self.story.nodes[i]).kind == NOUN]
        counts = Counter(node.word for node in nouns)
        return max(nouns, key=lambda node: counts[node.word], default=None)

    def _noun(self, node: Mention) -> str:
        word = self.story.text.words[node.end - 1]
        if node.gender == PLURAL:
            return re.sub("(der|ger|ner|öhne|nde|ste)n$", r"\1", word)  # the dative's -n
        return node.word if word.removeprefix(node.word) in ("s", "es", "n", "en", "e") else word

    def _sentence(self, node: int) -> int:
        return self.story.text.sentence[self.story.nodes[node].start]


def _named_group(person: Person) -> Group:
    """The most frequent form is the name, with the given name added: "Anna (Frau Wolter)"."""
    forms = person.spellings
    names = Counter(mention.spelling for mention in person.mentions if mention.kind == NAME)
    name = max(names, key=names.__getitem__, default=forms[0])
    given = next((form for form in forms if form in person.givens), None)
    if given and name.split()[0] in person.titles and not person.givens & set(name.split()):
        name = f"{given} ({name})"
    kind = "name" if names else "narrator" if name == NARRATOR else "title"
    if person.name not in (None, name):
        name, kind = person.name or "", "name"
    return Group(name, kind, person.gender, forms)


def _implausible(owner: Person, label: str, tail: Mention) -> bool:
    """A woman's wife or a baron's master shows that "ihre" or "sein" was someone else's."""
    if role_of(label) == "hasSpouse":
        return tail.gender in (owner.gender, PLURAL)
    return label == "hasMaster" and not _GENTRY.isdisjoint(owner.titles)


def _belonging(noun: str, owner: str, kind: str) -> str:
    if kind == "narrator" or owner == NARRATOR:
        return f"{noun} der Erzählfigur"
    if kind == "title":
        return f"{noun} ({owner})"
    owner = owner.partition(" (")[0]
    return f"{owner}’ {noun}" if owner.endswith(tuple("sßxz")) else f"{owner}s {noun}"
