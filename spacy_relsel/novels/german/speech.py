"""Turns of direct speech, with the cues to who speaks and who is spoken to."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from .mentions import ADDRESSEE, NAME, NOUN, PRON, SPEAKER, Mention, may_be_subject
from .text import Quote, Text

_SAYS = re.compile(
    r"(sag|frag|antwort|erwi?e?der|entgegn|versetz|mein|flüster|murmel|bemerk|lach|seufz|dach)e?te"
    "|rief|sprach|schrie|fuhr|begann|bat|frug|unterbrach"
)
_CALLS = re.compile(
    r"(mein|lieb|liebst|gut|arm|teuer|teur|theur|best|gnädig|gnädigst|verehrt|klein|süß|jung|alt)"
    "(e[rs]?)?|o|oh|ach|aber|ja|nein|nun|na|und|herr|frau|fräulein"
)


@dataclass(slots=True)
class Turn:
    """What one speaker says before another does, in one quote or several."""

    speaker: Mention
    addressee: Mention
    inquit: Mention | None = None
    vocatives: list[Mention] = field(default_factory=list)
    inside: list[Mention] = field(default_factory=list)


def find_turns(text: Text, mentions: list[Mention]) -> list[Turn]:
    """Group the quotes, and put a turn's cues before it in the order of resolution."""
    starts = [mention.start for mention in mentions]
    turns: list[Turn] = []
    previous, previous_inquit = None, None
    for quote in text.quotes:
        first, last = bisect_left(starts, quote.start), bisect_left(starts, quote.end)
        verb = quote.end + 1 + (text.words[quote.end + 1] == ",")
        inquit = _subject(text, verb, mentions[last : last + 3])
        if not (previous and _goes_on(text, previous, previous_inquit, quote, inquit)):
            speaker, addressee = (
                Mention(quote.start, quote.start, kind, word=kind, person=person, turn=len(turns))
                for kind, person in ((SPEAKER, "I"), (ADDRESSEE, "you"))
            )
            turns.append(Turn(speaker, addressee))
        turn = turns[-1]
        turn.inquit = turn.inquit or inquit
        turn.speaker.end = turn.addressee.end = quote.end
        turn.inside += mentions[first:last]
        for mention in mentions[first:last]:
            mention.turn = len(turns) - 1
        previous, previous_inquit = quote, inquit

    for index, mention in enumerate(mentions):
        if mention.kind != PRON and _is_vocative(text, mention, mentions[max(index - 1, 0)]):
            mention.cue = "vocative"
        if mention.turn < 0:
            _mark_unquoted_inquit(text, mentions, index)
    for turn in turns:
        _arrange(turn)
    return turns


def _subject(text: Text, verb: int, following: list[Mention]) -> Mention | None:
    """The subject of "sagte der alte Graf", if such a clause starts at `verb`."""
    word = text.words[verb]
    if not word[:1].islower() or text.paragraph[verb] != text.paragraph[verb - 1]:
        return None
    for mention in following:
        if mention.start > verb + 6 or text.clause[mention.start] != text.clause[verb]:
            break
        if mention.start > verb and may_be_subject(mention):
            return mention.twin or mention
    return None


def _goes_on(
    text: Text, before: Quote, said: Mention | None, quote: Quote, inquit: Mention | None
) -> bool:
    """Whether `quote` has the speaker of the one before it, whose inquit is `said`."""
    if quote.continued:
        return True
    if inquit and said or text.paragraph[before.end] != text.paragraph[quote.start]:
        return False
    last = text.words[quote.start - 1]
    unbroken = text.sentence[before.end] == text.sentence[quote.start]
    if unbroken and (last != ":" or said) and last not in "–—" and quote.start > before.end + 1:
        return True
    # Only where paragraphs are known does staying in one show that the speaker stays too.
    has_paragraphs = text.paragraph[-1] > 1
    return has_paragraphs and bool(said) and not inquit and last not in ":–—"


def _is_vocative(text: Text, mention: Mention, previous: Mention) -> bool:
    left = previous.start if previous.twin is mention else mention.start
    while left and _CALLS.fullmatch(text.words[left - 1].lower()) and left > mention.start - 4:
        left -= 1
    before, after = text.words[left - 1], text.words[mention.end]
    framed = not before[:1].isalnum() and not after[:1].isalnum()
    return framed and (mention.turn >= 0 or after == "!")


def _mark_unquoted_inquit(text: Text, mentions: list[Mention], index: int) -> None:
    """In "Ich komme, sagte Karl" without quotation marks, Karl goes before "Ich"."""
    mention = mentions[index]
    verb = mention.left - 1
    if text.words[verb - 1] in (",", "!", "?") and _SAYS.fullmatch(text.words[verb]):
        sentence = text.sentence[verb]
        opening = mention.start
        for other in reversed(mentions[max(index - 12, 0) : index]):
            if other.turn >= 0:
                return
            if text.sentence[other.start] == sentence:
                opening = other.start
        if subject := _subject(text, verb, mentions[index : index + 3]):
            subject.cue, subject.order = "inquit", opening - 0.5


def _arrange(turn: Turn) -> None:
    start = turn.speaker.start
    turn.speaker.order, turn.addressee.order = start - 0.3, start - 0.2
    turn.vocatives = [mention for mention in turn.inside if mention.cue == "vocative"]
    if turn.inquit:
        turn.inquit.cue, turn.inquit.order = "inquit", start - 0.5
        turn.speaker.cue, turn.speaker.gender = "inquit", turn.inquit.gender
    if called := next((m for m in turn.vocatives if m.kind == NAME), None):
        called.order = start - 0.4
        turn.addressee.cue = "named"
    elif called := next((m for m in turn.vocatives if m.kind == NOUN), None):
        turn.addressee.cue, turn.addressee.word = "called", called.word
    if called:
        turn.addressee.gender = called.gender
