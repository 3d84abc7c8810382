"""Rules that find a person noun's possessor: "seine Mutter", "Frau des Kanzlers", "Peters Frau"."""

import re
from collections.abc import Iterator

from .clauses import Match, Mention, Sentence, is_genitive_name
from .words import ARTICLE, PERSONAL, POSSESSIVE

_ADJECTIVE = re.compile(r"[a-zäöü][\w'-]+e[mnrs]?|[A-ZÄÖÜ]\w+er|zwei|drei|vier|fünf|sechs|\d+\.?")
_NO_ADJECTIVE = re.compile(
    r"(hatt|hab|hätt|war|wär|wurd|werd|würd|sagt|fragt)en?|aber|oder|über|unter|hinter|gegen|"
    r"ohne|neben|zwischen|wegen|wie|wieder|immer|hier|heute"
)
_ADVERB = re.compile(
    r"so|sehr|längst|jetzt|einst|früh|noch|schon|innig(st)?|heiss|höchst|allzu|ganz|wohl|viel|"
    r"nun|ehemals|damals|erst|eben|kaum|lieb|alt|gut|arm|eigen|einzig|klein|jung|\w+lich|\w+ig"
)
_GENITIVE = re.compile(
    r"(d|ein|irgendein|dies|jen|mein|dein|sein|ihr|unse?r|eue?r|zwei|beid)e[rs]|unsers"
)
_HAVE = re.compile(r"ha(t|st|b[et']?|ben|tt(e|en|est|'))|besitzt|besass|gebar|hinterl(iess|ässt)")
_BE = re.compile(r"bin|bist|ist|sind|seid|sei|war(en|st)?|gewesen|wurde|geworden|blieb")
_BECOME = re.compile(r"(?i)\b(werde|wirst|willst) |(?<=\w) (zu )?(werden|sein)(?! ?\w)")
_DATIVES = {"mir", "dir", "ihm", "ihr", "ihnen", "uns", "euch"}
_OBJECTS = {"mich", "dich", "ihn", "sich", "es", *_DATIVES}

Owner = tuple[Mention, str]  # and the pattern that found it


def noun_matches(sentence: Sentence) -> Iterator[Match]:
    owners: dict[int, list[Owner]] = {}
    for tail in sentence.mentions:
        if tail.kind in ("pronoun", "possessive"):
            continue
        left = _skip_attributes(sentence, tail.start - 1)
        found = [*_owner_before(sentence, tail, left), *_owner_after(sentence, tail)]
        found += [
            (name, f"{pattern}, by name")
            for head, pattern in found
            if head.start > tail.start and (name := sentence.name_after(head))
        ]
        if not found and tail.noun:
            found = list(_shared_owner(sentence, tail, left, owners))
        if not found and tail.noun and tail.noun.label:
            found = list(_distant_owner(sentence, tail, left))
        owners[tail.number] = found
        cue, label = (tail.noun.lemma, tail.noun.label) if tail.noun else ("", None)
        for head, pattern in found:
            yield Match(head, tail, pattern, cue, label, list(_doubts(sentence, head, tail, left)))


def _is_adjective(word: str) -> bool:
    closed = ARTICLE, PERSONAL, POSSESSIVE, _NO_ADJECTIVE
    return bool(_ADJECTIVE.fullmatch(word)) and not any(c.fullmatch(word.lower()) for c in closed)


def _skip_attributes(sentence: Sentence, i: int) -> int:
    """The first place, from `i` leftwards, that is no part of "so lieben , guten und treuen"."""
    last = i
    while i not in sentence.ending and i > last - 12:
        word = sentence.word(i)
        joins = word in (",", "und") and i < last and _is_adjective(sentence.word(i - 1))
        if not (joins or word in ('"', "'") or _is_adjective(word) or _ADVERB.fullmatch(word)):
            break
        i -= 1
    return i


def _owner_before(sentence: Sentence, tail: Mention, left: int) -> Iterator[Owner]:
    head = sentence.ending.get(left)
    if head and head.noun and head.noun.lemma in ("Herr", "Frau", "Fräulein") and tail.noun:
        titled = sentence.ending.get(_skip_attributes(sentence, head.start - 1))
        if titled and titled.kind == "possessive":  # "Ihr Herr Vater", as two mentions
            head = titled
    if head is None:
        return
    if head.kind == "possessive":
        yield head, "possessive"
    elif head.kind != "pronoun" and tail.noun:
        article = sentence.word(_skip_attributes(sentence, head.start - 1)).lower()
        if head.word.endswith(("s", "'")) or _GENITIVE.fullmatch(article) and article.endswith("s"):
            yield head, "genitive before"


