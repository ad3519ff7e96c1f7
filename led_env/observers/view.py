"""What an Observer is, and all that it is shown."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from led_env.data.episodes import Dialog
from led_env.houses.cache import per_house
from led_env.houses.house import House
from led_env.houses.scenery import Caption, NearbyObject

MAX_EXITS = 32  # the nearest are kept; no Matterport node has so many


class Exit(NamedTuple):
    """A step that can be taken: its heading in radians, its level length, and how far the ground rises, in metres."""

    heading: float
    distance: float
    rise: float


class Nearby(NamedTuple):
    """A place one step away, which a person can see into. Its `view` has captions, objects and a room only."""

    way: Exit
    view: "View"


@dataclass(frozen=True)
class View:
    """What is seen from one spot. It holds no map, position or id.

    `exits` is empty once the round's steps are used up. `nearby` has the place behind each exit,
    in the same order, and stays when the steps are used up. With a camera, `images` holds the
    level views at headings 0, 45, ... 315 degrees, as (8, height, width, 3).
    """

    captions: tuple[Caption, ...] = ()
    objects: tuple[NearbyObject, ...] = ()
    room: str | None = None
    exits: tuple[Exit, ...] = ()
    images: np.ndarray | None = field(default=None, compare=False)
    nearby: tuple[Nearby, ...] = field(default=(), hash=False, repr=False)


class Observer(Protocol):
    """Any object with this method. It may add `reset(seed)`, which is called before each game."""

    def act(self, dialog: Dialog, view: View) -> int | str:
        """Step through `view.exits[i]` by returning `i`, or end the round by returning a reply.

        `dialog` ends with the Locator's message. After a step, `act` is called with the new view.
        """


@per_house
def look(house: House, node: int) -> tuple[View, tuple[int, ...]]:
    """The view from a node, without images, and the node behind each of its exits."""
    exits = []
    for neighbour in house.neighbours[node]:
        east, north, _ = (house.positions[neighbour] - house.positions[node]).tolist()
        rise = float(house.rise(node, neighbour))
        exits.append((Exit(math.atan2(east, north) % math.tau, math.hypot(east, north), rise), neighbour))
    exits = sorted(sorted(exits, key=lambda pair: pair[0].distance)[:MAX_EXITS])
    view = replace(
        _scenery(house, node),
        exits=tuple(way for way, _ in exits),
        nearby=tuple(Nearby(way, _scenery(house, neighbour)) for way, neighbour in exits),
    )
    return view, tuple(neighbour for _, neighbour in exits)


@per_house
def _scenery(house: House, node: int) -> View:
    return View(
        tuple(house.captions[node]) if house.captions else (),
        tuple(house.objects[node]) if house.objects else (),
        house.rooms[node] if house.rooms else None,
    )
