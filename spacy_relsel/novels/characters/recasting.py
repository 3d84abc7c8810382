"""A reader's corrections, applied to the cast."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..german.mentions import NAME, PRON, Mention
from ..german.naming import without_article
from .cast import Cast, Person
from .corrections import Corrections
from .roster import Roster
from .story import Story
from .tables import above, best

LIKELY_ENOUGH = 0.2  # that "ihre Mutter" is the one who goes by "die Mutter"


def untagged_forms(doc: Doc, spans: Sequence[Span], corrections: Corrections) -> list[Span]:
    """The places of the reader's forms that are no part of any mention."""
    matcher = PhraseMatcher(doc.vocab)
    forms = [form for form, name in corrections.names.items() if name]
    matcher.add(NAME, [Doc(doc.vocab, without_article(form).split()) for form in forms])
    taken = {i for span in spans for i in range(span.start, span.end)}
    found = matcher(doc, as_spans=True)
    return filter_spans(span for span in found if taken.isdisjoint(range(span.start, span.end)))


def regroup(cast: Cast, corrections: Corrections) -> Cast:
    """Forms with one name become one person. A form that isn't listed follows its fellows."""
    listed, story = corrections.names, cast.story
    names: dict[Mention, str] = _added(story, listed)
    unlisted = []
    for person in cast.people:
        usual = next((listed[form] for form in person.forms if form in listed), None)
        rest = [mention for mention in person.mentions if mention not in names]
        if usual is not None:
            names |= dict.fromkeys(rest, usual)
        elif rest:
            unlisted.append(Person(rest))
    return _with_names(Cast(story, unlisted), names, corrections)


def name_descriptions(roster: Roster, corrections: Corrections) -> Cast:
    """Give "Effis Mutter" to whom the reader says. The cast is the same if she says nothing."""
    cast, likeliest = roster.cast, best(above(roster.beliefs, LIKELY_ENOUGH))[0]
    names: dict[Mention, str] = {}
    for form, shown, nodes in roster.descriptions():
        name = corrections.names.get(form, form)
        for i in nodes if name not in (form, shown) else ():
            mention = cast.story.nodes[i]
            person = cast.people[likeliest[i]] if likeliest[i] >= 0 else None
            if person and person.kind == "title" and person.corrected_name is None:
                names |= dict.fromkeys(person.mentions, name)  # "die Mutter" is hers too
            if mention in names or cast.anchor[i] < 0:
                names[mention], mention.spelling = name, form
    return _with_names(cast, names, corrections) if names else cast


def _added(story: Story, listed: dict[str, str]) -> dict[Mention, str]:
    """The name of each mention that a listed form stands for: by its spelling, or by its words."""
    spellings = {mention.spelling for mention in story.mentions}
    others = {without_article(form): form for form in listed if form not in spellings}
    for mention in story.mentions:
        words = " ".join(story.text.words[mention.start : mention.end])
        known_as = [mention.spelling, words, mention.word]
        if mention.kind != PRON and mention.spelling not in listed:
            mention.spelling = next((others[x] for x in known_as if x in others), mention.spelling)
    return {m: listed[m.spelling] for m in story.mentions if m.spelling in listed}


def _with_names(cast: Cast, names: dict[Mention, str], corrections: Corrections) -> Cast:
    """Move mentions to the people of these names. One whom the model gave such a name joins in."""
    story, named, people = cast.story, defaultdict(list), []
    for mention, name in names.items():
        named[name].append(mention)
    for person in cast.people:
        rest = [mention for mention in person.mentions if mention not in names]
        if person.name in named:
            named[person.name] += rest
        elif rest:
            people.append(replace(person, mentions=rest))
    for name, mentions in named.items():
        if not name:
            story.excluded.update(mentions)
            continue
        people.append(Person(mentions, name, corrections.genders.get(name, "")))
    return Cast(cast.story, people)
