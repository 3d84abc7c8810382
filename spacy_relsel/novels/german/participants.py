"""Who takes part in a clause, and as what: its subject, a dative, or after a preposition."""

import re
from collections.abc import Iterator

from .clauses import Argument, Sentence, is_genitive_name
from .noun_rules import skip_attributes
from .words import ARTICLE, GENITIVE

SUBJECTS = {"ich", "du", "er", "wir", "man", "der", "welcher", "wer", "dieser"}
OBJECTS = {"mich", "dich", "ihn", "euch", "uns", "den", "welchen", "diesen", "einander"}
DATIVES = {"mir", "dir", "ihm", "ihr", "ihnen", "dem", "denen"}
_DATIVE_ARTICLE = re.compile(r"(d|ein|dies|jen|[mds]ein|ihr|unser)em")
_PREPOSITION = re.compile(
    r"mit|von|vom|zu[mr]?|bei|beim|in|im|an|am|auf|für|um|nach|aus|vor|wie|als|gegen|unter|"
    r"ins|über|neben|hinter|ohne|durch|wider|zwischen"
)


def is_dative(sentence: Sentence, mention: Argument) -> bool:
    if mention.word in DATIVES or mention.kind == "pronoun":
        return mention.word in DATIVES
    article = sentence.word(skip_attributes(sentence, mention.start - 1))
    return bool(_DATIVE_ARTICLE.fullmatch(article))


def find_participants(sentence: Sentence, clause: range) -> Iterator[Argument]:
    """The clause's mentions, without "sich", possessives, genitives and names in apposition."""
    for mention in sentence.within(clause):
        before = sentence.ending.get(mention.start - 1)
        alone = mention.word == "ihr" and not sentence.word(mention.end)[:1].isupper()
        if not (
            (mention.kind == "possessive" and not alone)
            or mention.word == "sich"
            or (before and sentence.name_after(before))
            or (is_genitive_name(mention) and mention.end in sentence.starting)
            or _is_genitive_noun(sentence, mention)
        ):
            yield mention


def _is_genitive_noun(sentence: Sentence, mention: Argument) -> bool:
    """As in "des reichen Färbers", or "der Tod ihrer Mutter"."""
    if mention.kind in ("pronoun", "possessive"):
        return False
    i = skip_attributes(sentence, mention.start - 1)
    if not GENITIVE.fullmatch(article := sentence.word(i)):
        return False
    return article[-1] == "s" or sentence.word(i - 1).istitle() and sentence.word(i - 2).isalpha()


def find_preposition(sentence: Sentence, mention: Argument) -> str:
    """The preposition that governs the mention, if one does."""
    reach = 1 if mention.kind in ("pronoun", "possessive") else 4
    for i in range(mention.start - 1, mention.start - 1 - reach, -1):
        word = sentence.word(i).lower()
        conjunction = word in ("als", "wie") and not sentence.word(i - 1).isalpha()
        if _PREPOSITION.fullmatch(word) and not conjunction:
            return word
        other = sentence.ending.get(i)
        inside = other and (other.kind == "possessive" or is_genitive_name(other))
        attribute = sentence.word(i).islower() and word.endswith(("e", "en", "em", "er"))
        if not (inside or not other and (attribute or ARTICLE.fullmatch(word))):
            break
    return ""


def find_subject(sentence: Sentence, mentions: list[Argument], verb: int) -> Argument:
    """By case if the words show it, else the first. In ", die sie liebt" that is the second."""
    if certain := [mention for mention in mentions if mention.word in SUBJECTS]:
        return min(certain, key=lambda mention: abs(mention.start - verb))
    possible = [m for m in mentions if m.word not in OBJECTS | DATIVES] or mentions
    if len(possible) > 1 and possible[0].word in ("die", "das"):
        return possible[sentence.word(possible[1].start) == "sie"]
    return possible[0]


def earlier_subject(sentence: Sentence, clause: range) -> Argument | None:
    """The subject of the last clause before this one that has any.

    In "Fritz, der Neffe, den sie erzog, heiratet Anna" the clauses that describe him are passed.
    """
    start, found = clause.start, None
    while start > max(clause.start - 25, 1):
        earlier = range(sentence.clause(start - 2).start, start - 1)
        free = [
            m for m in find_participants(sentence, earlier) if not find_preposition(sentence, m)
        ]
        if free := [m for m in free if m.word not in OBJECTS | DATIVES]:
            found = find_subject(sentence, free, start)
            opening = sentence.word(earlier.start)
            if not (ARTICLE.fullmatch(opening) or opening in ("deren", "dessen")):
                break
        start = earlier.start
    return found
