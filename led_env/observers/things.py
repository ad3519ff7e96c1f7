"""The things in sight of a spot: how near and how striking each is, by its own view and those of nearby places."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from led_env.observers import habits
from led_env.observers.lexicon import ROOMS
from led_env.observers.phrases import Phrase
from led_env.observers.reading import Sightings, read
from led_env.observers.view import View

NEAR = 1.6  # a thing with this much nearness is within a step or two
FULL_VIEW = 24  # captions per node in Matterport's houses; where there are fewer, each counts for more
_SIGHT_M = 5.0  # a place farther off than this is not seen into
_REACH_M = 2.2  # an object nearer than this counts as close
_UNSEEN = Sightings()


class Thing(NamedTuple):
    """A thing in sight. `interest` and `closeness` are log-odds of naming it, and of standing at it."""

    name: str
    phrases: tuple[Phrase, ...]  # as this view's captions have it, or else as those of nearby places do
    colours: tuple[str, ...]  # with repeats
    glimpses: float  # how many captions and objects show it; those of nearby places count in part
    in_view: bool  # and not only in the views of nearby places
    heading: float | None
    nearness: float
    interest: float
    closeness: float
    number: int | None
    rests_on: str | None
    metres: float | None
    within_reach: bool  # no step would bring the Observer much nearer

    @property
    def far(self) -> bool:
        return not self.within_reach and self.nearness < NEAR


def things_in(view: View, on_stairs: bool) -> dict[str, Thing]:
    own, nearby = read(view).things, _from_nearby(view)
    directed, room = read(view).directed, read(view).room
    weight = max(FULL_VIEW / (len(view.captions) + 3), 1)
    things = {}
    for name in dict.fromkeys([*own, *nearby, *["stairs"] * on_stairs]):
        seen, around = own.get(name, _UNSEEN), nearby.get(name) or _FromNearby()
        underfoot = on_stairs and name == "stairs"
        if seen.phrases or around.phrases or underfoot:
            thing = _thing(name, seen, around, directed, underfoot, weight)
            if is_misplaced(name, room):
                thing = thing._replace(interest=thing.interest - 1.5, closeness=thing.closeness - 1.5)
            things[name] = thing
    return things


@dataclass
class _FromNearby:
    """What the places one step away show of a thing."""

    towards: float = 0.0  # in their views of this spot: such a thing stands beside it
    same_room: float = 0.0
    other_room: float = 0.0
    most_low: int = 0  # the most low captions that any of them has of it
    phrases: list[Phrase] = field(default_factory=list)


def _from_nearby(view: View) -> dict[str, _FromNearby]:
    found: dict[str, _FromNearby] = defaultdict(_FromNearby)
    room = read(view).room
    places = [(way, read(there)) for way, there in view.nearby if way.distance < _SIGHT_M]
    total_weight = sum(math.exp(-way.distance / 2.5) for way, _ in places) + 1e-9
    num_same = sum(room is not None and other.room == room for _, other in places)
    for way, other in places:
        weight = math.exp(-way.distance / 2.5) / total_weight if other.directed else 0.0
        for name, seen in other.things.items():
            headings, thing = seen.low + seen.level, found[name]
            thing.towards += weight * sum(math.exp(-4 * (1 + math.cos(way.heading - at))) for at in headings)
            thing.most_low = max(thing.most_low, len(seen.low))
            amount = math.log1p(len(headings) + bool(seen.objects))
            if room is not None and other.room == room:
                thing.same_room += amount / num_same
                thing.phrases += seen.phrases
            else:
                thing.other_room += amount / (len(places) - num_same)
    return found


def _thing(name: str, seen: Sightings, around: _FromNearby, directed: bool, underfoot: bool, weight: float) -> Thing:
    low, level, subject = map(math.log1p, (len(seen.low), len(seen.level), seen.subject))
    towards, metres = math.log1p(around.towards), min(seen.objects, default=None)
    in_view = bool(seen.low or seen.level or seen.objects or underfoot)
    by_distance = 0.0 if metres is None else 0.25 + 0.5 * max(_REACH_M - metres, 0)
    # The weights are those of a conditional logit model of which things people name.
    nearness = in_view + 0.2 * (low - level) + 0.5 * subject + by_distance + 2.5 * towards - 0.35 * around.same_room
    nearness += underfoot
    presence = 0.9 * in_view + 0.1 * (low + subject) + 0.6 * (towards + around.same_room) + 0.15 * around.other_room
    headings = [seen.objects[metres]] if metres is not None else seen.low or seen.level
    said = seen.phrases or around.phrases or [Phrase(name, name)]
    count = max([len(seen.objects), *(phrase.number or 0 for phrase in said)])
    return Thing(
        name,
        tuple(dict.fromkeys(said)),
        tuple(colour for phrase in (*seen.phrases, *around.phrases) for colour in phrase.colours),
        weight * len(seen.phrases) + 2 * around.same_room + around.other_room + 3 * underfoot,
        bool(seen.phrases) or underfoot,
        mean_direction(headings)[0] if headings and directed else None,
        nearness,
        presence + habits.INTEREST.get(name, habits.USUAL_INTEREST),
        nearness + habits.LANDMARK.get(name, habits.USUAL_LANDMARK),
        count if count > 1 else None,
        seen.rests_on,
        metres,
        underfoot or nearness >= 3 or (metres or _REACH_M) < 1.3 or len(seen.low) >= max(around.most_low, 1),
    )


def are_together(first: Thing | None, second: Thing | None) -> bool:
    """Whether two things are seen in much the same direction."""
    if first is None or second is None or first.heading is None or second.heading is None:
        return False
    return math.cos(first.heading - second.heading) > 0.5


def is_misplaced(name: str, room: str | None) -> bool:
    return room in ROOMS and room not in habits.BELONGS_IN.get(name, (room,))


def mean_direction(headings: list[float]) -> tuple[float, float]:
    """The mean heading, and from 0 to 1 how much the headings agree."""
    east, north = sum(map(math.sin, headings)), sum(map(math.cos, headings))
    return math.atan2(east, north), math.hypot(east, north) / max(len(headings), 1)
