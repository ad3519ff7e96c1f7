"""What a run trains on and validates on."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from led_agents.features import FeatureSource
from led_env import Episode, Split
from led_env.data.folder import Folder
from led_env.data.routes import Route, read_routes

HELD_OUT_SHARE = 0.15


def digest(parts: Iterable[object]) -> str:
    """A short fingerprint of bytes, and of values whose `repr` is complete."""
    total = hashlib.sha256()
    for part in parts:
        total.update(part if isinstance(part, bytes) else repr(part).encode(errors="backslashreplace"))
    return total.hexdigest()[:16]


def _scrambled(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: zlib.crc32(name.encode(errors="replace")))


class Corpus:
    """Holds out up to `held_out` houses, the same for every seed. With too few houses, it holds out episodes."""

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

    @cached_property
    def digests(self) -> dict[str, str]:
        """Fingerprints of the episodes, and of the houses' graphs, captions, objects and rooms."""
        houses = (
            (
                house.viewpoint_ids,
                house.positions.tobytes(),
                house.edges.tobytes(),
                house.captions,
                house.objects,
                house.rooms,
            )
            for house in self.split.houses
        )
        return {"episodes": digest([self.training, self.held_out.episodes]), "houses": digest(houses)}

    def features_digest(self, features: FeatureSource) -> str:
        return digest(features.regions(house).features.tobytes() for house in self.split.houses)
