"""A few fixed shapes for a GPU, which plans its kernels, and records a CUDA graph, for each new shape."""

import torch
import torch.nn.functional as F
from torch import Tensor

_LENGTHS = (32, 64, 96, 128, 192, 256)
_LONG_STEP = 256


def uses_buckets(device: torch.device) -> bool:
    """Whether to pad to buckets. On a CPU, padding only costs time."""
    return device.type == "cuda"


def bucket_length(length: int) -> int:
    """The length to which a sequence is padded."""
    return next((bucket for bucket in _LENGTHS if bucket >= length), -(-length // _LONG_STEP) * _LONG_STEP)


def padded(values: Tensor, axis: int, size: int) -> Tensor:
    """`values` with zeros, or False, added to the end of one axis until it has that size."""
    return F.pad(values, (0, 0) * (values.ndim - 1 - axis) + (0, size - values.shape[axis]))
