"""Answers to yes-or-no questions. A reply begins with "Yes" or "No" only when the Observer can tell."""

from collections.abc import Callable

from led_env.observers import describing, wording
from led_env.observers.answers import cannot_tell
from led_env.observers.claims import has_colour, has_number, judge
from led_env.observers.habits import BACKGROUND
from led_env.observers.lexicon import THINGS
from led_env.observers.perception import Seen
from led_env.observers.phrases import Phrase
from led_env.observers.positions import Position, doorway_chance, part_of_room, relations_to
from led_env.observers.requests import Ask, Request
from led_env.observers.scene import is_notable
from led_env.observers.standpoint import Standpoint
from led_env.observers.things import NEAR, are_together
from led_env.observers.wording import a_thing, pick, sentence, the_thing, there_is

_NEAR_ENOUGH = 1.0  # people who are asked whether they are near a thing mostly agree


def _yes(text: str) -> str:
    return f"Yes, {text}."


def _no(text: str) -> str:
    return f"No, {text}."


def _doubt(here: Standpoint, seen: Seen, claim: Phrase) -> str:
    unsure = "if the color matches" if claim.colours and not seen.colour_known else "more than that"
    return f"I see {a_thing(here, seen, 0)}, but I can't tell {unsure}."


def _correction(here: Standpoint, seen: Seen, claim: Phrase) -> str:
    if claim.number and not has_number(here, seen, claim.number):
        seen.counted = True
        return _no(f"I count {wording.number_word(seen.count or 1)} {wording.noun(here, seen)}")
    return _no(wording.it_is(here, seen))


def _prompt(here: Standpoint, request: Request) -> float:
    """A Locator who gives details is usually looking at the right room on the map."""
    first = request.about[0]
    details = 0.6 * (len(request.about) > 1) + 0.25 * bool(first.adjectives) + 0.2 * bool(first.number)
    return request.confidence + details + 0.45 * any(colour in here.scene.colours for colour in first.colours)


def _is_there(here: Standpoint, request: Request) -> str:
    first = request.about[0]
    if first.is_room:
        return _is_there_a_room(here, first.name)
    if first.name == "something":
        return _is_there_a_colour(here, first.colours)
    detailed = bool(first.colours or first.adjectives or first.number or len(request.about) > 1)
    wanted = [phrase for phrase in request.about if phrase.link == first.link and not phrase.is_room]
    found = {phrase: seen for phrase in wanted if (seen := here.find(phrase.name, _prompt(here, request)))}
    if not found:
        # An unknown word in a long question may be a slip, or no thing at all.
        if detailed and first.name not in THINGS:
            return f"I can't make out {wording.indefinite(first.noun)}."
        return _no(wording.not_seen(here, wanted[:3]))
    claim, seen = next(iter(found.items()))
    verdict = judge(here, seen, claim)
    if not verdict:
        return _doubt(here, seen, claim) if verdict is None else _correction(here, seen, claim)
    required = [other for other in request.about if not other.is_room and not (request.either and other in wanted)]
    missing = [other for other in required if not here.find(other.name)]
    if known := [other for other in missing if other.name in THINGS]:
        return f"I see {a_thing(here, seen)}, but {wording.not_seen(here, known[:2])}."
    if any(other in wanted for other in missing):
        return _doubt(here, seen, claim)
    named = [
        a_thing(here, seen, 1 if claim.colours else 0.5),
        *(a_thing(here, other, 0) for other in found.values() if other is not seen),
    ]
    things = wording.listed(list(dict.fromkeys(named))[:3])
    if request.detail:
        here.turn_to_have(seen, request.detail)
    if request.detail and (direction := here.direction_of(seen)) != request.detail:
        where = f" {wording.direction_words(here, direction)}" if direction else ", but I can't tell on which side"
        return sentence(there_is(things) + where)
    return _yes(pick(here, there_is(things), there_is(things), f"I see {things}", f"I can see {things}"))


def _is_there_a_colour(here: Standpoint, colours: tuple[str, ...]) -> str:
    for thing in here.scene.things.values():
        seen = here.notice(thing.name) if set(colours) & set(thing.colours) and is_notable(thing.name) else None
        if seen and has_colour(here, seen, colours):
            return _yes(there_is(a_thing(here, seen, 1)))
    return f"I can't make out anything {colours[0]}."


