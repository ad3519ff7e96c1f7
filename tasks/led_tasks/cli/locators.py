"""Loading the Locators that a command names, in the same way for every command."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from led_agents.loading import CHECKPOINT, KEYWORDS, kind_of, load_locator, needs_network
from led_agents.locators.contract import BaseLocator
from led_agents.locators.wrapping import wrap_locator
from led_env import Houses, InputError
from led_env.files import read_bytes
from led_tasks.cli import options
from led_tasks.evaluation.identity import folder_digest, locator_digest
from led_tasks.evaluation.seen import check_houses

_ALSO_FOR_SHORTLIST = ("network", "meshes")


@dataclass(frozen=True)
class LocatorOptions:
    """The options that act on Locators, under their names. Those that a command lacks stay None."""

    device: str | None = None
    seed: int = 0
    network: str | None = None
    features: Path | None = None
    meshes: Path | None = None
    precision: str | None = None
    compile: bool | None = None
    prompt: Path | None = None
    caption_budget: int | None = None
    shortlist: str | None = None
    shortlist_size: int | None = None
    stop_within: float | None = None

    @classmethod
    def taken_from(cls, values: dict[str, Any]) -> Self:
        """Remove these options from a command's values."""
        return cls(**{field.name: values.pop(field.name) for field in fields(cls) if field.name in values})

    def load(self, name: str) -> BaseLocator:
        return self.load_all([name])[name]

    def load_all(self, names: Sequence[str]) -> dict[str, BaseLocator]:
        """Each Locator gets the options that act on it. One that acts on none is refused."""
        self._refuse_unused(names)
        first = self._load(self.shortlist, _ALSO_FOR_SHORTLIST) if self.shortlist else None
        return {
            name: wrap_locator(self._load(name, KEYWORDS), first, self.shortlist_size or 0, self.stop_within)
            for name in dict.fromkeys(names)
        }

    def check_houses(self, name: str, locator: BaseLocator, houses: Houses, allow: bool) -> None:
        """Refuse, before any play, a Locator that was trained in houses that must stay unseen."""
        check_houses(f"{name} or its shortlist, {self.shortlist}," if self.shortlist else name, locator, houses, allow)

    def identity(self, locators: Mapping[str, BaseLocator]) -> dict[str, object]:
        """What must be unchanged for a run of these Locators to resume."""
        return {
            "the Locator": [locator_digest(name, locator) for name, locator in locators.items()],
            "the shortlist": self.shortlist and [locator_digest(self.shortlist), self.shortlist_size],
            "the network": self.network and locator_digest(self.network),
            "the features": [folder_digest(folder) for folder in (self.features, self.meshes) if folder],
            "the precision": self.precision,
            "the seed": self.seed,
        }

    def _refuse_unused(self, names: Sequence[str]) -> None:
        everyone = [*names, self.shortlist] if self.shortlist else names
        for keyword in self._set(KEYWORDS):
            if KEYWORDS[keyword] not in map(kind_of, everyone if keyword in _ALSO_FOR_SHORTLIST else names):
                flag = f"--{keyword.replace('_', '-')}"
                options.refuse_unused(flag, when=f"unless a --locator is {KEYWORDS[keyword]}")
        if self.device not in (None, "cpu") and CHECKPOINT not in map(kind_of, everyone):
            options.refuse_unused("--device", when="unless a --locator is a checkpoint")
        if self.shortlist_size and not self.shortlist:
            options.refuse_unused("--shortlist-size", when="without --shortlist")
        if self.network and not any(map(needs_network, everyone)):
            options.refuse_unused("--network", when="unless a checkpoint was trained with a network of your own")

    def _set(self, keywords: Iterable[str]) -> dict[str, Any]:
        return {keyword: value for keyword in keywords if (value := vars(self)[keyword]) is not None}

    def _load(self, name: str, offered: Iterable[str]) -> BaseLocator:
        keywords = self._set(keyword for keyword in offered if KEYWORDS[keyword] == kind_of(name))
        if "network" in keywords and not needs_network(name):
            del keywords["network"]
        if "prompt" in keywords:
            keywords["prompt"] = _read_prompt(keywords["prompt"])
        return load_locator(name, device=self.device, seed=self.seed, **keywords)


def _read_prompt(path: Path) -> str:
    try:
        prompt = "\n".join(read_bytes(path).decode("utf-8-sig").splitlines())
    except UnicodeError:
        raise InputError(f"{path}: not text in UTF-8; save it again in that encoding") from None
    if not prompt.strip():
        raise InputError(f"{path}: the prompt is empty; write it, or leave out --prompt")
    return prompt
