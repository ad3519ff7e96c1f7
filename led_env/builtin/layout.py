"""Laying out a house: on each storey a hallway with rooms on both sides, and stairs at one end."""

import math
from itertools import combinations
from numbers import Integral
from random import Random

from led_env.builtin.furniture import Room, furnish, hall
from led_env.builtin.scenery import GeneratedScenery, Position
from led_env.errors import InputError
from led_env.houses.house import House
from led_env.limits import MAX_NODES

STOREY_M = 3.0
CAMERA_M = 1.5
HALF_HALL_M = 1.0
SPACING_M = 1.9


class _Builder:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.rooms: list[Room] = []
        self.places: list[tuple[Position, Room]] = []
        self.edges: list[tuple[int, int]] = []

    def fill(self, room: Room, columns: int, rows: int) -> list[int]:
        """Put a loose grid of nodes in a room."""
        self.rooms.append(room)
        west, south, east, north = room.box
        first = len(self.places)
        for column in range(columns):
            for row in range(rows):
                x = west + (column + 0.5) / columns * (east - west) + self.random.uniform(-0.25, 0.25)
                y = south + (row + 0.5) / rows * (north - south) + self.random.uniform(-0.25, 0.25)
                self.places.append(((x, y, room.storey * STOREY_M + CAMERA_M), room))
        nodes = list(range(first, len(self.places)))
        self.edges += [pair for pair in combinations(nodes, 2) if self.apart(pair) < 1.7 * SPACING_M]
        return nodes

    def apart(self, pair: tuple[int, int]) -> float:
        return math.dist(self.places[pair[0]][0], self.places[pair[1]][0])

    def door(self, here: list[int], there: list[int]) -> None:
        self.edges.append(min(((a, b) for a in here for b in there), key=self.apart))

    def storey(self, storey: int, below: list[int], until: int) -> list[int]:
        """Build eastward until the house has `until` nodes. Returns the stretch of hall by the stairs."""
        first: list[int] = []
        previous = self.stairs(storey, below) if below else []
        beside: dict[int, list[int]] = {}
        west = 0.0
        while not first or len(self.places) < until:
            east = west + 2 * SPACING_M + self.random.uniform(0, 0.8)
            stretch = self.fill(hall(storey, (west, -HALF_HALL_M, east, HALF_HALL_M), self.random), 2, 1)
            if previous:
                self.door(previous, stretch)
            for side in (1, -1):
                rows = self.random.choice((1, 2, 2, 2, 3))
                south, north = sorted((side * HALF_HALL_M, side * (HALF_HALL_M + rows * SPACING_M + 0.4)))
                nodes = self.fill(furnish(storey, (west, south, east, north), self.rooms, self.random), 2, rows)
                self.door(stretch, nodes)
                if side in beside and self.random.random() < 0.25:
                    self.door(beside[side], nodes)
                beside[side] = nodes
            first, previous, west = first or stretch, stretch, east
        return first

    def stairs(self, storey: int, below: list[int]) -> list[int]:
        well = Room("stairs", "wooden", storey - 1, (-2.4, -HALF_HALL_M, 0.0, HALF_HALL_M), ())
        self.rooms.append(well)
        for third, y in ((1, -0.6), (2, 0.6)):
            self.places.append(((-1.4, y, (storey - 1 + third / 3) * STOREY_M + CAMERA_M), well))
            self.door(below, [len(self.places) - 1])
            below = [len(self.places) - 1]
        return below


def generate_house(seed: int | str, num_nodes: int = 117, id: str | None = None) -> House:
    """A simple furnished house like the built-in ones, with captions, objects, room labels and floor plans.

    It has exactly `num_nodes` nodes, and its id is `id` or "generated-<seed>". The same arguments give the same house.
    """
    if not (isinstance(num_nodes, Integral) and 2 <= num_nodes <= MAX_NODES):
        raise InputError(f"num_nodes is {num_nodes!r}; give a whole number from 2 to {MAX_NODES}")
    builder = _Builder(Random(f"house {seed}"))
    storeys = min(1 + num_nodes // 60, builder.random.choice((2, 3, 3)))
    below: list[int] = []
    for storey in range(storeys):
        below = builder.storey(storey, below, num_nodes * (storey + 1) // storeys)

    # Cut the last rooms down to size, keeping every node reachable.
    neighbours: dict[int, list[int]] = {node: [] for node in range(len(builder.places))}
    for a, b in builder.edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    kept: dict[int, int] = {}
    frontier = {0}
    while len(kept) < num_nodes:
        node = min(frontier)
        kept[node] = len(kept)
        frontier = {other for other in (*frontier, *neighbours[node]) if other not in kept}

    # Like Matterport's, ids and so node numbers say nothing about position.
    places = {f"{builder.random.getrandbits(48):012x}": builder.places[node] for node in kept}
    edges = [(kept[a], kept[b]) for a, b in builder.edges if a in kept and b in kept]
    scenery = GeneratedScenery(str(seed), tuple(builder.rooms), places)
    positions = [position for position, _ in places.values()]
    return House(f"generated-{seed}" if id is None else id, list(places), positions, edges, scenery)
