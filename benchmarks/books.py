"""Whole books against their answer keys: the figures under "Whole books" in docs/results.md.

    python benchmarks/books.py corpora/keys/test BOOKS
    python benchmarks/books.py corpora/keys/test BOOKS --key-cast --summaries corpora/keys/summaries
    python benchmarks/books.py corpora/keys/test BOOKS --evidence 100
    python benchmarks/books.py corpora/keys/train BOOKS --folds training/german-folds

BOOKS is the folder that the keys' files lie in.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from spacy.tokens import Doc

from spacy_relsel import novels
from spacy_relsel.novels.books import read_book
from spacy_relsel.novels.characters.analysis import settle_cast
from spacy_relsel.novels.characters.character import Character, get_characters
from spacy_relsel.novels.characters.corrections import Corrections
from spacy_relsel.novels.characters.mention_examples import hide_cues
from spacy_relsel.novels.characters.resolver import link, resolve
from spacy_relsel.novels.characters.story import Story
from spacy_relsel.novels.characters.tables import best
from spacy_relsel.novels.characters.training import fold_of
from spacy_relsel.novels.characters.weights import Weights
from spacy_relsel.novels.data.keys import Answer, Key, read_keys
from spacy_relsel.novels.network import LIKELY, build_network
from spacy_relsel.novels.network.roles import coarse
from spacy_relsel.novels.reading import reread

SPLINTER = 5  # A second character with fewer mentions is no split.
BINS = 0.1, 0.3, 0.5, 0.7, 0.85  # of confidence


def goes_by(character: Character, pattern: str) -> bool:
    """A name fits by either of its parts, and a description by its last word."""
    if character.kind == "description":
        return bool(re.search(f"(?:{pattern})$", character.name.partition(" (Satz ")[0]))
    return any(re.search(pattern, part.strip()) for part in re.split("[()]", character.name))


def identify(doc: Doc, key: Key, counts: Counter) -> dict[str, str]:
    """The key's character for each name that stands for one: the most frequent that fits."""
    characters, who = sorted(get_characters(doc), key=lambda c: -len(c.mentions)), {}
    for person, pattern in key.patterns.items():
        counts["characters"] += 1
        if fitting := [character for character in characters if goes_by(character, pattern)]:
            first, *others = fitting
            who[first.name] = person
            counts["one"] += all(len(other.mentions) < SPLINTER for other in others)
            counts["gendered"] += person in key.genders
            counts["gender"] += key.genders.get(person) == first.gender
    return who


def answers(doc: Doc, who: dict[str, str]) -> dict[Answer, dict]:
    """The edges between the key's characters, doubtful ones too, in the key's terms."""
    edges = build_network(doc, threshold=BINS[0]).edges(data=True)
    found = {}
    for head, tail, edge in sorted(edges, key=lambda each: each[2]["confidence"]):
        known = head in who and tail in who and who[head] != who[tail]
        if known and (answer := coarse(who[head], edge["label"], who[tail])):
            found[answer] = edge
    return found


def count(doc: Doc, key: Key) -> Counter:
    counts = Counter(relations=len(key.relations), core=len(key.core))
    who = identify(doc, key, counts)
    for answer, edge in answers(doc, who).items():
        right, floor = answer in key.relations, max(b for b in BINS if b <= edge["confidence"])
        counts.update({("edges", floor): 1, ("right", floor): right})
        if edge["confidence"] >= LIKELY:
            counts.update(found=1, right=right, found_core=answer in key.core)
            counts.update({("edges", answer[1]): 1, ("right", answer[1]): right})
            counts.update(
                {
                    ("edges", "inferred"): edge["inferred"],
                    ("right", "inferred"): right and edge["inferred"],
                }
            )
    for claim in build_network(doc).graph["summary"]:
        if (
            answer := claim.head in who
            and claim.tail in who
            and coarse(who[claim.head], claim.label, who[claim.tail])
        ):
            sort = "claims borne out" if claim.borne_out else "other claims"
            counts.update({("edges", sort): 1, ("right", sort): answer in key.relations})
    return counts


