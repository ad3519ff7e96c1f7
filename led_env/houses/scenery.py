"""What can be seen from the nodes of a house.

Angles are radians: heading is 0 along +y and grows clockwise, elevation is positive upward.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

CAPTION_HEADINGS = tuple(math.radians(degrees) for degrees in range(0, 360, 45))
CAPTION_ELEVATIONS = {"down": math.radians(-30), "middle": 0.0, "top": math.radians(30)}
PLAN_SIZE = (1200, 700)


class Caption(NamedTuple):
    text: str
    heading: float = 0.0
    elevation: float = 0.0


class NearbyObject(NamedTuple):
    name: str
    heading: float
    distance: float


class FloorPlans(NamedTuple):
    """Top-down pictures of a house, in WAY's layout."""

    images: Sequence[NDArray[np.uint8]]  # (700, 1200, 3), one a floor
    floors: NDArray[np.int64]  # (nodes,), an index into `images`
    pixels: NDArray[np.float64]  # (nodes, 2), x and y
    pixels_per_metre: Sequence[float]  # one a floor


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
class GraphScenery:
    """Scenery from the attributes of a NetworkX graph's nodes, by viewpoint id."""

    attributes: dict[str, dict]

    def _column(self, name: str, viewpoint_ids: Sequence[str]) -> list | None:
        column = [self.attributes[viewpoint].get(name) for viewpoint in viewpoint_ids]
        return column if any(column) else None

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions | None:
        column = self._column("captions", viewpoint_ids)
        return column and [_as_captions(captions or ()) for captions in column]

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects | None:
        column = self._column("objects", viewpoint_ids)
        return column and [[NearbyObject(*item) for item in items or ()] for items in column]

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms | None:
        return self._column("room", viewpoint_ids)

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> None:
        return None


def _as_captions(captions: str | Sequence[str | Caption]) -> list[Caption]:
    listed = [captions] if isinstance(captions, str) else captions
    return [Caption(item) if isinstance(item, str) else Caption(*item) for item in listed]


def turn(start: float, end: float) -> float:
    """The smaller angle between two headings."""
    return abs((end - start + math.pi) % math.tau - math.pi)
