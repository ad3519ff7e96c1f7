"""From `data=` and `houses=` to houses, which are read on first use and shared within the process."""

from __future__ import annotations

import os
import pkgutil
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Protocol, overload
from weakref import WeakValueDictionary

from led_env.data.episodes import Episode
from led_env.data.folder import Folder
from led_env.errors import InputError
from led_env.files import PathLike
from led_env.houses.house import House
from led_env.ids import Id, id_text

# The sources that `data=` takes by name, as "module:Class". They are registered by `led_env/__init__.py`.
NAMED_SOURCES: dict[str, str] = {}
LOADED_BYTES = 1 << 30
_SCENERY_BYTES_PER_NODE = 6000  # 24 captions and a dozen objects


class Source(Protocol):
    """Houses, and the episodes of the four named splits. A source is hashable, and equal ones hold equal houses."""

    @property
    def name(self) -> str: ...

    def house_ids(self) -> list[str]: ...

    def house(self, house_id: str) -> House: ...

    def episodes(self, split: str) -> list[Episode]: ...


Data = PathLike | House | Iterable[House] | None
HouseFilter = Id | Iterable[Id] | None


@dataclass(frozen=True, eq=False)
class OwnHouses:
    """Houses that were given as objects."""

    houses: dict[str, House]
    name: str = "the given houses"

    def house_ids(self) -> list[str]:
        return sorted(self.houses)

    def house(self, house_id: str) -> House:
        return self.houses[house_id]

    def episodes(self, split: str) -> list[Episode]:
        raise InputError(f"your own houses have no {split} split; give split= an episode file or episodes")


def open_source(data: Data) -> Source:
    """Where the houses of `data=` come from."""
    if isinstance(data, Houses):
        return data.source
    data = "builtin" if data is None else data
    if isinstance(data, str) and data in NAMED_SOURCES:
        return pkgutil.resolve_name(NAMED_SOURCES[data])()
    if isinstance(data, str | os.PathLike):
        return Folder(Path(data).expanduser().absolute())
    houses: dict[str, House] = {}
    for house in data if isinstance(data, Iterable) and not _is_graph(data) else [data]:
        if not isinstance(house, House):
            raise InputError(
                f"data takes a folder or `House`s, not {type(house).__name__}; House.from_networkx converts a graph"
            )
        if houses.setdefault(house.id, house) is not house:
            raise InputError(f"two of the given houses have the id {house.id!r}; give each its own")
    if not houses:
        raise InputError("data holds no house; give at least one")
    return OwnHouses(houses)


def _is_graph(data: object) -> bool:
    return type(data).__module__.startswith("networkx")


class LoadedHouses:
    """Keeps houses in memory, up to about `max_bytes`. A house that is still in use is never read twice.

    Past the bound, houses chosen at random are released. Releasing the oldest would miss every
    time in a loop over more houses than fit.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._alive: WeakValueDictionary[object, House] = WeakValueDictionary()
        self._kept: list[House] = []
        self._nbytes = 0
        self._lock = threading.Lock()
        self._random = Random(0)

    def get(self, source: Source, house_id: str) -> House:
        if isinstance(source, OwnHouses):
            return source.house(house_id)
        key = source, house_id, source.revision(house_id) if isinstance(source, Folder) else None
        house = self._alive.get(key)
        if house is None:
            read = source.house(house_id)
            with self._lock:
                house = self._alive.setdefault(key, read)
                self._nbytes += _bytes_in_use(house)
                while self._kept and self._nbytes > self.max_bytes:
                    self._nbytes -= _bytes_in_use(self._kept.pop(self._random.randrange(len(self._kept))))
                self._kept.append(house)
        return house


def _bytes_in_use(house: House) -> int:
    """About what a house takes once its distances and scenery have been read."""
    return 8 * len(house) ** 2 + _SCENERY_BYTES_PER_NODE * len(house)


LOADED = LoadedHouses(LOADED_BYTES)


class Houses(Sequence[House]):
    """Houses in the order of their ids: `houses[0]`, `houses["17DRP5sb8fy"]`, `len`, `in` and iteration.

    An integer in brackets is always a position, such as an observation's "house". `ids` lists the ids,
    and `numbers` maps each to its position. A house is read on first use. All collections of the same
    data give the same `House` objects, until the house's files change.
    """

    def __init__(self, source: Source, ids: Iterable[str]) -> None:
        self.source = source
        self.ids = tuple(sorted(ids))
        self.numbers = {house_id: number for number, house_id in enumerate(self.ids)}
        self._in_use: WeakValueDictionary[Id, House] = WeakValueDictionary()

    @classmethod
    def select(cls, source: Source, wanted: HouseFilter) -> Houses:
        """The houses of `source` that have the `wanted` ids, or all of them."""
        return cls(source, source.house_ids()).only(wanted)

    def only(self, wanted: HouseFilter) -> Houses:
        """Those of these houses that have the `wanted` ids, or all of them."""
        if wanted is None:
            return self
        alone = isinstance(wanted, str) or not isinstance(wanted, Iterable)
        ids = {self._known(house_id) for house_id in ([wanted] if alone else wanted)}  # type: ignore[union-attr]
        if not ids:
            raise InputError("the list of houses is empty; name at least one, or leave it out to use all")
        return self.subset(ids)

    def subset(self, ids: Iterable[str]) -> Houses:
        return Houses(self.source, ids)

    def by_id(self, house_id: Id) -> House:
        """The house with this id, which may be given as a number."""
        house = self._in_use.get(house_id)
        if house is None:
            name = self._known(house_id)
            house = self._in_use[name] = LOADED.get(self.source, name)
        return house

    def _known(self, house_id: object) -> str:
        name = house_id.id if isinstance(house_id, House) else id_text(house_id)
        if name not in self.numbers:
            examples = ", ".join(map(repr, self.ids[:3]))
            raise InputError(f"{self.source.name} has no house {name!r} here; the houses include {examples}")
        return name

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[House]:
        return map(self.by_id, self.ids)

    def __contains__(self, house: object) -> bool:
        return (house.id if isinstance(house, House) else id_text(house)) in self.numbers

    @overload
    def __getitem__(self, index: int | str) -> House: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[House]: ...
    def __getitem__(self, index: int | str | slice) -> House | Sequence[House]:
        if isinstance(index, slice):
            return [self.by_id(house_id) for house_id in self.ids[index]]
        if isinstance(index, int) and index >= len(self):
            raise IndexError(f"{self!r} has no position {index}; give an id as text, as in houses['{index}']")
        return self.by_id(index if isinstance(index, str) else self.ids[index])

    def __repr__(self) -> str:
        return f"Houses({len(self)} of {self.source.name})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Houses, (self.source, self.ids)


def load_houses(data: Data = None, houses: HouseFilter = None) -> Houses:
    """Load houses without any episodes.

    `data` is a data folder, your own `House`s, or None for the built-in houses.
    `houses` is the id of the house to keep, or a list of ids.
    """
    return data.only(houses) if isinstance(data, Houses) else Houses.select(open_source(data), houses)
