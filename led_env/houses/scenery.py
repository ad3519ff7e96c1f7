"""What can be seen from the nodes of a house.

Angles are radians: heading is 0 along +y and grows clockwise, elevation is positive upward.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

CAPTION_HEADINGS = tuple(math.radians(degrees) for degrees in range(0, 360, 45))
CAPTION_ELEVATIONS = {"down": math.radians(-30), "middle": 0.0, "top": math.radians(30)}
PLAN_SIZE = (1200, 700)


class Caption(NamedTuple):
    """A description of the view in one direction from a node. The angles are in radians."""

    text: str
    heading: float = 0.0
    elevation: float = 0.0


class NearbyObject(NamedTuple):
    """An object that can be seen from a node: its direction in radians, and its distance in metres."""

    name: str
    heading: float = 0.0
    distance: float = 1.0


class FloorPlans(NamedTuple):
    """Top-down pictures of a house, in WAY's layout."""

    images: Sequence[NDArray[np.uint8]]  # (700, 1200, 3), one per floor
    floors: NDArray[np.int64]  # (nodes,), an index into `images`
    pixels: NDArray[np.float64]  # (nodes, 2), x and y
    pixels_per_metre: Sequence[float]  # one per floor


Captions = Sequence[Sequence[Caption]]
Objects = Sequence[Sequence[NearbyObject]]
Rooms = Sequence[str | None]


class Scenery(Protocol):
    """Where a house finds its scenery, on first use. None means that the data has none."""

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions | None: ...

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects | None: ...

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms | None: ...

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> FloorPlans | None: ...


@dataclass(frozen=True)
class StoredScenery:
    """Scenery that is held in memory, by viewpoint id."""

    captions_at: Mapping[str, Sequence[Caption]]
    objects_at: Mapping[str, Sequence[NearbyObject]]
    room_at: Mapping[str, str | None]

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions | None:
        return _column(self.captions_at, viewpoint_ids)

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects | None:
        return _column(self.objects_at, viewpoint_ids)

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms | None:
        return _column(self.room_at, viewpoint_ids)

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> None:
        return None


def _column(values: Mapping[str, T], viewpoint_ids: Sequence[str]) -> list[T] | None:
    column = [values[viewpoint] for viewpoint in viewpoint_ids]
    return column if any(column) else None


def turn(start: float, end: float) -> float:
    """The smaller angle between two headings."""
    return abs((end - start + math.pi) % math.tau - math.pi)
