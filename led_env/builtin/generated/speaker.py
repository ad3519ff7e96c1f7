"""What a person standing in a scene might say about it. It sees the scene itself, never its captions."""

import math
from random import Random

from led_env.builtin.generated.english import counted, indefinite, listed, plural
from led_env.builtin.generated.furnishing import Piece
from led_env.builtin.generated.kinds import STAIRCASE
from led_env.builtin.generated.plan import Room
from led_env.builtin.generated.scene import Scene, Sighting
from led_env.builtin.generated.tables import templates, usual

NAMES_LOOK = 0.6
WITHIN_REACH_M = 1.5
# How readily people speak of a thing of each place. They favour what a map would show.
_INTEREST = {"free": 1.0, "wall": 1.0, "flat": 0.8, "tall": 0.7, "small": 0.35, "hung": 0.25, "ceiling": 0.08}


_I_AM = templates(
    """I am {}. | I'm {}. | I am standing {}. | I'm standing {}. | {}. | im {} | Standing {}. | I am {}. | I'm {}.
    | You'll find me {}. | I'm currently {}. | Right now I am {}. | I'm waiting {}. | I seem to be {}. | We are {}."""
)
_ROOM = templates(
    """in {a} | in {a} | in {a} | in the {name} | in what looks like {a} | in a small {name} | in a large {name}
    | in some kind of {name} | inside {a} | in {a}, I think | in a big open {name} | in a long narrow {name}"""
)
_SEES = templates(
    """There is {}. | I see {}. | I can see {}. | It has {}. | There's {} in here. | {}. | The room has {}.
    | There is {} in the middle of the room. | There's {} against the wall. | There is {} in the corner. | Also {}.
    | On one side there is {}. | Around me are {}. | I also see {}. | You should see {}. | Look for {}."""
)
_SEES_NEAR = templates(
    """There is {} next to me. | In front of me is {}. | To my left is {}. | There's {} on my right.
    | Behind me there is {}. | {} is right beside me. | I have {} directly in front of me. | I'm facing {}."""
)
_SEES_FAR = templates(
    """Across the room is {}. | I can see {} in the distance. | There is {} at the far end. | Further away I see {}.
    | On the other side of the room there's {}. | I'm looking towards {}."""
)
_NEAR = templates(
    """next to {} | in front of {} | right next to {} | by {} | near {} | right in front of {} | beside {} | behind {}
    | at the end of {} | close to {} | at {} | to the left of {} | on the right side of {} | at the corner of {}
    | a step away from {} | directly behind {} | facing {} | with my back to {} | just past {} | closest to {}"""
)
_AT_BED = templates("at the foot of {} | at the end of {} | next to {} | on the left side of {} | at the side of {}")
_ON = templates("on {} | in the middle of {} | on the edge of {} | at the corner of {} | just off {}")
_IN_DOORWAY = templates(
    """in the doorway | just inside the door | in the doorway to the {other} | at the entrance of the {own}
    | in the door between the {own} and the {other} | just outside the {other} | right by the door to the {other}
    | at the entrance to the room | on the threshold | in the opening that leads to the {other}"""
)
_NEXT_ROOM = templates(
    """It is next to {}. | I can see {} through the door. | It opens onto {}. | There is {} off to one side.
    | It's connected to {}. | The next room is {}. | Behind me is {}. | A doorway leads to {}. | It's just off {}."""
)
_FLOOR = templates("The floor is {}. | {} floor. | It has {} floors. | The flooring is {}. | I'm on a {} floor.")
_WALLS = templates("The walls are {}. | {} walls. | It has {} walls.")
_NOT_ROOM = templates(
    """I am not in the {name}. | I'm not in {a}. | This is not {a}. | It isn't the {name}. | Not the {name}.
    | I'm nowhere near the {name}. | It's definitely not {a}. | I have left the {name}. | I am not in {a}.
    | I'm no longer in the {name}. | I don't think this is {a}. | Anywhere but the {name}. | not in the {name}"""
)
_NOT_THING = templates(
    """There is no {name}. | I don't see {a}. | No {name} here. | I can't see any {many}. | There isn't {a}.
    | I do not see {a} anywhere. | I'm not near the {name}. | It doesn't have {a}. | I am not next to {a}.
    | There are no {many} in here. | It's a room without {a}. | I am far from the {name}. | I cannot see the {name}."""
)


