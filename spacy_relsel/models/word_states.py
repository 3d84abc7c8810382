"""What the reader makes of words: each on its own, and in its sentence."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from spacy.util import minibatch

from ..saving import overwriting
from ..threads import map_on_cores, one_thread
from .answers import key_of
from .reader import BATCH, LENGTH_STEP, edition_of, load_model, model_in_use, positions_up_to

MAX_TOKENS = 256  # the words beyond them have zeros for a state
COMMON_PIECES = 30_000  # the start of the vocabulary, whose mean embedding says nothing of a word

Words = Sequence[str]


class WordStates:
    def __init__(self, model: str, cache: Path | None = None) -> None:
        """`cache` is a folder in which to keep each sentence's states."""
        self.model, self.cache = model, cache

    def alone(self, words: Words) -> np.ndarray:
        """`[words, width]`: the mean embedding of each word's pieces, at unit length."""
        model, tokenizer = load_model(self.model)
        spelt = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        pieces = torch.tensor([*chain.from_iterable(spelt)], dtype=torch.long)
        firsts = torch.tensor([0, *map(len, spelt[:-1])]).cumsum(0)
        table = model.get_input_embeddings().weight.detach()
        with one_thread():
            means = F.embedding_bag(pieces.to(model.device), table, firsts.to(model.device))
            return F.normalize(means.float().cpu() - self._usual_embedding).numpy()

    def in_context(self, sentences: Sequence[Words]) -> list[np.ndarray]:
        """For each sentence, `[words, width]` from the middle layer.

        The later layers are fitted to entailment, and say less about how two words are related.
        """
        if self.cache is None:
            return self._read(sentences)
        edition = edition_of(self.model)
        paths = [self.cache / f"{key_of(edition, *words).hex()}.npy" for words in sentences]
        new = {path: each for path, each in zip(paths, sentences, strict=True) if not path.exists()}
        for path, states in zip(new, self._read(list(new.values())), strict=True):
            with overwriting(path) as draft:
                np.save(draft, states)
        return [np.load(path) for path in paths]

    @cached_property
    def _usual_embedding(self) -> torch.Tensor:
        table = load_model(self.model)[0].get_input_embeddings().weight.detach()
        return table[:COMMON_PIECES].float().mean(dim=0).cpu()

    def _read(self, sentences: Sequence[Words]) -> list[np.ndarray]:
        if not sentences:
            return []
        model, tokenizer = load_model(self.model)
        found: dict[int, np.ndarray] = {}

        def read(batch: Sequence[int]) -> None:
            padded = tokenizer.pad({"input_ids": [ids[i] for i in batch]}, return_tensors="pt")
            with torch.inference_mode():
                layers = model.base_model(**padded.to(model.device), output_hidden_states=True)
            middle = layers.hidden_states[len(layers.hidden_states) // 2].float().cpu().numpy()
            for i, pieces in zip(batch, middle, strict=True):
                found[i] = _mean_by_word(pieces, encoded.word_ids(i), len(sentences[i]))

        with model_in_use:
            encoded = tokenizer(
                list(map(list, sentences)),
                is_split_into_words=True,
                truncation=True,
                max_length=MAX_TOKENS,
            )
            ids = encoded["input_ids"]
            order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
            for steps, group in groupby(order, lambda i: -(-len(ids[i]) // LENGTH_STEP)):
                with positions_up_to(model, steps * LENGTH_STEP):
                    map_on_cores(read, list(minibatch(group, BATCH)))
        return [found[i] for i in range(len(sentences))]


def _mean_by_word(pieces: np.ndarray, word_ids: Sequence[int | None], words: int) -> np.ndarray:
    owners = np.array([-1 if word is None else word for word in word_ids])
    owns = (np.arange(words)[:, None] == owners).astype("f")
    return (owns @ pieces[: len(owners)] / owns.sum(axis=1, keepdims=True).clip(1)).astype("f2")
