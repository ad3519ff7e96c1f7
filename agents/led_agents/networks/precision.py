"""The precision in which a network predicts."""

import torch

from led_agents.int8 import has_int8, use_int8
from led_agents.networks.base import Network
from led_env.errors import InputError, choose

_DTYPES = {"auto": None, "fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16, "int8": torch.float32}


def for_prediction(network: Network, device: torch.device, precision: str = "auto", compile: bool = False) -> Network:
    """Move and convert `network` itself.

    "auto" is fp32 on a CPU, and on CUDA fp16, which stays far closer to float32 than bf16 does.
    """
    dtype = choose("precision", precision, _DTYPES) or (torch.float16 if device.type == "cuda" else torch.float32)
    if precision == "int8" and (compile or not has_int8(device)):
        raise InputError("int8 runs on an x86 CPU with AVX2, without compiling; choose another precision")
    supported = {"fp16": network.half_precision, "bf16": network.half_precision, "int8": bool(network.int8_layers)}
    if not supported.get(precision, True):
        raise InputError(f"precision {precision} has no effect on a {type(network).__name__}; leave it out")
    network.to(device, dtype if network.half_precision else torch.float32).eval()
    if precision == "int8":
        for name in network.int8_layers:
            use_int8(network.get_submodule(name))
    if compile:
        network.compile_hot_path()
    return network
