"""Rules that find a person noun's possessor: "seine Mutter", "Frau des Kanzlers", "Peters Frau"."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .clauses import Argument, Match, Sentence, is_genitive_name
from .words import ARTICLE, GENITIVE, PERSONAL, POSSESSIVE

_ADJECTIVE = re.compile(r"[a-zäöü][\w'-]+e[mnrs]?|[A-ZÄÖÜ]\w+er|zwei|drei|vier|fünf|sechs|\d+\.?")
_NO_ADJECTIVE = re.compile(
    r"(hatt|hab|hätt|war|wär|wurd|werd|würd|sagt|fragt)en?|aber|oder|über|unter|hinter|gegen|"
    r"ohne|neben|zwischen|wegen|wie|wieder|immer|hier|heute"
)
_ADVERB = re.compile(
    r"so|sehr|längst|jetzt|einst|früh|noch|schon|innig(st)?|heiss|höchst|allzu|ganz|wohl|viel|"
    r"nun|ehemals|damals|erst|eben|kaum|lieb|alt|gut|arm|eigen|einzig|klein|jung|\w+lich|\w+ig"
)
_HAVE = re.compile(
    r"ha(t|st|b[et']?|ben|tt(e|en|est|'))|besitzt|besass|gebar|"
    r"hinterl(iess|ässt)|bek(am|ommt)|kriegte?"
)
_PARTICIPLE = re.compile(r"(?!gehabt|bekommen)([a-zäöü]*ge|be|ver|er|ent)\w+(t|en)|lassen")
_BE = re.compile(r"bin|bist|ist|sind|seid|sei|war(en|st)?|gewesen|wurde|geworden|blieb")
_BECOME = re.compile(
    r"(?i)\b(werde|wirst|willst|wärest|wärst|sollst) |"
    r"(?<=\w) (zu )?(werden|sein|wäre|würde)(?! ?\w)"
)
_MISTAKE = re.compile(r"(ge)?h(alt|ält|ielt)\w*|(aus)?(ge|zu)?g[aei]b(en?|t)?|g[ia]lt|gelten")
_TITLES = "Herr", "Frau", "Fräulein", "Jungfer", "Mamsell"
_DATIVES = {"mir", "dir", "ihm", "ihr", "ihnen", "uns", "euch"}
_OBJECTS = {"mich", "dich", "ihn", "sich", "es", *_DATIVES}

Owner = tuple[Argument, str]  # and the pattern that found it


def noun_matches(sentence: Sentence) -> Iterator[Match]:
    owners: dict[int, list[Owner]] = {}
    for tail in sentence.mentions:
        if tail.kind in ("pronoun", "possessive") or _is_title(sentence, tail):
            continue
        left = skip_attributes(sentence, tail.start - 1)
        found = [*_owner_before(sentence, tail, left), *_owner_after(sentence, tail)]
        found += [
            (name, f"{pattern}, by name")
            for head, pattern in found
            if head.start > tail.start and (name := sentence.name_after(head))
        ]
        found += [
            (other, f"{pattern}, by coordination")  # "Sohn von Hans und Grete"
            for head, pattern in found
            if head.start > tail.start and (other := _second_owner(sentence, head))
        ]
        if not found and tail.noun:
            found = list(_shared_owner(sentence, tail, left, owners))
        if not found and tail.noun and tail.noun.label:
            found = list(_distant_owner(sentence, tail, left))
        owners[tail.number] = found
        cue, label = (tail.noun.lemma, tail.noun.label) if tail.noun else ("", None)
        for head, pattern in found:
            yield Match(head, tail, pattern, cue, label, list(_doubts(sentence, head, tail, left)))


def _is_title(sentence: Sentence, mention: Argument) -> bool:
    """The "Herr" of "Ihr Herr Vater", where these are two mentions."""
    titled = sentence.starting.get(mention.end)
    return bool(mention.noun and mention.noun.lemma in _TITLES and titled and titled.noun)


@lru_cache(maxsize=100_000)
def _is_adjective(word: str) -> bool:
    closed = ARTICLE, PERSONAL, POSSESSIVE, _NO_ADJECTIVE
    return bool(_ADJECTIVE.fullmatch(word)) and not any(c.fullmatch(word.lower()) for c in closed)


def skip_attributes(sentence: Sentence, i: int) -> int:
    """The first place, from `i` leftwards, that is no part of "so lieben , guten und treuen"."""
    last = i
    while i not in sentence.ending and i > last - 12:
        word = sentence.word(i)
        joins = word in (",", "und") and i < last and _is_adjective(sentence.word(i - 1))
        if not (joins or word in ('"', "'") or _is_adjective(word) or _ADVERB.fullmatch(word)):
            break
        i -= 1
    return i


def _owner_before(sentence: Sentence, tail: Argument, left: int) -> Iterator[Owner]:
    head = sentence.ending.get(left)
    if head and _is_title(sentence, head):
        titled = sentence.ending.get(skip_attributes(sentence, head.start - 1))
        if titled and titled.kind == "possessive":
            head = titled
    if head is None:
        return
    if head.kind == "possessive":
        yield head, "possessive"
    elif head.kind != "pronoun" and tail.noun:
        article = sentence.word(skip_attributes(sentence, head.start - 1)).lower()
        if head.word.endswith(("s", "'")) or GENITIVE.fullmatch(article) and article.endswith("s"):
            yield head, "genitive before"


def _owner_after(sentence: Sentence, tail: Argument) -> Iterator[Owner]:
    i = tail.end
    if not tail.noun:
        if not sentence.word(i).endswith("es"):
            return
    elif sentence.word(i) == "und" and (other := _next_noun(sentence, i + 1)) and other.noun:
        i = other.end  # "Sohn und Erbe eines Kaufmanns"
    word, head = sentence.word(i), sentence.starting.get(i)
    if GENITIVE.fullmatch(word.lower()):
        if head and head.end > i + 1:
            yield head, "genitive after"  # "Gemahlin Seiner Majestät"
        elif owner := _next_noun(sentence, i + 1) or sentence.starting.get(i + 1):
            yield owner, "genitive after" if owner.kind != "pronoun" else "pronoun after"
        elif head and head.kind == "possessive":
            yield head, "of a thing"  # "Gast unseres Hauses"
        elif tail.noun:
            yield from _far_genitive(sentence, i + 1)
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


def _far_genitive(sentence: Sentence, i: int) -> Iterator[Owner]:
    """The merchant in "eines nach England ausgewanderten Kaufmanns". `i` follows the article."""
    if sentence.word(i).islower():
        for owner in sentence.within(range(i + 1, min(i + 9, sentence.clause(i).stop))):
            participle = sentence.word(owner.start - 1).endswith(("ten", "nden", "enen"))
            if participle and owner.kind in ("name", "noun"):
                yield owner, "far genitive"
                return


def _second_owner(sentence: Sentence, first: Argument) -> Argument | None:
    if sentence.word(first.end) not in ("und", "oder"):
        return None
    bare = sentence.starting.get(first.end + 1)
    return find_genitive(sentence, first.end + 1) or (
        bare if bare and bare.kind == first.kind else None
    )


def find_genitive(sentence: Sentence, i: int) -> Argument | None:
    """The person of a genitive phrase that starts at place `i`: "des Grafen", "Eduards"."""
    if GENITIVE.fullmatch(sentence.word(i).lower()):
        return _next_noun(sentence, i + 1)
    name = sentence.starting.get(i)
    return name if name and is_genitive_name(name) else None


def _next_noun(sentence: Sentence, i: int) -> Argument | None:
    """The name or noun that only attributes keep from place `i`."""
    for mention in sentence.within(range(i, i + 8)):
        if mention.kind in ("name", "noun"):
            if skip_attributes(sentence, mention.start - 1) >= i:
                return None
            owned = is_genitive_name(mention) and sentence.starting.get(mention.end)
            return owned if owned and owned.noun else mention  # "von Lottes Vater"
    return None


def _shared_owner(
    sentence: Sentence, tail: Argument, left: int, owners: dict[int, list[Owner]]
) -> Iterator[Owner]:
    """The possessor of the noun before it, in "sein Vater und Bruder"."""
    first = sentence.ending.get(left - 1)
    if first and sentence.word(left) in ("und", "oder", ","):
        for head, pattern in owners.get(first.number, ()):
            if pattern in ("possessive", "genitive before", "listed", "coordinated"):
                yield head, "listed" if sentence.word(left) == "," else "coordinated"
            elif head.start < first.start:
                yield head, f"{pattern.partition(',')[0]}, by coordination"
        if sentence.word(left) == "und" and not owners.get(first.number) and first.kind == "name":
            yield first, "and"  # "Briest und Frau"


def _distant_owner(sentence: Sentence, tail: Argument, left: int) -> Iterator[Owner]:
    article = sentence.word(left).lower()
    if left < tail.start - 1 and not ARTICLE.fullmatch(article):
        # "seine nur für den Ruhm fechtenden Soldaten"
        for head in sentence.within(range(tail.start - 12, left)):
            after = sentence.word(head.end)
            ends = sentence.word(head.end + 1)[:1].isupper() and _is_adjective(after)
            if head.kind == "possessive" and after.islower() and after != "und" and not ends:
                yield head, "long attribute" if head.word != "ihr" else "long attribute or dative"
                return
    own = sentence.word(left + 1).startswith("eigen")
    if article in ("der", "die", "das", "den", "dem", "des") and not own:
        return
    clause = sentence.clause(tail.start)
    words = [sentence.words[i].lower() for i in clause]
    others = [
        m for m in sentence.within(clause) if m is not tail and not _joined(sentence, m, tail)
    ]
    subjects = [m for m in others if m.kind != "possessive" and m.word not in _OBJECTS]
    if subjects and own:
        yield subjects[0], "own"
    elif subjects and any(map(_HAVE.fullmatch, words)):
        last = sentence.words[max(tail.end, clause.stop - 2) : clause.stop]
        perfect = any(map(_PARTICIPLE.fullmatch, last))
        yield subjects[0], "has done" if perfect else "has"
    elif any(map(_BE.fullmatch, words)):
        yield from ((other, "dative") for other in others if other.word in _DATIVES)
    elif subjects and article in ("zum", "zur"):
        yield subjects[0], "takes as"
    elif subjects:
        yield subjects[0], "in clause"  # "findet einen Freund"


def _joined(sentence: Sentence, one: Argument, other: Argument) -> bool:
    """In "Vater und Sohn hatten ..." neither has the other."""
    first, second = sorted([one, other])
    return (
        sentence.word(first.end) == "und"
        and skip_attributes(sentence, second.start - 1) == first.end
    )


def _is_inflected(first: str) -> bool:
    """Whether a phrase opens as a plural or an oblique case, which a bare "ihr" can't own."""
    return first.endswith(("en", "ern", "leute", "Leute")) and not first.endswith("chen")


