"""The reader: an entailment model that is asked whether a sentence states a relation.

The premise is the sentence, and the hypothesis a label's phrase with the two mentions filled in
(Sainz et al. 2021).
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from threading import Lock
from typing import Any

import numpy as np
import srsly
import torch
import torch.nn.functional as F
from spacy.util import minibatch
from tqdm import tqdm

from .. import pretrained
from ..errors import InputError
from ..jobs import run_jobs
from ..relation import END, START
from ..threads import map_on_cores
from . import answers
from .phrases import fill
from .proposals import Passage
from .word_vectors import WordVectors

ENGLISH = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
SMALL_ENGLISH = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
ENGLISH_WORK = 12 * 768**2  # layers times width squared, to which the time of a token is related
SMALL_SIZE, BFLOAT16_SPEED = 1 / 4, 4
QUESTIONS = 10_000  # to the English default, which two cores answer in five minutes in float32

YES = 2.0  # log-odds from which an answer is a yes, where nothing else speaks for the claim
WEIGHT = 0.6  # of its log-odds as evidence, since they are too sure

CONTEXT = 8  # words of the sentence before and after the pair
MAX_GAP = 50  # words between the mentions; the middle of a longer stretch is left out
MAX_TOKENS = 128
LENGTH_STEP = 16  # questions whose lengths round up to the same multiple are asked together
BATCH = 12  # questions
CHUNK = 512  # questions between two writes to the cache, and for a cluster's worker at a time
COMMON_PIECES = 30_000  # the start of the model's vocabulary, from which common words are taken

Question = tuple[str, str]  # premise and hypothesis

model_in_use = Lock()


@dataclass(frozen=True)
class Reader:
    model: str  # a name on huggingface.co, or a folder
    cores: int | None = None
    scheduler: str | None = None

    @staticmethod
    def name_for(lang: str, model: str = pretrained.AUTO) -> str:
        if model != pretrained.AUTO:
            return model
        return ENGLISH if lang == "en" else MULTILINGUAL

    def size(self) -> float:
        """The work of a question, in those of the English default."""
        config: Any = srsly.read_json(pretrained.fetch(self.model) / "config.json")
        layers, width = config.get("num_hidden_layers", 12), config.get("hidden_size", 768)
        return layers * width**2 / ENGLISH_WORK

    def cost(self) -> float:
        """About how long a question takes here, in those of `SMALL_ENGLISH` in float32."""
        speed = BFLOAT16_SPEED if pretrained.quickest_dtype() == torch.bfloat16 else 1
        return self.size() / SMALL_SIZE / speed

    def read(self, passages: Sequence[Passage], phrases: Sequence[Sequence[str]]) -> np.ndarray:
        """For each passage, the log-odds that it states the likeliest of its phrases."""
        questions = [
            (premise(passage), fill(phrase, *passage.names))
            for passage, options in zip(passages, phrases, strict=True)
            for phrase in options
        ]
        firsts = np.cumsum([0, *map(len, phrases)])[:-1]
        return np.maximum.reduceat(self.ask(questions), firsts) if questions else np.zeros(0)

    def ask(self, questions: Sequence[Question]) -> np.ndarray:
        """The log-odds that each premise entails its hypothesis."""
        edition = edition_of(self.model)
        keys = {question: answers.key_of(edition, *question) for question in questions}
        known = answers.recall(keys.values())
        new = sorted((q for q in keys if keys[q] not in known), key=lambda q: sum(map(len, q)))
        chunks = list(minibatch(new, CHUNK))
        work = partial(entailment, self.model, cores=self.cores)
        results = run_jobs(work, chunks, 1, self.scheduler) if self.scheduler else map(work, chunks)
        with tqdm(desc="Reader", total=len(new), leave=False, disable=None, delay=3) as progress:
            for chunk, log_odds in zip(chunks, results, strict=True):
                found = dict(zip(map(keys.__getitem__, chunk), log_odds, strict=True))
                answers.remember(found)
                known |= found
                progress.update(len(chunk))
        return np.array([known[keys[question]] for question in questions])

    def word_vectors(self, corpus_words: Iterable[str]) -> WordVectors:
        """For the corpus's words and the model's commonest, each the mean of its pieces'."""
        model, tokenizer = load_model(self.model)
        pieces = tokenizer.batch_decode([[i] for i in range(min(COMMON_PIECES, len(tokenizer)))])
        common = (piece.strip() for piece in pieces if piece.islower() and piece.strip().isalpha())
        words = list(dict.fromkeys([*common, *corpus_words]))
        spelt = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        table = model.get_input_embeddings().weight.detach().cpu().float()
        firsts = torch.tensor([0, *map(len, spelt[:-1])]).cumsum(0)
        embeddings = F.embedding_bag(torch.tensor([*chain.from_iterable(spelt)]), table, firsts)
        return WordVectors.from_embeddings(words, embeddings.numpy())


