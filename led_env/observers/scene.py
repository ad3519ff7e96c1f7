"""What a view shows, before any noise: the kind of place, the rooms beside it, and what there is to speak of."""

import math
from itertools import accumulate
from typing import Literal, NamedTuple

from led_env.observers import habits
from led_env.observers.reading import read
from led_env.observers.things import FULL_VIEW, mean_direction, things_in
from led_env.observers.view import Exit, View

STAIR_RISE_M = 0.35  # a step that climbs this much is on stairs
_SHARPNESS = 2.0  # people know what they stand at better than the fitted model does, so its favourite is drawn more
_PULL = 2.0  # how strongly a more appealing place draws the vantage
_ALIKE_M = 3.0  # the farthest that a place with much the same view can be


class NextRoom(NamedTuple):
    name: str
    way: Exit


class Weighted(NamedTuple):
    """Names to draw from, with their cumulative weights."""

    names: list[str]
    totals: list[float]


class Scene:
    """All that the scripted Observer can get from one view. It is shared between games, so nothing may change it.

    `appeal` is the log-odds that people stop here. `alike` indexes the nearby places that have much
    the same things in sight, and `pulls` says how much more appealing each of those is.
    """

    def __init__(self, view: View) -> None:
        reading = read(view)
        self.room, self.rooms_in_sight, self.doors = reading.room, reading.rooms, reading.doors
        self.next_rooms = sorted(
            (
                NextRoom(room, way)
                for way, there in view.nearby
                if (room := read(there).room) and self.room and room != self.room
            ),
            key=lambda next_room: next_room.way.distance,
        )
        ways = [way for way, _ in view.nearby] or list(view.exits)
        self.num_ways = len(ways)
        self.stairs = _stairs(ways)
        # `one_sided` is 0 with exits all around, and 1 with all of them towards `open_heading`, as against a wall.
        self.open_heading, self.one_sided = mean_direction([way.heading for way in ways])
        self.things = things_in(view, on_stairs=self.stairs is not None)
        notable = [thing for thing in self.things.values() if is_notable(thing.name)]
        self.to_describe = _weighted({thing.name: thing.interest for thing in notable})
        landmarks = {thing.name: thing.closeness for thing in notable if thing.name not in habits.BACKGROUND}
        self.to_stand_at = _weighted(
            {name: _SHARPNESS * value - 2 * self.things[name].far for name, value in landmarks.items()}
        )
        # On the spot one can also judge the floor space, and whether there is something to stand at.
        space = 0.6 * math.log(max(len(ways), 1) / 4) - 0.5 * (self.one_sided - 0.4)
        space += 0.5 * (min([2.5, *(way.distance for way in ways)]) - 1.4) - (self.stairs == "middle")
        self.appeal = 0.8 * reading.appeal + space + 0.15 * (max([0.0, *landmarks.values()]) - 3.5)
        self.alike = [index for index, (way, there) in enumerate(view.nearby) if _is_alike(view, way, there)]
        self.pulls = [math.exp(_PULL * (read(view.nearby[index].view).appeal - reading.appeal)) for index in self.alike]
        self.colours = tuple(dict.fromkeys(colour for thing in self.things.values() for colour in thing.colours))

    def __deepcopy__(self, memo: object) -> "Scene":
        return self


def scene_of(view: View) -> Scene:
    key = (Scene, len(view.nearby))
    scene = view.memo.get(key)
    if scene is None:
        scene = view.memo[key] = Scene(view)
    return scene


def is_notable(name: str) -> bool:
    first, _, last = name.rpartition(" ")
    return last not in habits.UNREMARKABLE and first not in habits.PEOPLE


def _is_alike(view: View, way: Exit, there: View) -> bool:
    """Whether a place one step away has much the same things in sight. Few captions are each taken as written."""
    level = way.distance < _ALIKE_M and abs(way.rise) < STAIR_RISE_M
    return level and read(there).room == read(view).room and len(view.captions) >= FULL_VIEW / 3


def _stairs(ways: list[Exit]) -> Literal["top", "bottom", "middle"] | None:
    up = any(way.rise > STAIR_RISE_M for way in ways)
    down = any(way.rise < -STAIR_RISE_M for way in ways)
    if up and down:
        return "middle"
    return "bottom" if up else "top" if down else None


def _weighted(log_weights: dict[str, float]) -> Weighted:
    return Weighted(list(log_weights), list(accumulate(map(math.exp, log_weights.values()))))
