"""A Locator by name."""

import os
from typing import Any

from led_agents.checkpoint_names import SHIPPED, names_checkpoint
from led_agents.importing import make_object
from led_agents.locators.adapting import as_locator
from led_agents.locators.untrained import CenterLocator, RandomLocator
from led_env import InputError
from led_env.files import PathLike

DEMO = SHIPPED["demo"]


def load_locator(
    name: PathLike,
    features: PathLike | None = None,
    device: Any = None,
    seed: int | None = 0,
    *,
    precision: str = "auto",
    compile: bool = False,
    meshes: PathLike | None = None,
    network: str | type | None = None,
) -> Any:
    """Load "random", "center", "general", "demo", a checkpoint folder, "hf://owner/name" or "my_module:MyLocator".

    For checkpoints: `features` is a store of image features; `device` defaults to CUDA if there is
    one; `precision` is "auto", "fp32", "fp16", "bf16" or "int8"; `compile` trades a slow start
    for speed. `seed` is for "random", and `meshes` for "center". `network` names your own network, as a
    class or as "my_module:MyNetwork", for a checkpoint that was trained with one.
    """
    if name == "random":
        return RandomLocator(seed)
    if name == "center":
        return CenterLocator(meshes)
    if not names_checkpoint(name):
        if ":" in os.fspath(name):
            return as_locator(make_object(os.fspath(name)))
        raise InputError(
            f"no Locator {os.fspath(name)!r}; use general, demo, random, center, my_module:MyLocator, "
            "or a folder that `led train` wrote"
        )

    from led_agents.locators.learned import load_learned

    return load_learned(name, features, device, precision=precision, compile=compile, network=network)
