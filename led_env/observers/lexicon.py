"""The words that the scripted Observer knows, and finding them in text."""

import re
from functools import lru_cache
from typing import NamedTuple


def _synonyms(text: str) -> dict[str, tuple[str, ...]]:
    groups = [tuple(" ".join(word.split()) for word in group.split("/")) for group in text.split(",")]
    return {group[0]: group for group in groups}


THINGS = _synonyms(
    """couch/sofa/sectional/loveseat, armchair/recliner/lounge chair/sofa chair, chair/seat, stool/barstool,
    ottoman/footstool, bench, pew, table, coffee table, dining table, pool table/billiard table, desk,
    nightstand/bedside table/night stand/end table/side table, bed, bedspread/blanket/comforter/bedding/quilt,
    pillow/cushion, dresser/chest of drawers, wardrobe/armoire, cabinet/cupboard, shelf/shelves/shelving,
    bookcase/bookshelf/bookshelves, counter/countertop/counter top, island, bar, sink/washbasin/basin, vanity,
    toilet, bathtub/tub/bath tub, hot tub/jacuzzi, shower, towel, mirror, fridge/refrigerator, stove/oven,
    microwave, washer/washing machine, dryer, fireplace/mantel/fire place, television/tv, computer/laptop/monitor,
    piano, clock, lamp, chandelier, fan, painting/picture/artwork/poster, statue/sculpture, vase, plant,
    flower, tree, grass/lawn, rug/mat, carpet, curtain/blinds/drapes, window, door, doorway/archway,
    stairs/staircase/stairway/stair/steps, railing/banister, pillar/column, pool/swimming pool,
    fountain, altar, treadmill, bike/bicycle, car, grill, fence, clothes, basket, trash can/bin, box,
    book, furniture, floor/flooring, wall, ceiling"""
)
ROOMS = _synonyms(
    """bedroom, bathroom/restroom/bath room, closet, kitchen, dining room/dining area/dinning room,
    living room/family room/livingroom/familyroom/sitting room/lounge, hallway/hall/corridor,
    entryway/foyer/lobby/entrance, office/study, library, laundry room/utility room/laundryroom/utilityroom,
    garage, gym/workout room/exercise room, game room/rec room, theater/tv room, spa/sauna,
    meeting room/conference room/meetingroom, classroom, church/chapel, patio/porch/terrace/deck, balcony,
    stairwell, yard/garden/backyard"""
)
COLOURS = _synonyms(
    """white, black, gray/grey, brown, beige/tan/cream, red/reddish/maroon, orange, yellow, gold/golden, green,
    blue/teal, purple, pink, silver/steel, wooden/wood/hardwood, glass, marble/granite, tiled/tile, stone,
    brick, metal/iron, leather, wicker, striped, floral/patterned"""
)
MISTAKEN_FOR = {
    "white": "beige", "beige": "brown", "brown": "black", "black": "gray", "gray": "white", "red": "orange",
    "orange": "yellow", "yellow": "beige", "green": "blue", "blue": "gray", "purple": "pink", "pink": "red",
    "wooden": "brown",
}  # fmt: skip
KINDS = {
    "table": ("coffee table", "dining table", "nightstand"),
    "chair": ("armchair",),
    "rug": ("carpet",),
    "carpet": ("rug",),
    "door": ("doorway",),
    "doorway": ("door",),
    "bedspread": ("bed",),
    "furniture": ("couch", "armchair", "chair", "table", "desk", "bed", "dresser", "bench", "cabinet"),
}
PLURAL = frozenset(("stairs", "shelves", "bookshelves", "steps", "clothes", "blinds", "drapes"))
UNCOUNTED = frozenset(("grass", "bedding", "shelving", "artwork", "furniture", "flooring"))
# Matterport's room labels that are not how people name the room.
_ROOM_LABELS = {
    "toilet": "bathroom", "rec": "game room", "tv": "theater", "workout": "gym", "outdoor": "yard",
    "stairs": "stairwell",
}  # fmt: skip

_NAMES = {word: name for table in (THINGS, ROOMS, COLOURS) for name, words in table.items() for word in words}
_WORD = re.compile(rf"\b({'|'.join(sorted(_NAMES, key=len, reverse=True))})(?:e?s)?\b")


class Mention(NamedTuple):
    name: str  # a key of THINGS or ROOMS
    colour: str | None = None


@lru_cache(maxsize=1 << 16)
def mentions(text: str) -> tuple[Mention, ...]:
    """The things and rooms that a text names, each with the colour or material said just before it."""
    found = []
    colour, colour_end = None, 0
    for match in _WORD.finditer(text.lower()):
        name = _NAMES[match.group(1)]
        adjacent = match.start() - colour_end <= 1
        if name in COLOURS:
            colour, colour_end = (colour if colour and adjacent else name), match.end()
        else:
            found.append(Mention(name, colour if adjacent else None))
    return tuple(found)


def last_colour(text: str) -> str | None:
    """The colour that a text ends on, as "is the couch green" does."""
    names = [_NAMES[word] for word in _WORD.findall(text.lower())]
    return names[-1] if names and names[-1] in COLOURS else None


def room_name(label: str) -> str | None:
    """A room label as a key of ROOMS."""
    return _ROOM_LABELS.get(label) or next((m.name for m in mentions(label) if m.name in ROOMS), None)


def is_a(name: str, wanted: str) -> bool:
    return name == wanted or name in KINDS.get(wanted, ())
