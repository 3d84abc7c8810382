"""A pretrained transformer as a `Classifier`.

The mentions are marked in the text by their order, not as head and tail, so that both
directions of a pair share one pass. Its config and tokenizer are saved with its weights, and a
trained pipeline needs no download.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.util import minibatch
from torch import Tensor

from .. import pretrained
from .classifier import Classifier, Weights, dense, drop, last_layer
from .proposals import Passage, Proposal
from .word_vectors import WordVectors

CONTEXT = 20  # words before and after the pair
MAX_TOKENS = 256
BATCH = 16  # texts of about the same length at a time
MARKS = "@", "#"  # around the earlier and the later mention
ENCODER = "encoder."  # starts the names of the transformer's own weights


class MarkedTexts(NamedTuple):
    texts: list[str]
    marks: list[tuple[int, int]]  # for each text, the characters at which its two mentions start
    pairs: np.ndarray  # [P, 2] head and tail, as 2 * text + 0 for its earlier mention, or + 1


class TransformerClassifier(Classifier):
    def __init__(self, name: str) -> None:
        super().__init__("relation_transformer", {"config": "", "tokenizer": ""})
        self.pretrained_name = name

    def encode(
        self, proposals: Sequence[Proposal], *, mask_entities: bool, type_of: Callable[[str], str]
    ) -> MarkedTexts:
        numbers: dict[tuple[str, tuple[int, int]], int] = {}
        pairs = []
        for passage in (passage for each in proposals for passage in each.passages()):
            first = 2 * numbers.setdefault(_mark(passage, mask_entities, type_of), len(numbers))
            pairs.append((first, first + 1) if passage.head <= passage.tail else (first + 1, first))
        return MarkedTexts([text for text, _ in numbers], [m for _, m in numbers], np.array(pairs))

    def start(
        self, corpus: Any, sample: Sequence[Doc], n_classes: int, words: WordVectors | None
    ) -> None:
        network, tokenizer = pretrained.load(self.pretrained_name, "AutoModel", torch.float32)
        self.attrs["config"] = network.config.to_json_string()
        self.attrs["tokenizer"] = tokenizer.backend_tokenizer.to_str()
        width = network.config.hidden_size
        weights = {ENCODER + name: weight for name, weight in network.named_parameters()}
        self.set_weights(
            weights | {"hidden": dense(2 * width, width)} | last_layer(width, n_classes)
        )

    def represent(
        self, weights: Weights, inputs: MarkedTexts, token_vectors: Tensor | None, dropout: float
    ) -> Tensor:
        """From the transformer's output at the mark before each mention."""
        device, dtype = weights["out"].device, pretrained.quickest_dtype()
        network = _network(self.attrs["config"], device).train(dropout > 0)
        own = {n.removeprefix(ENCODER): w for n, w in weights.items() if n.startswith(ENCODER)}
        # The table of words is half of a small model, and a corpus shows too few of them.
        own |= {name: weight.detach() for name, weight in own.items() if "word_embed" in name}
        encoded = _tokenizer(self.attrs["tokenizer"]).encode_batch(inputs.texts)
        order = np.argsort([len(each) for each in encoded], kind="stable")
        mentions = []
        for batch in minibatch(order, BATCH):
            ids = [torch.tensor(encoded[i].ids, device=device) for i in batch]
            padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1)
            features = {"input_ids": padded.clamp(min=0), "attention_mask": (padded >= 0).long()}
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                output = torch.func.functional_call(network, own, (), features).last_hidden_state
            marks = [[encoded[i].char_to_token(c) or 0 for c in inputs.marks[i]] for i in batch]
            mentions.append(output[torch.arange(len(batch))[:, None], torch.tensor(marks)])
        by_text = torch.cat(mentions).float()[torch.from_numpy(order.argsort())].flatten(0, 1)
        both = by_text[torch.from_numpy(inputs.pairs)].flatten(1)
        return torch.nn.functional.gelu(drop(both, dropout) @ weights["hidden"])


def _mark(
    passage: Passage, mask_entities: bool, type_of: Callable[[str], str]
) -> tuple[str, tuple[int, int]]:
    """Such as "@ per @ was born in # loc #", and where the two mentions' marks start."""
    reached, end = passage.window(CONTEXT)
    text, starts = "", []
    for mark, (first, last, kind, _) in zip(
        MARKS, sorted([passage.head, passage.tail]), strict=True
    ):
        text += passage.text[reached:first]
        starts.append(len(text))
        name = type_of(kind).lower() if mask_entities else passage.text[first:last]
        text, reached = f"{text}{mark} {name} {mark}", max(reached, last)
    return text + passage.text[reached:end], (starts[0], starts[1])


@lru_cache(maxsize=2)
def _network(config: str, device: torch.device) -> Any:
    """The architecture alone: the weights are passed in."""
    from transformers import AutoConfig, AutoModel

    with torch.inference_mode(False), torch.random.fork_rng(devices=[]):
        return AutoModel.from_config(AutoConfig.for_model(**json.loads(config))).to(device)


@lru_cache(maxsize=2)
def _tokenizer(description: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer
