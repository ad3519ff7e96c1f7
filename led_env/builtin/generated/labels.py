"""Room labels and nearby objects of a scene, as incomplete as an annotated scan's."""

import math
from random import Random

from led_env.builtin.generated.plan import Room
from led_env.builtin.generated.scene import Scene
from led_env.builtin.generated.tables import usual
from led_env.houses.scenery import NearbyObject

OBJECTS_WITHIN_M = 3.0
LABELLED_THINGS = 0.6
VIEWPOINTS_WITH_OBJECTS = 0.7
UNLABELLED_ROOMS = 0.08
MISLABELLED_ROOMS = 0.1  # these take the label of a room next door, as if the two were one


def room_labels(scene: Scene, random: Random) -> list[str | None]:
    """The room label of each viewpoint. Rooms of one kind have the same label."""
    names = {room.kind.names: usual(room.kind.names, random, 4) for room in scene.rooms}

    def label(room: Room) -> str | None:
        if random.random() < UNLABELLED_ROOMS:
            return None
        if room.doors and random.random() < MISLABELLED_ROOMS:
            room = random.choice(room.doors).beyond
        return names[room.kind.names]

    labels = {room: label(room) for room in scene.rooms}
    return [labels[viewpoint.room] for viewpoint in scene.viewpoints]


def nearby_objects(scene: Scene, random: Random) -> list[list[NearbyObject]]:
    """The labelled things near each viewpoint."""
    labelled = [piece for room in scene.rooms for piece in scene.furniture[room] if random.random() < LABELLED_THINGS]
    names = {piece: usual(piece.captioned_as.names, random, 3) for piece in labelled}
    return [
        [
            NearbyObject(names[piece], heading % math.tau, distance)
            for piece, distance, heading in sightings
            if piece in names and distance <= OBJECTS_WITHIN_M
        ]
        if random.random() < VIEWPOINTS_WITH_OBJECTS
        else []
        for sightings in scene.sightings
    ]
