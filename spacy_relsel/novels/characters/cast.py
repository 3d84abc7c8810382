"""From probabilities to the cast: who gets a name, and what the others are called."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ..labels import LABELS, TAIL_GENDER, inverse, main_type
from .character import Character
from .corrections import Corrections
from .evidence import best
from .mentions import NOUN, PLURAL, Mention
from .names import Person
from .resolver import Resolution
from .story import NARRATOR, Story

KINDS = ["name", "narrator", "title", "description"]
CHAIN = 0.3  # the probability from which an unnamed mention joins an earlier one
ONLY_ONE = ("hasMother", "hasFather", "hasHusband", "hasWife")
_ANYONE = frozenset("Mensch Person Herr Dame Fräulein Mädchen Mädel Junge Knabe Kerl Bursche Alte Kleine Fremde Geschöpf Jüngling Gott".split())  # noqa: SIM905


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
        self._name_titles(list(chains.values()))
        self._describe_relatives()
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

    def _name_titles(self, chains: list[Group]) -> None:
        """Someone who is "der Pfarrer" again and again is taken to be one person."""
        by_title = defaultdict(list)
        tails = {self.story.nodes[arc.tail] for arc in self.story.arcs}
        for group in chains:
            node = self._main_noun(group)
            if node and node.noun and node not in tails and node.gender != PLURAL:
                plain = node.noun.weak or not node.noun.label
                if plain and node.determiner.startswith("d") and node.word not in _ANYONE:
                    by_title[node.word, node.gender].append(group)
        for (title, gender), groups in by_title.items():
            if sum(len(group.members) for group in groups) >= 10:
                for group in groups:
                    self._call(group, title, [title], "title", gender)

    def _describe_relatives(self) -> None:
        """Call an open end "Effis Mutter", or by her name if the book as a whole gives it."""
        holders = self._holders()
        for head, tail, label in self.story.arcs:
            owner, group, node = self.group_of[head], self.group_of[tail], self.story.nodes[tail]
            said = node.noun.label if node.noun else None
            if not said or main_type(said) != main_type(label) or group is owner:
                continue
            if not owner.name or owner.kind == "description" or group.name:
                continue
            if holder := holders.get((owner, label)):
                self._move(group, holder[0], {tail: holder[1]})
                continue
            word = self._noun(node)
            forms = [_belonging(word, form, owner.kind) for form in owner.forms]
            self._call(group, _belonging(word, owner.name, owner.kind), forms, "description", node.gender)
            self.group_of[tail].members[tail] = 1.0

    def _holders(self) -> dict[tuple[Group, str], tuple[Group, float]]:
        """The one who is, by far the most statements, someone's mother, father or spouse."""
        support: dict[tuple[Group, str], Counter[Group]] = defaultdict(Counter)
        for head, tail, label in self.story.arcs:
            first, second = self.group_of[head], self.group_of[tail]
            if first is not second and first.name and second.name and label in LABELS:
                weight = first.members[head] * second.members[tail]
                back = inverse(label, first.gender)
                for owner, role, holder in ((first, label, second), (second, back, first)):
                    if role in ONLY_ONE and holder.gender == TAIL_GENDER[role]:
                        support[owner, role][holder] += weight  # type: ignore[assignment]
        holders = {}
        for key, votes in support.items():
            holder, weight = votes.most_common(1)[0]
            if (share := weight / (votes.total() + 0.5)) > 0.65:
                holders[key] = holder, share
        return holders

    def _name_the_rest(self, chains: list[Group]) -> None:
        """Others count if a relation names them, and go by their noun and its sentence."""
        ends = {self.group_of[end] for arc in self.story.arcs for end in arc[:2]}
        for group in chains:
            if group in ends and not group.name and (node := self._main_noun(group)):
                name = f"{self._noun(node)} (Satz {self._sentence(self.story.index[node])})"
                self._call(group, name, [name], "description", node.gender)

    def _call(self, group: Group, name: str, forms: list[str], kind: str, gender: str) -> None:
        """Name a chain, unless the corrections know better. Those with one name become one."""
        form = next((form for form in forms if form in self.corrections.names), forms[0])
        corrected = self.corrections.names.get(form, form)
        if corrected != form and corrected != name:
            name, kind = corrected, "name"
        target = self.named.setdefault(name, Group(name, kind, self.corrections.genders.get(name, gender)))
        if form not in target.forms:
            target.forms.append(form)
        self._move(group, target, group.members)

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
        inflected = node.gender != PLURAL and word.removeprefix(node.word) in ("s", "es", "n", "en", "e")
        return node.word if inflected else word

    def _sentence(self, node: int) -> int:
        return self.story.text.sentence[self.story.nodes[node].start]


def _named_group(person: Person) -> Group:
    """The most frequent form is the name, with the given name added: "Anna (Frau Wolter)"."""
    forms = person.spellings
    name = next((form for form in forms if form != NARRATOR), NARRATOR)
    given = next((form for form in forms if form in person.givens), None)
    if given and name.split()[0] in person.titles and not person.givens & set(name.split()):
        name = f"{given} ({name})"
    name = name if person.name is None else person.name
    return Group(name, "narrator" if name == NARRATOR else "name", person.gender, forms)


def _belonging(noun: str, owner: str, kind: str) -> str:
    if kind == "narrator" or owner == NARRATOR:
        return f"{noun} der Erzählfigur"
    if kind == "title":
        return f"{noun} ({owner})"
    owner = owner.partition(" (")[0]
    return f"{owner}’ {noun}" if owner.endswith(tuple("sßxz")) else f"{owner}s {noun}"
