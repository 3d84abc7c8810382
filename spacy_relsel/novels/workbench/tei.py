"""A book's characters and relations as a TEI document with `listPerson` and `listRelation`."""

from pathlib import Path
from typing import Any

from lxml import etree
from lxml.builder import ElementMaker

from ...saving import replacing
from ..labels import SYMMETRIC
from .analysis import Analysis, Edge, Node

TEI = "http://www.tei-c.org/ns/1.0"
ID = "{http://www.w3.org/XML/1998/namespace}id"
_SEXES = {"f": "FEMALE", "m": "MALE"}  # as DraCor has them
E = ElementMaker(namespace=TEI, nsmap={None: TEI})


def write_tei(path: Path, analysis: Analysis) -> None:
    book = analysis.book
    ids = {name: f"character-{number}" for number, name in enumerate(analysis.cast, 1)}
    persons = [_person(node, ids[name]) for name, node in analysis.cast.items()]
    relations = [_relation(analysis, edge, ids) for edge in analysis.relations]
    if relations:  # TEI allows no empty list.
        persons.append(E.listRelation(*relations))
    description = E.fileDesc(
        E.titleStmt(
            E.title(f"{book.title}: characters and relations"),
            E.respStmt({ID: "model"}, E.resp("found by"), E.name("spacy-relsel")),
            E.respStmt({ID: "reader"}, E.resp("corrected by"), E.name("the reader")),
        ),
        E.publicationStmt(E.p("Unpublished.")),
        E.sourceDesc(E.bibl(E.title(book.title), *[E.author(book.author)] * bool(book.author))),
    )
    cast = E.profileDesc(E.particDesc(E.listPerson(*persons) if persons else E.p("Nobody.")))
    note = E.p('A relation reads "active name passive": with hasMother, passive is the mother.')
    document = E.TEI(E.teiHeader(description, cast), E.text(E.body(note)))
    with replacing(path) as draft:
        draft.write_bytes(
            etree.tostring(document, encoding="utf-8", xml_declaration=True, pretty_print=True)
        )


def _person(node: Node, identifier: str) -> Any:
    is_group = node.gender == "p"
    person, name = (E.personGrp, E.name) if is_group else (E.person, E.persName)
    return person(
        {ID: identifier, "sex": _SEXES.get(node.gender, "UNKNOWN")},
        name(node.name),
        *(name(form, type="variant") for form in node.forms if form != node.name),
        resp="#reader" if node.edits else "#model",
    )


def _relation(analysis: Analysis, edge: Edge, ids: dict[str, str]) -> Any:
    head, tail = f"#{ids[edge.head]}", f"#{ids[edge.tail]}"
    mutual = edge.label in SYMMETRIC
    ends = {"mutual": f"{head} {tail}"} if mutual else {"active": head, "passive": tail}
    chapters = dict.fromkeys(analysis.chapters_of(edge))
    places = "; ".join(analysis.book.chapters[index].citation for index in chapters)
    return E.relation(
        *[E.desc(places)] * bool(places),
        name="_".join(edge.label.split()),
        type=edge.type,
        **ends,
        cert=str(edge.confidence),
        resp="#reader" if edge.verdict else "#model",
    )
