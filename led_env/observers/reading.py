"""One view's own captions, objects and room label, sorted by what they name."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from led_env.observers import habits
from led_env.observers.lexicon import THINGS, room_name
from led_env.observers.phrases import Phrase, phrases
from led_env.observers.view import View

_DOORS = ("door", "doorway")
_LARGE = frozenset(name for name, value in habits.LANDMARK.items() if value >= 0.5) - {"stairs"}


@dataclass
class Sightings:
    """Every time that one view's captions and objects name a thing."""

    phrases: list[Phrase] = field(default_factory=list)
    low: list[float] = field(default_factory=list)  # the headings of captions that look down
    level: list[float] = field(default_factory=list)
    objects: dict[float, float] = field(default_factory=dict)  # distance to heading: one entry per object
    subject: int = 0  # low captions that begin with it, as they do when it fills the picture
    rests_on: str | None = None


class Reading(NamedTuple):
    room: str | None  # its label, or else the kind that most captions name
    things: dict[str, Sightings]
    rooms: Counter[str]  # how many captions name each kind of room
    doors: int  # low captions that show a door
    directed: bool  # whether its headings mean anything
    appeal: float  # log-odds that people stop here, as far as can be judged from a step away; about 0 on average


def read(view: View) -> Reading:
    reading = view.memo.get(Reading)
    if reading is None:
        reading = view.memo[Reading] = _read_anew(view)
    return reading


def _read_anew(view: View) -> Reading:
    things: dict[str, Sightings] = defaultdict(Sightings)
    rooms: Counter[str] = Counter()
    for text, heading, elevation in view.captions:
        named = phrases(text)
        for at, phrase in enumerate(named):
            if phrase.is_room:
                rooms[phrase.name] += 1
                continue
            seen = things[phrase.name]
            seen.phrases.append(phrase)
            if elevation <= 0:
                (seen.low if elevation < 0 else seen.level).append(heading)
            seen.subject += at == 0 and elevation < 0
            seen.rests_on = _support(named, at) or seen.rests_on
    for label, heading, distance in view.objects:
        for phrase in phrases(label)[:1]:
            if not phrase.is_room:
                things[phrase.name].phrases.append(phrase)
                things[phrase.name].objects[distance] = heading
    guessed = rooms.most_common(1)[0][0] if rooms else None
    room = (view.room and room_name(view.room)) or guessed
    doors = sum(len(things[name].low) for name in _DOORS if name in things)
    return Reading(room, dict(things), rooms, doors, _is_directed(things), _appeal(room, things, doors))


def _support(named: tuple[Phrase, ...], at: int) -> str | None:
    """What a caption's phrase is on, as in "a vase on a table" and "a wall with a clock"."""
    phrase, support = named[at], None
    if at + 1 < len(named) and named[at + 1].link == "on" and phrase.link != "on":
        support = named[at + 1].name
    elif at and phrase.link == "with" and named[0].name == "wall":
        support = "wall"
    stands_by_it = support == "wall" and phrase.name in THINGS and phrase.name not in habits.HUNG_ON_WALLS
    return None if stands_by_it else support


def _appeal(room: str | None, things: dict[str, Sightings], doors: int) -> float:
    """People stop where large furniture fills the view, and not walls or doors."""
    large = [seen for name, seen in things.items() if name in _LARGE]
    walls = len(things["wall"].low) if "wall" in things else 0
    return (
        habits.ROOM_APPEAL.get(room or "", 0.0)
        + 0.3 * math.log1p(sum(len(seen.low) for seen in large))
        + 0.55 * math.log1p(sum(seen.subject for seen in large))
        + 0.25 * math.log1p(len(large))
        - 0.17 * min(doors, 4)
        - 0.45 * math.log1p(walls)
    )


def _is_directed(things: dict[str, Sightings]) -> bool:
    """Captions that are plain strings all have heading 0, which then says nothing."""
    return any(any(seen.low) or any(seen.level) or seen.objects for seen in things.values())
