"""People who go by a noun: "der Oberförster", "die Großmutter", the narrator's "mein Vater"."""

from collections import Counter
from collections.abc import Mapping

from .mentions import NOUN, PLURAL, PRON, Mention

NARRATOR = "Ich (Erzählfigur)"
_DEFINITE = ("der", "die", "das", "dem", "den", "des", "vom", "zum", "zur", "beim")
_FIRST_PERSON_SHARE = 0.2  # of the third person's pronouns, outside speech
_DIALOGUE_SHARE = 0.25  # "du" for each "ich", from which it may be speech without marks


def spell_nameless(mentions: list[Mention], owners: Mapping[Mention, Mention]) -> None:
    """Set the `spelling` of the narrator's "ich", and of each noun that stands alone."""
    for mention in _find_narrator(mentions):
        mention.spelling = NARRATOR
    for mention in mentions:
        if _stands_alone(mention, owners.get(mention)):
            mention.spelling = mention.word


def _find_narrator(mentions: list[Mention]) -> list[Mention]:
    """The "ich" outside direct speech, if the text is told in the first person."""
    told = [m for m in mentions if m.turn < 0 and m.kind == PRON]
    persons = Counter(m.person for m in told)
    own = [m for m in told if m.person == "I"]
    speaks = sum(m.cue == "inquit" for m in own)
    others_speak = sum(m.cue == "inquit" for m in mentions) - speaks
    dialogue = persons["you"] > _DIALOGUE_SHARE * persons["I"] and others_speak > 8 * speaks
    return [] if dialogue or persons["I"] <= _FIRST_PERSON_SHARE * persons["third"] else own


def _stands_alone(mention: Mention, owner: Mention | None) -> bool:
    """Whether a noun points at one person as a name does. `owner` is its possessor, if any."""
    if mention.kind != NOUN or mention.twin or mention.gender == PLURAL:
        return False
    if owner:
        return owner.spelling == NARRATOR and owner.possessive
    noun = mention.noun
    relative = noun and noun.label and not noun.weak
    if relative and mention.turn >= 0:  # "Die Mutter" depends on who says it.
        return False
    bare = relative and not mention.determiner and not mention.cue and mention.gender  # "Mama kam"
    return bool(bare or mention.determiner in _DEFINITE) and mention.right == mention.end
