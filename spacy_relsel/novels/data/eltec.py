"""ELTeC-deu: whole novels in TEI, to count word vectors from and to pick sentences from."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from lxml import etree
from spacy.language import Language
from spacy.tokens import Doc

from ...errors import InputError
from .standoff import WORK, attach, read_standoff, single_sentence

# The tagger and the sentence classifier learn nothing from these: the novels that DROC's dev
# fragments come from, and four others.
DEV_WORKS = {"DEU010", "DEU013", "DEU022", "DEU077", "DEU082", "DEU100"}
UNSEEN_WORKS = {"DEU030", "DEU050", "DEU068", "DEU070"}


def find_works(folder: Path) -> dict[str, Path]:
    """The novels that training may use, by their ids."""
    paths = {path.stem: path for path in sorted(folder.rglob("DEU*.xml"))}
    if not paths:
        raise InputError(f"{folder}: no ELTeC novel. `spacy project assets --extra` fetches them.")
    return {work: path for work, path in paths.items() if work not in DEV_WORKS | UNSEEN_WORKS}


def read_text(path: Path) -> str:
    """The body's `<p>` elements, a line each, with single spaces. Stand-off offsets count in this.

    `read_book` gives a better text to read, but is free to change; this must not.
    """
    root = etree.parse(path, etree.XMLParser(resolve_entities=False)).getroot()
    paragraphs = root.iterfind(".//{*}body//{*}p")
    return "\n".join(" ".join("".join(p.itertext()).split()) for p in paragraphs)


def read_eltec(folder: Path, nlp: Language, standoff: Path) -> Iterator[Doc]:
    """A doc for each labelled sentence."""
    works = find_works(folder)
    text_of = lru_cache(maxsize=None)(read_text)
    for place, passage in read_standoff(standoff):
        if passage[WORK] not in works:
            raise InputError(f"{place}: {folder} has no novel {passage[WORK]}.")
        text = text_of(works[passage[WORK]])[passage["start"] : passage["end"]]
        yield attach(single_sentence(nlp.make_doc(text)), passage, place)
