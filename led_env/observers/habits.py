"""What people tend to mention, stand at and guess. The numbers were fitted to WAY's training dialogs and rounded."""

from led_env.observers.lexicon import word_set


def _by_name(groups: dict[float, str]) -> dict[str, float]:
    return {name: value for value, names in groups.items() for name in word_set(names)}


BACKGROUND = word_set("wall, floor, ceiling")
PEOPLE = word_set("person, people, man, woman, boy, girl, child")  # captioners imagine them
# Never worth naming unasked: the building itself, its fittings, and words about the picture.
UNREMARKABLE = PEOPLE | word_set(
    """ceiling, room, house, home, building, cabin, apartment, area, space, place, interior, light, lighting,
    fixture, handle, knob, hinge, switch, outlet, vent, frame, beam, trim, panel, paneling, molding, rod, hook,
    pipe, wire, cord, hole, crack, stain, paint, surface, design, decoration, decor, object, item, shadow,
    reflection, sky, sun, hotel, camera, tripod, roof, skylight, furniture, fan, unknown"""
)

# Log-odds of being named in a description, and of being named as the thing that one stands at.
INTEREST = _by_name(
    {
        1.6: "bedspread",
        1.1: "pillow, island, ottoman, table, pool table, ping pong table, rug, bathtub, couch, piano",
        0.8: """car, pew, stairs, carpet, chair, hot tub, washer, dryer, lounge chair, pool, bed, coffee table,
            treadmill, altar, fountain""",
        0.5: "floor, grass, bar, desk, vanity, dining table, bench, whiteboard, elevator",
        0.1: "shower, armchair, stool, sink, nightstand, end table, counter, flower, dresser, stove, toilet",
        -0.4: "wall, fireplace, doorway, pillar, fridge, lamp, tree, statue, cabinet",
        -2.0: "painting, mirror, chandelier",
    }
)
LANDMARK = _by_name(
    {
        1.5: "bed, island, table, stairs, ping pong table",
        0.9: "ottoman, car, piano, pool table, hot tub, coffee table, couch, bathtub, altar, fountain",
        0.5: "sink, chair, rug, stove, dining table, treadmill, bar, pew, washer, elevator",
        0.0: "doorway, lounge chair, desk, armchair, fridge, pillar, toilet, nightstand, end table, vanity, dryer",
        -0.3: "door, counter, fireplace, bench, pool, stool, shower, dresser, whiteboard, statue",
        -1.0: "window, plant, cabinet, railing, television, bookcase, wardrobe, shelf",
        -4.0: "pillow, bedspread, headboard, towel, book, chandelier, carpet",
    }
)
USUAL_INTEREST, USUAL_LANDMARK = -0.3, -1.7  # of everything else, things outside the lexicon included

# Log-odds that people stop in a kind of room. Others have 0.
ROOM_APPEAL = _by_name(
    {
        0.4: "kitchen, living room, bedroom",
        -0.6: "bathroom, hallway, balcony",
        -0.9: "patio, yard",
        -1.3: "stairwell, closet",
    }
)

# Where a thing belongs. Elsewhere it is more likely a captioner's mistake, or far off through a door.
BELONGS_IN = {
    name: word_set(rooms)
    for names, rooms in {
        "bed, bedspread, headboard, nightstand": "bedroom, spa",
        "toilet, shower, bathtub": "bathroom, spa",
        "sink": "bathroom, spa, kitchen, laundry room",
        "stove, fridge, microwave, island": "kitchen, dining room",
    }.items()
    for name in word_set(names)
}

# What a kind of room may well hold though no caption names it.
LIKELY_THINGS = {
    "bedroom": ("bedspread", "pillow", "nightstand", "rug", "dresser", "chair", "lamp"),
    "bathroom": ("sink", "mirror", "towel", "counter", "toilet", "rug"),
    "kitchen": ("counter", "sink", "cabinet", "stove", "fridge", "island"),
    "living room": ("coffee table", "rug", "pillow", "chair", "end table", "lamp"),
    "dining room": ("table", "chair", "rug"),
    "office": ("desk", "chair", "shelf"),
    "meeting room": ("table", "chair"),
    "hallway": ("doorway", "rug"),
    "entryway": ("door", "rug"),
    "patio": ("chair", "plant"),
    "balcony": ("railing",),
    "stairwell": ("railing",),
}

_FABRIC = ("white", "white", "beige", "gray", "brown", "black", "blue", "red")
_TIMBER = ("brown", "brown", "wooden", "wooden", "white", "black")
# The colours that a thing may be guessed to have. Others get a colour only from a caption.
LIKELY_COLOURS = {
    name: colours
    for names, colours in {
        "couch, armchair, chair, lounge chair, stool, ottoman, bench, bedspread, pillow, rug, curtain": _FABRIC,
        "table, coffee table, dining table, end table, nightstand, desk, dresser, cabinet, wardrobe, pew": _TIMBER,
        "bed, towel, wall, door": ("white", "white", "beige", "gray"),
        "sink, toilet, bathtub, washer, dryer, ceiling": ("white",),
        "counter, island, vanity, bar": ("white", "black", "marble", "brown", "gray"),
        "floor": ("wooden", "brown", "beige", "gray", "white", "tiled"),
        "carpet": ("beige", "gray", "white", "brown"),
        "piano, television, treadmill, computer": ("black",),
        "fridge, stove, microwave": ("silver", "white", "black"),
    }.items()
    for name in word_set(names)
}
# Things whose colour goes without saying, so that people seldom give it.
PLAIN = word_set("bed, sink, toilet, bathtub, washer, dryer, door, wall, television, fridge, stove, piano, computer")
# Things that captioners seldom imagine, so that one caption is enough to go by.
DISTINCTIVE = word_set(
    """whiteboard, elevator, piano, pool table, ping pong table, treadmill, altar, fountain, hot tub, car, bike, grill,
    computer, washer, dryer, dishwasher, statue, clock, chandelier"""
)
HUNG_ON_WALLS = word_set("painting, mirror, clock, television, whiteboard, shelf")
