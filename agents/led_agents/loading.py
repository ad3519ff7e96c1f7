"""A Locator or an Observer by name."""

import os
from pathlib import Path
from typing import Any

from led_agents.chat import ChatLocator, ChatObserver, OpenAIChat
from led_agents.chat.client import SCHEME
from led_agents.checkpoint_names import find_checkpoint, names_checkpoint
from led_agents.importing import make_object, source_files
from led_agents.locators.adapting import as_locator
from led_agents.locators.untrained import CenterLocator, RandomLocator
from led_env import InputError
from led_env.files import PathLike

CHECKPOINT, LANGUAGE_MODEL, IMPORT_PATH = "a checkpoint", "a language model", "an import path"
# The kind of Locator on which each keyword acts. Every kind accepts `seed` and `device`.
KEYWORDS = {
    "features": CHECKPOINT,
    "precision": CHECKPOINT,
    "compile": CHECKPOINT,
    "network": CHECKPOINT,
    "meshes": "center",
    "prompt": LANGUAGE_MODEL,
    "caption_budget": LANGUAGE_MODEL,
}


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
    prompt: str | None = None,
    caption_budget: int | None = None,
) -> Any:
    """Load a Locator. The result has every member of `BaseLocator`, and can be pickled.

    Args:
        name: "general", "demo", "random", "center", a checkpoint folder, "hf://owner/name",
            "openai://MODEL" or "my_module:MyLocator".
        features: For a checkpoint, a store of image features.
        device: Where a network runs. The default is CUDA if there is one.
        seed: Fixes the guesses of "random". Any seed but 0 is also sent to a language model.
        precision: For a checkpoint, "auto", "fp32", "fp16", "bf16" or "int8".
        compile: For a checkpoint, trades a slow start for speed.
        meshes: For "center", the folder of meshes whose centroids it uses.
        network: For a checkpoint that was trained with your own network, the class or "my_module:MyNetwork".
        prompt: For a language model, the text of its prompt. See `ChatLocator`.
        caption_budget: For a language model, the most characters of captions in one prompt.

    Raises:
        InputError: If there is no such Locator, or if a keyword has no effect on it. `device` and
            `seed` are accepted by all, so that one loop can load several kinds.
    """
    kind = kind_of(name)
    given = {
        "features": features,
        "precision": None if precision == "auto" else precision,
        "compile": compile or None,
        "network": network,
        "meshes": meshes,
        "prompt": prompt,
        "caption_budget": caption_budget,
    }
    keywords: dict[str, Any] = {keyword: value for keyword, value in given.items() if value is not None}
    if unused := [keyword for keyword in keywords if KEYWORDS[keyword] != kind]:
        raise _no_effect(unused[0], name, f"it is only for {KEYWORDS[unused[0]]}")
    if kind == "random":
        return RandomLocator(seed)
    if kind == "center":
        return CenterLocator(meshes)
    if kind == LANGUAGE_MODEL:
        return ChatLocator(OpenAIChat.from_url(str(name), **({"seed": seed} if seed else {})), **keywords)
    if kind == IMPORT_PATH:
        return as_locator(make_object(os.fspath(name)))

    from led_agents.locators.learned import load_learned

    locator = load_learned(name, device=device, **keywords)
    if features is not None and locator.features is None:
        raise _no_effect("features", name, "its network reads no node features")
    return locator


def load_observer(name: str) -> Any:
    """Load "openai://MODEL", a language model at an OpenAI-compatible endpoint, or "my_module:MyObserver"."""
    return ChatObserver(OpenAIChat.from_url(name)) if name.startswith(SCHEME) else make_object(name)


def _no_effect(keyword: str, name: PathLike, reason: str) -> InputError:
    flag = keyword.replace("_", "-")
    return InputError(f"{keyword}= (--{flag}) has no effect on {os.fspath(name)}, as {reason}; leave it out")


def kind_of(name: PathLike) -> str:
    """Return "random", "center", `CHECKPOINT`, `LANGUAGE_MODEL` or `IMPORT_PATH`."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"load_locator takes a name or a folder, not a {type(name).__name__}; use the object as it is")
    text = os.fspath(name)
    if name in ("random", "center"):
        return text
    if text.startswith(SCHEME):
        return LANGUAGE_MODEL
    if names_checkpoint(name):
        return CHECKPOINT
    if ":" in text and "://" not in text and not Path(text).drive:
        return IMPORT_PATH
    raise InputError(
        f"no Locator {text!r}; use general, demo, random, center, hf://owner/name, openai://MODEL, "
        "my_module:MyLocator, or a folder that `led train` wrote"
    )


def needs_network(name: PathLike) -> bool:
    """Whether `name` is a checkpoint that loads only with `network=`."""
    if kind_of(name) != CHECKPOINT:
        return False
    from led_agents.checkpoint import has_own_network

    return has_own_network(find_checkpoint(name))


def locator_files(name: PathLike) -> list[Path]:
    """The files that decide how a Locator plays, as far as they can be known."""
    kind = kind_of(name)
    if kind == CHECKPOINT:
        folder = find_checkpoint(name)
        return sorted([*folder.glob("*.safetensors"), *folder.glob("config.json"), *folder.glob("tokenizer.json")])
    return source_files(os.fspath(name)) if kind == IMPORT_PATH else []
