"""A Locator by name."""

import os
import warnings
from pathlib import Path
from typing import Any

from led_agents.importing import make_object
from led_agents.locators.adapting import as_locator
from led_agents.locators.untrained import CenterLocator, RandomLocator
from led_env import InputError
from led_env.files import PathLike

DEMO = Path(__file__).with_name("demo")


def load_locator(
    name: PathLike,
    features: PathLike | None = None,
    device: Any = None,
    seed: int | None = 0,
    *,
    precision: str = "auto",
    compile: bool = False,
    meshes: PathLike | None = None,
) -> Any:
    """Load "random", "center", "demo", a checkpoint folder, or "my_module:MyLocator".

    For checkpoints: `features` is a store of image features; `device` defaults to CUDA if there is
    one; `precision` is "auto", "fp32", "fp16", "bf16" or "int8"; `compile` trades a slow start
    for speed. `seed` is for "random", and `meshes` for "center".
    """
    if name == "random":
        return RandomLocator(seed)
    if name == "center":
        return CenterLocator(meshes)
    folder = DEMO if name == "demo" else Path(name).expanduser()
    if not folder.is_dir():
        if ":" in os.fspath(name):
            return as_locator(make_object(os.fspath(name)))
        raise InputError(
            f"no Locator {os.fspath(name)!r}; use random, center, demo, my_module:MyLocator, "
            "or a folder that `led train` wrote"
        )

    from led_agents.checkpoint import Checkpoint
    from led_agents.devices import pick_device
    from led_agents.locators.learned import LearnedLocator

    checkpoint = Checkpoint.load(folder)
    if not any(stage.localizes for stage in checkpoint.lineage):
        warnings.warn(
            f"{folder} was never trained to localize ({checkpoint.description}), so some of its weights are "
            "untrained for this; fine-tune it with `led train led-bert --init`",
            stacklevel=2,
        )
    device = pick_device(device)
    return LearnedLocator(checkpoint, checkpoint.open_features(features, device), device, precision, compile)
