"""What to call a character."""

import re
from collections import Counter
from collections.abc import Sequence

from ..labels import LABELS, TAIL_GENDER
from .mentions import NAME, NOUN, PLURAL, Mention
from .nouns import NARRATOR
from .text import Text

_TOLD = 3  # Speakers use pet names and dialect, so the narrator's forms count for more.
_ATTESTED = 3  # mentions of a name, for it to stand beside a much more frequent noun
_AGE = re.compile(r"(.*) \((jung|alt)\)")


def choose_name(mentions: Sequence[Mention], gender: str) -> str:
    """The form that the narrator prefers, with what it lacks: "Anna (Frau Wolter)"."""
    weights: Counter[str] = Counter()
    for mention in mentions:
        weights[mention.spelling] += 1 if mention.turn >= 0 else _TOLD
    example = {mention.spelling: mention for mention in mentions}
    forms = [form for form, _ in weights.most_common()]
    names = [form for form in forms if example[form].kind == NAME]
    is_attested = sum(m.kind == NAME for m in mentions) >= min(_ATTESTED, len(mentions) / 10)
    if not (names and is_attested):
        return NARRATOR if NARRATOR in forms else forms[0]
    name, first = names[0], example[names[0]]
    if name != without_article(name):  # "die Roth" is better known as "Tante Roth"
        titled = (
            form for form in names if example[form].titles and 3 * weights[form] > weights[name]
        )
        name = next(titled, name)
    if aged := _AGE.fullmatch(name):
        return f"{aged[1]} ({'die' if gender == 'f' else 'der'} {aged[2]}e)"
    if example[forms[0]].kind == NOUN and forms[0] not in name:
        return f"{name} ({forms[0]})"
    givens = Counter(m.name.given for m in mentions if len(m.name.given) > 2)
    if first.titles and not first.name.given and givens:
        return f"{givens.most_common(1)[0][0]} ({name})"
    return name


def in_sentence(noun: str, sentence: int) -> str:
    """Tells one who has only a noun from others with the same."""
    return f"{noun} (Satz {sentence})"


def relative(text: Text, mention: Mention, label: str, owner: str, owner_kind: str) -> str:
    """ "Effis Mutter". Gatte, Gemahl and Mann are one man, so the label gives the word."""
    single = label in TAIL_GENDER and mention.gender != PLURAL
    noun = LABELS[label].german if single else uninflected(text, mention)
    if owner_kind == "narrator" or owner == NARRATOR:
        return f"{noun} der Erzählfigur"
    if owner_kind == "title":
        return f"{noun} ({owner})"
    owner = owner.partition(" (")[0]
    return f"{owner}’ {noun}" if owner.endswith(tuple("sßxz")) else f"{owner}s {noun}"


def uninflected(text: Text, noun: Mention) -> str:
    word = text.words[noun.end - 1]
    if noun.gender == PLURAL:
        return re.sub("(der|ger|ner|öhne|nde|ste)n$", r"\1", word)  # the dative's -n
    return noun.word if word.removeprefix(noun.word) in ("s", "es", "n", "en", "e") else word


def without_article(form: str) -> str:
    return re.sub("^(der|die|das) ", "", form)
