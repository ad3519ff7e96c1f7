"""What an Observer is, and all that it is shown."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from led_env.data.episodes import Dialog
from led_env.houses.house import House
from led_env.houses.scenery import Caption, NearbyObject

MAX_EXITS = 32  # the nearest are kept; no Matterport node has so many


class Exit(NamedTuple):
    """A step that can be taken: its heading, and how far it goes across and up, in metres."""

    heading: float
    distance: float
    rise: float


@dataclass(frozen=True)
class View:
    """What is seen from one spot. It holds no map, position or id.

    `exits` is empty once the round's steps are used up. With a camera, `images` holds the level
    views at headings 0, 45, ... 315 degrees, as (8, height, width, 3).
    """

    captions: tuple[Caption, ...] = ()
    objects: tuple[NearbyObject, ...] = ()
    room: str | None = None
    exits: tuple[Exit, ...] = ()
    images: np.ndarray | None = field(default=None, compare=False)


class Observer(Protocol):
    """Any object with this method. It may add `reset(seed)`, which is called before each game."""

    def act(self, dialog: Dialog, view: View) -> int | str:
        """Step through `view.exits[i]` by returning `i`, or end the round by returning a reply.

        `dialog` ends with the Locator's message. After a step, `act` is called with the new view.
        """


@lru_cache(maxsize=4096)
def look(house: House, node: int) -> tuple[View, tuple[int, ...]]:
    """The view from a node, and the node behind each of its exits."""
    exits = []
    for neighbour in house.neighbours[node]:
        east, north, up = (house.positions[neighbour] - house.positions[node]).tolist()
        exits.append((Exit(math.atan2(east, north) % math.tau, math.hypot(east, north), up), neighbour))
    exits = sorted(sorted(exits, key=lambda pair: pair[0].distance)[:MAX_EXITS])
    view = View(
        tuple(house.captions[node]) if house.captions else (),
        tuple(house.objects[node]) if house.objects else (),
        house.rooms[node] if house.rooms else None,
        tuple(way for way, _ in exits),
    )
    return view, tuple(neighbour for _, neighbour in exits)
