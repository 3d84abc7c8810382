"""People who go by their rank or trade: "der Oberförster", "die Baronin"."""

from collections import Counter, defaultdict

from .mentions import NOUN, Mention
from .names import Person

MIN_COUNT = 5
_ARTICLES = ("der", "die", "dem", "den", "des", "vom", "zum", "zur", "beim")
_ANYONE = {"Herr", "Dame", "Fräulein", "Jungfrau", "Mädchen", "Mädel", "Junge", "Knabe", "Bube"}
_ANYONE |= {"Bub", "Kerl", "Bursche", "Bursch", "Jüngling", "Greis", "Alter", "Reiter"}
_ANYONE |= {"Gott", "Teufel", "Engel"}


def find_titled(mentions: list[Mention], tails: set[Mention], words: int) -> list[Person]:
    """A person for each title that stands alone again and again, as a name would."""
    groups = defaultdict(list)
    for m in mentions:
        if m.kind == NOUN and m.noun and m.noun.gender == m.gender and m.word not in _ANYONE:
            bare = m.determiner in _ARTICLES and m.right == m.end and not m.twin and m not in tails
            if bare and (m.noun.weak or not m.noun.label):
                groups[m.word, m.gender].append(m)
    people = []
    for (title, gender), group in groups.items():
        if sum(m.turn < 0 for m in group) >= MIN_COUNT + words // 15_000:
            for mention in group:
                mention.spelling = title
            people.append(Person(group, titles=Counter([title]), votes=Counter({gender: 100})))
    return people


def join_titled(titled: list[Person], named: list[Person]) -> list[Person]:
    """Give each title to the one who bears it with a name, and return those without one."""
    for person in titled:
        (title,) = person.titles
        uses = {p: p.titles[title] for p in named if title in p.titles and p.may_be(person, 0.08)}
        for bearer, count in uses.items():
            if count > max(0.65 * sum(uses.values()), min(len(person.mentions) / 100, 2)):
                bearer.absorb(person)
    return [person for person in titled if person.mentions]
