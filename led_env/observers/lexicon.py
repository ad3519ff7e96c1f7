"""The words whose meaning the scripted Observer knows, and finding them in text.

These lists give synonyms and kinds. They do not limit what it can talk about: see `phrases.py`.
"""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple


def _synonyms(text: str) -> dict[str, tuple[str, ...]]:
    groups = [tuple(" ".join(word.split()) for word in group.split("/")) for group in text.split(",")]
    return {group[0]: group for group in groups}


def word_set(text: str) -> frozenset[str]:
    """The entries of a list that is separated by commas."""
    return frozenset(_synonyms(text))


THINGS = _synonyms(
    """couch/sofa/sectional/loveseat/love seat/settee, armchair/recliner/sofa chair/arm chair/easy chair,
    lounge chair/lounger/chaise/chaise lounge/deck chair, chair/seat/seating, stool/bar stool/barstool,
    ottoman/footstool/foot stool/footrest, bench, pew, table, coffee table, dining table/dining room table,
    pool table/billiard table/billiards table, ping pong table, desk, nightstand/night stand/bedside table,
    end table/side table, bed, headboard, bedspread/blanket/comforter/bedding/quilt/bed spread/duvet/sheet/bedsheet/
    spread/cover/bed cover/throw, pillow/cushion, dresser/chest of drawers/bureau/drawer, wardrobe/armoire,
    cabinet/cupboard/sideboard/hutch, shelf/shelves/shelving, bookcase/bookshelf/bookshelves/book case/book shelf,
    counter/countertop/counter top/worktop, island, bar, sink/washbasin/basin, vanity, toilet/commode/toilet seat,
    bathtub/tub/bath tub/bath, hot tub/jacuzzi/hottub, shower/walk in shower/shower head,
    towel/hand towel/towel bar/towel rack, mirror, fridge/refrigerator,
    stove/oven/cooktop, microwave, dishwasher, washer/washing machine, dryer,
    fireplace/fire place/mantel/mantle/hearth, television/tv, computer/monitor/laptop, piano, clock, lamp, chandelier,
    fan, painting/picture/artwork/poster/photo/art/portrait/picture frame,
    statue/sculpture, vase, plant/planter/houseplant, flower,
    tree, bush/shrub/hedge, grass/lawn, rug/area rug/mat/doormat/runner, carpet/carpeting, curtain/blinds/drapes,
    window/windowpane/window frame/windowframe/window sill, door, doorway/archway/door way/arch/door frame/entrance,
    stairs/staircase/stairway/stair/steps/stair case/stair way,
    railing/banister/handrail/rail/bannister, pillar/column, pool/swimming pool, fountain, altar, treadmill,
    bike/bicycle, car, grill/barbecue, fence, clothes, basket, trash can/bin/trashcan/garbage can, box, book,
    whiteboard/white board, elevator/lift, furniture, floor/flooring/ground, wall, ceiling"""
)
ROOMS = _synonyms(
    """bedroom/bed room/guest room/hotel room, bathroom/restroom/bath room/washroom/powder room,
    closet/walk in closet, kitchen/kitchenette, dining room/dining area/dinning room/dining hall/dinning area,
    living room/family room/livingroom/familyroom/sitting room/lounge/living area/sitting area/seating area/den,
    hallway/hall/corridor/hall way, entryway/foyer/lobby/entry way/entrance hall, office/study, library,
    laundry room/utility room/laundryroom/utilityroom, garage, gym/workout room/exercise room,
    game room/rec room, theater/tv room/theatre/movie room, spa/sauna,
    meeting room/conference room/meetingroom, classroom, church/chapel, patio/porch/terrace/deck, balcony,
    stairwell/landing, yard/garden/backyard/courtyard"""
)
COLOURS = _synonyms(
    """white/whitish, black, gray/grey/grayish/greyish/charcoal, brown/brownish,
    beige/tan/cream/ivory/off white/tannish/creamy/creamish,
    red/reddish/maroon/burgundy, orange/orangish, yellow/yellowish, gold/golden/brass, green/greenish/olive,
    blue/teal/bluish/navy/turquoise, purple/violet/lavender/purplish,
    pink/pinkish, silver/steel/stainless/chrome,
    wooden/wood/hardwood/oak, glass, marble/granite, tiled/tile, stone/concrete/cement, brick, metal/iron, leather,
    wicker, striped/stripe/strip, patterned/floral/pattern/checkered/checkerboard/design/print"""
)
MATERIALS = word_set("wooden, glass, marble, tiled, stone, brick, metal, leather, wicker, striped, patterned")
# What another person might call the same colour.
SIMILAR_COLOURS = {
    "white": ("beige", "gray"), "beige": ("white", "brown"), "brown": ("wooden", "beige", "black"),
    "black": ("gray", "brown"), "gray": ("white", "beige", "black"), "red": ("orange", "brown", "pink"),
    "orange": ("red", "brown"), "yellow": ("beige", "gold"), "gold": ("yellow", "beige"), "green": ("blue", "gray"),
    "blue": ("gray", "green"), "purple": ("pink", "blue"), "pink": ("red", "purple"), "silver": ("gray",),
    "wooden": ("brown",), "marble": ("white", "gray", "beige"), "tiled": ("beige", "white", "gray"),
    "stone": ("gray", "beige"), "brick": ("red", "brown"), "metal": ("black", "silver"),
    "leather": ("brown", "black"), "wicker": ("brown", "beige"), "striped": ("patterned",),
}  # fmt: skip
# What also counts when someone asks for a thing.
KINDS = {
    "table": ("coffee table", "dining table", "end table", "nightstand", "desk"),
    "coffee table": ("table",), "dining table": ("table",), "end table": ("nightstand",),
    "nightstand": ("end table",), "chair": ("armchair", "lounge chair", "stool"), "armchair": ("chair",),
    "lounge chair": ("armchair", "chair"), "rug": ("carpet",), "carpet": ("rug",), "door": ("doorway",),
    "doorway": ("door",), "bedspread": ("bed",), "bed": ("bedspread", "headboard"), "counter": ("island", "vanity"),
    "island": ("counter",), "vanity": ("sink",), "shelf": ("bookcase",), "bookcase": ("shelf",),
    "bench": ("pew",), "pew": ("bench",), "plant": ("flower", "tree", "bush"), "hot tub": ("bathtub",),
    "furniture": ("couch", "armchair", "chair", "table", "coffee table", "dining table", "desk", "bed", "dresser",
                  "bench", "cabinet", "nightstand", "bookcase", "stool", "ottoman"),
}  # fmt: skip
OUTDOORS = word_set("patio, balcony, yard")
UNCOUNTED = word_set(
    """grass, bedding, shelving, artwork, art, furniture, flooring, seating, carpeting, carpet, water, equipment,
    wallpaper, paper, luggage, laundry, gravel"""
)
# Matterport's room labels that are not how people name the room.
_ROOM_LABELS = {
    "toilet": "bathroom", "rec": "game room", "tv": "theater", "workout": "gym", "outdoor": "yard",
    "stairs": "stairwell", "dining booth": "dining room", "other room": None, "junk": None, "no label": None,
}  # fmt: skip

