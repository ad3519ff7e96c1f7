"""What a view shows, before any noise: its things, how near and how striking each is, and the kind of place."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

from led_env.observers import habits
from led_env.observers.lexicon import ROOMS, THINGS, room_name
from led_env.observers.phrases import Phrase, phrases
from led_env.observers.view import Exit, View

NEAR = 1.6  # a thing with this much nearness is within a step or two
STAIR_RISE_M = 0.35  # a step that climbs this much is on stairs
_SHARPNESS = 2.0  # people know what they stand at better than the fitted model does, so its favourite is drawn more
_PULL = 2.0  # how strongly a more appealing place draws the vantage
_ALIKE_M = 3.0
_SIGHT_M = 5.0  # a place farther off than this is not seen into
_FULL_VIEW = 24  # captions per node in Matterport's houses; where there are fewer, each counts for more
_DOORS = ("door", "doorway")
_LARGE = frozenset(name for name, value in habits.LANDMARK.items() if value >= 0.5) - {"stairs"}
_REACH_M = 2.2  # an object nearer than this counts as close


@dataclass
class Sightings:
    """Every time that one view's captions and objects name a thing."""

    phrases: list[Phrase] = field(default_factory=list)
    low: list[float] = field(default_factory=list)  # the headings of captions that look down
    level: list[float] = field(default_factory=list)
    objects: dict[float, float] = field(default_factory=dict)  # distance to heading: one entry per object
    subject: int = 0  # low captions that begin with it, as they do when it fills the picture
    rests_on: str | None = None


_UNSEEN = Sightings()


class Reading(NamedTuple):
    """One view's own captions, objects and label, sorted by what they name."""

    room: str | None
    things: dict[str, Sightings]
    rooms: Counter[str]
    directed: bool
    appeal: float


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


class NextRoom(NamedTuple):
    name: str
    way: Exit


class Weighted(NamedTuple):
    """Names to draw from, with their cumulative weights."""

    names: list[str]
    totals: list[float]


class Scene:
    """The reading of one view. It is shared between games, so nothing may change it."""

    def __init__(self, view: View) -> None:
        self.room, own, self.rooms_in_sight, _, plain_appeal = _read(view)
        self.next_rooms = sorted(
            (
                NextRoom(room, way)
                for way, there in view.nearby
                if (room := room_of(there)) and self.room and room != self.room
            ),
            key=lambda next_room: next_room.way.distance,
        )
        ways = [way for way, _ in view.nearby] or list(view.exits)
        self.num_ways = len(ways)
        self.stairs = _stairs(ways)
        # `one_sided` is 0 with exits all around, and 1 with all of them towards `open_heading`, as against a wall.
        self.open_heading, self.one_sided = _mean_direction([way.heading for way in ways])
        self.doors = sum(len(own[name].low) for name in _DOORS if name in own)
        self.things = _things(view, on_stairs=self.stairs is not None)
        notable = [thing for thing in self.things.values() if is_notable(thing.name)]
        self.to_describe = _weighted({thing.name: thing.interest for thing in notable})
        landmarks = {thing.name: thing.closeness for thing in notable if thing.name not in habits.BACKGROUND}
        self.to_stand_at = _weighted(
            {name: _SHARPNESS * value - 2 * self.things[name].far for name, value in landmarks.items()}
        )
        # On the spot one can also judge the floor space, and whether there is something to stand at.
        space = 0.6 * math.log(max(len(ways), 1) / 4) - 0.5 * (self.one_sided - 0.4)
        space += 0.5 * (min([2.5, *(way.distance for way in ways)]) - 1.4) - (self.stairs == "middle")
        self.appeal = 0.8 * plain_appeal + space + 0.15 * (max([0.0, *landmarks.values()]) - 3.5)
        self.alike = [index for index, (way, there) in enumerate(view.nearby) if _is_alike(view, way, there)]
        self.pulls = [math.exp(_PULL * (appeal_of(view.nearby[index].view) - plain_appeal)) for index in self.alike]
        self.colours = tuple(dict.fromkeys(colour for thing in self.things.values() for colour in thing.colours))

    def __deepcopy__(self, memo: object) -> "Scene":
        return self


def scene_of(view: View) -> Scene:
    key = (Scene, len(view.nearby))
    scene = view.memo.get(key)
    if scene is None:
        scene = view.memo[key] = Scene(view)
    return scene


def room_of(view: View) -> str | None:
    """The kind of room: its label, or else the one that most captions name."""
    return _read(view).room


def appeal_of(view: View) -> float:
    """Log-odds that people stop at a place, as far as can be judged before going there. The average is near 0."""
    return _read(view).appeal


def sightings_of(view: View) -> dict[str, Sightings]:
    return _read(view).things


def rooms_seen_from(view: View) -> Counter[str]:
    """How many captions name each kind of room."""
    return _read(view).rooms


def are_together(first: Thing | None, second: Thing | None) -> bool:
    """Whether two things are seen in much the same direction."""
    return _alignment(first, second) > 0.5


def are_apart(first: Thing | None, second: Thing | None) -> bool:
    return _alignment(first, second) < -0.5


