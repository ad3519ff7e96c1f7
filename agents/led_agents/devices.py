"""Where a network runs."""

import torch

from led_env import InputError


def pick_device(name: str | torch.device | None) -> torch.device:
    """The named device, or CUDA if there is one."""
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError):
        raise InputError(f"device {str(name)!r} is not available; use cpu, or leave it out") from None