_ALWAYS_PLURAL = word_set("stairs, shelves, bookshelves, steps, clothes, blinds, drapes")
_SINGULARS = {word: name for table in (THINGS, ROOMS, COLOURS) for name, words in table.items() for word in words}


def plural_of(noun: str) -> str:
    if noun in _ALWAYS_PLURAL or noun in UNCOUNTED or noun.endswith("drawers"):
        return noun
    if noun.endswith("lf"):
        return noun[:-1] + "ves"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


# Each form of a known term, to its key in THINGS, ROOMS or COLOURS.
NAMES = {plural_of(word): name for word, name in _SINGULARS.items()} | _SINGULARS
_STARTS_A_TERM = frozenset(term.split()[0] for term in NAMES if " " in term)
_THING_WORDS = [word for word, name in NAMES.items() if name in THINGS and " " not in word]
_WORD = re.compile(r"\w+|[,;:.?!]")


def is_plural(noun: str) -> bool:
    last = noun.rpartition(" ")[2]
    return last.endswith("s") and not last.endswith(("ss", "us", "is", "canvas")) and " of " not in noun


def singular_of(noun: str) -> str:
    if not is_plural(noun) or noun.rpartition(" ")[2] in _ALWAYS_PLURAL:
        return noun
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("sses", "xes", "ches", "shes")) else noun[:-1]


@lru_cache(maxsize=1 << 12)
def misspelt_thing(word: str) -> str | None:
    """The known thing that a word is nearly the name of, as "otoman" is."""
    close = get_close_matches(word, _THING_WORDS, n=1, cutoff=0.86) if len(word) > 4 else []
    return close[0] if close else None


def terms(text: str) -> list[str]:
    """The words and punctuation of a text, in lower case. A known term such as "coffee table" stays in one piece."""
    words = _WORD.findall(text.lower().replace("'", "").replace("\u2019", ""))
    found, at = [], 0
    while at < len(words):
        length = 1
        if words[at] in _STARTS_A_TERM:
            length = next((count for count in (3, 2) if " ".join(words[at : at + count]) in NAMES), 1)
        found.append(words[at] if length == 1 else " ".join(words[at : at + length]))
        at += length
    return found


class Mention(NamedTuple):
    name: str  # a key of THINGS or ROOMS
    colour: str | None = None


@lru_cache(maxsize=1 << 16)
def mentions(text: str) -> tuple[Mention, ...]:
    """The known things and rooms that a text names, each with the colour or material said just before it."""
    found = []
    colour = None
    for term in terms(text):
        name = NAMES.get(term)
        if name in COLOURS:
            colour = colour or name
            continue
        if name:
            found.append(Mention(name, colour))
        colour = None
    return tuple(found)


@lru_cache(maxsize=1 << 10)
def room_name(label: str) -> str | None:
    """A room label as a key of ROOMS, or as it is written if it is of no known kind."""
    label = " ".join(label.lower().replace("_", " ").split())
    if label in _ROOM_LABELS:
        return _ROOM_LABELS[label]
    return next((found.name for found in mentions(label) if found.name in ROOMS), label or None)
