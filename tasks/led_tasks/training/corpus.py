"""What a run trains on and validates on, and the houses' inputs that it keeps."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import TypeVar

import torch

from led_agents.features import FeatureSource
from led_agents.inputs import HouseInputs, houses_kept
from led_agents.tokens import DialogTokenizer
from led_env import Episode, Split
from led_env.data.folder import Folder
from led_env.data.routes import Route, read_routes

T = TypeVar("T")
HELD_OUT_SHARE = 0.15


def _scrambled(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: zlib.crc32(name.encode(errors="replace")))


class Corpus:
    """Holds out up to `held_out` houses, the same whatever the seed; with too few houses, episodes."""

    def __init__(self, split: Split, held_out: int) -> None:
        split.require_labels("training")
        for episode in (episode for group in split.by_house().values() for episode in group):
            split.house_of(episode)
        self.split = split
        self.held_houses = _scrambled(split.houses.ids)[: min(held_out, round(HELD_OUT_SHARE * len(split.houses)))]
        held = {episode.id for episode in split.episodes if episode.house_id in self.held_houses}
        if held_out and not held:
            held = set(
                _scrambled(episode.id for episode in split.episodes)[: int(HELD_OUT_SHARE * len(split.episodes))]
            )
        self.training: list[Episode] = [episode for episode in split.episodes if episode.id not in held]
        self.held_out = replace(split, episodes=[episode for episode in split.episodes if episode.id in held])

    def routes(self, files: Sequence[str], held_out: bool = False) -> list[Route]:
        """From those of `files` that the data has, in the training houses or else in the held-out ones."""
        source = self.split.houses.source
        if not isinstance(source, Folder):
            return []
        ids = [house_id for house_id in self.split.houses.ids if (house_id in self.held_houses) == held_out]
        houses = self.split.houses.subset(ids)
        return [
            route
            for name in files
            if (source.path / name).exists()
            for route in read_routes(source.path / name, houses)
        ]

    def inputs(
        self, tokenizer: DialogTokenizer, features: FeatureSource | None, device: torch.device
    ) -> Callable[[str], HouseInputs]:
        """A function from a house's id to its inputs, which keeps as many as fit."""

        @lru_cache(maxsize=houses_kept(features))
        def inputs(house_id: str) -> HouseInputs:
            return HouseInputs(self.split.houses.by_id(house_id), tokenizer, features, device)

        return inputs


def house_batches(
    groups: Iterable[Sequence[T]], size: int, random: Random, length: Callable[[T], float]
) -> list[list[T]]:
    """Shuffled batches, each from one group and of roughly one length, so that little is padding."""
    batches = []
    for group in groups:
        ordered = sorted(group, key=lambda item: length(item) * random.lognormvariate(0, 0.35))
        count = -(-len(ordered) // size)
        batches += [ordered[part * len(ordered) // count : (part + 1) * len(ordered) // count] for part in range(count)]
    random.shuffle(batches)
    return batches