def _is_there_a_room(here: Standpoint, name: str) -> str:
    if name == here.room:
        return _yes(f"I'm {wording.in_room(here, name)}")
    if any(name == other for other, _ in here.scene.next_rooms) or name in here.scene.rooms_in_sight:
        return _yes(f"I can see {wording.indefinite(name)} from here")
    return _no(f"I can't see {wording.indefinite(name)} from here")


def _is_like(here: Standpoint, request: Request) -> str:
    claim, *others = request.about
    seen = None if claim.is_room else here.find(claim.name)
    if seen is None:
        return sentence(wording.not_seen(here, [claim])) if claim.name in THINGS else cannot_tell(here)
    if request.either and not claim.colours:
        shared = [word for word in claim.adjectives if word in seen.phrase.adjectives]
        return (
            sentence(wording.it_is(here, seen)) if shared else f"I see {the_thing(here, seen)}, but I can't tell which."
        )
    verdict = judge(here, seen, claim)
    if verdict is None:
        return _doubt(here, seen, claim)
    if request.either:
        return sentence(wording.colour_statement(here, seen) or "I can't tell")
    if not verdict:
        return _correction(here, seen, claim)
    if claim.colours or claim.adjectives:
        return _yes(wording.it_is(here, seen))
    subject = f"{the_thing(here, seen)} {wording.verb(here, seen)}"
    if request.detail and here.noise.overlook:
        seen.part_of_room = seen.part_of_room or request.detail
        said = f"{subject} in the {seen.part_of_room}"
        return _yes(said) if seen.part_of_room == request.detail else _no(said)
    if not others:
        return _doubt(here, seen, claim)
    if others[0].is_room and others[0].name == here.room:
        return _yes(f"{subject} in the {here.room}")
    other = None if others[0].is_room else here.find(others[0].name)
    # Headings cannot refute it: two things on opposite sides of the Observer may still be side by side.
    if other and (here.noise.overlook or are_together(here.evidence(seen), here.evidence(other))):
        return _yes(f"{subject} by {the_thing(here, other)}")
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
        if any(phrase.name not in THINGS and phrase.colours for phrase in wanted):
            return cannot_tell(here)
        return _no(wording.not_seen(here, [phrase for phrase in wanted if not here.find(phrase.name)]))
    if found[0].name in BACKGROUND:
        return _is_like(here, request._replace(about=wanted[:1])) if wanted[0].colours else cannot_tell(here)
    if not any(here.is_near(seen, _NEAR_ENOUGH if here.noise.overlook else NEAR) for seen in found):
        return _no(f"{the_thing(here, found[0])} {wording.verb(here, found[0])} a few steps away")
    if not here.said_position:
        here.position = position_at(here, found, request.detail)
    if request.detail and here.position and here.position.relation != request.detail:
        return f"Close. {describing.position(here)}"
    if here.position and found[0] in here.position.things:
        here.said_position = True
        return _yes(f"I'm {wording.placed(here, here.position)}")
    return _yes(f"{the_thing(here, found[0])} {wording.verb(here, found[0])} close by")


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
        return sentence(actual) if request.either else _yes(actual)
    if request.either:
        return f"Neither. {actual}."
    denial = f"{pick(here, 'I am not', 'I am not', 'not')} {wording.in_room(here, rooms[0], definite=True)}"
    return pick(here, _no(denial), f"{_no(denial)} {actual}.", _no(actual))


def _is_in_part(here: Standpoint, part: str) -> str:
    plausible = doorway_chance(here.scene) > 0.04 if part == "doorway" else part_of_room(here.scene) == part
    if plausible and not here.said_position:
        here.position = Position(part)
    if here.position and here.position.relation == part:
        here.said_position = True
        return _yes(f"I'm {wording.placed(here, here.position)}")
    return f"{'Close' if plausible else 'Not quite'}. {describing.position(here)}"


CONFIRMATIONS: dict[Ask, Callable[[Standpoint, Request], str]] = {
    Ask.IS_THERE: _is_there,
    Ask.IS_LIKE: _is_like,
    Ask.IS_AT: _is_at,
}
