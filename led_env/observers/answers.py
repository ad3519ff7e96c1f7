"""Answers to open questions. Each says that it cannot tell when the scene does not show the answer."""

from collections.abc import Callable
from itertools import islice

from led_env.observers import describing, wording
from led_env.observers.habits import BACKGROUND, HUNG_ON_WALLS
from led_env.observers.lexicon import OUTDOORS, is_plural
from led_env.observers.perception import Seen
from led_env.observers.positions import Position, relations_to
from led_env.observers.requests import Ask, Request
from led_env.observers.scene import is_notable
from led_env.observers.standpoint import Standpoint
from led_env.observers.things import Thing, are_together
from led_env.observers.walking import FLIGHT_M
from led_env.observers.wording import a_thing, listed, pick, sentence, the_thing, there_is, verb

_STAIRS_GO = {"top": "down", "bottom": "up", "middle": "up and down"}
CANNOT_TELL = ("I can't tell.", "Sorry, I can't tell that from here.", "I can't tell that, sorry.")


def cannot_tell(here: Standpoint, request: Request | None = None) -> str:
    return pick(here, *CANNOT_TELL)


def _each(answer: Callable[[Standpoint, Seen], str], most: int = 1) -> Callable[[Standpoint, Request], str]:
    """An answer about a thing, given for each that is asked about and in sight."""

    def answer_each(here: Standpoint, request: Request) -> str:
        said = []
        for phrase in request.about[:1] + tuple(
            other for other in request.about[1:most] if other.link == request.about[0].link
        ):
            if phrase.is_room:
                said.append(_where_is_room(here, phrase.name))
            else:
                seen = here.find(phrase.name)
                said.append(answer(here, seen) if seen else sentence(wording.not_seen(here, [phrase])))
        return " ".join(said)

    return answer_each


def _where_is_room(here: Standpoint, name: str) -> str:
    if name == here.room:
        return describing.room(here)
    for other, way in here.scene.next_rooms:
        if other == name:
            return f"The {name} is just {wording.direction_words(here, here.direction_to(way.heading) or 'ahead')}."
    return f"I can't tell where the {name} is from here."


def _colour(here: Standpoint, seen: Seen) -> str:
    statement = wording.colour_statement(here, seen)
    return sentence(statement or f"I can't tell the color of {the_thing(here, seen)}")


def _colours(here: Standpoint, request: Request) -> str:
    if request.detail != "all":
        return _each(_colour, most=3)(here, request)
    things = [seen for seen in islice(here.draw(here.scene.to_describe), 5) if here.colour_of(seen)][:3]
    said = [wording.colour_statement(here, seen) or "" for seen in things]
    return sentence(listed(said)) if said else "I can't tell the colors."


def _count(here: Standpoint, seen: Seen) -> str:
    name = wording.noun(here, seen)
    seen.counted = bool(seen.count) or not is_plural(name)
    if seen.count:
        return f"I count {wording.number_word(seen.count)} {name}."
    if is_plural(name):
        return f"There are a few {name}, but I can't tell how many."
    return f"I only see one {name}."


def _looks(here: Standpoint, seen: Seen) -> str:
    if not here.colour_of(seen) and not seen.phrase.adjectives and " " not in seen.phrase.noun:
        return f"I see {the_thing(here, seen)}, but I can't tell much about it."
    return sentence(wording.it_is(here, seen))


def _others(here: Standpoint, wanted: Callable[[Thing], bool], most: int = 3) -> list[Seen]:
    things = [thing for thing in here.scene.things.values() if thing.name not in BACKGROUND and wanted(thing)]
    things.sort(key=lambda thing: -thing.interest)
    return list(islice(filter(None, (here.notice(thing.name) for thing in things if is_notable(thing.name))), most))


def _on(here: Standpoint, seen: Seen) -> str:
    usual = {"wall": HUNG_ON_WALLS, "bed": ("bedspread", "pillow"), "floor": ("rug", "carpet")}.get(seen.name, ())
    found = _others(here, lambda thing: thing.rests_on == seen.name or (not thing.rests_on and thing.name in usual))
    if not found:
        return f"I can't make out anything on {the_thing(here, seen)}."
    return sentence(f"{there_is(listed([a_thing(here, other) for other in found]))} on {the_thing(here, seen)}")


def _beside(here: Standpoint, seen: Seen) -> str:
    found = _others(here, lambda thing: thing.name != seen.name and are_together(thing, here.evidence(seen)), most=2)
    if not found:
        return f"I can't tell what is by {the_thing(here, seen)}."
    return sentence(f"{there_is(listed([a_thing(here, other) for other in found]))} near {the_thing(here, seen)}")


def _where_is(here: Standpoint, seen: Seen) -> str:
    direction, subject = here.direction_of(seen), f"{the_thing(here, seen)} {verb(here, seen)}"
    distance = "close by" if here.is_near(seen) else "a few steps away"
    if direction:
        return sentence(f"{subject} {wording.direction_words(here, direction)}, {distance}")
    return sentence(f"{subject} {distance}, but I can't tell which way")


