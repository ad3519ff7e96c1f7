"""Orders: the walk that each calls for, and what the Observer says at the end of it."""

from collections.abc import Sequence

from led_env.observers import describing, walking
from led_env.observers.confirming import position_at
from led_env.observers.lexicon import OUTDOORS
from led_env.observers.perception import Place
from led_env.observers.phrases import Phrase
from led_env.observers.positions import Position
from led_env.observers.requests import Ask, Request
from led_env.observers.standpoint import DIRECTIONS, Standpoint
from led_env.observers.walking import Walk
from led_env.observers.wording import listed, pick

_DOORWAY = (Phrase("doorway", "doorway"),)


def walk_for(order: Request, here: Standpoint, trail: Sequence[Place]) -> Walk:
    """`trail` is the way that an order to go back retraces."""
    match order.ask:
        case Ask.GO_UP | Ask.GO_DOWN:
            return walking.Climb(here, 1 if order.ask is Ask.GO_UP else -1)
        case Ask.GO_BACK:
            return walking.Retrace(here, trail)
        case Ask.GO_INSIDE:
            return walking.Indoors(here)
        case Ask.GO_OUTSIDE:
            return walking.ToRoom(here, OUTDOORS)
        case Ask.LEAVE:
            return walking.OutOfRoom(here)
        case Ask.STEP:
            return walking.Step(here, here.facing + DIRECTIONS[order.detail] if order.detail else None)
        case Ask.EXPLORE:
            return walking.Wander(here, restless=0.65, at_least=2)
    things = [phrase for phrase in order.about if not phrase.is_room]
    if order.detail in ("corner", "middle") and not things:
        return walking.ToPart(here, order.detail)
    if things or not order.about:
        several = order.either or order.detail == "between"
        return walking.ToThing(here, things[: 3 if several else 1] or _DOORWAY)
    return walking.ToRoom(here, frozenset(phrase.name for phrase in order.about[: 3 if order.either else 1]))


def report(order: Request, walk: Walk, here: Standpoint, last: bool) -> str:
    """What it says when the walk is over. It describes the new place only if no other request follows (`last`)."""
    if not walk.arrived and not walk.suffices:
        whereabouts = describing.position(here, moved=True) if here.said_room else describing.room(here)
        return f"{_failure(order, walk)} {whereabouts}"
    if isinstance(walk, walking.ToThing) and walk.reached:
        others = [seen for goal in walk.goals if (seen := here.find(goal.name)) and seen is not walk.reached]
        things = [walk.reached, *(seen for seen in others if here.is_near(seen))]
        here.position = Position("doorway") if order.detail == "doorway" else position_at(here, things, order.detail)
    elif isinstance(walk, walking.ToPart):
        here.position = Position(walk.part)
    agreed = pick(here, "Okay.", "Okay.", "Done.", "Sure.", "All right.")
    if order.ask is Ask.GO_BACK:
        agreed = "Okay, I'm back." if walk.steps else "I haven't moved."
    if isinstance(walk, walking.ToThing | walking.ToPart | walking.Step | walking.Retrace):
        return f"{agreed} {describing.position(here, moved=walk.steps > 0, more=last, colour_chance=1)}"
    return f"{agreed} {describing.description(here, name_room=True) if last else describing.room(here)}"


def _failure(order: Request, walk: Walk) -> str:
    if order.about:
        goals = [phrase.noun for phrase in order.about[: 1 + order.either]]
        return f"I couldn't find the {listed(goals, 'or')}."
    if order.ask in (Ask.GO_UP, Ask.GO_DOWN):
        return f"I couldn't find a way {'up' if order.ask is Ask.GO_UP else 'down'}."
    return "I couldn't find the way." if walk.steps else "I can't go that way."
