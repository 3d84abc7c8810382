"""`--gpu-id`."""

from .errors import InputError


def use_gpu(gpu_id: int) -> None:
    """Put all later models on an NVIDIA GPU, or say why not. -1 leaves them on the CPU."""
    if gpu_id < 0:
        return
    import spacy
    import torch

    if gpu_id >= torch.cuda.device_count():
        raise InputError(
            f"--gpu-id {gpu_id}: torch {torch.__version__} sees {torch.cuda.device_count()} CUDA "
            "devices. Other GPUs, Apple's among them, aren't supported. Leave the option out."
        )
    try:
        spacy.require_gpu(gpu_id)
    except ValueError as error:
        raise InputError(f"--gpu-id {gpu_id}: {error}") from None
