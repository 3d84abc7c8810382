"""Known names, found in running text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spacy.attrs import IDX
from spacy.tokens import Doc, Span

from ..files import compose
from ..relation import find
from ..sentences import sentence_starts
from .offsets import ENTITY, UNSPACED, mark_sentences

Name = tuple[str, str, str]  # as it is written, its type, its entity's id

SHORTEST_PART = 3  # characters in a name that a token is split for: the T in AT&T is none

_PIECE = re.compile(rf"[^\W_{UNSPACED}]+|[^\s_]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_TRIM = re.compile(r"^the\s+|\s*(?:['’]s?|\.)$", re.IGNORECASE)


class NameFinder:
    """Finds names that are whole words, the longest first. A million names take no longer than ten.

    Spacing and the kind of apostrophe don't count. Case does: "Apple" is found in "APPLE" but
    not in "apple", unless the name or the whole text is in lower case.
    """

    def __init__(self, names: Iterable[Name]) -> None:
        self._names: dict[str, tuple[Name, ...]] = {}
        self._longest: dict[str, int] = {}  # by a name's first piece, in pieces
        for written, kind, entity_id in names:
            written = compose(written)
            name = written, kind, entity_id
            if pieces := _pieces(written):
                key = " ".join(pieces)
                known = self._names.get(key, ())
                if name not in known:
                    self._names[key] = (*known, name)
                if len(pieces) > self._longest.get(pieces[0], 0):
                    self._longest[pieces[0]] = len(pieces)

    def __call__(self, doc: Doc) -> list[Span]:
        """The names in text order, none overlapping. `kb_id_` is empty where it is in doubt.

        A token that holds more than a name, such as "Inc." for "Acme Inc", is split in the doc.
        """
        text = doc.text
        caseless = text.islower()
        mentions = []
        cuts: set[int] = set()
        seen: set[str] = set()
        reached = 0
        for start, end, names in self._matches(text):
            if start < reached:
                continue
            span, found = doc.char_span(start, end), text[start:end]
            if _is_function_word(span) if span else not _can_part(doc, text, start, end):
                continue
            if fitting := [name for name in names if caseless or _case_fits(name[0], found)]:
                kind, entity_id = _choose(fitting, found, seen)
                mentions.append((start, end, kind or ENTITY, entity_id))
                cuts.update(() if span else (start, end))
                reached = end
        if cuts:
            _split_tokens(doc, cuts)
        return [find(doc, mention) for mention in mentions]

    def link(self, spans: Iterable[Span]) -> list[Span]:
        """Another recogniser's entities, with the id of each whose name is known."""
        linked = []
        seen: set[str] = set()
        for span in spans:
            names = self.lookup(span.text)
            entity_id = _choose(names, span.text, seen)[1] if names else ""
            linked.append(Span(span.doc, span.start, span.end, span.label, kb_id=entity_id))
        return linked

    def lookup(self, written: str) -> Sequence[Name]:
        """The names spelt like this, in any case, and with or without "the", "'s" or a stop."""
        forms = (written, _TRIM.sub("", written), f"the {written}")
        return next(filter(None, (self._names.get(" ".join(_pieces(f))) for f in forms)), ())

    def may_hold_two(self, text: str) -> bool:
        """False for a text that surely has no two names, so that it needn't be tokenised."""
        return sum(map(self._longest.__contains__, _pieces(text))) > 1

    def _matches(self, text: str) -> Iterator[tuple[int, int, Sequence[Name]]]:
        """Every stretch that spells a name: from left to right, and the longer first."""
        matches = list(_PIECE.finditer(text))
        pieces = _pieces(text)
        for first, longest in enumerate(map(self._longest.get, pieces)):
            if longest:
                for last in reversed(range(first, min(first + longest, len(pieces)))):
                    if names := self._names.get(" ".join(pieces[first : last + 1])):
                        yield matches[first].start(), matches[last].end(), names


def _pieces(text: str) -> list[str]:
    """Words and marks without their case, whatever a tokenizer would make of them."""
    return " ".join(_PIECE.findall(text.replace("’", "'"))).casefold().split()


def _case_fits(name: str, found: str) -> bool:
    """Whether a difference in case is one of style: "the Beatles", "Nato", "VAN GOGH"."""
    if found == name or name.islower():
        return True
    return not (found if name.isupper() else found[1:]).islower()


def _can_part(doc: Doc, text: str, start: int, end: int) -> bool:
    """Whether a name that the tokenizer has joined to its neighbours is still a word of its own."""
    tokens, name = find(doc, (start, end, "", "")), text[start:end]
    if unicodedata.category(text[end : end + 1] or " ").startswith("M"):  # A vowel sign follows.
        return False
    if _UNSPACED.search(text[max(start - 1, 0) : end + 1]):
        return True
    is_address = any(token.like_url or token.like_email for token in tokens)
    if len(name) < SHORTEST_PART or name.isdigit() or is_address:
        return False
    before = text[start - 1] if start > tokens.start_char else " "
    return before not in "'’" and not unicodedata.category(before).startswith("M")  # O'Hare


def _split_tokens(doc: Doc, cuts: set[int]) -> None:
    """Split at these characters. The full stop that "Inc." loses ends no sentence."""
    within = defaultdict(list)
    edges = doc.to_array(IDX)
    for cut in sorted(cuts):
        token = doc[int(edges.searchsorted(cut, "right")) - 1]
        if token.idx < cut < token.idx + len(token):
            within[token.i].append(cut - token.idx)
    starts = sentence_starts(doc)
    for following in (doc[i + 1] for i in within if doc[i].text[-1] == "." and i + 1 < len(doc)):
        starts[following.i] |= following.is_title and following.is_stop  # "... Elizabeth I. She"
    with doc.retokenize() as retokenizer:
        for index, offsets in within.items():
            token = doc[index]
            words = [token.text[a:b] for a, b in pairwise([0, *offsets, len(token)])]
            head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, words, [head, *[(token, 0)] * len(offsets)])
    if not doc.has_annotation("DEP"):
        mark_sentences(doc, edges[starts].tolist())


def _is_function_word(span: Span) -> bool:
    """Whether this is "us" rather than "US", or "Will" where any word would have a capital."""
    token = span[0]
    if len(span) > 1 or not token.is_stop:
        return False
    opens = token.i == 0 or token.nbor(-1).is_space or token.nbor(-1).text in '.!?:"“„‘»«('
    return token.is_lower or (token.is_title and opens)


def _choose(names: Sequence[Name], found: str, seen: set[str]) -> tuple[str, str]:
    """The type and id for a name that several entities may share.

    It goes to one that the text has already named, or else to the one whose own name it is.
    """
    if len(names) > 1:
        names = [(written, kind, key) for written, kind, key in names if written == found] or names
        names = [(written, kind, key) for written, kind, key in names if key in seen] or names
        names = [(written, kind, key) for written, kind, key in names if key == written] or names
    (_, kind, key), *others = names
    if any(other != key for *_, other in others):
        return kind, ""
    seen.add(key)
    return kind, key