def _alignment(first: Thing | None, second: Thing | None) -> float:
    if first is None or second is None or first.heading is None or second.heading is None:
        return 0.0
    return math.cos(first.heading - second.heading)


def is_misplaced(name: str, room: str | None) -> bool:
    return room in ROOMS and room not in habits.BELONGS_IN.get(name, (room,))


def is_notable(name: str) -> bool:
    first, _, last = name.rpartition(" ")
    return last not in habits.UNREMARKABLE and first not in habits.PEOPLE


def _read(view: View) -> Reading:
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
            support: str | None
            if at + 1 < len(named) and named[at + 1].link == "on" and phrase.link != "on":
                support = named[at + 1].name
            else:
                support = "wall" if at and phrase.link == "with" and named[0].name == "wall" else None
            if support and (support != "wall" or phrase.name in habits.HUNG_ON_WALLS or phrase.name not in THINGS):
                seen.rests_on = support
    for label, heading, distance in view.objects:
        for phrase in phrases(label)[:1]:
            if not phrase.is_room:
                things[phrase.name].phrases.append(phrase)
                things[phrase.name].objects[distance] = heading
    guessed = rooms.most_common(1)[0][0] if rooms else None
    room = (view.room and room_name(view.room)) or guessed
    return Reading(room, dict(things), rooms, _is_directed(things), _appeal(room, things))


def _appeal(room: str | None, things: dict[str, Sightings]) -> float:
    """People stop where large furniture fills the view, and not walls or doors."""
    large = [seen for name, seen in things.items() if name in _LARGE]
    doors, walls = (sum(len(things[name].low) for name in names if name in things) for names in (_DOORS, ["wall"]))
    return (
        habits.ROOM_APPEAL.get(room or "", 0.0)
        + 0.3 * math.log1p(sum(len(seen.low) for seen in large))
        + 0.55 * math.log1p(sum(seen.subject for seen in large))
        + 0.25 * math.log1p(len(large))
        - 0.17 * min(doors, 4)
        - 0.45 * math.log1p(walls)
    )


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
    room = room_of(view)
    places = [(way, room_of(there), sightings_of(there)) for way, there in view.nearby if way.distance < _SIGHT_M]
    total_weight = sum(math.exp(-way.distance / 2.5) for way, _, _ in places) + 1e-9
    num_same = sum(room is not None and other == room for _, other, _ in places)
    for way, other, things in places:
        weight = math.exp(-way.distance / 2.5) / total_weight if _is_directed(things) else 0.0
        for name, seen in things.items():
            headings, thing = seen.low + seen.level, found[name]
            thing.towards += weight * sum(math.exp(-4 * (1 + math.cos(way.heading - at))) for at in headings)
            thing.most_low = max(thing.most_low, len(seen.low))
            amount = math.log1p(len(headings) + bool(seen.objects))
            if room is not None and other == room:
                thing.same_room += amount / num_same
                thing.phrases += seen.phrases
            else:
                thing.other_room += amount / (len(places) - num_same)
    return found


def _is_directed(things: dict[str, Sightings]) -> bool:
    """Captions that are plain strings all have heading 0, which then says nothing."""
    return any(any(seen.low) or any(seen.level) or seen.objects for seen in things.values())


def _things(view: View, on_stairs: bool) -> dict[str, Thing]:
    own, nearby = sightings_of(view), _from_nearby(view)
    directed, room = _is_directed(own), room_of(view)
    weight = max(_FULL_VIEW / (len(view.captions) + 3), 1)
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
        _mean_direction(headings)[0] if headings and directed else None,
        nearness,
        presence + habits.INTEREST.get(name, habits.USUAL_INTEREST),
        nearness + habits.LANDMARK.get(name, habits.USUAL_LANDMARK),
        count if count > 1 else None,
        seen.rests_on,
        metres,
        underfoot or nearness >= 3 or (metres or _REACH_M) < 1.3 or len(seen.low) >= max(around.most_low, 1),
    )


def _is_alike(view: View, way: Exit, there: View) -> bool:
    """Whether a place one step away has much the same things in sight. Few captions are each taken as written."""
    level = way.distance < _ALIKE_M and abs(way.rise) < STAIR_RISE_M
    return level and room_of(there) == room_of(view) and len(view.captions) >= _FULL_VIEW / 3


def _stairs(ways: list[Exit]) -> Literal["top", "bottom", "middle"] | None:
    up = any(way.rise > STAIR_RISE_M for way in ways)
    down = any(way.rise < -STAIR_RISE_M for way in ways)
    if up and down:
        return "middle"
    return "bottom" if up else "top" if down else None


def _mean_direction(headings: list[float]) -> tuple[float, float]:
    """The mean heading, and from 0 to 1 how much the headings agree."""
    east, north = sum(map(math.sin, headings)), sum(map(math.cos, headings))
    return math.atan2(east, north), math.hypot(east, north) / max(len(headings), 1)


def _weighted(log_weights: dict[str, float]) -> Weighted:
    return Weighted(list(log_weights), list(accumulate(map(math.exp, log_weights.values()))))