class Speaker:
    """Makes sentences about the place at `node`. It remembers what it has named, so as to add something new."""

    def __init__(self, scene: Scene, node: int, random: Random) -> None:
        self.scene, self.node, self.random = scene, node, random
        self._named: set[Piece] = set()

    @property
    def room(self) -> Room:
        return self.scene.viewpoints[self.node].room

    def noun(self, piece: Piece, names_look: float = NAMES_LOOK) -> str:
        """As in "big tan sofa", without an article."""
        phrase = usual(piece.thing.names, self.random)
        if self.random.random() < names_look:
            phrase = f"{self.look(piece)} {phrase}"
        return f"{piece.shape} {phrase}" if self.random.random() < 0.3 * names_look else phrase

    def look(self, piece: Piece) -> str:
        return usual(piece.look.spoken, self.random, 2.2)

    def room_name(self, room: Room) -> str:
        return usual(room.kind.names, self.random, 3)

    def notice(self, count: int) -> list[Sighting]:
        """The most striking things in sight, and by preference those not yet named."""

        def interest(seen: Sighting) -> float:
            piece = seen.piece
            weight = _INTEREST[piece.thing.place] * piece.thing.radius**0.7 / (2.5 + seen.gap)
            weight *= (1 if piece.room is self.room else 0.3) * (0.15 if piece in self._named else 1)
            return weight * self.random.lognormvariate(0, 0.6)

        noticed = sorted(self.scene.sightings[self.node], key=interest, reverse=True)[:count]
        self._named.update(seen.piece for seen in noticed)
        return noticed

    def which_room(self) -> str:
        """What kind of room this is, sometimes with what is in it."""
        if self.room.kind.access == "outdoor" and self.random.random() < 0.7:
            where = self._say(
                ("outside", "outside on the {}", "outdoors, on a {}", "outside the house"), self.room_name(self.room)
            )
        else:
            name = self.room_name(self.room) if self.random.random() < 0.8 else self.random.choice(("room", "area"))
            where = self._say(_ROOM, a=indefinite(name), name=name)
        if self.random.random() < 0.4 and (noticed := self.notice(self.random.randint(1, 3))):
            where += f" with {listed([self._some(seen.piece) for seen in noticed])}"
        return self._say(_I_AM, where)

    def things(self) -> str:
        """One to three things in sight."""
        noticed = self.notice(self.random.choice((1, 1, 1, 2, 2, 3)))
        if not noticed:
            return self.floor()
        phrase, first = listed([self._some(seen.piece) for seen in noticed]), noticed[0]
        if len(noticed) == 1 and self.random.random() < 0.5:
            if first.gap < WITHIN_REACH_M:
                return self._say(_SEES_NEAR, phrase)
            if first.gap > 2 * WITHIN_REACH_M:
                return self._say(_SEES_FAR, phrase)
            return f"The {self.noun(first.piece, 0)} is {self.look(first.piece)}."
        return self._say(_SEES, phrase)

    def _some(self, piece: Piece) -> str:
        noun = self.noun(piece)
        phrase = plural(noun) if piece.count > 1 and self.random.random() < 0.4 else counted(noun, piece.count)
        with_it = [other for other in self.scene.furniture[piece.room] if other.beside is piece]
        if with_it and self.random.random() < 0.35:
            other = self.random.choice(with_it)
            after = " on it" if other.thing.place == "small" else self.random.choice(("", " next to it", " around it"))
            phrase += f" with {counted(self.noun(other), other.count)}{after}"
        return phrase

    def floor(self) -> str:
        return self._say(_FLOOR, usual(self.room.floor.spoken, self.random, 1.5))

    def walls(self) -> str:
        return self._say(_WALLS, usual(self.room.walls.spoken, self.random))

    def next_room(self) -> str:
        """What lies behind a door, usually a near one."""
        here = self.scene.viewpoints[self.node].position
        if not self.room.doors:
            return self.things()
        door = min(self.room.doors, key=lambda door: math.dist(here, door.centre) * self.random.uniform(0.4, 1))
        return self._say(_NEXT_ROOM, indefinite(self.room_name(door.beyond)))

    def storey(self) -> str:
        """Upstairs or downstairs, if the speaker can tell."""
        if self.scene.storeys == 1 or self.random.random() < 0.3:
            return self._say(("I can't tell which floor.", "Not sure what level this is.", "I don't see any stairs."))
        if self.room.storey == 0:
            return self._say(
                _I_AM, self._say(("downstairs", "on the ground floor", "on the first floor", "at the bottom"))
            )
        return self._say(_I_AM, self._say(("upstairs", "on the second floor", "on an upper level", "on the top floor")))

    def position(self) -> str:
        """Where in the room the speaker stands."""
        return self._say(_I_AM, self._on_stairs() or self._in_doorway() or self._by_things() or self._in_the_open())

    def _on_stairs(self) -> str | None:
        if self.room.kind is not STAIRCASE:
            return self._by_stairs()
        stairs, climbed = (
            self._say(("stairs", "stairs", "staircase", "steps")),
            self.scene.viewpoints[self.node].climbed,
        )
        if climbed:
            places = {0.25: "a few steps up from the bottom of", 0.5: "halfway up", 0.75: "a few steps from the top of"}
            return f"{self._say((places[climbed], places[climbed], 'on', 'in the middle of'))} the {stairs}"
        at_foot = self.node == self.scene.in_room[self.room][0] and self.room.storey < self.scene.storeys - 1
        ends = ("at the bottom of", "at the foot of") if at_foot or not self.room.storey else ("at the top of",)
        return f"{self._say((*ends, *ends, 'next to'))} the {stairs}"

    def _by_stairs(self) -> str | None:
        here = self.scene.viewpoints[self.node].position
        near = any(door.beyond.kind is STAIRCASE and math.dist(here, door.centre) < 1.3 for door in self.room.doors)
        if not near or self.random.random() < 0.4:
            return None
        if self.room.storey:
            return self._say(("at the top of the stairs", "by the stairs going down", "on the landing above the steps"))
        return self._say(("at the bottom of the stairs", "by the stairs going up", "at the base of the staircase"))

    def _in_doorway(self) -> str | None:
        here = self.scene.viewpoints[self.node].position
        for door in self.room.doors:
            if math.dist(here, door.centre) < 0.9 and self.random.random() < 0.7:
                return self._say(_IN_DOORWAY, own=self.room_name(self.room), other=self.room_name(door.beyond))
        return None

    def nearest(self) -> list[Piece]:
        """The things within reach, the most obvious first."""
        near = [seen for seen in self.scene.sightings[self.node] if seen.gap < WITHIN_REACH_M]
        near.sort(key=lambda seen: (seen.gap + 0.5) / _INTEREST[seen.piece.thing.place] * self.random.uniform(0.5, 1))
        return [seen.piece for seen in near if seen.piece.thing.place != "ceiling"]

    def _by_things(self) -> str | None:
        near = self.nearest()[:2]
        if not near or self.random.random() < 0.07:
            return None
        names = [f"the {self.noun(piece, 0.3)}" for piece in near]
        if len(near) == 2 and self.random.random() < 0.25:
            return self._say(("between {} and {}", "in between {} and {}", "halfway between {} and {}"), *names)
        thing = near[0].thing
        phrase = self._say(
            _ON if thing.place == "flat" else _AT_BED if thing.mistaken_for == "bed" else _NEAR, names[0]
        )
        if len(near) == 2 and self.random.random() < 0.25:
            phrase += self._say((", near {}", ", on the side closest to {}", " with {} on my left", " by {}"), names[1])
        return phrase

    def _in_the_open(self) -> str:
        box, here = self.room.box, self.scene.viewpoints[self.node].position
        name = self._say(("room", self.room_name(self.room)))
        if math.dist(here, box.at(0.5, 0.5)) < 0.25 * max(box.sides):
            return self._say(("in the middle of the {}", "in the center of the {}"), name)
        return self._say(("in the corner of the {}", "at one end of the {}", "at the back of the {}"), name)

    def _rival(self, rooms: list[Room]) -> Room:
        """One of `rooms`: most often a large one that fits what has been said, since ruling that out tells most."""
        said = {piece.thing.mistaken_for for piece in self._named}

        def fit(room: Room) -> float:
            shared = said & {piece.thing.mistaken_for for piece in self.scene.furniture[room]}
            return len(self.scene.in_room[room]) * (1 + len(shared) + 2 * (room.kind is self.room.kind)) ** 3

        return self.random.choices(rooms, [fit(room) for room in rooms])[0]

    def elsewhere(self) -> Room | None:
        """A room of another kind than this one."""
        others = [room for room in self.scene.rooms if set(room.kind.names).isdisjoint(self.room.kind.names)]
        return self._rival(others) if others else None

    def absent(self) -> Piece | None:
        """A striking thing in another room, of which none is in sight."""
        in_sight = {name for seen in self.scene.sightings[self.node] for name in seen.piece.thing.names}
        others = [room for room in self.scene.rooms if room is not self.room]
        pieces = self.scene.furniture[self._rival(others)] if others else []
        pieces = [piece for piece in pieces if in_sight.isdisjoint(piece.thing.names)]
        weights = [_INTEREST[piece.thing.place] * piece.thing.radius for piece in pieces]
        return self.random.choices(pieces, weights)[0] if pieces else None

    def denial(self) -> str:
        """Where the speaker is not, or what is not there."""
        if self.random.random() < 0.4 and (piece := self.absent()):
            name = self.noun(piece, 0.15)
            return self._say(_NOT_THING, a=indefinite(name), name=name, many=plural(name))
        if room := self.elsewhere():
            name = self.room_name(room)
            return self._say(_NOT_ROOM, a=indefinite(name), name=name)
        return self.things()

    def _say(self, templates: tuple[str, ...], *phrases: str, **named: str) -> str:
        return self.random.choice(templates).format(*phrases, **named)
