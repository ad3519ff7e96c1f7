"""What the scripted Observer takes in from a view: part of it, and not always rightly."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import NamedTuple

from led_env.observers.lexicon import MISTAKEN_FOR, ROOMS, is_a, mentions, room_name
from led_env.observers.view import View

NEAR_M = 1.8
BACKGROUND = frozenset(("wall", "floor", "ceiling"))
# True of most places, so seldom worth saying.
_DULL = frozenset(("door", "doorway", "window", "furniture", "fan", "painting", "lamp", "mirror"))


class Seen(NamedTuple):
    name: str
    colour: str | None
    heading: float
    distance: float
    salience: float


@dataclass(frozen=True)
class Noise:
    """Chances of error. The defaults make its dialogs about as telling as people's (docs/results.md)."""

    overlook: float = 0.35  # each glimpse of a thing
    miss_colour: float = 0.1
    mistake_colour: float = 0.1
    miss_room: float = 0.05


class Percept(NamedTuple):
    room: str | None
    things: list[Seen]

    def find(self, name: str) -> list[Seen]:
        return sorted((seen for seen in self.things if is_a(seen.name, name)), key=lambda seen: seen.distance)


@dataclass
class _Glimpses:
    places: list[tuple[float, float]] = field(default_factory=list)  # distance, heading
    colours: list[str] = field(default_factory=list)


@lru_cache(maxsize=4096)
def _survey(view: View) -> tuple[str | None, dict[str, _Glimpses]]:
    things: dict[str, _Glimpses] = {}
    rooms: Counter[str] = Counter()
    for text, heading, elevation in view.captions:
        for name, colour in mentions(text):
            if name in ROOMS:
                rooms[name] += 1
            elif elevation <= 0:  # people seldom speak of what is overhead
                glimpses = things.setdefault(name, _Glimpses())
                glimpses.places.append((NEAR_M if elevation < 0 else 3.5, heading))
                glimpses.colours += [colour] if colour else []
    for label, heading, distance in view.objects:
        for name, _ in mentions(label)[-1:]:
            if name not in ROOMS:
                things.setdefault(name, _Glimpses()).places.append((distance, heading))
    guessed = rooms.most_common(1)[0][0] if rooms else None
    return (view.room and room_name(view.room)) or guessed, things


def perceive(view: View, noise: Noise, random: Random) -> Percept:
    room, things = _survey(view)
    seen = []
    for name, glimpses in things.items():
        if random.random() < noise.overlook ** len(glimpses.places):
            continue
        colour = None
        if glimpses.colours and random.random() > noise.miss_colour:
            colour = random.choice(glimpses.colours)
            if random.random() < noise.mistake_colour:
                colour = MISTAKEN_FOR.get(colour, colour)
        distance = min(glimpses.places)[0]
        nearest = [heading for away, heading in glimpses.places if away == distance]
        heading = math.atan2(sum(map(math.sin, nearest)), sum(map(math.cos, nearest)))
        interest = 0.0 if name in BACKGROUND else 0.15 if name in _DULL else 1.0
        salience = interest * math.sqrt(len(glimpses.places)) * (1.5 if colour else 1) * random.uniform(0.4, 1)
        seen.append(Seen(name, colour, heading, distance, salience))
    seen.sort(key=lambda thing: -thing.salience)
    return Percept(room if random.random() > noise.miss_room else None, seen)


def room_of(view: View) -> str | None:
    """The room without noise: one may fail to name a room, but notices walking out of it."""
    return _survey(view)[0]
