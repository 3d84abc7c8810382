"""A plot summary as a lead: its cast and relations, carried over to the people of the book."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .characters.cast import Cast, Person
from .german.given_names import pet_keys
from .german.mentions import NAME
from .german.names import POLITE
from .network import Claim
from .network.deciding import Verdict
from .network.family import Fact, as_edge, fact
from .network.roles import coarse

TRUST = 0.9  # how often a relation that is surely read from a summary holds in the book
BORNE_OUT = 0.2  # the probability from which the book alone bears a relation out
RESEMBLANCE = 0.3  # from which one of the book's people may be one of the summary's


class Said(NamedTuple):
    fact: Fact  # under the summary's names
    probability: float
    sentence: str


@dataclass
class Lead:
    people: dict[str, Person]  # the summary's, by name
    relations: list[Said]

    def resemblance(self, cast: Cast) -> np.ndarray:
        """(the summary's people, the book's)."""
        own, theirs = (list(map(_Called.of, each)) for each in (self.people.values(), cast.people))
        table = [[other.resembles(person) for other in theirs] for person in own]
        return np.array(table).reshape(len(own), len(theirs))

    def match(self, cast: Cast) -> dict[str, int]:
        """For the summary's names, one of the book's people each: the most alike and frequent."""
        table = self.resemblance(cast)
        fit = np.where(
            table >= RESEMBLANCE, table * np.log1p([len(p.mentions) for p in cast.people]), 0
        )
        names, matched = list(self.people), {}
        while fit.any():
            row, column = np.unravel_index(fit.argmax(), fit.shape)
            matched[names[row]] = int(column)
            fit[row] = fit[:, column] = 0
        return matched

    def in_book(self, cast: Cast) -> dict[Fact, Said]:
        """The summary's relations whose two people the book has, under their names there."""
        names = {name: cast.names[number] for name, number in self.match(cast).items()}
        return {
            fact(names[said.fact.head], said.fact.kind, names[said.fact.tail]): said
            for said in self.relations
            if said.fact.head in names and said.fact.tail in names
        }

    def claims(self, cast: Cast, alone: Mapping[Fact, Verdict]) -> list[Claim]:
        """Each of the summary's relations, and whether what the book says `alone` bears it out."""
        held = {coarse(*f) or f for f, verdict in alone.items() if verdict.probability >= BORNE_OUT}
        people = {name: person.gender for name, person in self.people.items()}
        names = {name: cast.names[number] for name, number in self.match(cast).items()}
        claims = []
        for said in self.relations:
            head, label, tail = as_edge(said.fact, people)
            found = head in names and tail in names
            there = fact(names.get(head, head), label, names.get(tail, tail))
            edge = names.get(head, head), label, names.get(tail, tail)
            claims.append(Claim(*edge, said.sentence, found and (coarse(*there) or there) in held))
        return claims


class _Called(NamedTuple):
    """What a person is called by: given names, surnames, and nouns where they stand alone."""

    gender: str
    givens: set[str]
    words: Counter[str]

    @classmethod
    def of(cls, person: Person) -> "_Called":
        givens, words = set(), Counter[str]()
        for mention in person.mentions:
            given, surname = (pet_keys(part)[-1] for part in mention.name[:2])
            givens.add(given)
            nouns = [title for title in mention.titles if title not in POLITE]
            words.update([given, surname] if mention.kind == NAME else [mention.spelling])
            words.update(dict.fromkeys(nouns, 0))  # to be matched, but not to match by
        del words[""]
        return cls(person.gender, givens - {""}, words)

    def resembles(self, other: "_Called") -> float:
        """The share of this one's words that the other has, unless gender or given name differ."""
        other_name = self.givens and other.givens and self.givens.isdisjoint(other.givens)
        if other_name or {self.gender, other.gender} == {"m", "f"}:
            return 0
        shared = sum(count for word, count in self.words.items() if word in other.words)
        return shared / max(self.words.total(), 1)
