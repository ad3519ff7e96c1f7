"""Rooms, and what stands in them."""

from random import Random
from typing import NamedTuple

PAINT = {
    "white": "#f4f4f0", "black": "#202020", "gray": "#8c8c8c", "brown": "#7a4a24", "beige": "#dcc9a0",
    "red": "#c8322c", "orange": "#ee8a1e", "yellow": "#f0d830", "green": "#3c9a48", "blue": "#2f62c4",
    "purple": "#7d44a8", "pink": "#f09cc0",
}  # fmt: skip
FLOORING = {"wooden": "#e2c9a6", "tiled": "#dde6ea", "marble": "#eeeae2", "stone": "#cfcfc8"}

# A kind of room has the first two of its things, and some of the rest.
FURNITURE = {
    "bedroom": ("bed", "nightstand", "dresser", "wardrobe", "armchair", "rug", "desk", "curtain"),
    "bathroom": ("sink", "toilet", "bathtub", "shower", "towel", "cabinet", "rug"),
    "living room": ("couch", "coffee table", "armchair", "fireplace", "piano", "television", "rug", "plant"),
    "kitchen": ("counter", "fridge", "stove", "island", "stool", "cabinet", "sink"),
    "dining room": ("dining table", "chair", "cabinet", "vase", "clock", "rug", "curtain"),
    "office": ("desk", "chair", "bookcase", "computer", "couch", "plant", "clock"),
    "laundry room": ("washer", "dryer", "basket", "shelf", "sink", "cabinet"),
    "gym": ("treadmill", "bike", "bench", "towel", "television", "shelf"),
    "game room": ("pool table", "bar", "stool", "couch", "television", "ottoman"),
    "hallway": ("bench", "statue", "vase", "plant", "clock", "shelf", "rug", "ottoman"),
}
_SHARES = (7, 4, 3, 1.5, 1.5, 2, 1, 1, 1, 0)
LOOK_ALIKE = 0.35


class Piece(NamedTuple):
    name: str
    colour: str
    x: float
    y: float


class Room(NamedTuple):
    kind: str
    flooring: str
    storey: int
    box: tuple[float, float, float, float]  # west, south, east, north
    pieces: tuple[Piece, ...]


def furnish(storey: int, box: tuple[float, float, float, float], earlier: list[Room], random: Random) -> Room:
    """A new room. Some copy an earlier one but for a colour, as real houses repeat their bedrooms."""
    kind = random.choices(list(FURNITURE), _SHARES)[0]
    twins = [room for room in earlier if room.kind == kind]
    if twins and random.random() < LOOK_ALIKE:
        twin = random.choice(twins)
        flooring, things = twin.flooring, [(piece.name, piece.colour) for piece in twin.pieces]
        things[0] = things[0][0], random.choice([colour for colour in PAINT if colour != things[0][1]])
    else:
        names = [*FURNITURE[kind][:2], *random.sample(FURNITURE[kind][2:], random.randint(2, 4))]
        flooring, things = (random.choice(list(FLOORING)), [(name, random.choice(list(PAINT))) for name in names])
    west, south, east, north = box
    along_walls = [(x, y) for x in (0.12, 0.5, 0.88) for y in (0.12, 0.5, 0.88) if (x, y) != (0.5, 0.5)]
    pieces = [
        Piece(name, colour, west + x * (east - west), south + y * (north - south))
        for (name, colour), (x, y) in zip(things, random.sample(along_walls, len(things)), strict=True)
    ]
    return Room(kind, flooring, storey, box, tuple(pieces))


def hall(storey: int, box: tuple[float, float, float, float], random: Random) -> Room:
    """A stretch of hallway, with something at each end."""
    west, south, east, north = box
    pieces = [
        Piece(name, random.choice(list(PAINT)), x, random.choice((south + 0.3, north - 0.3)))
        for name, x in zip(random.sample(FURNITURE["hallway"], 2), (west + 0.6, east - 0.6), strict=True)
    ]
    return Room("hallway", random.choice(list(FLOORING)), storey, box, tuple(pieces))
