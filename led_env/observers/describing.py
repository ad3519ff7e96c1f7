"""What the Observer says when it is free to choose: the room, the things in it, and where it stands."""

from led_env.observers import wording
from led_env.observers.habits import BACKGROUND, LIKELY_THINGS
from led_env.observers.lexicon import KINDS, ROOMS, THINGS
from led_env.observers.perception import Seen
from led_env.observers.standpoint import Standpoint
from led_env.observers.wording import a_thing, listed, pick, sentence, the_thing, there_is

_EVERYDAY_ROOMS = tuple(ROOMS)[:10]
_NEARLY_THE_SAME = {name: set(KINDS.get(name, ())) - {"bed", "bedspread"} for name in THINGS if name != "furniture"}
_ADDS_A_LANDMARK = 0.8
_VAGUE_ROOMS = ("living room", "dining room", "entryway", "meeting room", "spa", "game room")  # often left unnamed
SAYS_WHAT_IS_NOT = 0.08  # the chance of adding where it is not, or what it does not see


def room(here: Standpoint) -> str:
    here.said_room = True
    if here.room is None:
        return "I'm not sure what kind of room this is."
    return pick(here, "I'm {}.", "I am {}.", "I'm {}.", "It looks like I'm {}.", "I think I am {}.").format(
        wording.in_room(here, here.room)
    )


def new_things(here: Standpoint, count: int, furniture: bool = False) -> list[Seen]:
    """Things that it has not spoken of yet."""
    found: list[Seen] = []
    for seen in here.draw(here.scene.to_describe, skip=here.mentioned()):
        if furniture and seen.name not in KINDS["furniture"]:
            continue
        if not any(other.name in _NEARLY_THE_SAME.get(seen.name, ()) for other in found):
            found.append(seen)
        if len(found) == count:
            break
    if here.likely_things and not furniture and here.random.random() < 0.6:
        usual = here.notice(here.random.choice(here.likely_things))
        if usual and not usual.mentioned and usual not in found:
            found[count - 1 :] = [usual]
    return found


def description(here: Standpoint, name_room: bool) -> str:
    """The room and some things at first, and other things when it is asked again."""
    random = here.random.random
    things = new_things(here, 3 + int(random() * (3 if not here.said_room else 2)))
    pieces = [seen for seen in things if seen.name not in BACKGROUND and seen.name != "bedspread"]
    said = []
    if name_room or not here.said_room:
        lead = pieces[: 1 + (random() < 0.5)] if random() < 0.5 else []
        if here.room and pieces and not name_room and random() < (0.5 if here.room in _VAGUE_ROOMS else 0.2):
            lead = pieces[:2]
            said.append(f"{pick(here, 'I am', 'I am standing')} in {pick(here, 'a room', 'an area')}.")
        else:
            said.append(room(here))
        if lead and here.room:
            said[0] = f"{said[0][:-1]} with {listed([a_thing(here, seen) for seen in lead])}."
        here.said_room = True
    said += sentences_about(here, [seen for seen in things if not seen.mentioned])
    if not things:
        said.append(pick(here, "Nothing else stands out.", "I don't see much else from here."))
    if here.scene.next_rooms and random() < 0.22:
        said.append(next_room(here))
    if random() < SAYS_WHAT_IS_NOT:
        said.append(what_is_not(here))
    return " ".join(filter(None, said))


def sentences_about(here: Standpoint, things: list[Seen]) -> list[str]:
    said, plain = [], []
    for seen in things:
        if alone := _sentence_about(here, seen):
            said.append(sentence(alone))
        elif seen.name not in BACKGROUND:
            plain.append(a_thing(here, seen))
    if plain:
        template = pick(here, "", "", "I see {}", "I can see {}", "I can see {} from here")
        said.insert(0, sentence(template.format(listed(plain)) if template else there_is(listed(plain))))
    return said


def _sentence_about(here: Standpoint, seen: Seen) -> str | None:
    """Some things get a sentence of their own, which gives their colour or says where they are."""
    roll, thing = here.random.random(), here.evidence(seen)
    if seen.name in BACKGROUND:
        return wording.colour_statement(here, seen)
    if seen.name in ("bedspread", "pillow") and here.room == "bedroom" and roll < 0.8 and here.notice("bed"):
        return pick(here, "the bed has {}", "the bed has {} on it").format(a_thing(here, seen, 0.85))
    if thing and thing.rests_on in THINGS and thing.rests_on not in (seen.name, "floor") and roll < 0.4:
        return f"{there_is(a_thing(here, seen))} on the {thing.rests_on}"
    if roll > 0.86 and (direction := here.direction_of(seen)):
        return f"{there_is(a_thing(here, seen))} {wording.direction_words(here, direction)}"
    if 0.76 < roll <= 0.86 and here.is_near(seen):
        return f"{there_is(a_thing(here, seen))} {pick(here, 'near me', 'next to me', 'close by')}"
    return None


def next_room(here: Standpoint, number: int = 0) -> str:
    name, way = here.scene.next_rooms[number]
    if name == "stairwell":
        return pick(here, "There are stairs nearby.", "I can see a staircase close by.")
    direction = wording.direction_words(here, here.direction_to(way.heading) or "ahead")
    template = pick(
        here, "I can see into {0}.", "There is {0} {1}.", "The next room looks like {0}.", "It leads to {0}."
    )
    return template.format(wording.indefinite(wording.room_word(here, name)), direction)


def what_is_not(here: Standpoint) -> str:
    """People rule things out too: a room that they are not in, or a thing that they do not see."""
    others = [name for name, _ in here.scene.next_rooms] + [here.random.choice(_EVERYDAY_ROOMS)]
    other = here.random.choice(others)
    if here.random.random() < 0.5:
        if other == here.scene.room or here.room is None:
            return ""
        return f"{pick(here, 'I am not', 'I am not', 'I know that I am not')} {wording.in_room(here, other, True)}."
    name = here.random.choice(LIKELY_THINGS.get(other) or here.likely_things or ("window",))
    if name in here.scene.things or here.find(name):
        return ""
    return pick(here, "There is no {}.", "I don't see any {}.", "No {} in here.").format(name)


def position(here: Standpoint, moved: bool = False, more: bool = False, colour_chance: float = 0.3) -> str:
    """Where it stands. With `more`, it may add a second landmark."""
    here.said_position = True
    if here.position is None:
        return "I'm not right next to anything."
    if moved:
        template = pick(here, "Now I'm {}", "I am now {}", "I'm standing {} now", "I moved and am {}", "I'm {}")
    else:
        template = pick(here, "I'm {}", "I am {}", "I'm standing {}", "I am standing {}", "standing {}", "{}")
    said = template.format(wording.placed(here, here.position, colour_chance))
    if more and here.random.random() < _ADDS_A_LANDMARK:
        taken = [seen.name for seen in here.position.things]
        if other := next(here.draw(here.scene.to_stand_at, skip=taken), None):
            said += _second_landmark(here, other)
    return sentence(said)


def _second_landmark(here: Standpoint, seen: Seen) -> str:
    direction = here.direction_of(seen)
    name = (the_thing if seen.mentioned else a_thing)(here, seen, 0.4)
    if direction and (here.random.random() < 0.45 or not here.is_near(seen)):
        return (
            f", facing {name}" if direction == "ahead" else f", with {name} {wording.direction_words(here, direction)}"
        )
    return f", {pick(here, 'near', 'close to', 'not far from')} {name}"
