"""Walking with no map: by sight, and by dead reckoning.

Each kind of walk says when it is over, and which way looks best.
"""

import math
from collections import Counter
from collections.abc import Container, Sequence
from random import Random

from led_env.observers.lexicon import KINDS, OUTDOORS, ROOMS
from led_env.observers.perception import Percept, Place, Seen
from led_env.observers.phrases import Phrase
from led_env.observers.positions import part_of_room
from led_env.observers.reading import read
from led_env.observers.scene import STAIR_RISE_M, Scene
from led_env.observers.things import NEAR
from led_env.observers.view import Exit, View

FLIGHT_M = 2.0  # a climb of this much is another floor
_CHOOSINESS, _USUAL_APPEAL = 2.0, 0.6
_STEPS_ASIDE = 0.6
_NOWHERE = View()


def beyond(place: Place, way: Exit) -> Place:
    east, north = way.distance * math.sin(way.heading), way.distance * math.cos(way.heading)
    return place[0] + east, place[1] + north, place[2] + way.rise


def spot(place: Place) -> tuple[int, int, int]:
    """A key that is the same however the place was reached."""
    return round(place[0] * 10 + 0.123), round(place[1] * 10 + 0.123), round(place[2] * 10 + 0.123)


def step_aside(here: Percept) -> int | None:
    """People who follow an order stop at any of a few nodes that meet it. This is the exit to another, or None."""
    alike = here.actual.alike
    if here.random.random() < min(_STEPS_ASIDE, len(alike) / (len(alike) + 1)):
        return here.random.choice(alike)
    return None


class Walk:
    """One walk, from where it began until it is done or given up."""

    patience = 8  # steps
    exact = False  # whether only one node meets the order

    def __init__(self, start: Percept) -> None:
        self.start, self.steps = start, 0
        self.arrived = self.over = False
        self.random: Random = start.random
        self._visits: Counter[tuple[int, int, int]] = Counter()

    def done(self, here: Percept) -> bool:
        raise NotImplementedError

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        """How much a step seems to help. One that helps is worth about 2."""
        raise NotImplementedError

    def gives_up(self, here: Percept) -> bool:
        return self.steps >= self.patience

    @property
    def suffices(self) -> bool:
        """Whether the walk so far has met its order, though it was cut short."""
        return False

    def next_exit(self, view: View, here: Percept, keeps_to: Container[str | None]) -> int | None:
        """The exit to take, or None to give up. `keeps_to` may hold "room" and "level"."""
        if self.gives_up(here):
            return None
        self._visits[spot(here.place)] += 1
        best, best_score = None, -math.inf
        for index, way in enumerate(view.exits):
            there = view.nearby[index].view if view.nearby else _NOWHERE
            leaves_room = "room" in keeps_to and read(there).room != here.actual.room
            if leaves_room or ("level" in keeps_to and abs(way.rise) > STAIR_RISE_M):
                continue
            score = self.promise(way, there, here) + self.random.random()
            if score > best_score:
                score -= 3 * self._visits.get(spot(beyond(here.place, way)), 0)
                if score > best_score:
                    best, best_score = index, score
        return best

    def outward(self, way: Exit, here: Percept) -> float:
        """With nothing else to go by, a search keeps to its floor and heads away from where it began."""
        return 0.15 * math.dist(beyond(here.place, way), self.start.place) - abs(way.rise)


class Wander(Walk):
    """To a place that is easier to describe. `restless` is the chance of going on from an average place."""

    def __init__(self, start: Percept, restless: float, at_least: int = 1) -> None:
        super().__init__(start)
        self._restless, self._at_least = restless, at_least

    def done(self, here: Percept) -> bool:
        if self.steps < self._at_least:
            return False
        return self.random.random() > chance_of_leaving(here.actual, self._restless)

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        return _CHOOSINESS * read(there).appeal - 0.3 * abs(way.rise)

    @property
    def suffices(self) -> bool:
        return self.steps > 0


def chance_of_leaving(scene: Scene, usual: float) -> float:
    """`usual` is the chance at a place of average appeal."""
    odds = usual / (1 - usual) * math.exp(_CHOOSINESS * (_USUAL_APPEAL - scene.appeal))
    return odds / (1 + odds)


