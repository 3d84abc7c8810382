"""DocRED: facts about a document's entities, each of which may be mentioned several times.

A fact labels the pairs of mentions that share one of its evidence sentences, or else the closest
pair. The same entities' other pairs stay unknown.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, permutations, product
from typing import Any, NamedTuple

from spacy.language import Language

from ..errors import InputError
from ..relation import NA, START, Mention
from .documents import Document, DocumentFormat, Link, ends, without_items
from .entries import Entry, Source, get_field, get_list, get_name, get_offset
from .offsets import ENTITY
from .tokens import Tokens


class Located(NamedTuple):
    sentence: int
    mention: Mention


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
        h, t = get_offset(fact, "h"), get_offset(fact, "t")
        evidence = get_field(fact, "evidence", list) if fact.get("evidence") else []
        stated, unknown = _judge(*ends(entities, label, h, t), evidence)
        has_unknown |= bool(unknown)
        related.add((h, t))
        links += [
            Link(head.mention, tail.mention, label, f"{entry.place}:r{i}:{n}", i)
            for n, (head, tail) in enumerate(stated)
        ]
    if has_unknown:  # The text isn't complete then, so that the other pairs need rows.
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
        sentence = get_offset(mention, "sent_id")
        if not 0 <= sentence < len(firsts) - 1:
            raise InputError(f"an entity is in sentence {sentence}, which the text doesn't have.")
        place = tokens.place(get_field(mention, "pos", list), firsts[sentence])
        yield Located(sentence, (*place, get_name(mention, "type", ENTITY), name))


def _judge(
    heads: list[Located], tails: list[Located], evidence: list[int]
) -> tuple[list[tuple[Located, Located]], list[tuple[Located, Located]]]:
    """The pairs of mentions that state a fact, and the others that share a sentence."""

    def distance(pair: tuple[Located, Located]) -> tuple[int, int]:
        """Mentions in the evidence come first, and of those the closest."""
        head_start, tail_start = (each.mention[START] for each in pair)
        return sum(each.sentence not in evidence for each in pair), abs(head_start - tail_start)

    pairs = list(product(heads, tails))
    together = [(head, tail) for head, tail in pairs if head.sentence == tail.sentence]
    stated = [(head, tail) for head, tail in together if not evidence or head.sentence in evidence]
    stated = stated or [min(pairs, key=distance)]
    return stated, [pair for pair in together if pair not in stated]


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