def key_cast(doc: Doc, key: Key) -> Corrections:
    """The key's characters, as a reader would write them into `characters.csv`."""
    spellings = Counter(mention.spelling for mention in Story.of(doc).mentions if mention.spelling)
    names: dict[str, str] = {}
    for form, _ in spellings.most_common():
        person = key.whose(form)
        if person and re.search(key.patterns[person], form):
            names.setdefault(person, form)
    listed = {form: names[person] for form in spellings if (person := key.whose(form)) in names}
    return Corrections(
        listed, {name: key.genders.get(person, "") for person, name in names.items()}
    )


def hidden_cues(doc: Doc, weights: Weights) -> Counter:
    """How often a speaker or addressee is found whose name was hidden."""
    story = Story.of(doc)
    cast = settle_cast(story, link(story, weights.vocabulary, weights.antecedents), weights)
    blind, truth = hide_cues(cast)
    linked = link(blind.story, weights.vocabulary, weights.antecedents)
    found, counts = best(resolve(blind, linked, weights.people).beliefs)[0], Counter()
    for i in np.flatnonzero(truth >= 0):
        sort = f"hidden {blind.story.nodes[i].kind.lower()}s"
        counts.update({("edges", sort): 1, ("right", sort): int(found[i] == truth[i])})
    return counts


def passages(doc: Doc, key: Key) -> Iterator[str]:
    """What is shown first for each edge between main characters, with the text before it."""
    for edge in answers(doc, identify(doc, key, Counter())).values():
        for each in edge["evidence"][:3] if edge["confidence"] >= LIKELY else ():
            head, tail, label, *_ = each.relation
            text = doc[max(min(head.start, tail.start) - 45, 0) : max(head.end, tail.end) + 14]
            marks = {head.start: f"[{each.head.name}]", tail.start: f"[{each.tail.name}]"}
            shown = "".join(marks.get(token.i, "") + token.text_with_ws for token in text)
            yield f"{key.work} {label}: {' '.join(shown.split())}"


def report(title: str, counts: Counter) -> None:
    def share(part: object, whole: object) -> str:
        return f"{100 * counts[part] / max(counts[whole], 1):.0f}% ({counts[part]}/{counts[whole]})"

    print(f"\n{title}: precision {share('right', 'found')}, core {share('found_core', 'core')},")
    print(
        f"all {share('right', 'relations')}, one node {share('one', 'characters')},",
        f"gender {share('gender', 'gendered')}",
    )
    for sort in sorted((key[1] for key in counts if key[0] == "edges"), key=str):
        print(f"  {sort}: {share(('right', sort), ('edges', sort))}")


def main(
    keys: Path,
    books: Path,
    model: Path = novels.MODEL,
    key_cast_too: bool = typer.Option(False, "--key-cast", help="Also with the key's cast."),
    summaries: Path | None = typer.Option(None, help="A folder with a summary for some keys."),  # noqa: B008
    folds: Path | None = typer.Option(None, help="Cross-validate, with what training wrote there."),  # noqa: B008
    speakers: bool = typer.Option(False, help="Also hide speakers' and addressees' names."),
    evidence: int = typer.Option(0, help="Print so many of the passages shown, to be read."),
) -> None:
    nlp, totals, shown = novels.load(model), defaultdict(Counter), []
    for key in read_keys(keys):
        path = books / key.file if key.file else next(books.glob(f"{key.work}.[tx]*"))
        if folds:
            nlp.get_pipe("characters").from_disk(folds / str(fold_of(key.author)))
        doc = nlp(read_book(path).text)
        counts = count(doc, key)
        print(key.work, {name: counts[name] for name in ("found", "right", "found_core", "core")})
        totals["The pipeline"].update(counts)
        shown += passages(doc, key) if evidence else []
        if speakers:
            totals["The pipeline"].update(hidden_cues(doc, nlp.get_pipe("characters").weights))
        if summaries and (summary := summaries / f"{key.work}.txt").exists():
            totals["Without their summaries"].update(counts)
            guided = reread(nlp, doc, summary=summary.read_text("utf-8"))
            totals["With their summaries"].update(count(guided, key))
        if key_cast_too:
            totals["With the key's cast"].update(count(reread(nlp, doc, key_cast(doc, key)), key))
    for title, counts in totals.items():
        report(title, counts)
    for number, passage in enumerate(random.Random(0).sample(shown, min(evidence, len(shown))), 1):
        print(number, passage)


if __name__ == "__main__":
    typer.run(main)
