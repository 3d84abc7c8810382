"""DocRED: facts about a document's entities, each of which may be mentioned several times.

A fact labels the pairs of mentions that share one of its evidence sentences, or else the closest
pair. The same entities' other pairs stay unknown.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, permutations, product
from typing import Any

from spacy.language import Language

from ..errors import InputError
from ..relation import NA, Mention
from .documents import Document, DocumentFormat, Link, ends, without_items
from .entries import Entry, Source, as_offset, get_field, get_list, get_name
from .offsets import ENTITY
from .tokens import Tokens

Located = tuple[int, Mention]  # with the number of its sentence


def parse(record: dict[str, Any], entry: Entry, source: Source, nlp: Language) -> Document:
    sentences = get_field(record, "sents", list)
    if not all(isinstance(sentence, list) for sentence in sentences):
        raise InputError('"sents" must be a list of lists of tokens.')
    tokens = Tokens([token for sentence in sentences for token in sentence])
    firsts = list(accumulate(map(len, sentences), initial=0))
    entities = {
        number: list(_mentions(vertex, tokens, firsts))
        for number, vertex in enumerate(get_field(record, "vertexSet", list))
    }
    links, related, has_unknown = [], set(), False
    for i, fact in enumerate(get_list(record, "labels")):
        label = get_field(fact, "r", str)
        h, t = as_offset(fact.get("h")), as_offset(fact.get("t"))
        heads, tails = ends(entities, label, h, t)
        pairs = list(product(heads, tails))
        together = [(head, tail) for head, tail in pairs if head[0] == tail[0]]
        evidence = get_field(fact, "evidence", list) if fact.get("evidence") else []
        stated = [pair for pair in together if not evidence or pair[0][0] in evidence]
        stated = stated or [min(pairs, key=lambda pair: _distance(pair[0], pair[1], evidence))]
        has_unknown |= any(pair not in stated for pair in together)
        related.add((h, t))
        links += [
            Link(head[1], tail[1], label, f"{entry.place}:r{i}:{n}", i)
            for n, (head, tail) in enumerate(stated)
        ]
    if has_unknown:
        unrelated = enumerate(_unrelated_pairs(entities, related))
        links += [Link(head, tail, NA, f"{entry.place}:na:{n}") for n, (head, tail) in unrelated]
    mentions = [mention for entity in entities.values() for _, mention in entity]
    complete = record.get("labels") is not None and not has_unknown  # The test set has no labels.
    starts = [tokens.starts[first] for first in firsts[:-1]]
    return Document(tokens.text, mentions, links, complete, starts, tokenised=True)


def _mentions(vertex: Any, tokens: Tokens, firsts: list[int]) -> Iterator[Located]:
    """An entity's mentions, whose id is its longest name."""
    mentions = get_list({"vertexSet": vertex}, "vertexSet")
    if not mentions:
        raise InputError("an entity has no mention.")
    name = max((get_name(mention, "name") for mention in mentions), key=len)
    for mention in mentions:
        sentence = as_offset(get_field(mention, "sent_id", object))
        if not 0 <= sentence < len(firsts) - 1:
            raise InputError(f"an entity is in sentence {sentence}, which the text doesn't have.")
        place = tokens.place(get_field(mention, "pos", list), firsts[sentence])
        yield sentence, (*place, get_name(mention, "type", ENTITY), name)


def _distance(head: Located, tail: Located, evidence: list[int]) -> tuple[int, int]:
    """Mentions in the evidence come first, and of those the closest."""
    return (head[0] not in evidence) + (tail[0] not in evidence), abs(head[1][0] - tail[1][0])


def _unrelated_pairs(
    entities: dict[int, list[Located]], related: set[tuple[int, int]]
) -> Iterator[tuple[Mention, Mention]]:
    by_sentence = defaultdict(list)
    for number, entity in entities.items():
        for sentence, mention in entity:
            by_sentence[sentence].append((number, mention))
    for mentions in by_sentence.values():
        for (h, head), (t, tail) in permutations(mentions, 2):
            if (h, t) not in related:
                yield head, tail


FORMAT = DocumentFormat(parse, without_items("labels"))
