"""How near some work comes to what the device does on one large product of matrices."""

from collections.abc import Callable

import torch
from torch.utils.flop_counter import FlopCounterMode

from led_tasks.bench.timing import Row, typical


def operations(work: Callable[[], object]) -> int:
    with FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops()


def has_bf16(device: torch.device) -> bool:
    """Whether the device has bf16 arithmetic. Where it does not, PyTorch emulates it, many times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Apple's build of PyTorch has no oneDNN.
    return (
        device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def device_name(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else f"{torch.get_num_threads()} threads"


def matrix_rates(name: str, rate: float, device: torch.device, dtype: torch.dtype, seconds: float) -> list[Row]:
    """The device's operations per second, and `rate` as a share of them."""
    side = 8192 if device.type == "cuda" else 2048
    matrix = torch.randn(side, side, device=device, dtype=dtype)
    peak = 2 * side**3 / typical(lambda: (matrix @ matrix)[0, 0].item(), seconds)
    return [
        Row("matrix rate of the device", peak / 1e9, "GFLOP/s", remark=device_name(device)),
        Row(f"matrix rate of {name}", rate / 1e9, "GFLOP/s", remark=f"{rate / peak:.0%} of it"),
    ]
