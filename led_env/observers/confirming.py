"""Answers to yes-or-no questions. A reply begins with "Yes" or "No" only when the Observer can tell."""

from collections.abc import Callable

from led_env.observers import describing, wording
from led_env.observers.answers import are_together, cannot_tell
from led_env.observers.habits import BACKGROUND, LIKELY_COLOURS
from led_env.observers.lexicon import MATERIALS, SIMILAR_COLOURS
from led_env.observers.perception import Seen
from led_env.observers.positions import Position, doorway_chance, is_near, part_of_room, relations_to
from led_env.observers.requests import Ask, Request
from led_env.observers.standpoint import Standpoint
from led_env.observers.wording import a_thing, pick, sentence, the_thing, there_is


def _yes(here: Standpoint, text: str) -> str:
    return f"{pick(here, 'Yes', 'Yes', 'Yes', 'Yeah')}, {text}."


def _no(text: str) -> str:
    return f"No, {text}."


def _resembles(colour: str, claimed: tuple[str, ...]) -> bool:
    return any(colour == other or other in SIMILAR_COLOURS.get(colour, ())[:2] for other in claimed)


def has_colour(here: Standpoint, seen: Seen, claimed: tuple[str, ...]) -> bool | None:
    """Whether a thing has one of the claimed colours, or None if it cannot tell.

    A claim that fits what it sees settles a colour that it had not yet decided on.
    """
    if not seen.colour_known:
        shown = here.caption_colours(seen)
        fits = [colour for colour in claimed if colour in shown]
        if not fits and here.noise.mistake_colour:
            fits = [colour for colour in claimed if any(_resembles(other, (colour,)) for other in shown)]
            if all(colour in MATERIALS for colour in shown):
                usual = LIKELY_COLOURS.get(seen.name, ())[:4]
                fits += [colour for colour in claimed if colour in here.scene.colours or colour in usual]
        if fits:
            seen.colour, seen.colour_known = fits[0], True
        elif not shown:
            return None
    colour = here.colour_of(seen)
    if colour is None:
        return None
    if colour in claimed or (here.noise.mistake_colour and _resembles(colour, claimed)):
        return True
    # "Wooden" does not rule out "white", nor the reverse.
    return False if any((colour in MATERIALS) == (other in MATERIALS) for other in claimed) else None


def _is_there(here: Standpoint, request: Request) -> str:
    first = request.about[0]
    if first.is_room:
        return _is_there_a_room(here, first.name)
    wanted = [phrase for phrase in request.about if phrase.link == first.link and not phrase.is_room]
    found = [(phrase, seen) for phrase in wanted if (seen := here.find(phrase.name))]
    if not found:
        return _no(wording.not_seen(here, wanted[:3]))
    phrase, seen = found[0]
    if len(found) < len(wanted) and not request.either:
        missing = [other for other in wanted if other not in dict(found)]
        return f"I see {a_thing(here, seen)}, but {wording.not_seen(here, missing[:2])}."
    if phrase.colours:
        verdict = has_colour(here, seen, phrase.colours)
        if verdict is None:
            return f"I see {a_thing(here, seen, 0)}, but I can't tell if the color matches."
        if not verdict:
            return _no(wording.it_is(here, seen))
    if phrase.number and phrase.number > 1 and not (seen.count or seen.phrase.plural):
        return f"I see {a_thing(here, seen)}, but I can't tell if there are more."
    if phrase.number and seen.count and seen.count > phrase.number:
        return _no(f"I count {wording.number_word(seen.count)} {wording.noun(here, seen)}")
    for other in request.about[len(wanted) :]:
        if not other.is_room and not here.find(other.name):
            return f"I see {a_thing(here, seen)}, but {wording.not_seen(here, [other])}."
    things = wording.listed([a_thing(here, seen, 1 if phrase.colours else 0.5) for phrase, seen in found[:3]])
    if request.detail and (direction := here.direction_of(seen)) != request.detail:
        where = f" {wording.direction_words(here, direction)}" if direction else ", but I can't tell on which side"
        return sentence(there_is(things) + where)
    return _yes(here, pick(here, there_is(things), there_is(things), f"I see {things}", f"I can see {things}"))


def _is_there_a_room(here: Standpoint, name: str) -> str:
    if name == here.room:
        return _yes(here, f"I'm {wording.in_room(here, name)}")
    if any(name == other for other, _ in here.scene.next_rooms) or name in here.scene.rooms_in_sight:
        return _yes(here, f"I can see {wording.indefinite(name)} from here")
    return _no(f"I can't see {wording.indefinite(name)} from here")


