"""From `data=`, `split=` and `houses=` to episodes and the houses that they need."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar, overload

from led_env.data.episodes import Episode, check_episode, read_episodes
from led_env.data.folder import Folder
from led_env.data.sources import Data, HouseFilter, Houses, Source, load_houses
from led_env.errors import InputError
from led_env.files import PathLike
from led_env.houses.house import House
from led_env.ids import Id, id_text

SPLITS = ("train", "valSeen", "valUnseen", "test")
DEFAULT_SPLIT = "valUnseen"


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


@dataclass(frozen=True, repr=False)
class Split(Sequence[Episode]):
    """A sequence of episodes, with the houses that they are in. `load_split` makes one.

    `split[0]` is the first episode, `split["1454"]` the one with that id, and `split[:100]` a smaller
    split. An integer in brackets is always a position. `name` is the split's name, `data` names where
    its houses come from, and `origin` names its file in errors.
    """

    name: str
    origin: str
    episodes: Sequence[Episode]
    houses: Houses

    @property
    def data(self) -> str:
        return self.houses.source.name

    def __len__(self) -> int:
        return len(self.episodes)

    def __iter__(self) -> Iterator[Episode]:
        return iter(self.episodes)

    def __contains__(self, episode: object) -> bool:
        return episode in self.episodes if isinstance(episode, Episode) else id_text(episode) in self._numbers

    @overload
    def __getitem__(self, index: int | str) -> Episode: ...
    @overload
    def __getitem__(self, index: slice) -> Split: ...
    def __getitem__(self, index: int | str | slice) -> Episode | Split:
        if isinstance(index, slice):
            episodes = self.episodes[index]
            name = self.name if len(episodes) == len(self) else f"part of {self.name}"
            return replace(self, name=name, episodes=episodes, houses=self.houses.subset(by_house(episodes)))
        if isinstance(index, int) and index >= len(self):
            raise IndexError(f"{self!r} has no position {index}; give an id as text, as in split['{index}']")
        return self.episodes[self.number(index) if isinstance(index, str) else index]

    def __repr__(self) -> str:
        return f"Split({self.name!r}, {len(self)} episodes in {len(self.houses)} houses of {self.data})"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {episode.id: number for number, episode in enumerate(self.episodes)}

    def number(self, episode_id: Id) -> int:
        """The position of the episode with this id."""
        name = id_text(episode_id)
        if name not in self._numbers:
            examples = ", ".join(repr(episode.id) for episode in self.episodes[:3])
            raise InputError(f"{self.origin} has no episode {name!r}; its ids include {examples}")
        return self._numbers[name]

    def house_of(self, episode: Episode) -> House:
        """An episode's house. Raises `InputError` if the episode names a viewpoint that the house lacks."""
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
        """The episodes of each house, in the order of the houses' ids."""
        return by_house(self.episodes)

    def require_labels(self, purpose: str) -> None:
        """Raise `InputError`, naming `purpose`, unless every episode has an answer."""
        for episode in self.episodes:
            if episode.answer is None:
                raise InputError(
                    f"{self.origin}: episode {episode.id} has no finalLocation, which {purpose} needs; "
                    "use a labelled split"
                )


SplitName = PathLike | Iterable[Episode] | Split


def load_split(data: Data = None, split: SplitName = DEFAULT_SPLIT, houses: HouseFilter = None) -> Split:
    """Load episodes, and the houses that they are in.

    Args:
        data: a data folder, your own `House`s, or None for the built-in houses.
        split: "train", "valSeen", "valUnseen" or "test" (in any case, with or without `_` or `-`),
            an episode file, a list of `Episode`s, or a `Split`. A `Split` brings its own houses;
            if `data` is given too, its episodes are played in those houses instead.
        houses: an id or a list of ids. Only the episodes in those houses are kept.

    Raises:
        InputError: with the file, the record and the fix, if anything is missing or wrong.
    """
    if isinstance(split, Split) and data is None and houses is None:
        return split
    if isinstance(data, str) and data in SPLITS and not Path(data).exists():
        raise InputError(f"{data} is a split, but the first argument is the data; write split={data!r}")
    own_houses = isinstance(split, Split) and data is None
    available = load_houses(split.houses if own_houses else data, houses)  # type: ignore[union-attr]
    source = available.source
    name, origin, episodes = _episodes(source, split)
    if houses is not None or (isinstance(data, Houses) and name in SPLITS):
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
    return Split(name, origin, episodes, available.subset({episode.house_id for episode in episodes}))


def _episodes(source: Source, split: SplitName) -> tuple[str, str, list[Episode]]:
    """The name, origin and episodes of a split."""
    if isinstance(split, Split):
        return split.name, split.origin, list(split)
    if not isinstance(split, str | os.PathLike):
        episodes = list(split) if isinstance(split, Iterable) else [split]
        for episode in episodes:
            if not isinstance(episode, Episode):
                raise InputError(f"split takes a name, a file or `Episode`s, not {type(episode).__name__}")
            check_episode(episode, f"the given episodes: episode {episode.id}")
        return "episodes", "the given episodes", episodes
    for name in SPLITS:
        if re.sub("[_-]", "", str(split).lower()) == name.lower():
            origin = source.split_file(name) if isinstance(source, Folder) else f"{source.name} {name}"
            return name, str(origin), source.episodes(name)
    path = Path(split).expanduser()
    if not path.exists():
        raise InputError(f"split {str(split)!r} is neither a file nor one of: {', '.join(SPLITS)}")
    return path.name, str(path), read_episodes(path)