class ToThing(Walk):
    def __init__(self, start: Percept, goals: Sequence[Phrase]) -> None:
        super().__init__(start)
        self.goals = goals
        self.reached: Seen | None = None
        self._names = [name for goal in goals for name in (goal.name, *KINDS.get(goal.name, ()))]

    def _in_sight(self, here: Percept) -> list[Seen]:
        return [seen for goal in self.goals if (seen := here.find(goal.name))]

    def done(self, here: Percept) -> bool:
        for seen in self._in_sight(here):
            thing = here.actual.things.get(seen.name)
            if thing is None:
                # It remembers the thing, or guessed it: a few steps around the room will have led to it.
                arrived = self.steps >= 3 or seen.name not in self.start.actual.things
            else:
                arrived = thing.within_reach or (self.steps >= 2 and thing.nearness >= NEAR) or self.steps >= 5
            if arrived:
                self.reached = seen
                return True
        return False

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        things = [thing for seen in self._in_sight(here) if (thing := here.actual.things.get(seen.name))]
        headings = [thing.heading for thing in things if thing.heading is not None]
        towards = max((math.cos(way.heading - heading) for heading in headings), default=0)
        seen_there = read(there).things
        shown = max((len(seen_there[name].low) + 1 for name in self._names if name in seen_there), default=0)
        return 1.5 * towards + 0.6 * min(shown, 4) + self.outward(way, here) * (not things)


class ToRoom(Walk):
    """Into a room of one of these kinds."""

    patience = 10

    def __init__(self, start: Percept, rooms: frozenset[str]) -> None:
        super().__init__(start)
        self._rooms = rooms

    def done(self, here: Percept) -> bool:
        return here.actual.room in self._rooms

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        if read(there).room in self._rooms:
            return 8
        glimpsed = sum(count for room, count in read(there).rooms.items() if room in self._rooms)
        return 0.6 * min(glimpsed, 4) + 0.5 * (read(there).room == "hallway") + self.outward(way, here)


class Indoors(ToRoom):
    def __init__(self, start: Percept) -> None:
        super().__init__(start, frozenset(ROOMS) - OUTDOORS)

    def done(self, here: Percept) -> bool:
        return here.actual.room is not None and here.actual.room not in OUTDOORS


class ToPart(Walk):
    """To a corner of the room, or to its middle."""

    patience = 5

    def __init__(self, start: Percept, part: str) -> None:
        super().__init__(start)
        self.part = part

    def done(self, here: Percept) -> bool:
        return part_of_room(here.actual) == self.part

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        if read(there).room != self.start.actual.room:
            return -math.inf
        inward = math.cos(way.heading - here.actual.open_heading)
        return inward if self.part == "middle" else self.outward(way, here) - inward


class OutOfRoom(Walk):
    def done(self, here: Percept) -> bool:
        room = self.start.actual.room
        return here.actual.room != room or (room is None and math.dist(here.place, self.start.place) > 4)

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        if read(there).room != self.start.actual.room:
            return 4
        return 0.7 * sum(name in read(there).things for name in ("door", "doorway")) + self.outward(way, here)


class Climb(Walk):
    """Up (`sign` 1) or down (-1) by one floor."""

    def __init__(self, start: Percept, sign: int) -> None:
        super().__init__(start)
        self._sign = sign

    def _climbed(self, here: Percept) -> float:
        return self._sign * (here.place[2] - self.start.place[2])

    def done(self, here: Percept) -> bool:
        return self._climbed(here) > FLIGHT_M

    def gives_up(self, here: Percept) -> bool:
        return self._climbed(here) < STAIR_RISE_M and self.steps >= self.patience

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        stairs = 1.5 * ("stairs" in read(there).things) + 1.5 * (read(there).room == "stairwell")
        return 7 * self._sign * way.rise + stairs + self.outward(way, here) + 0.5 * (read(there).room == "hallway")


class Step(Walk):
    """One step, as near to a heading as the exits allow, or any way if there is none."""

    exact = True

    def __init__(self, start: Percept, heading: float | None) -> None:
        super().__init__(start)
        self._heading = heading

    def done(self, here: Percept) -> bool:
        return self.steps > 0

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        if self._heading is None:
            return 0
        aim = math.cos(way.heading - self._heading)
        return 10 * aim if aim > 0.3 else -math.inf


class Retrace(Walk):
    """Back along `trail`, the places that it has walked through, to the first of them."""

    exact = True

    def __init__(self, start: Percept, trail: Sequence[Place]) -> None:
        super().__init__(start)
        self.patience = len(trail)
        self._order: dict[tuple[int, int, int], int] = {}
        for number, place in enumerate(trail):
            self._order.setdefault(spot(place), number)

    def done(self, here: Percept) -> bool:
        return self._order.get(spot(here.place)) == 0

    def promise(self, way: Exit, there: View, here: Percept) -> float:
        return -10 * self._order.get(spot(beyond(here.place, way)), math.inf)