def _is_like(here: Standpoint, request: Request) -> str:
    claim, *others = request.about
    if claim.is_room:
        return cannot_tell(here)
    seen = here.find(claim.name)
    if seen is None:
        return sentence(wording.not_seen(here, [claim]))
    if claim.colours:
        verdict = has_colour(here, seen, claim.colours)
        statement = wording.colour_statement(here, seen) if verdict is not None else None
        if statement is None:
            return f"I see {the_thing(here, seen)}, but I can't tell if the color matches."
        if request.either:
            return sentence(statement)
        return _yes(here, statement) if verdict else _no(wording.it_is(here, seen))
    subject = f"{the_thing(here, seen)} {wording.verb(here, seen)}"
    if shared := [word for word in claim.adjectives if word in seen.phrase.adjectives]:
        return sentence(f"{subject} {shared[0]}") if request.either else _yes(here, f"{subject} {shared[0]}")
    if others and not claim.adjectives and not request.either:
        if others[0].is_room and others[0].name == here.room:
            return _yes(here, f"{subject} in the {here.room}")
        other = here.find(others[0].name)
        if other and are_together(here.evidence(seen), here.evidence(other)):
            return _yes(here, f"{subject} by {the_thing(here, other)}")
    return f"I see {the_thing(here, seen)}, but I can't tell that from here."


def _is_at(here: Standpoint, request: Request) -> str:
    if request.detail == "in":
        return _is_in_room(here, request)
    if request.detail in ("doorway", "corner", "middle"):
        return _is_in_part(here, request.detail)
    wanted = request.about[: 2 if request.detail == "between" else 1]
    if wanted[0].is_room:
        return _is_there_a_room(here, wanted[0].name)
    found = [seen for phrase in wanted if (seen := here.find(phrase.name))]
    if len(found) < len(wanted):
        return _no(wording.not_seen(here, [phrase for phrase in wanted if not here.find(phrase.name)]))
    if found[0].name in BACKGROUND:
        return _is_like(here, request._replace(about=wanted[:1])) if wanted[0].colours else cannot_tell(here)
    stood_at = here.position.things if here.has_position and here.position else ()
    if not any(seen in stood_at or is_near(here, seen) for seen in found):
        return _no(f"{the_thing(here, found[0])} {wording.verb(here, found[0])} a few steps away")
    if not here.said_position:
        here.position = position_at(here, found, request.detail)
    if request.detail and here.position and here.position.relation != request.detail:
        return f"Close. {describing.position(here)}"
    if here.position and found[0] in here.position.things:
        here.said_position = True
        return _yes(here, f"I'm {wording.placed(here, here.position)}")
    return _yes(here, f"{the_thing(here, found[0])} {wording.verb(here, found[0])} close by")


def position_at(here: Standpoint, things: list[Seen], relation: str | None) -> Position:
    """A position by things that are near, in the relation that the Locator named if that is plausible."""
    if relation == "between" and len(things) > 1:
        return Position("between", tuple(things[:2]))
    plausible = relations_to(here, things[0])
    return Position(relation if relation and relation in plausible else here.random.choice(plausible), (things[0],))


def _is_in_room(here: Standpoint, request: Request) -> str:
    rooms = [phrase.name for phrase in request.about if phrase.is_room]
    if here.room is None:
        return describing.room(here)
    here.said_room = True
    actual = f"I'm {wording.in_room(here, here.room)}"
    if here.room in rooms:
        return sentence(actual) if request.either else _yes(here, actual)
    if request.either:
        return f"Neither. {actual}."
    denial = f"{pick(here, 'I am not', 'I am not', 'not')} {wording.in_room(here, rooms[0], definite=True)}"
    return pick(here, _no(denial), f"{_no(denial)} {actual}.", _no(actual))


def _is_in_part(here: Standpoint, part: str) -> str:
    plausible = doorway_chance(here.scene) > 0.08 if part == "doorway" else part_of_room(here.scene) == part
    if plausible and not here.said_position:
        here.position = Position(part)
    if here.position and here.position.relation == part:
        here.said_position = True
        return _yes(here, f"I'm {wording.placed(here, here.position)}")
    return f"{'Close' if plausible else 'Not quite'}. {describing.position(here)}"


CONFIRMATIONS: dict[Ask, Callable[[Standpoint, Request], str]] = {
    Ask.IS_THERE: _is_there,
    Ask.IS_LIKE: _is_like,
    Ask.IS_AT: _is_at,
}
