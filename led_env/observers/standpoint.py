"""The Observer at one spot: what it notices there, which way it faces, and what it has said about the spot."""

import math
from functools import cached_property

from led_env.observers.perception import Percept, Seen
from led_env.observers.positions import Position, choose_position
from led_env.observers.things import NEAR

DIRECTIONS = {"ahead": 0.0, "right": math.pi / 2, "behind": math.pi, "left": -math.pi / 2}


class Standpoint(Percept):
    facing = 0.0  # at first, the heading of the step that brought it here
    _used_facing = False
    said_position = False

    @cached_property
    def position(self) -> Position | None:
        """It is chosen once, so that asking again brings the same answer."""
        return choose_position(self)

    @property
    def has_position(self) -> bool:
        return "position" in self.__dict__

    def is_near(self, seen: Seen, nearness: float = NEAR) -> bool:
        """Whether a thing is within a step or two. One that it has placed itself by always is."""
        if self.has_position and self.position and seen in self.position.things:
            return True
        thing = self.evidence(seen)
        return thing is not None and (thing.within_reach or thing.nearness >= nearness)

    def direction_to(self, heading: float | None) -> str | None:
        if heading is None:
            return None
        self._used_facing = True
        return list(DIRECTIONS)[round((heading - self.facing) / (math.pi / 2)) % 4]

    def turn_to_have(self, seen: Seen, direction: str) -> None:
        """Adopt the Locator's idea of left and right, unless it has used its own."""
        thing = self.evidence(seen)
        if not self._used_facing and thing and thing.heading is not None:
            self.facing = thing.heading - DIRECTIONS[direction]

    def direction_of(self, seen: Seen) -> str | None:
        thing = self.evidence(seen)
        return self.direction_to(thing.heading) if thing else None
