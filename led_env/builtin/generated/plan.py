"""A building's plan: rooms on each storey, and the doors between them. Lengths are metres."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from typing import NamedTuple, TypeVar

from led_env.builtin.generated.kinds import HALLWAY, ROOM_KINDS, STAIRCASE, BuildingKind, RoomKind
from led_env.builtin.generated.looks import FINISHES, Look

NARROWEST = 1.5  # of rooms
DOOR_WIDTH = 0.95
STAIRS_WIDTH, STAIRS_LENGTH = 2.0, 4.5
SAME_FLOORING = 0.6  # the chance that a room has the flooring of other rooms of its sort

Point = tuple[float, float]
Item = TypeVar("Item", bound=Hashable)


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    @property
    def sides(self) -> Point:
        return self.east - self.west, self.north - self.south

    @property
    def area(self) -> float:
        return math.prod(self.sides)

    def at(self, across: float, up: float) -> Point:
        """The point at these shares of the width and the depth."""
        return self.west + across * (self.east - self.west), self.south + up * (self.north - self.south)

    def between(self, axis: int, start: float, end: float) -> Box:
        """The part from `start` to `end` along x (axis 0) or y (axis 1)."""
        return Box(self.west, start, self.east, end) if axis else Box(start, self.south, end, self.north)


@dataclass(eq=False)
class Room:
    kind: RoomKind
    storey: int
    box: Box
    floor: Look
    walls: Look
    doors: list[Door] = field(default_factory=list, repr=False)


class Door(NamedTuple):
    """An opening in a wall that runs along `axis`."""

    beyond: Room
    centre: Point
    axis: int
    width: float

    def lets_through(self, here: Point, there: Point) -> bool:
        """Whether the straight line between points on its two sides passes through it."""
        along, across = self.axis, 1 - self.axis
        share = (self.centre[across] - here[across]) / (there[across] - here[across])
        return abs(here[along] + share * (there[along] - here[along]) - self.centre[along]) < self.width / 2


def draw_plan(building: BuildingKind, area: float, storeys: int, random: Random) -> list[Room]:
    """Rooms of about `area` square metres in all. The staircases of all storeys lie over each other."""
    depth = max(math.sqrt(area / storeys / random.uniform(1, 3)), STAIRS_LENGTH + NARROWEST)
    outline = Box(0, 0, max(area / storeys / depth, STAIRS_WIDTH + 2 * NARROWEST), depth)
    stairs_west = random.uniform(NARROWEST, outline.east - STAIRS_WIDTH - NARROWEST)
    flooring: dict[tuple[Look, ...], Look] = {}
    rooms: list[Room] = []
    for storey in range(storeys):
        spaces: list[tuple[Box, RoomKind | None]] = []
        wings = [outline]
        if storeys > 1:
            core = outline.between(0, stairs_west, stairs_west + STAIRS_WIDTH)
            spaces = [(core.between(1, 0, STAIRS_LENGTH), STAIRCASE), (core.between(1, STAIRS_LENGTH, depth), HALLWAY)]
            wings = [outline.between(0, 0, core.west), outline.between(0, core.east, outline.east)]
        spaces += [space for wing in wings for space in _divide(wing, building.room_area, random)]
        first = len(rooms)
        for box, fixed in spaces:
            kind = fixed or _kind_for(box, outline, building, random)
            floor = random.choice(kind.floors)
            if random.random() < SAME_FLOORING:
                floor = flooring.setdefault(kind.floors, floor)
            rooms.append(Room(kind, storey, box, floor, random.choice(FINISHES["wall"])))
        _add_doors(rooms[first:], random)
    return rooms


def _divide(box: Box, room_area: float, random: Random) -> Iterator[tuple[Box, RoomKind | None]]:
    """Cut a space across its longer side, again and again. Some cuts of large spaces are hallways."""
    axis = int(box.sides[1] > box.sides[0])
    start, length = box[axis], box.sides[axis]
    small = box.area < room_area * random.lognormvariate(0, 0.7) and length < 3 * min(box.sides)
    if small or length < 2 * NARROWEST:
        yield box, None
        return
    gap = random.uniform(NARROWEST, 2.1) if box.area > 2.5 * room_area and length > 7 and random.random() < 0.4 else 0
    cut = start + NARROWEST + random.betavariate(1.6, 1.6) * (length - gap - 2 * NARROWEST)
    if gap:
        yield box.between(axis, cut, cut + gap), HALLWAY
    yield from _divide(box.between(axis, start, cut), room_area, random)
    yield from _divide(box.between(axis, cut + gap, start + length), room_area, random)


def _kind_for(box: Box, outline: Box, building: BuildingKind, random: Random) -> RoomKind:
    """A kind of room that suits a space of this size."""
    at_edge = any(side == edge for side, edge in zip(box, outline, strict=True))
    kinds = [kind for kind in ROOM_KINDS if kind.names[0] in building.rooms and (at_edge or kind.access != "outdoor")]
    names = [kind.names[0] for kind in kinds]
    weights = [
        building.rooms[name] / names.count(name) * math.exp(-2 * math.log(box.area / kind.area) ** 2)
        for kind, name in zip(kinds, names, strict=True)
    ]
    return random.choices(kinds, weights)[0]


def _add_doors(rooms: list[Room], random: Random) -> None:
    """Enough doors to reach every room, by way of hallways where possible, and some more between open rooms."""
    walls = {pair: wall for pair in combinations(rooms, 2) if (wall := _shared_wall(pair[0].box, pair[1].box))}

    def reluctance(pair: tuple[Room, Room]) -> float:
        privacy = {"passage": 0, "open": 0.5, "outdoor": 1.2, "closed": 1.5, "inner": 2.2}
        suite = {room.kind.access for room in pair} == {"closed", "inner"}
        return (1.5 if suite else sum(privacy[room.kind.access] for room in pair)) + random.random()

    needed = spanning_tree(sorted(walls, key=reluctance))
    for (room, other), (axis, across, start, end) in walls.items():
        sorts = {room.kind.access, other.kind.access}
        unwalled = sorts <= {"passage", "open"} or sorts == {"outdoor"}
        if (room, other) in needed or random.random() < (0.55 if unwalled else 0.05):
            width = end - start if unwalled and random.random() < 0.65 else DOOR_WIDTH
            along = random.uniform(start + width / 2, end - width / 2)
            centre = (across, along) if axis else (along, across)
            room.doors.append(Door(other, centre, axis, width))
            other.doors.append(Door(room, centre, axis, width))


def _shared_wall(box: Box, other: Box) -> tuple[int, float, float, float] | None:
    """Its axis, its place on the other axis, and its two ends; None unless a door fits in it."""
    for axis in (0, 1):
        start, end = max(box[axis], other[axis]), min(box[axis + 2], other[axis + 2])
        near, far = max(box[1 - axis], other[1 - axis]), min(box[3 - axis], other[3 - axis])
        if end - start > DOOR_WIDTH and math.isclose(near, far):
            return axis, near, start, end
    return None


def spanning_tree(pairs: Iterable[tuple[Item, Item]]) -> set[tuple[Item, Item]]:
    """The pairs that join two items which no earlier pairs connect."""
    from networkx.utils import UnionFind

    joined, tree = UnionFind(), set()
    for first, second in pairs:
        if joined[first] != joined[second]:
            joined.union(first, second)
            tree.add((first, second))
    return tree
