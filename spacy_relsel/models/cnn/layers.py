"""The CNN's two large products, each by the quickest of torch's routes for its size.

torch leaves a plain product to MKL, which takes twice as long as oneDNN on AMD's processors.
oneDNN takes longer to start, and builds a kernel for each new shape. So it gets only many rows,
and their number is rounded up.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

MANY_TOKENS, MANY_PAIRS = 256, 64  # and the multiples to which they are rounded


def convolve(tokens: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """Each trigram of the `[T, width]` tokens times a `[3 * width, filters]` kernel.

    Row `t` of the result is for the trigram that starts at token `t`.
    """
    length, width = tokens.shape
    if length < MANY_TOKENS:
        return torch.addmm(bias, tokens.view(-1).unfold(0, 3 * width, width), kernel)
    image = _rounded(tokens, MANY_TOKENS)[None, None].permute(0, 3, 1, 2)
    convolved = F.conv2d(image, kernel.view(1, 3, width, -1).permute(3, 2, 0, 1), bias)
    return convolved.permute(0, 2, 3, 1).flatten(0, 2).contiguous()


def add_product(start: Tensor, vectors: Tensor, weights: Tensor) -> Tensor:
    """`start + vectors @ weights`."""
    length = vectors.shape[0]
    if length < MANY_PAIRS or not (vectors.is_cpu and torch.backends.mkldnn.is_available()):
        return torch.addmm(start, vectors, weights)
    product = F.linear(_rounded(vectors, MANY_PAIRS).to_mkldnn(), weights.T.contiguous())
    return start + product.to_dense()[:length]


def _rounded(rows: Tensor, multiple: int) -> Tensor:
    missing = -len(rows) % multiple
    return F.pad(rows, (0, 0, 0, missing)) if missing else rows
