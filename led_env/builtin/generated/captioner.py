"""Captions of a scene: as vague and as often wrong as a model's, or as a building's owner might write them."""

import math
from collections.abc import Sequence
from random import Random

from led_env.builtin.generated.english import counted, indefinite, listed, plural
from led_env.builtin.generated.furnishing import Piece
from led_env.builtin.generated.looks import Look
from led_env.builtin.generated.plan import Room
from led_env.builtin.generated.scene import Scene, Sighting, heading_to
from led_env.builtin.generated.tables import templates, usual, words
from led_env.builtin.generated.things import THINGS
from led_env.houses.scenery import CAPTION_ELEVATIONS, CAPTION_HEADINGS, Caption, turn

DOWN, LEVEL, UP = range(3)
_ELEVATIONS = tuple(CAPTION_ELEVATIONS.values())

HALF_VIEW = math.radians(27)
NAMES_LOOK = 0.27  # the chance that a thing's colour or material is given
NAMES_ROOM = 0.85  # otherwise it is just "a room"
WRONG_ROOM = 0.12
INVENTS = 0.16  # the chance of naming a thing that such a room might have, but that is not in view

# How well a thing of each place shows in the views down, level and up.
_SHOWS = {
    "flat": (1.0, 0.05, 0),
    "free": (1.3, 0.8, 0.02),
    "wall": (1.3, 0.8, 0.02),
    "tall": (0.8, 1.2, 0.5),
    "small": (1.2, 0.9, 0.05),
    "hung": (0.2, 1.2, 0.6),
    "ceiling": (0, 0.3, 2.0),
}
_USUAL_ROOMS = words("bathroom, hallway, living room, bedroom, kitchen, hallway, bathroom, dining room, closet")
_OUTDOORS = words("a patio, a patio, an outdoor area, a porch, a balcony, a backyard, the outside of a house")
# What a caption names when the view has fewer than two things, looking down, level and up.
_FILLERS = (
    words("{floor}, {floor}, {floor}, {floor}, a door, {wall}, a rug, a doorway, a light, a shadow"),
    words("a door, {wall}, a window, a doorway, {floor}, a mirror, a painting, a light, a white door, a light switch"),
    words("a ceiling light, a light fixture, a white ceiling, a ceiling fan, a ceiling, a window, {wall}, a vent"),
)
_OUTDOOR_FILLERS = (
    words("{floor}, {floor}, {floor}, a walkway, plants, a wall, a sidewalk"),
    words("trees, a view of the mountains, a house, a building, a view of the ocean, a fence, a view of the city"),
    words("a blue sky, trees, a cloudy sky, a roof, the side of a house, a wooden ceiling"),
)
_LOW = templates(
    """{room} with {0} and {1} | {room} with {0} and {1} | {room} with {0} and {1} | {0} and {1} in {room}
    | {room} with {0} and {1} | {room} with {1} and {0}
    | {0} with {1} | {0} next to {1} | {0} in {room} | {room} with {0} | {0} with {1} in front of it
    | a view of {0} and {1}"""
)
_HIGH = templates("a ceiling with {0} | {room} with {0} and {1} | a white ceiling with {0} and {1} | {room} with {0}")
_NOTES = templates(
    """{Room} with {things} | {room} with {things} | {things} | {Room}: {things} | The {name}, with {things}
    | This picture shows {room} with {things}. | The image is of {room}. There is {things}.
    | {Room} containing {things}. | In this picture we can see {things}. It appears to be {room}.
    | A photo of {room}, featuring {things}."""
)


def view_captions(scene: Scene, node: int, random: Random, rows: Sequence[int] = (DOWN, LEVEL, UP)) -> list[Caption]:
    """Short captions in the layout of the real data: one for each of `rows` at each of eight headings."""
    viewpoint = scene.viewpoints[node]
    doors = [
        (door.beyond, heading_to(viewpoint.position, door.centre), math.dist(viewpoint.position, door.centre), door)
        for door in viewpoint.room.doors
    ]
    captions = []
    for heading in CAPTION_HEADINGS:
        in_view = _in_view(scene.sightings[node], heading)
        beyond = [room for room, to, away, door in doors if turn(heading, to) < math.atan2(door.width, away) + 0.2]
        for row in rows:
            text = _caption(viewpoint.room, beyond, _noticed(in_view, row, random), row, random)
            captions.append(Caption(text, heading, _ELEVATIONS[row]))
    return captions


def _in_view(sightings: list[Sighting], heading: float) -> list[Sighting]:
    return [
        seen
        for seen in sightings
        if turn(heading, seen.heading) < HALF_VIEW + 0.7 * math.atan2(seen.piece.thing.radius, seen.distance)
    ]


