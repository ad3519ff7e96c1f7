"""A furnished building with viewpoints in it, and what is truly in sight from each."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise, product
from random import Random
from typing import NamedTuple

from led_env.builtin.generated.furnishing import Piece, furnish
from led_env.builtin.generated.kinds import STAIRCASE, BuildingKind
from led_env.builtin.generated.plan import Point, Room, draw_plan, spanning_tree

STOREY_M = 3.0
CAMERA_M = 1.5
SIGHT_M = 10.0
LINK_M = 3.4  # viewpoints in sight of each other are usually linked up to this distance
DOORWAY_VIEWPOINTS = 0.4  # the share of doors that have a viewpoint in them


class Viewpoint(NamedTuple):
    room: Room
    position: Point
    climbed: float = 0.0  # the share of the flight of stairs that lies below it

    @property
    def height(self) -> float:
        return (self.room.storey + self.climbed) * STOREY_M + CAMERA_M


class Sighting(NamedTuple):
    piece: Piece
    distance: float  # to its middle
    heading: float

    @property
    def gap(self) -> float:
        """The distance to its edge."""
        return max(self.distance - self.piece.thing.radius, 0.0)


def heading_to(here: Point, there: Point) -> float:
    return math.atan2(there[0] - here[0], there[1] - here[1])


class Scene:
    """The truth that both the captioner and the speaker describe, each with errors of its own.

    The building has about `area` square metres. A room has one viewpoint per `spacing` square
    metres, and at least one. `doorways` also puts viewpoints in some of the doors.
    """

    def __init__(
        self, building: BuildingKind, area: float, storeys: int, spacing: float, doorways: bool, random: Random
    ) -> None:
        self.storeys = storeys
        self.rooms = draw_plan(building, area, storeys, random)
        self.furniture = furnish(self.rooms, random)
        self.viewpoints: list[Viewpoint] = []
        self.in_room: dict[Room, list[int]] = {}  # without those part of the way up the stairs
        for room in self.rooms:
            self.in_room[room] = [self._add(Viewpoint(room, at)) for at in self._spots(room, spacing, doorways, random)]
        self.edges = [*self._level_edges(random), *self._flights()]
        self.degrees = Counter(node for edge in self.edges for node in edge)

    def _add(self, viewpoint: Viewpoint) -> int:
        self.viewpoints.append(viewpoint)
        return len(self.viewpoints) - 1

    def _spots(self, room: Room, spacing: float, doorways: bool, random: Random) -> list[Point]:
        """Where a photographer would stand: spread out, and clear of large furniture."""
        box = room.box
        if room.kind is STAIRCASE:
            return [box.at(0.5, 0.92), box.at(0.5, 0.08)]
        spots = []
        for door in room.doors:
            if doorways and door.width < 1.5 and random.random() < DOORWAY_VIEWPOINTS / 2:
                (x, y), (middle_x, middle_y) = door.centre, box.at(0.5, 0.5)
                spots.append((x + 0.08 * (middle_x - x), y + 0.08 * (middle_y - y)))
        large = [p for p in self.furniture[room] if p.thing.radius > 0.7 and p.thing.place in ("wall", "free")]

        def clearance(spot: Point) -> float:
            blocked = any(math.dist(spot, piece.position) < piece.thing.radius for piece in large)
            return min((math.dist(spot, other) for other in spots), default=1.0) * (0.3 if blocked else 1)

        margins = [min(0.7 / side, 0.45) for side in box.sides]
        for _ in range(max(round(box.area / spacing * random.uniform(0.75, 1.25)) - len(spots) // 2, 1)):
            tried = [box.at(*(random.uniform(margin, 1 - margin) for margin in margins)) for _ in range(6)]
            spots.append(max(tried, key=clearance))
        return spots

    def _level_edges(self, random: Random) -> list[tuple[int, int]]:
        at = [viewpoint.position for viewpoint in self.viewpoints]
        pairs: list[tuple[int, int]] = []
        for room, nodes in self.in_room.items():
            pairs += combinations(nodes, 2)
            for door in room.doors:
                across = [(a, b) for a, b in product(nodes, self.in_room[door.beyond]) if a < b]
                if across:
                    pairs.append(min(across, key=lambda pair: sum(math.dist(at[node], door.centre) for node in pair)))
                    pairs += [(a, b) for a, b in across if door.lets_through(at[a], at[b])]
        lengths = {(a, b): math.dist(at[a], at[b]) for a, b in pairs}
        needed = spanning_tree(sorted(lengths, key=lengths.__getitem__))
        return [pair for pair, length in lengths.items() if pair in needed or length < random.gauss(LINK_M, 0.6)]

    def _flights(self) -> Iterator[tuple[int, int]]:
        for below, above in pairwise(room for room in self.rooms if room.kind is STAIRCASE):
            steps = [self._add(Viewpoint(below, below.box.at(0.5, 1 - up), up)) for up in (0.25, 0.5, 0.75)]
            yield from pairwise([self.in_room[below][0], *steps, self.in_room[above][1]])

    @cached_property
    def sightings(self) -> list[list[Sighting]]:
        """For each viewpoint, the things in its room and those seen through the room's doors."""
        return [self._in_sight(viewpoint) for viewpoint in self.viewpoints]

    def _in_sight(self, viewpoint: Viewpoint) -> list[Sighting]:
        here, room = viewpoint.position, viewpoint.room
        pieces = self.furniture[room] + [
            piece
            for door in room.doors
            for piece in self.furniture[door.beyond]
            if door.lets_through(here, piece.position)
        ]
        return [
            Sighting(piece, distance, heading_to(here, piece.position))
            for piece in pieces
            if (distance := math.dist(here, piece.position)) < SIGHT_M
        ]
