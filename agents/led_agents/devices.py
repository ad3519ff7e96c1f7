"""Where, and in what precision, a network runs."""

import torch

from led_env.errors import InputError, choose

DTYPES = {"auto": None, "fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def pick_device(name: str | torch.device | None) -> torch.device:
    """The named device, or CUDA if there is one."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError):
        raise InputError(f"device {str(name)!r} is not available; use cpu, or leave it out") from None


def pick_dtype(precision: str, device: torch.device, half_precision: bool) -> torch.dtype:
    """ "auto" is fp16 on CUDA, which stays far closer to float32 than bf16 does, and fp32 elsewhere."""
    chosen = choose("precision", precision, DTYPES)
    if not half_precision:
        return torch.float32
    return chosen or (torch.float16 if device.type == "cuda" else torch.float32)
