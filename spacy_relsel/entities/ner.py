"""A pretrained transformer that marks people, places and organisations."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any

import torch
from spacy.util import minibatch

from .. import pretrained
from ..relation import END, START, TYPE
from ..threads import map_on_cores

DEFAULTS = {"en": "dslim/distilbert-NER"}
TYPES = {"PER", "LOC", "ORG"}  # those of the defaults that are used
CATCH_ALL = "MISC"  # no type of its own, so left out
WINDOW, OVERLAP = 256, 32  # tokens of a long text at a time
BATCH = 4

Found = tuple[int, int, str]  # first character, end character, type

_tokenizer_in_use = Lock()


def name_for(lang: str, model: str | None) -> str | None:
    return DEFAULTS.get(lang) if model == pretrained.AUTO else model


def recognise(name: str, texts: Sequence[str]) -> list[list[Found]]:
    """The names in each text."""
    model, tokenizer = pretrained.load(name, "AutoModelForTokenClassification")
    if not texts:
        return []
    with _tokenizer_in_use:
        windows = tokenizer(
            list(texts),
            truncation=True,
            max_length=WINDOW,
            stride=OVERLAP,
            return_overflowing_tokens=True,
        )
    ids = windows["input_ids"]
    tags: dict[int, list[int]] = {}  # by window

    def tag(batch: Sequence[int]) -> None:
        padded = tokenizer.pad(
            {"input_ids": [ids[i] for i in batch]},
            pad_to_multiple_of=pretrained.PADDING,
            return_tensors="pt",
        )
        with torch.inference_mode():
            best = model(**padded.to(model.device)).logits.argmax(dim=2).tolist()
        tags.update(zip(batch, best, strict=True))

    map_on_cores(tag, list(minibatch(sorted(range(len(ids)), key=lambda i: len(ids[i])), BATCH)))
    words: list[dict[int, tuple[int, int, str]]] = [{} for _ in texts]
    for window, text in enumerate(windows["overflow_to_sample_mapping"]):
        meanings = [model.config.id2label[number] for number in tags[window]]
        _add_words(words[text], windows.encodings[window], meanings)
    names = ([name for name in _names(each) if name[TYPE] != CATCH_ALL] for each in words)
    return list(map(join_fragments, texts, names))


def join_fragments(text: str, names: Sequence[Found]) -> list[Found]:
    """An organisation is often named after a person or a place, and then comes out in pieces."""
    joined: list[Found] = []
    for start, end, kind in reversed(names):
        if joined and text[end : joined[-1][0]] == " ":
            _, next_end, next_kind = joined[-1]
            if next_kind == "ORG" or (kind, next_kind) == ("ORG", "LOC"):
                joined[-1] = start, next_end, "ORG"
                continue
        joined.append((start, end, kind))
    return joined[::-1]


def _add_words(words: dict[int, tuple[int, int, str]], window: Any, tags: Sequence[str]) -> None:
    """Each word's characters, and the tag of its first piece in the first window that has it."""
    for word, (start, end), tag in zip(window.word_ids, window.offsets, tags, strict=False):
        if word is not None:
            first, known_end, first_tag = words.get(word, (start, end, tag))
            words[word] = first, max(end, known_end), first_tag


def _names(words: dict[int, tuple[int, int, str]]) -> Iterator[Found]:
    name: Found | None = None
    for start, end, tag in [*words.values(), (0, 0, "O")]:
        kind = tag.removeprefix("B-").removeprefix("I-")
        if name and name[TYPE] == kind and (not tag.startswith("B-") or start == name[END]):
            name = name[START], end, kind
            continue
        if name:
            yield name
        name = None if tag == "O" else (start, end, kind)