def _relation(here: Standpoint, seen: Seen) -> str:
    if not here.has_position and here.is_near(seen):
        here.position = Position(here.random.choice(relations_to(here, seen)), (seen,))
    if here.position and seen in here.position.things:
        return describing.position(here, more=True)
    return f"{_where_is(here, seen)} {describing.position(here)}"


def _closer(here: Standpoint, request: Request) -> str:
    found = [seen for phrase in request.about if not phrase.is_room and (seen := here.find(phrase.name))]
    if not found:
        return f"{sentence(wording.not_seen(here, request.about))} {describing.position(here)}"
    stood_at = here.position.things if here.has_position and here.position else ()
    nearest = max(found, key=lambda seen: (seen in stood_at, thing.nearness if (thing := here.evidence(seen)) else 0))
    return sentence(f"{pick(here, 'I am closer to', 'closer to', 'I am nearer to')} {the_thing(here, nearest, 0.3)}")


def _direction(here: Standpoint, request: Request) -> str:
    direction = request.detail or "ahead"
    words = wording.direction_words(here, direction)
    found = _others(here, lambda thing: here.direction_to(thing.heading) == direction, most=2)
    if not found:
        return f"I can't make out anything {words}."
    return sentence(f"{there_is(listed([a_thing(here, seen) for seen in found]))} {words}")


def _level(here: Standpoint, request: Request) -> str:
    if abs(here.place[2]) > FLIGHT_M:
        return "I came upstairs." if here.place[2] > 0 else "I came downstairs."
    if here.scene.stairs is None:
        return pick(here, "I can't tell which floor this is.", "I can't tell which level I'm on.")
    return f"I can't tell which floor, but I am by stairs going {_STAIRS_GO[here.scene.stairs]}."


def _stairs(here: Standpoint, request: Request) -> str:
    if here.scene.stairs:
        return f"From here the stairs go {_STAIRS_GO[here.scene.stairs]}."
    return "I can't tell which way they go from here." if here.find("stairs") else "I don't see any stairs."


def _where(here: Standpoint, request: Request) -> str:
    """It means the room at first, and the spot once the room is known."""
    return describing.position(here, more=True) if here.said_room else describing.description(here, name_room=False)


def _indoors(here: Standpoint, request: Request) -> str:
    if here.room is None:
        return cannot_tell(here)
    if here.room in OUTDOORS:
        return f"I'm outside, {wording.in_room(here, here.room, definite=True)}."
    return f"I'm inside, {wording.in_room(here, here.room)}."


def _size(here: Standpoint, request: Request) -> str:
    """A room with many places in it is large."""
    places = here.scene.num_ways - len(here.scene.next_rooms)
    size = "small" if places <= 1 else "large" if places >= 5 else None
    if size is None or here.room is None:
        return "I can't tell its size, but it seems about average."
    verdict = {None: "It", size: "Yes, it"}.get(request.detail, "No, it")
    return f"{verdict} seems fairly {size}."


def _next_rooms(here: Standpoint, request: Request) -> str:
    firsts = {name: number for number, (name, _) in reversed(list(enumerate(here.scene.next_rooms)))}
    said = [describing.next_room(here, number) for number in sorted(firsts.values())[:2]]
    return " ".join(said) or "I can't see into another room from here."


def _furniture(here: Standpoint, request: Request) -> str:
    said = describing.sentences_about(here, describing.new_things(here, 3, furniture=True))
    if said:
        return " ".join(said)
    known = here.find("furniture")
    return f"Just {the_thing(here, known, 0.5)}, as far as I can see." if known else "I don't see any furniture."


def _position(here: Standpoint, request: Request) -> str:
    said = describing.position(here, more=True)
    return said if here.said_room else f"{said} {describing.description(here, name_room=False)}"


def _next_to(here: Standpoint, request: Request) -> str:
    said = describing.position(here, more=True)
    if here.position and not here.position.things and (seen := next(here.draw(here.scene.to_stand_at), None)):
        said += f" The closest thing is {a_thing(here, seen)}."
    return said


ANSWERS: dict[Ask, Callable[[Standpoint, Request], str]] = {
    Ask.ROOM: lambda here, request: describing.description(here, name_room=True),
    Ask.DESCRIBE: lambda here, request: describing.description(here, name_room=False),
    Ask.POSITION: _position,
    Ask.NEXT_TO: _next_to,
    Ask.FURNITURE: _furniture,
    Ask.RELATION: _each(_relation),
    Ask.WHERE_IS: _each(_where_is),
    Ask.LEVEL: _level,
    Ask.WHERE: _where,
    Ask.STAIRS: _stairs,
    Ask.SIZE: _size,
    Ask.INDOORS: _indoors,
    Ask.NEXT_ROOM: _next_rooms,
    Ask.COLOUR: _colours,
    Ask.COUNT: _each(_count),
    Ask.LOOKS: _each(_looks),
    Ask.ON: _each(_on),
    Ask.BESIDE: _each(_beside),
    Ask.DIRECTION: _direction,
    Ask.CLOSER: _closer,
    Ask.UNANSWERABLE: cannot_tell,
}
