"""From the name of a checkpoint to its folder. This needs no torch."""

import os
import re
from pathlib import Path

from led_env import InputError
from led_env.files import PathLike

SHIPPED = {name: Path(__file__).with_name(name) for name in ("general", "demo")}
HUB = "hf://"


def names_checkpoint(name: PathLike) -> bool:
    """Whether `name` is a shipped Locator, a model on the Hub or a folder."""
    return name in SHIPPED or os.fspath(name).startswith(HUB) or Path(name).expanduser().is_dir()


def find_checkpoint(name: PathLike) -> Path:
    """The folder of "general", "demo", "hf://owner/name", "hf://owner/name@revision" or a path."""
    if isinstance(name, str) and name.startswith(HUB):
        return _download(name)
    return SHIPPED[name] if isinstance(name, str) and name in SHIPPED else Path(name).expanduser()


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    from led_agents.pretrained import first_line

    found = re.fullmatch(rf"{HUB}([\w.-]+/[\w.-]+)(?:@(\S+))?/?", name)
    if not found:
        raise InputError(f"{name!r} is not a model's name on the Hub; write it as {HUB}owner/name")
    try:
        files = ["config.json", "model.safetensors", "tokenizer.json"]
        return Path(snapshot_download(found[1], revision=found[2], allow_patterns=files))
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot fetch {name}: {first_line(error)} Check the name, the network and your token"
        ) from None
