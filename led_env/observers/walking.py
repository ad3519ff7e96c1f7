"""Carrying out an order with no map: by sight, and by dead reckoning."""

import math
from collections import Counter
from random import Random

from led_env.houses.scenery import turn
from led_env.observers.lexicon import ROOMS, mentions
from led_env.observers.perception import NEAR_M, Percept, room_of
from led_env.observers.requests import Ask, Request
from led_env.observers.view import Exit, View

FLIGHT_M = 2.0  # a climb of this much is another floor
PATIENCE = 6  # steps spent looking for something that is not in sight

Place = tuple[float, float, float]


def beyond(place: Place, way: Exit) -> Place:
    east, north = way.distance * math.sin(way.heading), way.distance * math.cos(way.heading)
    return place[0] + east, place[1] + north, place[2] + way.rise


def spot(place: Place) -> tuple[int, ...]:
    """A key that is the same however the place was reached."""
    return tuple(round(metres * 10 + 0.123) for metres in place)


class Errand:
    """One order, from where it was given until it is done or given up."""

    def __init__(self, order: Request, place: Place, view: View, random: Random) -> None:
        self.order = order
        self.goal = order.about.name if order.about else "stairs"
        self.steps = 0
        self._start, self._start_room = place, room_of(view)
        self._visits: Counter[tuple[int, ...]] = Counter()
        self._random = random

    def done(self, place: Place, view: View, percept: Percept) -> bool:
        if self.order.ask is Ask.LEAVE:
            far = self._start_room is None and math.dist(place, self._start) > 4
            return far or room_of(view) != self._start_room
        if self.order.ask is not Ask.GO_TO:
            return self._upward * (place[2] - self._start[2]) > FLIGHT_M
        if self.goal == "stairs" and room_of(view) == "stairwell":
            return bool(percept.find("stairs"))
        if self.goal in ROOMS:
            return room_of(view) == self.goal
        return any(seen.distance <= NEAR_M for seen in percept.find(self.goal))

    def next_exit(self, place: Place, view: View, percept: Percept) -> int | None:
        """The exit to take, or None to give up."""
        self._visits[spot(place)] += 1
        headings = self._headings(view, percept)
        climbing = self._upward * (place[2] - self._start[2]) > 0.3
        if not view.exits or (self.steps >= PATIENCE and not headings and not climbing):
            return None
        self.steps += 1

        def promise(index: int) -> float:
            way = view.exits[index]
            there = beyond(place, way)
            towards = max((math.cos(turn(way.heading, heading)) for heading in headings), default=0)
            climb = 6 * self._upward * way.rise if self._upward else -abs(way.rise)
            outward = 0.15 * math.dist(there, self._start)
            return 2 * towards + climb + outward - 3 * self._visits[spot(there)] + 0.5 * self._random.random()

        return max(range(len(view.exits)), key=promise)

    @property
    def _upward(self) -> int:
        return {Ask.GO_UP: 1, Ask.GO_DOWN: -1}.get(self.order.ask, 0)

    def _headings(self, view: View, percept: Percept) -> list[float]:
        """Where the goal, or the way to it, can be seen."""
        if self.order.ask is not Ask.LEAVE and self.goal not in ROOMS:
            return [seen.heading for seen in percept.find(self.goal)[:1]]
        signs = ("doorway", "hallway") if self.order.ask is Ask.LEAVE else (self.goal,)
        return [caption.heading for caption in view.captions if any(m.name in signs for m in mentions(caption.text))]
