"""Linear layers in 8-bit integers, which an x86 CPU multiplies about twice as fast as floats."""

from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI the CPU adds two products in 16 bits. Weights of 7 bits keep that sum from overflowing.
_WEIGHT_STEPS, _INPUT_STEPS, _INPUT_ZERO = 63, 127, 128
_NARROWEST = 256  # below this, rounding the inputs takes longer than it saves
_TINY = 1e-30


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


class Int8Linear(nn.Module):
    """For prediction. Each token and each row of weights has its own scale, so no token affects another."""

    def __init__(self, exact: nn.Linear) -> None:
        super().__init__()
        weight, self._bias = exact.weight.detach(), exact.bias.detach()
        self._steps = weight.abs().amax(dim=1).clamp(min=_TINY) / _WEIGHT_STEPS
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._offsets = torch.full((exact.in_features,), _INPUT_ZERO + 0.5)
        self._rounded = (weight / self._steps[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(self._rounded, None)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_packed": None}  # its layout belongs to one kind of CPU

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._packed = torch.ops.onednn.qlinear_prepack(self._rounded, None)

    def forward(self, x: Tensor) -> Tensor:
        reach = torch.maximum(x.amax(dim=-1, keepdim=True), -x.amin(dim=-1, keepdim=True))
        step = reach.clamp(min=_TINY) / _INPUT_STEPS
        # A vector to add, and the step through 16 bits, keep torch on its vectorized loops.
        rounded = torch.addcmul(self._offsets, x, 1 / step).to(torch.int16).to(torch.uint8)
        inputs, weights = (rounded, 1.0, _INPUT_ZERO), (self._packed, self._steps, self._zeros)
        sums = torch.ops.onednn.qlinear_pointwise(*inputs, *weights, None, 1.0, 0, torch.float32, "none", [], "")
        return torch.addcmul(self._bias, sums, step, out=sums)


def use_int8(module: nn.Module) -> None:
    """Replace a float32 module's wide linear layers."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and min(child.weight.shape) >= _NARROWEST:
            setattr(module, name, Int8Linear(child))
        else:
            use_int8(child)
