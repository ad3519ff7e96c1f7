"""What is derived from a house, kept in one place and bounded by bytes."""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from functools import wraps
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from led_env.houses.house import House

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
SHARED_BYTES = 2 << 30


class _Values(dict[Hashable, Any]):
    nbytes = 0


class HouseCache:
    """Values derived from houses, up to about `max_bytes` in all. It may be used from several threads.

    A house's values are dropped when the house is deleted, so a value must not refer to its house.
    Past the bound, the values of houses chosen at random are dropped. Dropping the oldest would
    miss every time in a loop over more houses than fit. The house in use is always kept.
    A pickled or copied cache is empty.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._houses: WeakKeyDictionary[House, _Values] = WeakKeyDictionary()
        self._at_most = 0  # bytes; it still counts the houses deleted since the last eviction
        self._lock = threading.Lock()
        self._random = Random(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return HouseCache, (self.max_bytes,)

    @property
    def nbytes(self) -> int:
        return sum(values.nbytes for values in list(self._houses.values()))

    def get(self, house: "House", key: Hashable, make: Callable[[], T]) -> T:
        """The value kept for `house` under `key`, or else `make()`, which is then kept."""
        try:
            return self._houses[house][key]
        except KeyError:
            pass
        value = make()
        size = size_of(value)
        with self._lock:
            values = self._houses.setdefault(house, _Values())
            if key not in values:
                values[key] = value
                values.nbytes += size
                self._at_most += size
            if self._at_most > self.max_bytes:
                self._evict(house)
            return values[key]

    def _evict(self, in_use: "House") -> None:
        self._at_most = self.nbytes
        others = [house for house in self._houses if house is not in_use]
        while others and self._at_most > self.max_bytes:
            self._at_most -= self._houses.pop(others.pop(self._random.randrange(len(others)))).nbytes


SHARED = HouseCache(SHARED_BYTES)


def per_house(function: Function) -> Function:
    """Keep the results of `function(house, *arguments)` in the cache that the whole process shares."""

    @wraps(function)
    def cached(house: "House", *arguments: Hashable) -> Any:
        return SHARED.get(house, (function, arguments), lambda: function(house, *arguments))

    return cast(Function, cached)


def size_of(value: Any) -> int:
    """An estimate of the bytes that arrays, tensors, containers and plain objects hold."""
    total, waiting, visited = 0, [value], set()
    while waiting:
        item = waiting.pop()
        if id(item) in visited:
            continue
        visited.add(id(item))
        total += _own_bytes(item, waiting)
    return total


def _own_bytes(item: Any, parts: list[Any]) -> int:
    """The bytes of `item` without its parts, which are added to `parts`."""
    if isinstance(item, Mapping):
        parts += [*item.keys(), *item.values()]
    elif isinstance(item, tuple | list | set | frozenset):
        parts += item
    elif getattr(item, "is_sparse_csr", False):
        return item.crow_indices().nbytes + item.col_indices().nbytes + item.values().nbytes
    elif getattr(item, "is_sparse", False):
        return item._indices().nbytes + item._values().nbytes
    elif hasattr(item, "nbytes"):
        return int(item.nbytes)
    elif not callable(item):
        parts += getattr(item, "__dict__", {}).values()
    return sys.getsizeof(item)
