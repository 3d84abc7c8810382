"""DROC (Krug et al. 2018): novel fragments in which people marked mentions and coreference."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly
from lxml import etree
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...errors import InputError
from ...relation import Relation, set_relations
from .standoff import KEY, WORK, attach, read_standoff

Fragment = dict[str, Any]  # id, tokens, sentences, mentions and relations, in token offsets


def read_droc(source: Path | str, vocab: Vocab, standoff: Path | str | None = None) -> list[Doc]:
    """A doc for each fragment, from a folder with DROC's TEI or from a file of JSON lines.

    Mentions are in `doc.spans["characters"]`, with DROC's type as label and the entity as
    `kb_id`; `doc.user_data["work"]` names the work. A stand-off file picks the fragments and
    gives them their relations.
    """
    source = Path(source)
    if not source.exists():
        raise InputError(f"{source}: not found. `spacy project assets --extra` fetches DROC.")
    records = _read_folder(source) if source.is_dir() else srsly.read_jsonl(source)
    fragments = {fragment["id"]: fragment for fragment in records}
    if standoff is None:
        return [_make_doc(fragment, vocab) for fragment in fragments.values()]
    docs = []
    for place, passage in read_standoff(Path(standoff)):
        if passage[WORK] not in fragments:
            raise InputError(f"{place}: {source} has no fragment {passage[WORK]!r}.")
        docs.append(attach(_make_doc(fragments[passage[WORK]], vocab), passage, place))
    return docs


def _read_folder(folder: Path) -> Iterator[Fragment]:
    parser = etree.XMLParser(resolve_entities=False)
    for path in sorted(folder.rglob("*.xml")):
        name = unicodedata.normalize("NFC", re.sub(r"(\.(xmi|xml|txt))+$", "", path.name))
        yield {"id": name, **_parse(etree.parse(path, parser).getroot())}


def _parse(root: etree._Element) -> Fragment:
    index = {word: i for i, word in enumerate(root.iter("w"))}
    entities: dict[str, str] = {}
    mentions = []
    for element in root.iter("persName"):
        own = element.get("{http://www.w3.org/XML/1998/namespace}id")
        previous = element.get("prev", "").removeprefix("#")
        entities[own] = entities.get(previous, previous or own)
        if words := [index[word] for word in element.iter("w")]:
            place = {"start": words[0], "end": words[-1] + 1}
            mentions.append({**place, "type": element.get("type"), "entity": entities[own]})
    # Words are numbered from 1, and the sentence ranges lie one word too far right.
    ranges = [join.get("target").split() for join in root.iterfind(".//join[@results='s']")]
    sentences = [[int(ids[0][2:]) - 2, int(ids[-1][2:]) - 1] for ids in ranges if ids]
    return {"tokens": [word.text for word in index], "sentences": sentences, "mentions": mentions}


def _make_doc(fragment: Fragment, vocab: Vocab) -> Doc:
    starts = {0, *(start for start, _ in fragment["sentences"])}
    words = fragment["tokens"]
    doc = Doc(vocab, words, sent_starts=[i in starts for i in range(len(words))])
    doc.user_data[WORK] = fragment["id"]
    spans = [
        Span(doc, m["start"], m["end"], m["type"] or "", kb_id=m["entity"] or "")
        for m in fragment["mentions"]
    ]
    doc.spans[KEY] = spans
    if "relations" in fragment:
        rows = fragment["relations"]
        set_relations(doc, [Relation(spans[r["head"]], spans[r["tail"]], r["label"]) for r in rows])
    return doc
