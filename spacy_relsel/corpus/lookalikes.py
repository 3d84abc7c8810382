"""Words that a table lacks, but that stand where its names do: "PhD" in "received a PhD from"."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span

MIN_NAMES = 3  # different names that a context must hold
MIN_PRECISION = 0.15  # share of a context's occurrences that hold a name of the type
MIN_CONTEXTS = 2  # different such contexts in which a word must stand
MIN_SHARE = 0.25  # of the word's occurrences that are in them

Context = tuple[str, str, str]  # three words, one of which is the gap
Marked = Sequence[tuple[Doc, Sequence[Span]]]
GAP = ""


def find_lookalikes(marked: Marked, kind: str) -> list[str]:
    """The words that look like the names of one type, given docs with all their known names.

    A table's names are often formal ones, so the words that are found lead to further contexts.
    """
    found = set(_one_step(marked, kind))
    words = defaultdict(list)
    for word in _unmarked_words(marked) if found else ():
        if word.text in found:
            words[id(word.doc)].append(Span(word.doc, word.start, word.end, kind))
    widened = [(doc, [*names, *words[id(doc)]]) for doc, names in marked]
    return sorted(found.union(_one_step(widened, kind) if found else ()))


def _one_step(marked: Marked, kind: str) -> list[str]:
    names: dict[Context, Counter[str]] = defaultdict(Counter)
    for _, spans in marked:
        for span in (span for span in spans if span.label_ == kind):
            for context in _contexts(span):
                names[context][span.text] += 1
    others: dict[Context, list[Span]] = {c: [] for c in names if len(names[c]) >= MIN_NAMES}
    occurrences: Counter[str] = Counter()
    for word in _unmarked_words(marked) if others else ():
        occurrences[word.text] += 1
        for context in filter(others.__contains__, _contexts(word)):
            others[context].append(word)

    contexts_of: dict[str, set[Context]] = defaultdict(set)
    places_of: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for context, words in others.items():
        if names[context].total() >= MIN_PRECISION * (names[context].total() + len(words)):
            for word in words:
                contexts_of[word.text].add(context)
                places_of[word.text].add((id(word.doc), word.start))
    return sorted(
        word
        for word, places in places_of.items()
        if min(len(contexts_of[word]), len(places)) >= MIN_CONTEXTS
        and len(places) >= MIN_SHARE * occurrences[word]
    )


def _unmarked_words(marked: Marked) -> Iterator[Span]:
    for doc, spans in marked:
        taken = {i for span in spans for i in range(span.start, span.end)}
        for token in doc:
            if not (token.i in taken or token.is_stop) and any(map(str.isalpha, token.text)):
                yield doc[token.i : token.i + 1]


def _contexts(span: Span) -> Iterator[Context]:
    """Those that hold a word, and not just punctuation."""
    before = ["<", "<", *(token.lower_ for token in span.doc[max(span.start - 2, 0) : span.start])]
    after = [*(token.lower_ for token in span.doc[span.end : span.end + 2]), ">", ">"]
    around = (before[-2], before[-1], GAP), (before[-1], GAP, after[0]), (GAP, after[0], after[1])
    return (context for context in around if any(map(str.isalpha, context)))
