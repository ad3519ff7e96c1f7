"""What an Observer is, and all that it is shown."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from led_env.data.episodes import Dialog
from led_env.houses.cache import per_house
from led_env.houses.house import House
from led_env.houses.scenery import Caption, NearbyObject

MAX_EXITS = 32  # the nearest are kept; no Matterport node has so many
SIGHT_STEPS = 2  # how far `View.nearby` reaches
_BYTES_PER_NODE = 40_000  # its views, with what the scripted Observer keeps in their `memo`


class Exit(NamedTuple):
    """A step that can be taken: its heading in radians, its level length, and how far the ground rises, in metres."""

    heading: float
    distance: float
    rise: float


class Nearby(NamedTuple):
    """A place one step away, which a person can see into."""

    way: Exit
    view: "View"


@dataclass(frozen=True)
class View:
    """What is seen from one spot. It holds no map, position or id.

    Attributes:
        captions, objects, room: the spot's scenery, where the data has it.
        exits: the steps that can be taken. It is empty once the round's steps are used up.
        images: with a camera, the level views at headings 0, 45, ... 315 degrees, as (8, height, width, 3).
        nearby: the place behind each exit, in the same order, even when the steps are used up. Their
            views have no images, and reach one step further: a person sees across a room.
        memo: where an Observer may keep what it works out from the scenery alone. It is shared
            between games, and dropped with the house.
    """

    captions: tuple[Caption, ...] = ()
    objects: tuple[NearbyObject, ...] = ()
    room: str | None = None
    exits: tuple[Exit, ...] = ()
    images: np.ndarray | None = field(default=None, compare=False)
    nearby: tuple[Nearby, ...] = field(default=(), compare=False, repr=False)
    memo: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        shown = (self.captions, self.objects, self.room)
        if self.memo.setdefault("shown", shown) != shown:  # `replace` has changed what it shows
            object.__setattr__(self, "memo", {"shown": shown})


class Observer(Protocol):
    """Any object with this method. It may add `reset(seed)`, which is called before each game."""

    def act(self, dialog: Dialog, view: View) -> int | str:
        """Step through `view.exits[i]` by returning `i`, or end the round by returning a reply.

        `dialog` ends with the Locator's message. After a step, `act` is called with the new view.
        """


class _Views:
    """The views of one house, each made when it is first needed."""

    def __init__(self, num_nodes: int) -> None:
        self.nbytes = num_nodes * _BYTES_PER_NODE
        self.made: dict[tuple[int, int], tuple[View, tuple[int, ...]]] = {}


@per_house
def _views(house: House) -> _Views:
    return _Views(len(house))


def look(house: House, node: int) -> tuple[View, tuple[int, ...]]:
    """The view from a node, without images, and the node behind each of its exits."""
    return _look(house, _views(house), node, SIGHT_STEPS)


def _look(house: House, views: _Views, node: int, steps: int) -> tuple[View, tuple[int, ...]]:
    found = views.made.get((node, steps))
    if found is None:
        if steps == 0:
            found = _look_around(house, node)
        else:
            view, nodes = _look(house, views, node, 0)
            places = (_look(house, views, other, steps - 1)[0] for other in nodes)
            found = replace(view, nearby=tuple(map(Nearby, view.exits, places))), nodes
        views.made[node, steps] = found
    return found


def _look_around(house: House, node: int) -> tuple[View, tuple[int, ...]]:
    exits = []
    for neighbour in house.neighbours[node]:
        east, north, _ = (house.positions[neighbour] - house.positions[node]).tolist()
        way = Exit(math.atan2(east, north) % math.tau, math.hypot(east, north), float(house.rise(node, neighbour)))
        exits.append((way, neighbour))
    exits = sorted(sorted(exits, key=lambda pair: pair[0].distance)[:MAX_EXITS])
    view = View(
        tuple(house.captions[node]) if house.captions else (),
        tuple(house.objects[node]) if house.objects else (),
        house.rooms[node] if house.rooms else None,
        tuple(way for way, _ in exits),
    )
    return view, tuple(neighbour for _, neighbour in exits)
