"""Pretrained transformers, by their name on huggingface.co or from a folder.

Only safetensors weights are loaded, and no model's own code is run.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from thinc.util import get_torch_default_device

from .errors import InputError
from .threads import all_threads

AUTO = "auto"  # the model that suits the language
PADDING = 4  # tokens; torch keeps a compiled kernel for each shape of batch that it has seen
FILES = ["config.json", "model*.safetensors*", "*token*.json", "vocab.*", "merges.txt", "*.model"]

logger = logging.getLogger("spacy_relsel")


class Unavailable(InputError):
    """A model that is not on this machine, and can't be downloaded."""


def fetch(name: str) -> Path:
    """The model's folder. A model that was downloaded before needs no network."""
    if Path(name).is_dir():
        return Path(name).resolve()
    return _downloaded(name) or _download(name)


@contextmanager
def needed_by_pipeline() -> Iterator[None]:
    """A trained pipeline can't go on without its models, so the error says what else to do."""
    try:
        yield
    except Unavailable as error:
        raise Unavailable(
            f"{error}. The pipeline needs it. Run it once with a network, or copy the Hugging Face "
            "cache from another machine. A pipeline from `relsel train --fast` needs no download."
        ) from None


def quickest_dtype() -> torch.dtype:
    """bfloat16 where the processor computes in it, which is three times as fast as float32."""
    if get_torch_default_device().type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities: dict = getattr(torch.cpu, "get_capabilities", dict)()  # if torch can tell
        is_native = capabilities.get("avx512_bf16", False)
    return torch.bfloat16 if is_native else torch.float32


def load(name: str, auto_class: str, dtype: torch.dtype | None = None) -> tuple[Any, Any]:
    """A model, as one of transformers' `AutoModel` classes, and its tokenizer."""
    return _load(name, auto_class, dtype or quickest_dtype())


@lru_cache(maxsize=4)
def _load(name: str, auto_class: str, dtype: torch.dtype) -> tuple[Any, Any]:
    folder = fetch(name)
    import transformers

    try:
        with _quietly(), all_threads():
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model = getattr(transformers, auto_class).from_pretrained(
                folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{name}: can't be loaded as a transformer ({reason}).") from None
    return model.to(get_torch_default_device()).eval(), tokenizer


def _downloaded(name: str) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
    except (OSError, ValueError):
        return None
    return folder if any(folder.glob("*.safetensors")) else None


def _download(name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download

    try:
        weights = get_hf_file_metadata(hf_hub_url(name, "model.safetensors"))
        logger.info("Downloading %s (%d MB) from huggingface.co.", name, (weights.size or 0) / 1e6)
        return Path(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # the hub's, its HTTP client's and the system's, with no one base
        raise Unavailable(
            f"{name} is not on this machine, and huggingface.co did not deliver it "
            f"({type(error).__name__})"
        ) from None


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the progress bar and the report that transformers prints for every loading."""
    from transformers.utils import logging as reports

    verbosity, had_bars = reports.get_verbosity(), reports.is_progress_bar_enabled()
    reports.set_verbosity_error()
    reports.disable_progress_bar()
    try:
        yield
    finally:
        reports.set_verbosity(verbosity)
        if had_bars:
            reports.enable_progress_bar()
