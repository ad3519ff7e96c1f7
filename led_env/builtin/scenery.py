"""Captions, objects and floor plans of a generated house."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from led_env.builtin.furniture import FLOORING, PAINT, Room
from led_env.houses.scenery import (
    CAPTION_ELEVATIONS,
    CAPTION_HEADINGS,
    PLAN_SIZE,
    Caption,
    Captions,
    FloorPlans,
    NearbyObject,
    Objects,
    Rooms,
)

Position = tuple[float, float, float]
UNDERFOOT_M = 1.8
OBJECTS_WITHIN_M = 3.0
_OVERHEAD = ("a plain ceiling", "a ceiling with a light", "the top of a wall", "a ceiling with a vent")


@dataclass(frozen=True)
class GeneratedScenery:
    seed: str
    all_rooms: tuple[Room, ...]
    places: dict[str, tuple[Position, Room]]

    def _in_sight(self, viewpoint: str) -> list[tuple[float, float, str, str]]:
        """Distance, heading, name and colour of each piece in the room, farthest first."""
        (x, y, _), room = self.places[viewpoint]
        return sorted(
            (
                (math.hypot(p.x - x, p.y - y), math.atan2(p.x - x, p.y - y) % math.tau, p.name, p.colour)
                for p in room.pieces
            ),
            reverse=True,
        )

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions:
        return [self._captions(viewpoint) for viewpoint in viewpoint_ids]

    def _captions(self, viewpoint: str) -> list[Caption]:
        random, room = Random(f"{self.seed} {viewpoint}"), self.places[viewpoint][1]
        floor = f"a {room.flooring} floor"
        kind = "a staircase" if room.kind == "stairs" else _a(room.kind)
        down, middle = [floor] * 8, [random.choice((kind, f"the corner of {kind}")) for _ in range(8)]
        for distance, heading, name, colour in self._in_sight(viewpoint):
            # A piece shows in the two views that it stands between. Captioners often omit colours.
            for view in (int(heading / math.tau * 8) % 8, int(heading / math.tau * 8 + 1) % 8):
                piece = _a(f"{colour} {name}" if random.random() < 0.85 else name)
                middle[view] = f"{kind} with {piece}"
                if distance <= UNDERFOOT_M:
                    down[view] = f"{piece} on the floor"
        return [
            Caption(text, heading, elevation)
            for view, heading in enumerate(CAPTION_HEADINGS)
            for text, elevation in zip(
                (down[view], middle[view], random.choice(_OVERHEAD)), CAPTION_ELEVATIONS.values(), strict=True
            )
        ]

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects:
        return [
            [
                NearbyObject(name, heading, distance)
                for distance, heading, name, _ in self._in_sight(viewpoint)
                if distance <= OBJECTS_WITHIN_M
            ]
            for viewpoint in viewpoint_ids
        ]

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms:
        return [self.places[viewpoint][1].kind for viewpoint in viewpoint_ids]

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> FloorPlans:
        from PIL import Image, ImageDraw

        rooms = [room for room in self.all_rooms if any(room is used for _, used in self.places.values())]
        corners = np.array([room.box for room in rooms]).reshape(-1, 2)
        centre, extent = (corners.max(axis=0) + corners.min(axis=0)) / 2, np.ptp(corners, axis=0)
        scale = float(min(np.array(PLAN_SIZE) / (extent + 2)))

        def pixels(*points: Sequence[float]) -> np.ndarray:
            return (np.array(points)[:, :2] - centre) * (scale, -scale) + np.array(PLAN_SIZE) / 2

        def box(west: float, south: float, east: float, north: float) -> list[float]:
            return pixels((west, north), (east, south)).ravel().tolist()

        plans = [Image.new("RGB", PLAN_SIZE, "white") for _ in range(rooms[-1].storey + 1)]
        for room in rooms:
            pen = ImageDraw.Draw(plans[room.storey])
            pen.rectangle(box(*room.box), FLOORING[room.flooring], "#555555", max(1, round(scale / 10)))
            for _, colour, x, y in room.pieces:
                pen.rectangle(box(x - 0.35, y - 0.35, x + 0.35, y + 0.35), PAINT[colour])
        places = [self.places[viewpoint] for viewpoint in viewpoint_ids]
        return FloorPlans(
            [np.asarray(plan) for plan in plans],
            np.array([room.storey for _, room in places]),
            pixels(*(position for position, _ in places)),
            [scale] * len(plans),
        )


def _a(phrase: str) -> str:
    return f"an {phrase}" if phrase[0] in "aeiou" else f"a {phrase}"
