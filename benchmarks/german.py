"""The figures of docs/german-model.md.

    python benchmarks/german.py dev DROC
    python benchmarks/german.py cast-lists FILE
    python benchmarks/german.py agreement DROC ELTEC

DROC is a folder with its TEI, and ELTEC one with ELTeC-deu.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import german_scores as scoring
import numpy as np
import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_relsel import novels
from spacy_relsel.active.agreement import measure_agreement
from spacy_relsel.novels.data.datasets import split_sentences
from spacy_relsel.novels.data.droc import read_droc
from spacy_relsel.novels.data.eltec import read_eltec
from spacy_relsel.novels.data.standoff import KEY
from spacy_relsel.novels.labels import SYMMETRIC, main_type
from spacy_relsel.novels.training import blank
from spacy_relsel.pipeline.gold import project
from spacy_relsel.relation import set_mentions

CORPORA = Path(__file__).parents[1] / "corpora"
CAST_TYPES = {
    **dict.fromkeys(["parent_of", "spouses", "siblings", "related_with"], ["hasFamilyRelation"]),
    "lover_of": ["hasLoveRelation"],
    "friends": ["hasSocialRelation"],
    "associated_with": ["hasProfessionalRelation", "hasSocialRelation"],
}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def dev(droc: Path, model: Path = novels.MODEL) -> None:
    """Mentions and relations on DROC's dev fragments."""
    nlp = novels.load(model, exclude=["characters"])
    references = read_droc(droc, nlp.vocab, CORPORA / "droc-dev.jsonl")
    raw = [Example(nlp(_as_printed(doc)), doc) for doc in references]
    counts = np.zeros(3)
    for example in raw:
        gold = project(example, list(example.reference.spans[KEY]))
        found = {(span.start, span.end) for span in example.predicted.spans[KEY]}
        right = sum((span.start, span.end) in found for span in gold if span is not None)
        counts += right, len(found), len(gold)
    print("Mentions from raw text, P R F1:", scoring.precision_recall_f1(counts).round(1))
    for name, examples in {
        "rules alone, gold mentions": scoring.predict(
            partial(map, scoring.apply_rules), references
        ),
        "gold mentions": scoring.predict(nlp.get_pipe("character_relations").pipe, references),
        "raw text": raw,
    }.items():
        by_work = np.array(list(scoring.count_by_work(examples).values()))
        scores = scoring.precision_recall_f1(by_work.sum(axis=0))
        bounds = np.percentile(scoring.bootstrap_f1(by_work), [2.5, 97.5], axis=0).T
        cells = [
            f"{f:.1f} ({a:.0f}–{b:.0f})" for f, (a, b) in zip(scores[:, 2], bounds, strict=True)
        ]
        print(f"| {name} | {' | '.join(cells)} | {scores[0, 0]:.1f} | {scores[0, 1]:.1f} |")


def _as_printed(doc: Doc) -> str:
    """DROC has tokens only. This takes the spaces back out around punctuation."""
    return re.sub(r" (?=[,.;:!?«‹)])|(?<=[»›(]) ", "", doc.text)


@app.command()
def cast_lists(path: Path, model: Path = novels.MODEL) -> None:
    """How many of GerDraCor's relations the pipeline finds in the text of the cast lists."""
    nlp = novels.load(model, exclude=["characters"])
    tally: dict[str, Counter] = {name: Counter() for name in ["all", *CAST_TYPES]}
    for play in srsly.read_jsonl(path):
        arcs = list(_cast_arcs(nlp, play))
        for relation in play["relations"]:
            for pair in _cast_pairs(relation):
                labels = [label for head, tails, label in arcs for t in tails if {head, t} == pair]
                agrees = any(main_type(label) in CAST_TYPES[relation["name"]] for label in labels)
                stated = any(pair & tails for _, tails, _ in arcs)
                for name in "all", relation["name"]:
                    tally[name].update(gold=1, stated=stated, found=bool(labels), agrees=agrees)
    print(
        f"| Relation | Pairs | An arc ends at one of the two | Found | Type agrees |\n{'|---' * 5}|"
    )
    for name, c in tally.items():
        shares = c["stated"] / c["gold"], c["found"] / c["gold"], c["agrees"] / max(c["found"], 1)
        print(f"| {name} | {c['gold']} | {' | '.join(f'{share:.0%}' for share in shares)} |")


def _cast_pairs(relation: dict) -> list[set[str]]:
    first = relation.get("mutual") or relation.get("active", [])
    second = relation.get("mutual") or relation.get("passive", [])
    return [set(pair) for pair in {frozenset((a, b)) for a in first for b in second if a != b}]


def _cast_arcs(nlp: Language, play: dict) -> Iterator[tuple[str | None, set[str], str]]:
    """Each arc's possessor, the persons of its entry, and its label.

    A possessor is matched by name. A pronoun stands for the last person above who is of its sex
    and not described as somebody's, or else for the last of its sex.
    """
    sex = {person["id"]: person["sex"] for person in play["persons"]}
    names = [(set(re.findall(r"\w{3,}", " ".join(p["names"]))), p["id"]) for p in play["persons"]]

    def named(words: set[str]) -> set[str]:
        words |= {re.sub("(ens|en|es|s|n)$", "", word) for word in words} | {w[:-1] for w in words}
        shares = {key: len(own & words) / len(own) for own, key in names if own & words}
        return {key for key, share in shares.items() if share == max(shares.values())}

    def possessor(head: Span) -> str | None:
        if head.label_ != "PRON":
            return min(named({token.text.split("'")[0] for token in head}), default=None)
        wanted = "MALE" if head.text.lower().startswith(("sein", "dessen")) else "FEMALE"
        fitting = [(free, i, key) for i, (key, free) in enumerate(above) if sex[key] == wanted]
        return max(fitting)[2] if fitting else None

    above: list[tuple[str, bool]] = []
    for doc in nlp.pipe(play["cast"]):
        arcs = doc._.relations
        owners = {token.i for arc in arcs for token in arc.head}
        persons = named({token.text for token in doc if token.i not in owners})
        yield from ((possessor(arc.head), persons, arc.label) for arc in arcs)
        above += [(key, not arcs) for key in sorted(persons)]


@app.command()
def agreement(droc: Path, eltec: Path) -> None:
    """The blind second labelling of every tenth sentence against the first."""
    nlp = blank()

    def fragments(name: str) -> list[Doc]:
        docs = read_droc(droc, nlp.vocab, CORPORA / name)
        return [sentence for doc in docs for sentence in split_sentences(doc)][3::10]

    for name, labellings in {
        "DROC": [fragments(f"droc-train{suffix}.jsonl") for suffix in ("", "-blind")],
        "ELTeC": [
            list(read_eltec(eltec, nlp, CORPORA / f"eltec{s}.jsonl")) for s in ("", "-blind")
        ],
    }.items():
        for doc in labellings[0] + labellings[1]:
            set_mentions(doc, list(doc.spans[KEY]))
        print(name, measure_agreement(*labellings, SYMMETRIC))


if __name__ == "__main__":
    app()
