"""From `data=`, `split=` and `houses=` to episodes and the houses that they need."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeVar, overload

from led_env.data.episodes import Episode, read_episodes
from led_env.data.folder import Folder
from led_env.errors import InputError
from led_env.files import PathLike
from led_env.houses.house import House

SPLITS = ("train", "valSeen", "valUnseen", "test")
DEFAULT_SPLIT = "valUnseen"
HOUSES_KEPT = 128


class Source(Protocol):
    """Houses, and the episodes of the four named splits."""

    @property
    def name(self) -> str: ...

    def house_ids(self) -> list[str]: ...

    def house(self, house_id: str) -> House: ...

    def episodes(self, split: str) -> list[Episode]: ...


Data = PathLike | House | Iterable[House] | None
HouseFilter = str | Iterable[str] | None


@dataclass(frozen=True)
class OwnHouses:
    houses: dict[str, House]
    name: str = "the given houses"

    def house_ids(self) -> list[str]:
        return sorted(self.houses)

    def house(self, house_id: str) -> House:
        return self.houses[house_id]

    def episodes(self, split: str) -> list[Episode]:
        raise InputError(f"your own houses have no {split} split; give split= an episode file or episodes")


def open_source(data: Data) -> Source:
    if data is None or (isinstance(data, str) and data == "builtin"):
        from led_env.builtin import Builtin

        return Builtin()
    if isinstance(data, str | os.PathLike):
        return Folder(Path(data).expanduser().absolute())
    return OwnHouses({house.id: house for house in ([data] if isinstance(data, House) else data)})


class Houses(Sequence[House]):
    """Houses in the order of their ids, each read on first use. The most recent are kept."""

    def __init__(self, source: Source, ids: Iterable[str]) -> None:
        self.source = source
        self.ids = tuple(sorted(ids))
        self.numbers = {house_id: number for number, house_id in enumerate(self.ids)}
        self.by_id = lru_cache(maxsize=HOUSES_KEPT)(source.house)

    @classmethod
    def select(cls, source: Source, wanted: HouseFilter) -> Houses:
        known = set(source.house_ids())
        ids = known if wanted is None else {wanted} if isinstance(wanted, str) else set(wanted)
        for house_id in sorted(ids - known):
            raise InputError(f"{source.name} has no house {house_id!r}; its houses are such as {min(known)!r}")
        return cls(source, ids)

    def subset(self, ids: Iterable[str]) -> Houses:
        """Some of these houses. One that either has read is not read again."""
        some = Houses(self.source, ids)
        some.by_id = self.by_id
        return some

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> House: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[House]: ...
    def __getitem__(self, index: int | slice) -> House | Sequence[House]:
        if isinstance(index, slice):
            return [self.by_id(house_id) for house_id in self.ids[index]]
        return self.by_id(self.ids[index])

    def __reduce__(self) -> tuple[Any, ...]:
        return Houses, (self.source, self.ids)


class InHouse(Protocol):
    @property
    def house_id(self) -> str: ...


Placed = TypeVar("Placed", bound=InHouse)


def by_house(items: Iterable[Placed]) -> dict[str, list[Placed]]:
    """Episodes, routes or results, grouped in the order of their houses' ids."""
    groups: dict[str, list[Placed]] = {}
    for item in items:
        groups.setdefault(item.house_id, []).append(item)
    return dict(sorted(groups.items()))


@dataclass(frozen=True)
class Split:
    """Episodes and their houses. `origin` names their file in errors."""

    name: str
    origin: str
    episodes: Sequence[Episode]
    houses: Houses

    @property
    def data(self) -> str:
        return self.houses.source.name

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {episode.id: number for number, episode in enumerate(self.episodes)}

    def number(self, episode_id: str | int) -> int:
        """Where an episode stands in `episodes`."""
        if str(episode_id) not in self._numbers:
            raise InputError(
                f"{self.origin} has no episode {str(episode_id)!r}; its ids are such as {self.episodes[0].id!r}"
            )
        return self._numbers[str(episode_id)]

    def house_of(self, episode: Episode) -> House:
        """An episode's house, having checked that it holds every viewpoint that the episode names."""
        house = self.houses.by_id(episode.house_id)
        for viewpoints in (*episode.walk, (episode.answer,)):
            for viewpoint in viewpoints:
                if viewpoint is not None and viewpoint not in house:
                    raise InputError(
                        f"{self.origin}: episode {episode.id}: viewpoint {viewpoint!r} is not a node of "
                        f"house {house.id}; correct the viewpoint or scanName"
                    )
        return house

    def by_house(self) -> dict[str, list[Episode]]:
        return by_house(self.episodes)

    def require_labels(self, purpose: str) -> None:
        for episode in self.episodes:
            if episode.answer is None:
                raise InputError(
                    f"{self.origin}: episode {episode.id} has no finalLocation, which {purpose} needs; "
                    "use a labelled split"
                )


SplitName = PathLike | Iterable[Episode] | Split


def load_split(data: Data = None, split: SplitName = DEFAULT_SPLIT, houses: HouseFilter = None) -> Split:
    """Load episodes.

    `data` is a folder, `House`s, or None for the built-in houses. `split` is a split's name, an
    episode file, `Episode`s, or a `Split`, which is returned as it is.
    `houses` keeps the episodes of those houses alone.
    """
    if isinstance(split, Split):
        return split
    source = open_source(data)
    available = Houses.select(source, houses)
    name, origin, episodes = _episodes(source, split)
    if houses is not None:
        episodes = [episode for episode in episodes if episode.house_id in available.numbers]
    if not episodes:
        raise InputError(f"{origin} has no episode in the chosen houses; choose another split or other houses")
    seen: set[str] = set()
    for episode in episodes:
        if episode.house_id not in available.numbers:
            raise InputError(
                f"{origin}: episode {episode.id}: {source.name} has no house {episode.house_id!r}; "
                "correct scanName, or use the data that holds its graph"
            )
        if episode.id in seen:
            raise InputError(f"{origin}: two episodes have the id {episode.id!r}; give each its own")
        seen.add(episode.id)
    return Split(name, origin, episodes, Houses(source, {episode.house_id for episode in episodes}))


def _episodes(source: Source, split: PathLike | Iterable[Episode]) -> tuple[str, str, list[Episode]]:
    if not isinstance(split, str | os.PathLike):
        return "episodes", "the given episodes", list(split)
    for name in SPLITS:
        if re.sub("[_-]", "", str(split).lower()) == name.lower():
            origin = source.split_file(name) if isinstance(source, Folder) else f"{source.name} {name}"
            return name, str(origin), source.episodes(name)
    path = Path(split).expanduser()
    if not path.exists():
        raise InputError(f"split {str(split)!r} is no file, nor one of: {', '.join(SPLITS)}")
    return path.name, str(path), read_episodes(path)
