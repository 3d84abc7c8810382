"""A plot summary as a lead: its cast and relations, carried over to the people of the book."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from .characters.cast import Cast, Person
from .characters.comparison import Pairs
from .german.given_names import pet_keys
from .german.mentions import NAME, PRON
from .network import Claim
from .network.deciding import Verdict
from .network.family import Fact, as_edge, fact
from .network.roles import coarse

TRUST = 0.9  # how often a relation that is surely read from a summary holds in the book
SAME_PERSON = 3.0  # what two forms gain, as a logit, if the summary gives both to one character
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
        """(the summary's people, the book's): the share of the latter's words that both have."""
        table = np.zeros((len(self.people), len(cast.people)))
        theirs = [_words(person) for person in cast.people]
        for row, person in enumerate(self.people.values()):
            own = _words(person)
            for column, (other, words) in enumerate(zip(cast.people, theirs, strict=True)):
                givens = [{word for sort, word in each if sort == "given"} for each in (own, words)]
                if all(givens) and givens[0].isdisjoint(givens[1]):
                    continue
                if {person.gender, other.gender} != {"m", "f"}:
                    mine = {word for _, word in own}
                    shared = sum(n for (_, word), n in words.items() if word in mine)
                    table[row, column] = shared / max(words.total(), 1)
        return table

    def favour(self, cast: Cast, pairs: Pairs, probabilities: np.ndarray) -> np.ndarray:
        """Raise the probability that two are one, if they resemble just one of the summary's."""
        alike = self.resemblance(cast) >= RESEMBLANCE
        only = np.where(alike.sum(axis=0) == 1, alike.argmax(axis=0), -1) if self.people else None
        if only is None:
            return probabilities
        same = (only[pairs[0]] == only[pairs[1]]) & (only[pairs[0]] >= 0)
        return expit(logit(probabilities) + SAME_PERSON * same)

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


def _words(person: Person) -> Counter[tuple[str, str]]:
    """What a person is called by: given names, surnames, and nouns where they stand alone."""
    words: Counter[tuple[str, str]] = Counter()
    for mention in person.mentions:
        given, surname, *_ = mention.name
        if mention.kind == NAME:
            words.update([("given", pet_keys(given)[-1])] if given else [])
            words.update([("surname", pet_keys(surname)[-1])] if surname else [])
        else:
            words["noun", "Erzähler" if mention.kind == PRON else mention.word] += 1
    return words