def _doubts(sentence: Sentence, head: Argument, tail: Argument, left: int) -> Iterator[str]:
    if tail.noun and tail.noun.weak:
        yield "weak"
    before, after = sentence.word(left - 1), sentence.word(tail.end)
    if head.end - 1 == left and head.word.startswith(("mein", "unser")):
        apart = not before.isalpha() or before.lower() in ("o", "ach", "oh", "ja", "nein")
        if apart and not after.isalpha() and head.word in ("mein", "meine"):
            yield "address"  # "Ja, mein Kind!"
    if head.word == "ihr" and head.end - 1 == left and _is_inflected(sentence.word(left + 1)):
        yield "no agreement"  # "Habt Dank, ihr Herren", "er gab ihr Leute mit"
    if head.start > tail.start and any(_owner_before(sentence, tail, left)):
        yield "owned"  # "sein Freund Johannes", "was seine Mutter von ihm denkt"
    if before == "für" and any(_MISTAKE.fullmatch(sentence.word(i)) for i in sentence.clause(left)):
        yield "mistaken"  # "hielt sie für seine Tochter"
    if any(sentence.word(i).startswith("gnädig") for i in range(left, tail.start)):
        yield "courtesy"
    if before == "als" and head.end - 1 == left:
        yield "role"  # "stellte sie als seine Tochter vor"
    if "wie" in (before, sentence.word(left)) and not (head.start <= left < head.end):
        yield "comparison"
    near = tail.start - 4 < head.start < tail.end + 4
    if not near or head.kind == "pronoun" or sentence.word(left).startswith("kein"):
        yield from sentence.moods(sentence.clause(tail.start))
    elif _BECOME.search(" ".join(sentence.word(i) for i in range(left - 3, tail.end + 2))):
        yield "intended"  # "werde meine Frau"