def premise(passage: Passage) -> str:
    start, end = passage.window(CONTEXT)
    first, second = sorted([passage.head, passage.tail])
    between = passage.text[first[END] : second[START]].split()
    if len(between) <= MAX_GAP:
        return " ".join(passage.text[start:end].split())
    before, after = passage.text[start : first[END]], passage.text[second[START] : end]
    half = MAX_GAP // 2
    return " ".join([*before.split(), *between[:half], "...", *between[-half:], *after.split()])


def entailment(name: str, questions: Sequence[Question], cores: int | None = None) -> list[float]:
    """`Reader.ask` without the cache."""
    model, tokenizer = load_model(name)
    yes = _entailment_class(name, model)
    premises, hypotheses = map(list, zip(*questions, strict=True))
    log_odds = np.empty(len(questions))

    def answer(batch: Sequence[int]) -> None:
        features = {key: [values[i] for i in batch] for key, values in encoded.items()}
        with torch.inference_mode():
            padded = tokenizer.pad(
                features, pad_to_multiple_of=pretrained.PADDING, return_tensors="pt"
            ).to(model.device)
            logits = model(**padded).logits.float()
            others = torch.cat([logits[:, :yes], logits[:, yes + 1 :]], dim=1)
            log_odds[batch] = (logits[:, yes] - others.logsumexp(dim=1)).tolist()

    with model_in_use, _ending_on_first_token(model):
        encoded = tokenizer(premises, hypotheses, truncation=True, max_length=MAX_TOKENS)
        lengths = list(map(len, encoded["input_ids"]))
        order = sorted(range(len(questions)), key=lengths.__getitem__)
        for steps, group in groupby(order, lambda i: -(-lengths[i] // LENGTH_STEP)):
            with positions_up_to(model, steps * LENGTH_STEP):
                map_on_cores(answer, list(minibatch(group, BATCH)), cores)
    return log_odds.round(3).tolist()


def load_model(name: str) -> tuple[Any, Any]:
    return pretrained.load(name, "AutoModelForSequenceClassification")


def edition_of(name: str) -> str:
    """What tells this model's answers from another's, also after an update or a retraining."""
    weights = min(pretrained.fetch(name).glob("*.safetensors"), default=None)
    if weights is None:
        raise InputError(f"{name}: holds no weights in the safetensors format.")
    return f"{weights} {weights.stat().st_mtime_ns}"


def _entailment_class(name: str, model: Any) -> int:
    for number, meaning in model.config.id2label.items():
        if meaning.lower().startswith("entail"):
            return int(number)
    raise InputError(f"{name}: is not an entailment model, such as {ENGLISH}.")


def _ending_on_first_token(model: Any) -> AbstractContextManager:
    """Let DeBERTa's last layer finish only the token from which the answer is read."""
    if model.config.model_type != "deberta-v2":
        return nullcontext()
    after_attention = model.base_model.encoder.layer[-1].attention.output
    return after_attention.register_forward_pre_hook(
        lambda _, inputs: tuple(states[:, :1] for states in inputs)
    )


@contextmanager
def positions_up_to(model: Any, length: int) -> Iterator[None]:
    """Let DeBERTa attend over the distances within `length` tokens, rather than over all 512.

    The answers are the same, and come twice as fast.
    """
    config = model.config
    if config.model_type != "deberta-v2" or 2 * length > getattr(config, "position_buckets", 0):
        yield
        return
    encoder, reach = model.base_model.encoder, config.position_buckets

    def use(table: torch.nn.Parameter) -> None:
        encoder.rel_embeddings.weight = table
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = len(table) // 2

    whole = encoder.rel_embeddings.weight
    use(torch.nn.Parameter(whole[reach - length : reach + length]))
    try:
        yield
    finally:
        use(whole)
