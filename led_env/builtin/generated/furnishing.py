"""Putting things in rooms."""

from dataclasses import dataclass
from random import Random

from led_env.builtin.generated.looks import Look
from led_env.builtin.generated.plan import Box, Point, Room
from led_env.builtin.generated.things import COMPANIONS, THINGS, Thing

SAME_LOOK = 0.4  # the chance that a thing looks like the others of its kind in the building
MISTAKEN = 0.15  # the share of things that the captioner takes for something else
_SHAPES = ("large", "small", "big", "long", "round", "square", "tall", "little", "oval", "curved", "antique", "modern")
_ANY_THING = [name for name in THINGS if name != "stairs"]


@dataclass(frozen=True, eq=False)
class Piece:
    """A thing in a room, or a group of `count` alike."""

    thing: Thing
    room: Room
    position: Point
    look: Look
    shape: str
    count: int
    captioned_as: Thing
    beside: "Piece | None"  # what it lies on or belongs with


def furnish(rooms: list[Room], random: Random) -> dict[Room, list[Piece]]:
    """The things in each room: what its kind always has, some of what it may have, and a few oddities."""
    looks: dict[str, Look] = {}

    def make(entry: str, room: Room, beside: Piece | None = None) -> Piece:
        name = entry.rstrip("*")
        thing = THINGS[name]
        look = random.choice(thing.looks)
        if random.random() < SAME_LOOK:
            look = looks.setdefault(name, look)
        position = _place(thing, room.box, beside, random)
        count = random.choice((2, 2, 2, 3, 4, 4, 6, 8)) if entry.endswith("*") else 1
        seen_as = THINGS[thing.mistaken_for] if random.random() < MISTAKEN else thing
        return Piece(thing, room, position, look, random.choice(_SHAPES), count, seen_as, beside)

    furniture = {}
    for room in rooms:
        kind, area = room.kind, room.box.area
        extras = min(round(random.uniform(0.5, 1.1) * area**0.55), len(kind.sometimes))
        entries = [*kind.always, *random.sample(kind.sometimes, extras)]
        entries += [entry for entry in kind.always if entry.endswith("*")] * int(area / 30)
        entries += random.sample(_ANY_THING, int(random.random() * (1.2 + area / 25)))
        pieces = [make(entry, room) for entry in entries]
        furniture[room] = pieces + [
            make(entry, room, piece)
            for piece in pieces
            for entry in COMPANIONS.get(piece.thing.names[0], ())
            if random.random() < 0.45
        ]
    return furniture


def _place(thing: Thing, box: Box, beside: Piece | None, random: Random) -> Point:
    if beside:
        reach = beside.thing.radius * (0.4 if thing.place == "small" else 1)
        x, y = (value + random.uniform(-reach, reach) for value in beside.position)
        return min(max(x, box.west + 0.1), box.east - 0.1), min(max(y, box.south + 0.1), box.north - 0.1)
    shares = [random.betavariate(2.2, 2.2) * 0.9 + 0.05 for _ in range(2)]
    if thing.place in ("wall", "tall", "hung", "small"):
        axis = random.randrange(2)
        inset = min((thing.radius * 0.8 if thing.place == "wall" else 0.1) / box.sides[axis], 0.4)
        shares[axis], shares[1 - axis] = random.choice((inset, 1 - inset)), random.uniform(0.08, 0.92)
    return box.at(*shares)
