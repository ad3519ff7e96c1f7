"""The Observer at one spot: what it notices there, which way it faces, and what it has said about the spot."""

import math
from functools import cached_property

from led_env.observers.perception import Percept, Seen
from led_env.observers.positions import Position, choose_position

DIRECTIONS = {"ahead": 0.0, "right": math.pi / 2, "behind": math.pi, "left": -math.pi / 2}


class Standpoint(Percept):
    facing = 0.0  # the heading of its last step
    said_position = False

    @cached_property
    def position(self) -> Position | None:
        """It is chosen once, so that asking again brings the same answer."""
        return choose_position(self)

    @property
    def has_position(self) -> bool:
        return "position" in self.__dict__

    def direction_to(self, heading: float | None) -> str | None:
        if heading is None:
            return None
        return list(DIRECTIONS)[round((heading - self.facing) / (math.pi / 2)) % 4]

    def direction_of(self, seen: Seen) -> str | None:
        thing = self.evidence(seen)
        return self.direction_to(thing.heading) if thing else None