def _noticed(in_view: list[Sighting], row: int, random: Random) -> list[Piece]:
    """The things that fill enough of the picture to be named, the largest first."""
    sizes = []
    for piece, distance, _ in in_view:
        # Near things fill the view downward, and low ones pass beneath the level view.
        reach = 1.6 / (0.6 + distance) ** 1.5 if row == DOWN else 1.7 / (2 + abs(distance - 2.2))
        size = _SHOWS[piece.thing.place][row] * piece.thing.radius * reach * random.expovariate(1)
        if size > 0.11:
            sizes.append((size, piece))
    return [piece for _, piece in sorted(sizes, key=lambda sized: -sized[0])[:2]]


def _caption(room: Room, beyond: list[Room], pieces: list[Piece], row: int, random: Random) -> str:
    if beyond and row != UP and not pieces and random.random() < 0.5:
        return f"a doorway leading to {_room(random.choice(beyond), random)}"
    shown = pieces[0].room if pieces else room
    outdoors = shown.kind.access == "outdoor"
    phrases = [_piece(piece, NAMES_LOOK, random) for piece in pieces]
    if row != UP and random.random() < INVENTS:
        invented = random.choice(shown.kind.always + shown.kind.sometimes).rstrip("*")
        phrases.insert(random.randint(0, 1), indefinite(THINGS[invented].names[0]))
    while len(phrases) < 2:
        filler = random.choice((_OUTDOOR_FILLERS if outdoors else _FILLERS)[row])
        if filler == "{floor}":
            filler = _surface(shown.floor, "floor", random)
        elif filler == "{wall}":
            filler = _surface(shown.walls, "wall", random)
        phrases.append(filler)
    named = _room(shown, random) if pieces or random.random() < 0.6 else "a room"
    if outdoors and named == "a room":
        named = random.choice(_OUTDOORS)
    return random.choice(_HIGH if row == UP and not outdoors else _LOW).format(*phrases, room=named)


def _room(room: Room, random: Random) -> str:
    if random.random() > NAMES_ROOM:
        return "a room"
    if random.random() < WRONG_ROOM:
        return indefinite(random.choice(_USUAL_ROOMS))
    return indefinite(usual(room.kind.names, random, 9))


def _surface(look: Look, name: str, random: Random) -> str:
    phrase = f"{usual(look.captioned, random)} {name}"
    return indefinite(phrase) if random.random() < 0.6 else plural(phrase)


def _piece(piece: Piece, names_look: float, random: Random, careful: bool = False) -> str:
    """A `careful` writer mistakes fewer things, and has a person's words for colours."""
    thing = piece.captioned_as if careful or random.random() < 0.85 else THINGS[piece.thing.mistaken_for]
    phrase = usual(thing.names[:3], random, 5)
    if random.random() < names_look:
        phrase = f"{usual(piece.look.spoken if careful else piece.look.captioned, random, 4)} {phrase}"
    elif random.random() < 0.07:
        phrase = f"{piece.shape} {phrase}"
    if piece.count == 1 or random.random() < 0.25:
        return indefinite(phrase)
    return counted(phrase, piece.count) if random.random() < 0.2 else plural(phrase)


def place_captions(scene: Scene, node: int, random: Random, count: int, headings: bool = False) -> list[Caption]:
    """`count` longer captions of a place, as its owner or a vision-language model writes them.

    With `headings`, each is of one level view. Without, each is of the whole place and has no direction.
    """
    room, captions = scene.viewpoints[node].room, []
    for view in range(count):
        heading = math.tau * view / count if headings else 0.0
        sightings = _in_view(scene.sightings[node], heading) if headings else scene.sightings[node]
        ranked = sorted(
            (seen for seen in sightings if headings or seen.piece.room is room),
            key=lambda seen: -(seen.piece.thing.radius**0.5) / (1 + seen.distance) * random.uniform(0.3, 1),
        )
        phrases = [_piece(seen.piece, 0.7, random, careful=True) for seen in ranked[: random.randint(2, 5)]]
        if not phrases or random.random() < 0.3:
            phrases.append(_surface(*random.choice(((room.floor, "floor"), (room.walls, "wall"))), random))
        name = usual(room.kind.names, random, 3) if random.random() < 0.85 else "room"
        text = random.choice(_NOTES).format(
            name=name, room=indefinite(name), Room=name.capitalize(), things=listed(phrases)
        )
        captions.append(Caption(text, heading))
    return captions
