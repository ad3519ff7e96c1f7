"""Where in the room the Observer would say that it stands."""

from itertools import islice
from typing import NamedTuple

from led_env.observers.lexicon import OUTDOORS, word_set
from led_env.observers.perception import Percept, Seen
from led_env.observers.scene import Scene
from led_env.observers.things import NEAR, Thing, are_together

_BESIDE = ("next to", "next to", "by", "near", "near", "beside", "close to")
_FACED = (*_BESIDE, *["in front of"] * 5)
_RELATIONS = {
    name: relations
    for names, relations in {
        "couch, chair, armchair, lounge chair, bench, stool, pew, desk": (*_FACED, *["behind"] * 5),
        "table, dining table, pool table, island, counter, bar, bathtub, pool": (
            *_FACED, "behind", "at the end of", "at the end of", "at the corner of", "at the side of",
        ),
        "sink, stove, fridge, fireplace, toilet, dresser, television, mirror, shower": (*_FACED, *["in front of"] * 5),
        "rug, carpet": ("on", "on", "on", "at the edge of", "at the corner of"),
    }.items()
    for name in word_set(names)
}  # fmt: skip
_AT_STAIRS = {"top": "at the top of", "bottom": "at the bottom of", "middle": "on"}


class Position(NamedTuple):
    """A relation to one or two things ("behind", "between"), or a part of the room ("doorway", "corner", "middle")."""

    relation: str
    things: tuple[Seen, ...] = ()
    room: str | None = None  # what a doorway leads to


def choose_position(percept: Percept) -> Position | None:
    """Drawn as people's answers are, given what they have around them. None if there is nothing to go by."""
    scene, random = percept.scene, percept.random
    if random.random() < doorway_chance(scene):
        return Position("doorway", room=scene.next_rooms[0].name if scene.next_rooms else None)
    landmarks = list(islice(percept.draw(scene.to_stand_at), 2))
    part = part_of_room(scene)
    if part and random.random() < (0.15 if landmarks else 1):
        return Position(part, tuple(landmarks[:1]))
    if not landmarks:
        return None
    first = landmarks[0]
    two_sides = len(landmarks) == 2 and first.name != "stairs" and all(seen.name != "rug" for seen in landmarks)
    if two_sides and random.random() < _between_chance(scene.things[first.name], scene.things[landmarks[1].name]):
        return Position("between", tuple(landmarks))
    return Position(random.choice(relations_to(percept, first)), (first,))


def _between_chance(first: Thing, second: Thing) -> float:
    if min(first.nearness, second.nearness) < NEAR:
        return 0.0
    return 0.25 if are_together(first, second) else 0.75


def relations_to(percept: Percept, seen: Seen) -> tuple[str, ...]:
    """The ways in which the Observer might be placed by a thing, the likelier ones repeated."""
    scene = percept.scene
    if seen.name == "stairs" and scene.stairs:
        return (_AT_STAIRS[scene.stairs],)
    if seen.name == "bed":
        at_head = any(_within_reach(scene, name) for name in ("nightstand", "pillow", "headboard"))
        at_foot = 1 if at_head else 4 if scene.num_ways < 3 else 12
        return (*["at the foot of"] * at_foot, "at the side of", "at the side of", "next to", "next to", "beside")
    return _RELATIONS.get(seen.name, _FACED)


def doorway_chance(scene: Scene) -> float:
    """A doorway has another room within a short step, and doors in the low views."""
    metres = scene.next_rooms[0].way.distance if scene.next_rooms else 9.0
    by_distance = (
        0.5 if metres < 0.8 else 0.35 if metres < 1.2 else 0.2 if metres < 1.6 else 0.12 if metres < 2.2 else 0.02
    )
    return min(by_distance * (0.15, 0.8, 1.0, 1.7, 2.4)[min(scene.doors, 4)], 0.9)


def part_of_room(scene: Scene) -> str | None:
    if scene.stairs or scene.room in OUTDOORS:
        return None
    if scene.room == "hallway":
        return "end" if scene.one_sided > 0.8 else "middle" if scene.one_sided < 0.25 else None
    if scene.one_sided > 0.55:
        return "corner"
    return "middle" if scene.one_sided < 0.3 and scene.num_ways >= 4 else None


def _within_reach(scene: Scene, name: str) -> bool:
    thing = scene.things.get(name)
    return thing is not None and thing.metres is not None and thing.metres < 1.8