def _owner_after(sentence: Sentence, tail: Mention) -> Iterator[Owner]:
    i = tail.end
    if not tail.noun:
        if not sentence.word(i).endswith("es"):
            return
    elif sentence.word(i) == "und" and (other := _next_noun(sentence, i + 1)) and other.noun:
        i = other.end  # "Sohn und Erbe eines Kaufmanns"
    word, head = sentence.word(i), sentence.starting.get(i)
    if _GENITIVE.fullmatch(word.lower()):
        if head and head.end > i + 1:
            yield head, "genitive after"  # "Gemahlin Seiner Majestät"
        elif owner := _next_noun(sentence, i + 1) or sentence.starting.get(i + 1):
            yield owner, "genitive after" if owner.kind != "pronoun" else "pronoun after"
        elif head and head.kind == "possessive":
            yield head, "of a thing"  # "Gast unseres Hauses"
    elif word in ("von", "vom", "bei", "beim"):
        article = bool(ARTICLE.fullmatch(sentence.word(i + 1)))
        article |= bool(POSSESSIVE.fullmatch(sentence.word(i + 1).lower()))
        if owner := _next_noun(sentence, i + 1 + article) or sentence.starting.get(i + 1):
            yield owner, "von" if word.startswith("v") else "bei"
    elif (
        head and head.word.endswith(("s", "'", "selben")) and head.word not in ("es", "uns", "das")
    ):
        yield head, "name after"
    elif word.endswith("er") and _is_adjective(word) and (owner := _next_noun(sentence, i + 1)):
        yield owner, "genitive after"  # "Kind armer Eltern"


def _next_noun(sentence: Sentence, i: int) -> Mention | None:
    """The name or noun that only attributes keep from place `i`."""
    for mention in sentence.within(range(i, i + 8)):
        if mention.kind in ("name", "noun"):
            if _skip_attributes(sentence, mention.start - 1) >= i:
                return None
            owned = is_genitive_name(mention) and sentence.starting.get(mention.end)
            return owned if owned and owned.noun else mention  # "von Lottes Vater"
    return None


def _shared_owner(
    sentence: Sentence, tail: Mention, left: int, owners: dict[int, list[Owner]]
) -> Iterator[Owner]:
    """The possessor of the noun before it, in "sein Vater und Bruder"."""
    first = sentence.ending.get(left - 1)
    if first and sentence.word(left) in ("und", "oder", ","):
        for head, _ in owners.get(first.number, ()):
            if head.start < first.start:
                yield head, "listed" if sentence.word(left) == "," else "coordinated"
        if sentence.word(left) == "und" and not owners.get(first.number) and first.kind == "name":
            yield first, "and"  # "Briest und Frau"


def _distant_owner(sentence: Sentence, tail: Mention, left: int) -> Iterator[Owner]:
    if left < tail.start - 1:  # "seine nur für den Ruhm fechtenden Soldaten"
        for head in sentence.within(range(tail.start - 12, left)):
            after = sentence.word(head.end)
            ends = sentence.word(head.end + 1)[:1].isupper() and _is_adjective(after)
            if head.kind == "possessive" and after.islower() and after != "und" and not ends:
                yield head, "long attribute" if head.word != "ihr" else "long attribute or dative"
                return
    article = sentence.word(left).lower()
    own = sentence.word(left + 1).startswith("eigen")
    if article in ("der", "die", "das", "den", "dem", "des") and not own:
        return
    clause = sentence.clause(tail.start)
    words = [sentence.words[i].lower() for i in clause]
    others = [other for other in sentence.within(clause) if other is not tail]
    subjects = [m for m in others if m.kind != "possessive" and m.word not in _OBJECTS]
    if subjects and own:
        yield subjects[0], "own"
    elif subjects and any(map(_HAVE.fullmatch, words)):
        perfect = re.fullmatch(r"\w*ge\w+(t|en)", words[-1]) and words[-1] != "gehabt"
        yield subjects[0], "has done" if perfect else "has"
    elif any(map(_BE.fullmatch, words)):
        yield from ((other, "dative") for other in others if other.word in _DATIVES)
    elif subjects and article in ("zum", "zur"):
        yield subjects[0], "takes as"
    elif subjects:
        yield subjects[0], "in clause"  # "findet einen Freund"


def _is_inflected(first: str) -> bool:
    """Whether a phrase opens as a plural or an oblique case, which a bare "ihr" can't own."""
    return first.endswith(("en", "leute", "Leute")) and not first.endswith("chen")


def _doubts(sentence: Sentence, head: Mention, tail: Mention, left: int) -> Iterator[str]:
    if tail.noun and tail.noun.weak:
        yield "weak"
    before, after = sentence.word(left - 1), sentence.word(tail.end)
    if head.end - 1 == left and head.word.startswith(("mein", "unser")):
        apart = not before.isalpha() or before.lower() in ("o", "ach", "oh", "ja", "nein")
        if apart and not after.isalpha() and head.word in ("mein", "meine"):
            yield "address"  # "Ja, mein Kind!"
    if head.word == "ihr" and head.end - 1 == left and _is_inflected(sentence.word(left + 1)):
        yield "no agreement"  # "Habt Dank, ihr Herren", "er gab ihr Leute mit"
    if any(sentence.word(i).startswith("gnädig") for i in range(left, tail.start)):
        yield "courtesy"
    if before == "als" and head.end - 1 == left:
        yield "role"  # "stellte sie als seine Tochter vor"
    if "wie" in (before, sentence.word(left)) and not (head.start <= left < head.end):
        yield "comparison"
    if not tail.start - 4 < head.start < tail.end + 4 or head.kind == "pronoun":
        yield from sentence.moods(sentence.clause(tail.start))
    elif _BECOME.search(" ".join(sentence.word(i) for i in range(left - 3, tail.end + 2))):
        yield "intended"  # "werde meine Frau"
